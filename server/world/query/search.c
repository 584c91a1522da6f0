#include "world/query/search.h"

#include "geometry/inlining.h"
#include "world/query/filter.h"

static void visit_collider(hit_probe *probe, uint32_t id) {
    hit_search *search = (hit_search *)probe;
    const hit_collider *collider = &search->scene->level->contents.colliders[id];
    if (!(collider->layers & search->filter->mask)) return;
    search->thing.collider = (int32_t)id;
    hit_search_shape(search, &collider->shape);
}

static void visit_face(hit_probe *probe, const hit_grid *grid, uint32_t place) {
    hit_search *search = (hit_search *)probe;
    const hit_level *level = search->scene->level;
    uint32_t id = hit_listed_face(grid, place);
    int32_t collider = level->faces.items[id].collider;
    if (!hit_filter_passes_collider(search->scene, search->filter, collider)) return;
    hit_triangle triangle = hit_listed_triangle(grid, &level->faces, place);
    search->thing.collider = collider;
    search->thing.face = id + 1;
    search->shape = search->owner = &level->contents.colliders[collider].shape;
    search->triangle(search, &triangle);
}

void hit_search_level(hit_search *search) {
    const hit_level *level = search->scene->level;
    const hit_simd *simd = search->scene->simd;
    if (!(level->layers & search->filter->mask)) return;
    search->thing = (hit_candidate){0};
    if (level->terrain_grid.item_count > 0) simd->walk_boxes(&level->terrain_grid, &search->probe, visit_collider);
    if (level->solid_grid.item_count > 0) simd->walk_boxes(&level->solid_grid, &search->probe, visit_collider);
    if (level->triangle_grid.item_count > 0 && search->triangle)
        simd->walk_triangles(&level->triangle_grid, &search->probe, visit_face);
}

void hit_search_posed(hit_search *search, const hit_entity *entity) {
    hit_placed_hitbox solids[HIT_MAX_HITBOXES];
    size_t count = hit_entity_solids(entity, search->filter->mask, solids);
    for (size_t i = 0; i < count && !hit_search_stopped(search); i++) {
        search->thing = (hit_candidate){.collider = -1, solids[i].index, entity->body, entity->life};
        hit_search_shape(search, &solids[i].shape);
    }
}

void hit_search_hitboxes(hit_search *search, hit_motion motion) {
    hit_entity entity = hit_scene_entity(search->scene, motion);
    hit_search_posed(search, &entity);
}

static void visit_slot(hit_probe *probe, uint32_t slot) {
    hit_search *search = (hit_search *)probe;
    hit_motion motion = hit_filtered_motion(search->scene, search->filter, slot);
    if (motion.from) search->entity(search, motion);
}

// A sphere about its pivot stands in for its cylinder.
static bool may_touch(const hit_probe *probe, const hit_state *state) {
    hit_vec3 off = hit_cross(hit_sub(state->position, probe->line.origin), probe->line.direction);
    double reach = state->kept->reach + probe->half.x + probe->half.y + probe->half.z + HIT_BOUNDS_MARGIN;
    return hit_dot(off, off) <= reach * reach;
}

HIT_SELDOM void hit_visit_unindexed(const hit_scene *scene, uint32_t mask, hit_probe *probe, hit_visit *visit) {
    const hit_broadphase *broadphase = scene->broadphase;
    if (!broadphase->built) {
        for (int32_t slot = 0; slot < scene->later->count && probe->reach >= 0; slot++) visit(probe, (uint32_t)slot);
        return;
    }
    for (int32_t i = 0; i < broadphase->moved_count && probe->reach >= 0; i++) {
        const hit_state *state = hit_frame_state(scene->earlier, broadphase->moved[i]);
        if (state && may_touch(probe, state)) visit(probe, (uint32_t)broadphase->moved[i]);
    }
    if (broadphase->resting && broadphase->resting->is_used)
        hit_resting_walk(broadphase->resting, scene, mask, probe, visit);
}

void hit_search_entities(hit_search *search) {
    const hit_scene *scene = search->scene;
    if (scene->broadphase->cylinders.count > 0)
        scene->simd->walk_cylinders(&scene->broadphase->cylinders, &search->probe, visit_slot);
    if (hit_scene_has_unindexed(scene)) hit_visit_unindexed(scene, search->filter->mask, &search->probe, visit_slot);
}
