#include "world/search.h"

#include "world/level_parts.h"
#include "world/world_parts.h"

static void visit_solid(hit_probe *probe, uint32_t id) {
    hit_search *search = (hit_search *)probe;
    const hit_collider *collider = &search->scene->level->contents.colliders[id];
    if (collider->layers & search->filter->mask) search->solid(search, (int32_t)id, &collider->shape);
}

static void visit_face(hit_probe *probe, uint32_t id) {
    hit_search *search = (hit_search *)probe;
    const hit_level *level = search->scene->level;
    int32_t collider = level->faces.items[id].collider;
    if (!(level->contents.colliders[collider].layers & search->filter->mask)) return;
    hit_triangle triangle = hit_face_triangle(&level->faces, id);
    search->triangle(search, collider, &triangle);
}

void hit_search_level(hit_search *search) {
    const hit_level *level = search->scene->level;
    const hit_simd *simd = search->scene->simd;
    if (!(level->layers & search->filter->mask)) return;
    if (level->solid_grid.item_count > 0) simd->walk_boxes(&level->solid_grid, &search->probe, visit_solid);
    if (level->triangle_grid.item_count > 0) simd->walk_triangles(&level->triangle_grid, &search->probe, visit_face);
}

static bool is_ignored(const hit_filter *filter, int32_t id) {
    size_t low = 0, high = filter->ignore_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (filter->ignore[middle] == id) return true;
        if (filter->ignore[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return id == filter->spared[0] || id == filter->spared[1];
}

static void visit_slot(hit_probe *probe, uint32_t slot) {
    hit_search *search = (hit_search *)probe;
    const hit_filter *filter = search->filter;
    hit_motion motion = hit_scene_motion(search->scene, (int32_t)slot);
    if (!motion.from) return;
    const hit_body *body = &motion.from->kept->body;
    if (!(body->def.layers & filter->mask) || is_ignored(filter, body->id)) return;
    if (!filter->admits || filter->admits(filter->context, body)) search->entity(search, motion);
}

// For a slot that is in no grid: a sphere about its pivot stands in for the filter.
static void visit_if_near(hit_search *search, int32_t slot) {
    const hit_probe *probe = &search->probe;
    const hit_state *state = hit_roster_state(search->scene->earlier, slot);
    if (!state || hit_search_stopped(search)) return;
    hit_vec3 off = hit_cross(hit_sub(state->position, probe->line.origin), probe->line.direction);
    double reach = state->kept->reach + probe->half.x + probe->half.y + probe->half.z + HIT_CELL_MARGIN;
    if (hit_dot(off, off) <= reach * reach) visit_slot(&search->probe, (uint32_t)slot);
}

void hit_search_entities(hit_search *search) {
    const hit_scene *scene = search->scene;
    const hit_crowd *crowd = scene->crowd;
    if (!crowd || !crowd->built) {
        for (int32_t slot = 0; slot < scene->later->count && !hit_search_stopped(search); slot++)
            visit_slot(&search->probe, (uint32_t)slot);
        return;
    }
    if (crowd->grid.item_count > 0) scene->simd->walk_boxes(&crowd->grid, &search->probe, visit_slot);
    for (int32_t i = 0; i < crowd->moved_count; i++) visit_if_near(search, crowd->moved[i]);
}
