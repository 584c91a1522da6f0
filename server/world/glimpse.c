// Screens that hid the figure before are tried first. Rays go only where they leave the window open, and each brings
// back another screen.
#include "world/glimpse.h"

#include "geometry/tolerance.h"
#include "world/body.h"
#include "world/window.h"

#define MARGIN 0.2
#define ARMS_LENGTH 1.0
#define STRIDE 0.2
// A larger figure is looked at in parts, so that each window's lattice stays fine.
#define LARGEST_PART 2.4

enum { MOST_PARTS_ACROSS = 8 };

hit_figure hit_figure_of(const hit_entity *entity) {
    const hit_kept_body *kept = hit_kept(entity->body);
    hit_quat rotation = entity->pose.rotation;
    hit_bounds bounds = hit_bounds_rotate((hit_bounds){q_vec(kept->low), q_vec(kept->high)}, rotation);
    if (rotation.x == 0 && rotation.z == 0) { // A turned box has wider bounds than what it holds.
        bounds = (hit_bounds){q_vec(q_max(q_of(bounds.low), kept->upright_low)),
                              q_vec(q_min(q_of(bounds.high), kept->upright_high))};
    }
    hit_vec3 half = hit_scale(hit_sub(bounds.high, bounds.low), 0.5);
    return (hit_figure){*entity, hit_add(entity->pose.position, hit_add(bounds.low, half)),
                        hit_add(half, hit_splat(HIT_SKIN))};
}

// One moment of a glimpse. Screens and the window are from the glimpse's first eye.
typedef struct look {
    hit_glimpse *glimpse;
    hit_vec3 eye;
    hit_entity entity;
    hit_window window;
    hit_screen_id sole; // the screen that covers the whole window by itself, if one does
    bool closed;
} look;

static void remember(hit_screens *screens, hit_screen_id id) {
    for (size_t i = 0, carried = id; i < HIT_REMEMBERED_SCREENS && carried; i++) {
        hit_screen_id held = screens->ids[i];
        screens->ids[i] = (hit_screen_id)carried;
        carried = held == id ? 0 : held;
    }
}

static hit_cover draw(look *at, const hit_screen *screen, hit_screen_id id) {
    hit_cover cover = hit_window_draw(&at->window, screen);
    if (cover != HIT_COVERS_NOTHING) remember(at->glimpse->screens, id);
    if (cover == HIT_COVERS_ALL) at->sole = id;
    at->closed = cover == HIT_COVERS_ALL;
    return cover;
}

// Returns whether they close the window.
static bool draw_remembered(look *at) {
    const hit_glimpse *glimpse = at->glimpse;
    hit_screens screens = *glimpse->screens;
    for (size_t i = 0; i < HIT_REMEMBERED_SCREENS && screens.ids[i]; i++) {
        hit_screen screen = hit_level_screen(glimpse->scene->level, screens.ids[i], glimpse->eye);
        if (draw(at, &screen, screens.ids[i]) >= HIT_COVERS_THE_REST) return true;
    }
    return false;
}

static bool is_clear(look *at, hit_vec3 point) {
    hit_glimpse *glimpse = at->glimpse;
    hit_filter filter = {HIT_LAYER_SIGHT, .spared = {glimpse->viewer, at->entity.body->id}};
    hit_blocker blocker;
    glimpse->rays++;
    if (!hit_find_blocker(glimpse->scene, at->eye, point, &filter, glimpse->eye, &blocker)) return true;
    if (blocker.buried)
        at->closed = true;
    else if (blocker.has_screen)
        draw(at, &blocker.screen, blocker.id);
    return false;
}

// A window's corners are far from the figure, so a line through it must also come near a hitbox.
static bool sees_through(look *at, hit_vec3 point) {
    if (!is_clear(at, point)) return false;
    hit_line line = hit_line_towards(at->eye, point);
    hit_cast cast = {hit_line_to_local(&at->entity.pose, &line), INFINITY, MARGIN};
    hit_touch touch;
    if (hit_body_cast(at->entity.body, &cast, &touch) < 0) return false;
    return touch.distance <= hit_distance(at->eye, point) ||
           is_clear(at, hit_along(line.origin, line.direction, touch.distance));
}

// The lattice lets slip what is finer than itself, but a centre counts however narrowly it shows.
static bool sees_a_center(look *at) {
    hit_pose pose = {hit_sub(at->entity.pose.position, at->glimpse->eye), at->entity.pose.rotation};
    for (uint64_t open = hit_window_open_centers(&at->window, at->entity.body, &pose); open; open &= open - 1)
        if (is_clear(at, hit_entity_center(&at->entity, (size_t)__builtin_ctzll(open)))) return true;
    return false;
}

static double distance_to_figure(const look *at, hit_vec3 point) {
    return hit_body_distance(at->entity.body, hit_to_local(&at->entity.pose, point));
}

static bool sees_part(look *at, hit_vec3 center, hit_vec3 half) {
    hit_vec3 origin = at->glimpse->eye;
    bool in_front = hit_window_open(&at->window, hit_sub(at->eye, origin), hit_sub(center, origin), half);
    if (!in_front && distance_to_figure(at, at->eye) <= ARMS_LENGTH) return true;
    at->closed = false;
    bool covered = draw_remembered(at);
    for (hit_vec3 point; !covered && !at->closed && hit_window_take(&at->window, &point);)
        if (sees_through(at, hit_add(origin, point))) return true;
    at->closed &= in_front;
    return false;
}

static bool sees_any_part(look *at, hit_vec3 center, hit_vec3 half) {
    int counts[3];
    hit_vec3 part_half = {0};
    for (int i = 0; i < 3; i++) {
        counts[i] = (int)hit_min(2 * hit_axis(half, i) / LARGEST_PART + 1, MOST_PARTS_ACROSS);
        hit_set_axis(&part_half, i, hit_axis(half, i) / counts[i]);
    }
    for (int part = 0; part < counts[0] * counts[1] * counts[2]; part++) {
        hit_vec3 middle = hit_sub(center, half);
        for (int i = 0, rest = part; i < 3; rest /= counts[i++])
            hit_set_axis(&middle, i, hit_axis(middle, i) + (2 * (rest % counts[i]) + 1) * hit_axis(part_half, i));
        if (distance_to_figure(at, middle) <= hit_length(part_half) && sees_part(at, middle, part_half)) return true;
    }
    return false;
}

static bool sees_at(look *at, double share) {
    const hit_glimpse *glimpse = at->glimpse;
    hit_vec3 center = hit_along(glimpse->figure->center, glimpse->drift, share), half = glimpse->figure->half;
    at->eye = hit_along(glimpse->eye, glimpse->eye_drift, share);
    at->entity.pose.position = hit_along(glimpse->figure->entity.pose.position, glimpse->drift, share);
    at->sole = 0;
    if (sees_part(at, center, half)) return true;
    if (at->closed) return false;
    bool seen = ((share == 0 || glimpse->thorough) && sees_a_center(at)) ||
                (2 * hit_largest(half) > LARGEST_PART && sees_any_part(at, center, half));
    at->sole = 0;
    return seen;
}

bool hit_glimpses(hit_glimpse *glimpse) {
    look at;
    at.glimpse = glimpse;
    at.entity = glimpse->figure->entity;
    if (sees_at(&at, 0)) return true;
    double squared = hit_max(hit_dot(glimpse->eye_drift, glimpse->eye_drift), hit_dot(glimpse->drift, glimpse->drift));
    hit_screen_id first = at.sole;
    if (squared > 0 && sees_at(&at, 1)) return true;
    if (!glimpse->thorough || (first && at.sole == first)) return false;
    for (int stride = 1, strides = (int)ceil(sqrt(squared) / STRIDE); stride < strides; stride++)
        if (sees_at(&at, (double)stride / strides)) return true;
    return false;
}
