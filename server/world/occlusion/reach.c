#include "world/occlusion/reach.h"

#include "base/hash.h"
#include "geometry/tolerance.h"
#include "world/mover/mover.h"

// Metres: the ball that must fit along a way, and how far a way keeps from what stops it.
static const double HEAD_RADIUS = 0.08, STAND_OFF = 0.11;
// A slide that is shorter than this, or more nearly head-on, is not worth a ray.
static const double LEAST_SLIDE = 0.3, LEAST_GLANCE = 0.2;
// The cosine from the other's direction beyond which an end is at the back. A line from there leaves by the front too.
static const float BACKWARD = -0.3F;
// The cosine from there beyond which a wall right by an end faces it, so that it is not worth looking from.
static const float FACING = -0.3F;

// The turn from each direction to the next, by the golden angle, which spreads any number of them evenly.
static const double TURN_COSINE = -0.7373688780783197, TURN_SINE = 0.6754902942615238;

static const hit_filter obstacles = {HIT_LAYER_MOVEMENT, .predicate = hit_is_scenery};

// Goes as far as there is room. Returns the metres that are left, and then `normal` is of what stopped it. `wall` is
// the same if that blocks sight, and else zero.
static double advance(const hit_scene *scene, hit_vec3 *point, hit_vec3 way, hit_vec3 *normal, hit_quad *wall) {
    double length = hit_length(way);
    hit_ray ray = {*point, hit_unit_or(way, hit_vec(0, 1, 0)), length + STAND_OFF};
    hit_contact contact;
    double room = length;
    *wall = q_splat(0);
    if (hit_raycast(scene, &ray, &obstacles, &contact)) {
        double closing = hit_max(-hit_dot(contact.normal, ray.direction), HIT_SLACK);
        room = hit_clamp(contact.distance - STAND_OFF / closing, 0, length);
        *normal = contact.normal;
        uint32_t layers = contact.body ? hit_hitbox_layers(contact.body, (size_t)contact.hitbox)
                                       : hit_level_contents(scene->level)->colliders[contact.collider].layers;
        if (layers & HIT_LAYER_SIGHT) *wall = q_of(contact.normal);
    }
    *point = hit_along(*point, ray.direction, room);
    return length - room;
}

static hit_vec3 within(const hit_reach_def *def, hit_vec3 offset) {
    double horizontal = hit_length(hit_horizontal(offset)),
           share = horizontal > def->horizontal ? def->horizontal / horizontal : 1;
    return hit_vec(offset.x * share, hit_min(offset.y, def->rise), offset.z * share);
}

void hit_reach_find(hit_reach *reach, const hit_scene *scene, hit_reach_def def) {
    reach->def = def;
    reach->tried = reach->barred = 0;
    // The pattern turns as the eye moves, so that what one sample misses the next may find.
    uint64_t bits = hit_hash((const char *)&def.origin, sizeof def.origin);
    hit_vec3 heading = hit_unit_or(hit_vec((int16_t)(bits >> 16), 0, (int16_t)(bits >> 32)), hit_vec(1, 0, 0));
    for (size_t i = 0; i < def.directions; i++) {
        // Most lines of sight are nearly horizontal, and few pass straight overhead.
        double up = (2 * (double)i + 1) / (double)def.directions - 1;
        up *= (1 + fabs(up)) / 2;
        heading = hit_along(hit_scale(heading, TURN_COSINE), hit_left_of(heading), TURN_SINE);
        hit_vec3 way = within(&def, hit_scale(hit_raised(hit_scale(heading, sqrt(1 - up * up)), up), def.travel));
        hit_vec3 point = def.origin, normal = {0};
        double left = advance(scene, &point, way, &normal, &reach->walls[i]);
        hit_vec3 bend = hit_sub(point, def.origin), along = hit_along(way, normal, -hit_dot(way, normal));
        if (left > LEAST_SLIDE && hit_length(along) > LEAST_GLANCE * hit_length(way))
            advance(scene, &point, hit_sub(within(&def, hit_along(bend, along, left / hit_length(along))), bend),
                    &normal, &reach->walls[i]);
        reach->bends[i] = q_of(bend);
        reach->ends[i] = q_of(hit_sub(point, def.origin));
    }
}

static bool has_room(const hit_scene *scene, hit_vec3 from, hit_vec3 way) {
    hit_shape_cast cast = {
        {HEAD_RADIUS, 1, {from}}, hit_unit_or(way, hit_vec(0, 1, 0)), hit_length(way), HIT_WHOLE_SCENE, true};
    return cast.max_distance < HIT_SLACK || !hit_cast_shape(scene, &cast, &obstacles, &(hit_shape_contact){0});
}

// A ray goes through a keyhole, and a player does not. Few ways are ever seen from, so only those are swept.
static bool is_passable(hit_occlusion_query *query, hit_reach *reach, size_t way) {
    if (way == reach->def.directions) return true;
    uint64_t bit = UINT64_C(1) << way;
    if (!(reach->tried & bit)) {
        hit_vec3 origin = reach->def.origin, bend = q_vec(reach->bends[way]);
        query->rays += 4;
        if (!has_room(query->scene, origin, bend) ||
            !has_room(query->scene, hit_add(origin, bend), hit_sub(q_vec(reach->ends[way]), bend)))
            reach->barred |= bit;
        reach->tried |= bit;
    }
    return !(reach->barred & bit);
}

// The origin, and the ends that face the other. `ways` gets each one's index, which for the origin is past the last.
static size_t gather(const hit_reach *reach, hit_vec3 look_origin, hit_vec3 other, hit_quad *points, uint8_t *ways) {
    hit_quad origin = q_of(hit_sub(reach->def.origin, look_origin));
    hit_quad towards = q_of(hit_unit_or(hit_sub(other, reach->def.origin), hit_splat(0)));
    float back = BACKWARD * (float)reach->def.horizontal;
    points[0] = origin;
    ways[0] = (uint8_t)reach->def.directions;
    size_t count = 1;
    for (size_t i = 0; i < reach->def.directions; i++) {
        points[count] = origin + reach->ends[i];
        ways[count] = (uint8_t)i;
        count += (int)(q_dot(reach->ends[i], towards) >= back) & (int)(q_dot(reach->walls[i], towards) > FACING) &
                 !(reach->barred >> i & 1);
    }
    return count;
}

bool hit_reaches_see(hit_occlusion_query *query, hit_reach *near, hit_reach *far) {
    hit_bundle bundle;
    hit_quad far_points[HIT_MOST_ENDS];
    uint8_t near_ways[HIT_MOST_ENDS], far_ways[HIT_MOST_ENDS];
    bundle.near_count = gather(near, query->origin, far->def.origin, bundle.near, near_ways);
    bundle.far_count = gather(far, query->origin, near->def.origin, far_points, far_ways);
    for (size_t i = 0; i < bundle.far_count; i++) hit_bundle_set_far(&bundle, i, far_points[i]);
    hit_bundle_open(&bundle, query);
    for (size_t from, to; hit_bundle_take(&bundle, query, &from, &to);) {
        if (!is_passable(query, near, near_ways[from])) {
            bundle.open[from] = 0;
        } else if (is_passable(query, far, far_ways[to])) {
            return true;
        } else {
            for (size_t i = from; i < bundle.near_count; i++) bundle.open[i] &= ~(UINT64_C(1) << to);
        }
    }
    return false;
}
