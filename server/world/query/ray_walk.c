// A ray's whole way through a scene, in one piece. It is compiled once for each instruction set, and has its hit_simd.
#include "geometry/pierce.h"
#include "geometry/tolerance.h"
#include "world/broadphase/cylinder_walk.h"
#include "world/grid/ray_packet.h"
#include "world/occlusion/shadow.h"
#include "world/query/candidate.h"
#include "world/query/filter.h"
#include "world/query/pieces.h"

typedef struct ray_walk {
    hit_probe probe;
    const hit_scene *scene;
    const hit_filter *filter;
    double max_distance;
    hit_candidate nearest;
    bool found;
} ray_walk;

HIT_INLINE hit_cast cast_of(const ray_walk *ray) { return (hit_cast){ray->probe.line, ray->max_distance}; }

HIT_INLINE void offer(ray_walk *ray, const hit_candidate *candidate) {
    if (ray->found && !hit_candidate_precedes(candidate, &ray->nearest)) return;
    ray->nearest = *candidate;
    ray->found = true;
    ray->probe.reach = candidate->touch.distance;
}

HIT_SELDOM static void try_pieces(ray_walk *ray, const hit_shape *shape, int32_t collider) {
    hit_candidate candidate = {.collider = collider};
    hit_cast cast = cast_of(ray);
    if (!hit_cast_pieces(ray->scene->simd, &cast, ray->probe.reach, shape, &candidate.touch)) return;
    candidate.face = candidate.touch.face;
    offer(ray, &candidate);
}

HIT_INLINE void try_collider(hit_probe *probe, uint32_t id) {
    ray_walk *ray = (ray_walk *)probe;
    hit_candidate candidate = {.collider = (int32_t)id};
    hit_cast cast = cast_of(ray);
    if (!hit_filter_passes_collider(ray->scene, ray->filter, candidate.collider)) return;
    const hit_shape *shape = &ray->scene->level->contents.colliders[id].shape;
    if (shape->kind >= HIT_INSTANCE) {
        try_pieces(ray, shape, candidate.collider);
    } else if (hit_cast_solid(&cast, shape, &candidate.touch)) {
        offer(ray, &candidate);
    }
}

HIT_SELDOM static void try_face_closely(ray_walk *ray, uint32_t id) {
    const hit_level *level = ray->scene->level;
    hit_candidate candidate = {.collider = level->faces.items[id].collider, .face = id + 1};
    hit_triangle triangle = hit_face_triangle(&level->faces, id);
    hit_cast cast = cast_of(ray);
    if (hit_cast_triangle(&cast, &level->contents.colliders[candidate.collider].shape, &triangle, &candidate.touch))
        offer(ray, &candidate);
}

// It settles what is plainly the nearest so far, or plainly not, and leaves close calls to the general rules.
HIT_INLINE void try_face(hit_probe *probe, const hit_grid *grid, uint32_t place) {
    ray_walk *ray = (ray_walk *)probe;
    const hit_faces *faces = &ray->scene->level->faces;
    uint32_t id = hit_listed_face(grid, place);
    int32_t collider = faces->items[id].collider;
    if (!hit_filter_passes_collider(ray->scene, ray->filter, collider) || (ray->found && ray->nearest.face == id + 1))
        return;
    hit_triangle triangle = hit_listed_triangle(grid, faces, place);
    hit_entry entry;
    hit_piercing verdict = hit_pierce(&triangle, &probe->line, HIT_ON_SURFACE, &entry);
    if (verdict == HIT_PIERCED && entry.distance < probe->reach - HIT_SKIN) {
        ray->nearest = (hit_candidate){{entry.distance, 0, entry.normal}, collider, .face = id + 1};
        ray->found = true;
        probe->reach = entry.distance;
    } else if (verdict == HIT_PIERCED ? entry.distance <= probe->reach + 2 * HIT_SKIN : verdict != HIT_PASSED_BY) {
        try_face_closely(ray, id);
    }
}

HIT_FLATTEN HIT_SELDOM static void try_slot(hit_probe *probe, uint32_t slot) {
    ray_walk *ray = (ray_walk *)probe;
    hit_motion motion = hit_filtered_motion(ray->scene, ray->filter, slot);
    if (!motion.from) return;
    hit_candidate candidate;
    hit_cast cast = cast_of(ray);
    if (hit_cast_entity(&cast, ray->scene, motion, ray->filter->mask, &candidate)) offer(ray, &candidate);
}

HIT_FLATTEN HIT_SELDOM static void cast_at_colliders(ray_walk *ray, const hit_grid *grid) {
    hit_walk_boxes(grid, &ray->probe, true, try_collider);
}
HIT_FLATTEN HIT_SELDOM static void cast_at_faces(ray_walk *ray) {
    hit_walk_triangles(&ray->scene->level->triangle_grid, &ray->probe, true, try_face);
}

HIT_FLATTEN HIT_SELDOM static void cast_packet_at_faces(const hit_level *level, ray_walk *rays, size_t count) {
    hit_ray_packet packet;
    packet.count = count;
    for (size_t n = 0; n < count; n++) packet.rays[n].probe = &rays[n].probe;
    hit_walk_packet(&level->triangle_grid, &packet, try_face);
}

HIT_INLINE bool counts(const hit_grid *grid, const hit_scene *scene, const hit_filter *filter) {
    return grid->item_count > 0 && (scene->level->layers & filter->mask);
}

// What a ray does before it meets the level's faces...
HIT_INLINE void start(ray_walk *ray, const hit_scene *scene, const hit_ray *def, const hit_filter *filter) {
    ray->probe = (hit_probe){{def->origin, def->direction}, hit_splat(0), def->max_distance};
    ray->scene = scene;
    ray->filter = filter;
    ray->max_distance = def->max_distance;
    ray->found = false;
    if (counts(&scene->level->terrain_grid, scene, filter)) cast_at_colliders(ray, &scene->level->terrain_grid);
    if (counts(&scene->level->solid_grid, scene, filter)) cast_at_colliders(ray, &scene->level->solid_grid);
}

// ...and after.
HIT_INLINE bool finish(ray_walk *ray, hit_contact *contact) {
    const hit_scene *scene = ray->scene;
    if (scene->broadphase->cylinders.count > 0)
        HIT_WIDE(hit_walk_cylinders)(&scene->broadphase->cylinders, &ray->probe, try_slot);
    if (hit_scene_has_unindexed(scene)) hit_visit_unindexed(scene, ray->filter->mask, &ray->probe, try_slot);
    hit_cast cast = cast_of(ray);
    if (ray->found) *contact = hit_candidate_contact(&ray->nearest, &cast);
    return ray->found;
}

static bool cast_ray(const hit_scene *scene, const hit_ray *def, const hit_filter *filter, hit_contact *contact) {
    ray_walk ray;
    start(&ray, scene, def, filter);
    if (counts(&scene->level->triangle_grid, scene, filter)) cast_at_faces(&ray);
    return finish(&ray, contact);
}

static void cast_packet(const hit_scene *scene, const hit_ray *defs, size_t count, const hit_filter *filter,
                        hit_contact *contacts) {
    ray_walk rays[HIT_RAY_PACKET];
    for (size_t n = 0; n < count; n++) start(&rays[n], scene, &defs[n], filter);
    if (counts(&scene->level->triangle_grid, scene, filter)) cast_packet_at_faces(scene->level, rays, count);
    for (size_t n = 0; n < count; n++)
        if (!finish(&rays[n], &contacts[n])) contacts[n] = (hit_contact){INFINITY, .collider = -1};
}

const hit_simd HIT_WIDE(hit_simd) = {
    .name = HIT_WIDE_NAME,
    .walk_boxes = HIT_WIDE(hit_walk_box_grid),
    .walk_triangles = HIT_WIDE(hit_walk_triangle_grid),
    .walk_cylinders = HIT_WIDE(hit_walk_cylinders),
    .list_cylinders = HIT_WIDE(hit_list_cylinders),
    .cast_ray = cast_ray,
    .cast_packet = cast_packet,
    .cast_shadow = HIT_WIDE(hit_cast_shadow),
};
