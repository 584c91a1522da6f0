#include "world/search.h"

#include <stdlib.h>

typedef struct candidate {
    hit_touch touch; // its normal is in the world's space
    int32_t collider, hitbox;
    const hit_body *body;
    uint32_t life;
} candidate;

typedef struct ray_search {
    hit_search search;
    hit_cast cast;
    hit_arena *scratch; // where every candidate is listed; NULL to keep only the nearest
    candidate *found, nearest;
    size_t count;
} ray_search;

// Colliders by index, and then entities by id.
static int64_t thing_of(const candidate *found) {
    return found->body ? (int64_t)found->body->id << 32 : found->collider;
}

static int compare(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int by_distance(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    int order = compare(hit_distance_rank(a->touch.distance), hit_distance_rank(b->touch.distance));
    if (order == 0) order = compare(thing_of(a), thing_of(b));
    return order ? order : compare(hit_distance_rank(b->touch.depth), hit_distance_rank(a->touch.depth));
}

static void list(ray_search *ray, const candidate *found) {
    // A mesh's triangles come in runs, of which only the nearest is wanted.
    candidate *last = ray->count > 0 ? &ray->found[ray->count - 1] : NULL;
    if (last && thing_of(last) == thing_of(found)) {
        if (by_distance(found, last) < 0) *last = *found;
        return;
    }
    candidate *longer = hit_arena_extend(ray->scratch, ray->found, ray->count, sizeof *found);
    if (!longer) {
        hit_search_stop(&ray->search);
        return;
    }
    ray->found = longer;
    ray->found[ray->count++] = *found;
}

static inline void offer(ray_search *ray, const candidate *found) {
    if (ray->scratch) {
        list(ray, found);
    } else if (ray->count == 0 || by_distance(found, &ray->nearest) < 0) {
        ray->nearest = *found;
        ray->count = 1;
        ray->search.probe.reach = found->touch.distance;
    }
}

static void try_solid(hit_search *search, int32_t collider, const hit_shape *solid) {
    ray_search *ray = (ray_search *)search;
    candidate found = {.collider = collider};
    if (hit_cast_solid(&ray->cast, solid, &found.touch)) offer(ray, &found);
}

static void try_triangle(hit_search *search, int32_t collider, const hit_triangle *triangle) {
    ray_search *ray = (ray_search *)search;
    candidate found = {.collider = collider};
    if (hit_cast_triangle(&ray->cast, triangle, &found.touch)) offer(ray, &found);
}

static void try_entity(hit_search *search, hit_motion motion) {
    ray_search *ray = (ray_search *)search;
    hit_entity entity = hit_motion_entity(motion, search->scene->fraction);
    hit_cast local = ray->cast;
    local.line = hit_line_to_local(&entity.pose, &ray->cast.line);
    candidate found = {.collider = -1, .body = entity.body, .life = entity.life};
    found.hitbox = hit_body_cast(entity.body, &local, &found.touch);
    if (found.hitbox < 0) return;
    found.touch.normal = hit_rotate(entity.pose.rotation, found.touch.normal);
    offer(ray, &found);
}

static inline void start(ray_search *ray, const hit_scene *scene, const hit_cast *cast, const hit_filter *filter,
                         hit_arena *scratch) {
    ray->search = (hit_search){
        {cast->line, hit_splat(cast->radius), cast->reach}, scene, filter, try_solid, try_triangle, try_entity};
    ray->cast = *cast;
    ray->scratch = scratch;
    ray->found = NULL;
    ray->count = 0;
}

static inline void search_scene(ray_search *search, const hit_scene *scene, const hit_ray *ray,
                                const hit_filter *filter, hit_arena *scratch) {
    hit_cast cast = {.line = {ray->origin, ray->direction},
                     .reach = ray->max_distance,
                     .radius = ray->radius,
                     .span = ray->max_distance};
    cast.sliding = ray->radius > 0 && hit_ball_rests(scene, ray->origin, ray->radius, filter);
    start(search, scene, &cast, filter, scratch);
    hit_search_level(&search->search);
    hit_search_entities(&search->search);
}

static inline hit_contact contact_of(const ray_search *ray, const candidate *found) {
    return (hit_contact){hit_min(hit_distance_rounded(found->touch.distance), ray->cast.reach),
                         hit_touch_point(&ray->cast, &found->touch),
                         found->touch.normal,
                         found->collider,
                         found->hitbox,
                         found->body,
                         found->life};
}

bool hit_cast_level(const hit_scene *scene, const hit_cast *cast, uint32_t mask, hit_contact *contact) {
    ray_search search;
    hit_filter filter = {.mask = mask};
    start(&search, scene, cast, &filter, NULL);
    hit_search_level(&search.search);
    if (search.count > 0) *contact = contact_of(&search, &search.nearest);
    return search.count > 0;
}

bool hit_raycast(const hit_scene *scene, const hit_ray *ray, const hit_filter *filter, hit_contact *contact) {
    ray_search search;
    search_scene(&search, scene, ray, filter, NULL);
    if (search.count > 0) *contact = contact_of(&search, &search.nearest);
    return search.count > 0;
}

static int by_thing(const void *left, const void *right) {
    int order = compare(thing_of(left), thing_of(right));
    return order ? order : by_distance(left, right);
}

hit_contacts hit_raycast_all(const hit_scene *scene, const hit_ray *ray, const hit_filter *filter, hit_arena *scratch) {
    ray_search search;
    search_scene(&search, scene, ray, filter, scratch);
    if (search.count == 0) return (hit_contacts){0};

    candidate *found = search.found;
    size_t count = 1;
    qsort(found, search.count, sizeof *found, by_thing);
    for (size_t i = 1; i < search.count; i++)
        if (thing_of(&found[i]) != thing_of(&found[count - 1])) found[count++] = found[i];
    qsort(found, count, sizeof *found, by_distance);

    hit_contact *contacts = hit_arena_take(scratch, count, sizeof *contacts);
    if (!contacts) return (hit_contacts){0};
    for (size_t i = 0; i < count; i++) contacts[i] = contact_of(&search, &found[i]);
    return (hit_contacts){contacts, count};
}
