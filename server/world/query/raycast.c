#include "base/sort.h"
#include "world/query/search.h"

#include "geometry/inlining.h"
#include "geometry/tolerance.h"
#include "world/query/candidate.h"

typedef struct ray_search {
    hit_search search;
    hit_cast cast;
    hit_arena *scratch; // where every candidate is listed; NULL to keep only the nearest
    hit_candidate *found, nearest;
    size_t count;
} ray_search;

HIT_SELDOM static void list(ray_search *ray, const hit_candidate *found) {
    // A mesh's triangles come in runs, of which only the nearest is wanted.
    hit_candidate *last = ray->count > 0 ? &ray->found[ray->count - 1] : NULL;
    if (last && hit_candidate_thing(last) == hit_candidate_thing(found)) {
        if (hit_candidate_precedes(found, last)) *last = *found;
        return;
    }
    hit_candidate *longer = hit_arena_extend(ray->scratch, ray->found, ray->count, sizeof *found);
    if (!longer) {
        hit_search_stop(&ray->search);
        return;
    }
    ray->found = longer;
    ray->found[ray->count++] = *found;
}

static inline void offer(ray_search *ray, const hit_candidate *found) {
    if (ray->scratch) {
        list(ray, found);
    } else if (ray->count == 0 || hit_candidate_precedes(found, &ray->nearest)) {
        ray->nearest = *found;
        ray->count = 1;
        ray->search.probe.reach = found->touch.distance;
        ray->cast.reach = hit_min(ray->cast.reach, found->touch.distance + HIT_SLACK);
    }
}

static void try_solid(hit_search *search, const hit_shape *solid) {
    ray_search *ray = (ray_search *)search;
    hit_candidate found = search->thing;
    if (hit_cast_solid(&ray->cast, solid, &found.touch)) offer(ray, &found);
}

HIT_FLATTEN static void try_triangle(hit_search *search, const hit_triangle *triangle) {
    ray_search *ray = (ray_search *)search;
    hit_candidate found = search->thing;
    if (hit_cast_triangle(&ray->cast, search->owner, triangle, &found.touch)) offer(ray, &found);
}

HIT_SELDOM int32_t hit_cast_articulated(const hit_scene *scene, hit_motion motion, uint32_t mask, hit_cast cast,
                                        hit_touch *touch) {
    hit_entity entity = {&motion.from->kept->body};
    hit_motion_articulate(scene->earlier, scene->later, motion, scene->fraction, &entity);
    return hit_entity_cast(&entity, mask, &cast, touch);
}

static void try_entity(hit_search *search, hit_motion motion) {
    ray_search *ray = (ray_search *)search;
    hit_candidate found;
    if (hit_cast_entity(&ray->cast, search->scene, motion, search->filter->mask, &found)) offer(ray, &found);
}

static inline void start(ray_search *ray, const hit_scene *scene, const hit_cast *cast, const hit_filter *filter,
                         hit_arena *scratch) {
    ray->search = (hit_search){
        hit_ball_probe(cast->line, cast->radius, cast->reach), scene, filter, try_solid, try_triangle, try_entity};
    ray->cast = *cast;
    ray->scratch = scratch;
    ray->found = NULL;
    ray->count = 0;
}

static inline void search_scene(ray_search *search, const hit_scene *scene, const hit_ray *ray,
                                const hit_filter *filter, bool is_sliding, hit_arena *scratch) {
    hit_cast cast = {.line = {ray->origin, ray->direction},
                     .reach = ray->max_distance,
                     .radius = ray->radius,
                     .sliding = is_sliding,
                     .span = ray->max_distance};
    start(search, scene, &cast, filter, scratch);
    hit_search_level(&search->search);
    hit_search_entities(&search->search);
}

HIT_FLATTEN bool hit_cast_level(const hit_scene *scene, const hit_cast *cast, uint32_t mask, hit_contact *contact) {
    ray_search search;
    hit_filter filter = {.mask = mask};
    start(&search, scene, cast, &filter, NULL);
    hit_search_level(&search.search);
    if (search.count > 0) *contact = hit_candidate_contact(&search.nearest, &search.cast);
    return search.count > 0;
}

// Whether the ball would go on to sink past the slack at the point that it touches, so that it would hit there even if
// it were sliding.
static bool strikes_squarely(const hit_ray *ray, const hit_touch *touch) {
    double radius = ray->radius, sunk = radius - 2 * HIT_SLACK,
           ahead = -radius * hit_dot(touch->normal, ray->direction);
    double spare = sunk * sunk - (radius * radius - ahead * ahead);
    return touch->distance > HIT_SLACK && sunk > 0 && ahead > 0 && spare > 0 &&
           touch->distance + ahead - sqrt(spare) < ray->max_distance;
}

// A sliding ball hits only what another would, so few sweeps need to ask whether it starts in contact.
HIT_SELDOM static bool sweep(const hit_scene *scene, const hit_ray *ray, const hit_filter *filter,
                             hit_contact *contact) {
    ray_search search;
    search_scene(&search, scene, ray, filter, false, NULL);
    if (search.count > 0 && !strikes_squarely(ray, &search.nearest.touch) &&
        hit_ball_rests(scene, ray->origin, ray->radius, filter))
        search_scene(&search, scene, ray, filter, true, NULL);
    if (search.count > 0) *contact = hit_candidate_contact(&search.nearest, &search.cast);
    return search.count > 0;
}

bool hit_raycast(const hit_scene *scene, const hit_ray *ray, const hit_filter *filter, hit_contact *contact) {
    return ray->radius == 0 ? scene->simd->cast_ray(scene, ray, filter, contact) : sweep(scene, ray, filter, contact);
}

void hit_raycast_packet(const hit_scene *scene, const hit_ray *rays, size_t count, const hit_filter *filter,
                        hit_contact *contacts) {
    scene->simd->cast_packet(scene, rays, count, filter, contacts);
}

static int by_distance(const void *a, const void *b) {
    return hit_candidate_precedes(b, a) - hit_candidate_precedes(a, b);
}

static int by_thing(const void *a, const void *b) {
    int64_t thing_a = hit_candidate_thing(a), thing_b = hit_candidate_thing(b);
    return thing_a == thing_b ? by_distance(a, b) : thing_a < thing_b ? -1 : 1;
}

hit_contacts hit_raycast_all(const hit_scene *scene, const hit_ray *ray, const hit_filter *filter, hit_arena *scratch) {
    ray_search search;
    search_scene(&search, scene, ray, filter,
                 ray->radius > 0 && hit_ball_rests(scene, ray->origin, ray->radius, filter), scratch);
    if (search.count == 0) return (hit_contacts){0};

    hit_candidate *found = search.found;
    size_t count = 1;
    hit_sort(found, search.count, sizeof *found, by_thing, scratch);
    for (size_t i = 1; i < search.count; i++)
        if (hit_candidate_thing(&found[i]) != hit_candidate_thing(&found[count - 1])) found[count++] = found[i];
    hit_sort(found, count, sizeof *found, by_distance, scratch);

    hit_contact *contacts = hit_arena_take(scratch, count, sizeof *contacts);
    if (!contacts) return (hit_contacts){0};
    for (size_t i = 0; i < count; i++) contacts[i] = hit_candidate_contact(&found[i], &search.cast);
    return (hit_contacts){contacts, count};
}
