#include "world/occlusion/exposure.h"

#include "world/occlusion/figure.h"
#include "world/query/pieces.h"

// Points that are tried on each hitbox: along the bounds' height, and across them.
enum { ROWS = 9, COLUMNS = 5, POINTS = ROWS * COLUMNS, HALVINGS = 5 };

static hit_vec3 onto(const hit_scene *scene, const hit_shape *solid, hit_vec3 point) {
    hit_nearest nearest = hit_hitbox_nearest(scene->simd, solid, point, INFINITY);
    return hit_along(point, nearest.normal, -hit_max(nearest.distance, 0));
}

static double entry_into(const hit_scene *scene, const hit_shape *solid, hit_line line) {
    if (solid->kind != HIT_INSTANCE) return hit_solid_entry(solid, &line, 0).distance;
    hit_cast cast = {line, hit_shape_reach(solid, line.origin)};
    hit_touch touch;
    return hit_cast_pieces(scene->simd, &cast, cast.reach, solid, &touch) ? touch.distance : INFINITY;
}

// Whether one occluder hides all of the bounds.
static bool is_covered(hit_occlusion_query *query, hit_bundle *bundle, hit_vec3 center, hit_vec3 half) {
    bundle->far_count = HIT_BOX_CORNERS;
    for (size_t i = 0; i < HIT_BOX_CORNERS; i++) {
        hit_vec3 corner = hit_vec(i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z);
        hit_bundle_set_far(bundle, i, q_of(hit_sub(hit_add(center, corner), query->origin)));
    }
    return hit_bundle_has_cover(bundle, query);
}

// Fills the bundle with points of the solid that face the viewpoint, nearest first, if they are nearer than `best`.
static void sample(const hit_blast *blast, const hit_shape *solid, double best, hit_bundle *bundle) {
    hit_bounds bounds = hit_shape_bounds(solid);
    hit_vec3 middle = hit_lerp(bounds.low, bounds.high, 0.5), half = hit_sub(bounds.high, middle);
    hit_vec3 ahead = hit_unit_or(hit_sub(middle, blast->viewpoint), hit_vec(0, 0, 1));
    hit_vec3 right = hit_unit_or(hit_vec(ahead.z, 0, -ahead.x), hit_vec(1, 0, 0)), up = hit_cross(ahead, right);
    double distances[POINTS];
    size_t count = 0;
    for (int i = 0; i < POINTS; i++) {
        int row = i / COLUMNS, column = i % COLUMNS;
        hit_vec3 point = hit_along(middle, right, hit_dot(hit_abs(right), half) * (2.0 * column / (COLUMNS - 1) - 1));
        point = hit_along(point, up, hit_dot(hit_abs(up), half) * (2.0 * row / (ROWS - 1) - 1));
        hit_line line = hit_line_towards(blast->viewpoint, point);
        double entry = entry_into(blast->scene, solid, line);
        point = entry < INFINITY ? hit_along(line.origin, line.direction, entry) : onto(blast->scene, solid, point);
        double distance = hit_distance(point, blast->center);
        if (distance >= best) continue;
        size_t place = count++;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            hit_bundle_set_far(bundle, place, q_of(hit_bundle_far(bundle, place - 1)));
        }
        distances[place] = distance;
        hit_bundle_set_far(bundle, place, q_of(hit_sub(point, blast->viewpoint)));
    }
    bundle->far_count = count;
}

// For a solid whose nearest point is `hidden`.
static double search(const hit_blast *blast, hit_occlusion_query *query, hit_bundle *bundle, const hit_shape *solid,
                     hit_vec3 hidden, double best) {
    sample(blast, solid, best, bundle);
    hit_bundle_open(bundle, query);
    size_t index;
    if (!hit_bundle_take(bundle, query, &(size_t){0}, &index)) return best;
    hit_vec3 seen = hit_add(query->origin, hit_bundle_far(bundle, index));
    for (int i = 0; i < HALVINGS; i++) {
        hit_vec3 middle = onto(blast->scene, solid, hit_lerp(hidden, seen, 0.5));
        *(hit_occlusion_is_clear(query, blast->viewpoint, middle) ? &seen : &hidden) = middle;
    }
    return hit_min(hit_distance(seen, blast->center), best);
}

double hit_exposed_distance(const hit_blast *blast, const hit_entity *entity) {
    hit_placed_hitbox solids[HIT_MAX_HITBOXES];
    size_t count = hit_entity_solids(entity, HIT_LAYER_BODY, solids);
    double distances[HIT_MAX_HITBOXES], best = nextafter(blast->radius, INFINITY);
    for (size_t i = 0; i < count; i++)
        distances[i] =
            hit_max(hit_hitbox_nearest(blast->scene->simd, &solids[i].shape, blast->center, INFINITY).distance, 0);
    hit_filter cover = blast->cover;
    cover.ignored_ids[1] = entity->body->id;
    hit_occlusion_query query;
    hit_occlusion_start(&query, blast->scene, &cover, blast->viewpoint, &(hit_occluder_memory){0});
    hit_bundle bundle;
    bundle.near_count = 1;
    bundle.near[0] = q_splat(0);
    for (size_t tried = 0; tried < count; tried++) {
        size_t next = 0;
        for (size_t i = 1; i < count; i++) next = distances[i] < distances[next] ? i : next;
        if (distances[next] >= best) break;
        hit_vec3 nearest = onto(blast->scene, &solids[next].shape, blast->center);
        bundle.far_count = 1;
        hit_bundle_set_far(&bundle, 0, q_of(hit_sub(nearest, query.origin)));
        hit_bundle_open(&bundle, &query);
        if (hit_bundle_take(&bundle, &query, &(size_t){0}, &(size_t){0})) return distances[next];
        if (tried == 0) {
            hit_figure figure = hit_figure_of(entity);
            if (is_covered(&query, &bundle, figure.center, figure.half)) break;
        }
        best = search(blast, &query, &bundle, &solids[next].shape, nearest, best);
        distances[next] = INFINITY;
    }
    return best;
}
