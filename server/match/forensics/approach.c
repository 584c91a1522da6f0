#include "match/forensics/approach.h"

#include "world/body.h"
#include "world/query/pieces.h"

static const double PRECISION = 1e-6; // metres along a segment

// A golden-section search.
double hit_minimize(double (*function)(const void *context, double argument), const void *context, double low,
                    double high, double tolerance) {
    const double share = 0.381966011250105;
    double best = low + share * (high - low), least = function(context, best);
    while (high - low > tolerance) {
        bool upwards = high - best > best - low;
        double trial = best + share * ((upwards ? high : low) - best), value = function(context, trial);
        if (trial == best) break;
        if (value < least) {
            *(upwards ? &low : &high) = best;
            best = trial;
            least = value;
        } else {
            *(upwards ? &high : &low) = trial;
        }
    }
    return best;
}

// `point` is in the entity's own space.
static bool approach_hitbox(const hit_entity *entity, const hit_shape *shapes, size_t hitbox, hit_vec3 point,
                            hit_approach *nearest) {
    hit_nearest found = hit_hitbox_nearest(entity->body->simd, &shapes[hitbox], point, INFINITY);
    if (found.distance >= nearest->gap) return false;
    hit_vec3 surface = hit_along(point, found.normal, -found.distance);
    *nearest = (hit_approach){found.distance, hit_to_world(&entity->pose, point), hit_to_world(&entity->pose, surface),
                              (int32_t)hitbox};
    return true;
}

bool hit_approach_point(const hit_entity *entity, hit_vec3 point, hit_approach *nearest) {
    hit_vec3 local = hit_to_local(&entity->pose, point);
    bool nearer = false;
    hit_shape shapes[HIT_MAX_HITBOXES];
    for (size_t i = 0, count = hit_entity_shapes(entity, shapes); i < count; i++)
        nearer |= approach_hitbox(entity, shapes, i, local, nearest);
    return nearer;
}

typedef struct passage {
    const hit_simd *simd;
    const hit_shape *shape;
    hit_vec3 from, to;
} passage;

// Along a line this has one dip, but for a mesh, of which it may find a lesser one.
static double gap_at(const void *context, double t) {
    const passage *line = context;
    return hit_hitbox_nearest(line->simd, line->shape, hit_lerp(line->from, line->to, t), INFINITY).distance;
}

bool hit_approach_entity(const hit_entity *entity, hit_vec3 from, hit_vec3 to, hit_approach *nearest) {
    passage line = {entity->body->simd, NULL, hit_to_local(&entity->pose, from), hit_to_local(&entity->pose, to)};
    double tolerance = PRECISION / hit_max(hit_distance(from, to), PRECISION);
    bool nearer = false;
    hit_shape shapes[HIT_MAX_HITBOXES];
    for (size_t i = 0, count = hit_entity_shapes(entity, shapes); i < count; i++) {
        hit_sphere around = hit_sphere_around(&shapes[i]);
        double least = hit_distance(hit_segment_nearest(line.from, line.to, around.center), around.center);
        if (least - around.radius >= nearest->gap) continue;
        line.shape = &shapes[i];
        double t = hit_minimize(gap_at, &line, 0, 1, tolerance);
        nearer |= approach_hitbox(entity, shapes, i, hit_lerp(line.from, line.to, t), nearest);
    }
    return nearer;
}
