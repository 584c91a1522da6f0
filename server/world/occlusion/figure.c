// Lines go to a lattice of points just in front of the figure, so fine that a gap of 20 cm shows one.
#include "world/occlusion/figure.h"

#include "geometry/tolerance.h"
#include "world/body.h"

// Metres: half of the narrowest gap, and the spacing of a square lattice that has a point in any such circle.
static const double HALF_GAP = 0.1, SPACING = 0.14;

enum { MOST_POINTS_ACROSS = 128 };

static hit_bounds posed_bounds(const hit_entity *entity) {
    hit_shape shapes[HIT_MAX_HITBOXES];
    hit_bounds bounds = HIT_EMPTY_BOUNDS;
    for (size_t i = 0, count = hit_entity_shapes(entity, shapes); i < count; i++) {
        hit_shape turned = hit_shape_place(&shapes[i], &(hit_pose){.rotation = entity->pose.rotation});
        bounds = hit_bounds_join(bounds, hit_shape_bounds(&turned));
    }
    return bounds;
}

static hit_bounds rigid_bounds(const hit_entity *entity) {
    const hit_kept_body *kept = hit_kept(entity->body);
    hit_quat rotation = entity->pose.rotation;
    hit_bounds bounds = hit_bounds_rotate((hit_bounds){q_vec(kept->low), q_vec(kept->high)}, rotation);
    if (rotation.x == 0 && rotation.z == 0) { // A turned box has wider bounds than what it holds.
        hit_quad widest = {kept->cylinder.radius, INFINITY, kept->cylinder.radius};
        bounds = (hit_bounds){q_vec(q_max(q_of(bounds.low), -widest)), q_vec(q_min(q_of(bounds.high), widest))};
    }
    return bounds;
}

hit_figure hit_figure_of(const hit_entity *entity) {
    hit_bounds bounds =
        entity->next || hit_kept(entity->body)->is_on_bones ? posed_bounds(entity) : rigid_bounds(entity);
    hit_vec3 half = hit_scale(hit_sub(bounds.high, bounds.low), 0.5);
    return (hit_figure){*entity, hit_add(entity->pose.position, hit_add(bounds.low, half)), half};
}

// The lattice's corners are far from the figure, so a line through it must also come near a hitbox.
static bool leads_to_figure(hit_occlusion_query *query, hit_vec3 eye, hit_vec3 point, const hit_entity *entity) {
    hit_line line = hit_line_towards(eye, point);
    hit_cast cast = {hit_line_to_local(&entity->pose, &line), INFINITY, 2 * HALF_GAP};
    hit_touch touch;
    if (hit_entity_cast(entity, HIT_ALL_LAYERS, &cast, &touch) < 0) return false;
    hit_vec3 near = hit_along(eye, line.direction, touch.distance);
    return hit_occlusion_is_clear(query, eye, near) &&
           hit_occlusion_is_clear(query, near, hit_to_world(&entity->pose, hit_touch_point(&cast, &touch)));
}

static bool sees_through(hit_occlusion_query *query, hit_bundle *bundle, hit_vec3 eye, const hit_entity *entity) {
    hit_bundle_open(bundle, query);
    for (size_t from, to; hit_bundle_take(bundle, query, &from, &to);)
        if (leads_to_figure(query, eye, hit_add(query->origin, hit_bundle_far(bundle, to)), entity)) return true;
    bundle->far_count = 0;
    return false;
}

// A rectangle that faces the eye, in front of all of the figure. Its points are from the look's origin.
typedef struct window {
    hit_quad middle, right, up; // the last two go to its sides
    int columns, rows;
} window;

static int points_across(double half) { return (int)hit_min(ceil(2 * half / SPACING) + 1, MOST_POINTS_ACROSS); }

// False if the eye is too near for one.
static bool find_window(const hit_occlusion_query *query, hit_vec3 eye, const hit_figure *figure, window *found) {
    hit_vec3 way = hit_sub(figure->center, eye), ahead = hit_unit_or(way, hit_vec(0, 0, 1));
    hit_vec3 right = hit_unit_or(hit_vec(ahead.z, 0, -ahead.x), hit_vec(1, 0, 0)), up = hit_cross(ahead, right);
    double distance = hit_length(way) - hit_dot(hit_abs(ahead), figure->half) - 2 * HALF_GAP;
    double width = hit_dot(hit_abs(right), figure->half) + HALF_GAP,
           height = hit_dot(hit_abs(up), figure->half) + HALF_GAP;
    *found = (window){q_of(hit_along(hit_sub(eye, query->origin), ahead, distance)), q_of(hit_scale(right, width)),
                      q_of(hit_scale(up, height)), points_across(width), points_across(height)};
    return distance > HIT_SLACK;
}

// A convex occluder that covers the corners covers all between them.
static bool is_covered_whole(hit_occlusion_query *query, hit_bundle *bundle, const window *view) {
    for (int i = 0; i < 4; i++)
        hit_bundle_set_far(bundle, i,
                           view->middle + (i & 1 ? view->right : -view->right) + (i & 2 ? view->up : -view->up));
    bundle->far_count = 4;
    return hit_bundle_has_cover(bundle, query);
}

static bool sees_through_window(hit_occlusion_query *query, hit_bundle *bundle, hit_vec3 eye, const hit_entity *entity,
                                const window *view) {
    bundle->far_count = 0;
    for (int row = 0; row < view->rows; row++) {
        hit_quad start = view->middle + view->up * (1 - 2 * (float)row / (float)(view->rows - 1)) - view->right;
        hit_quad step = view->right * (2 / (float)(view->columns - 1));
        for (int column = 0; column < view->columns; column++) {
            hit_bundle_set_far(bundle, bundle->far_count++, start + step * (float)column);
            if (bundle->far_count == HIT_MOST_ENDS && sees_through(query, bundle, eye, entity)) return true;
        }
    }
    return sees_through(query, bundle, eye, entity);
}

bool hit_figure_shows(hit_occlusion_query *query, hit_vec3 eye, const hit_figure *figure) {
    _Static_assert((int)HIT_MAX_HITBOXES <= (int)HIT_MOST_ENDS, "one bundle has every centre");
    const hit_entity *entity = &figure->entity;
    hit_bundle bundle;
    bundle.near_count = 1;
    bundle.near[0] = q_of(hit_sub(eye, query->origin));
    window view;
    bool has_window = find_window(query, eye, figure, &view);
    if (has_window && is_covered_whole(query, &bundle, &view)) return false;

    hit_vec3 centers[HIT_MAX_HITBOXES];
    bundle.far_count = hit_entity_centers(entity, centers);
    for (size_t i = 0; i < bundle.far_count; i++)
        hit_bundle_set_far(&bundle, i, q_of(hit_sub(centers[i], query->origin)));
    hit_bundle_open(&bundle, query);
    return hit_bundle_take(&bundle, query, &(size_t){0}, &(size_t){0}) ||
           (has_window && sees_through_window(query, &bundle, eye, entity, &view));
}
