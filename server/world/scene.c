// Finds or builds the crowd for a moment. A rewind moves nothing: it only picks two rosters.
#include "world/world_parts.h"

#include "world/box_grid.h"

#include <stdlib.h>
#include <string.h>

// Building a crowd costs about as much for each entity as this many visits to a moved one.
enum { VISITS_PER_BUILD = 2 };
// One scene may serve many queries, so the list is also kept short.
enum { MOST_MOVED = 32 };

enum { ABOUT_Y = 2 }; // as q_bits
// A body that reaches no farther from its own vertical, in metres, gains too little from exact bounds to pay for them.
#define SLIM 0.5F

// Bounds that hold an entity's hitboxes all the way. A turning hitbox passes outside both of its poses, so it is
// bounded by a cylinder about the pivot while the entity stays upright, and else by a sphere.
static inline hit_item swept_item(hit_motion motion, int32_t slot) {
    const hit_kept_body *kept = motion.from->kept;
    hit_quad from = q_load(motion.from->rotation), to = q_load(motion.to->rotation), low = kept->low, high = kept->high;
    unsigned axes = q_bits((from != 0) | (to != 0));
    bool slim = kept->upright_high[0] < SLIM;
    if (axes == ABOUT_Y && (slim || hit_motion_turns(motion))) {
        low = kept->upright_low;
        high = kept->upright_high;
    } else if (axes != 0 && hit_motion_turns(motion)) {
        high = q_splat((float)kept->reach);
        low = -high;
    } else if (axes != 0) {
        hit_bounds turned =
            hit_bounds_rotate((hit_bounds){q_vec(low), q_vec(high)}, hit_quat_refine(hit_state_rotation(motion.from)));
        low = q_of(turned.low);
        high = q_of(turned.high);
    }
    hit_quad start = q_of(motion.from->position), end = q_of(motion.to->position);
    hit_quad margin =
        (float)HIT_BOUNDS_MARGIN + HIT_FLOAT_ROUNDING * (q_max(q_abs(start), q_abs(end)) + (float)kept->reach);
    return (hit_item){q_min(start, end) + low - margin, q_max(start, end) + high + margin, (uint32_t)slot};
}

static void build_crowd(hit_crowd *crowd, const hit_scene *scene, hit_item *items) {
    size_t count = 0;
    for (int32_t slot = 0, end = scene->stepping ? scene->later->count : scene->earlier->count; slot < end; slot++) {
        hit_motion motion = hit_scene_motion(scene, slot);
        if (motion.from) items[count++] = swept_item(motion, slot);
    }
    crowd->built = hit_box_grid_build(&crowd->grid, items, count);
}

static hit_scene scene_between(const hit_world *world, const hit_roster *earlier, const hit_roster *later) {
    return (hit_scene){.level = world->def.level, .simd = world->def.simd, .earlier = earlier, .later = later};
}

void hit_world_note_move(hit_world *world, int32_t slot) {
    if (world->slots[slot].moved) return;
    world->slots[slot].moved = true;
    world->present_crowd.moved[world->present_crowd.moved_count++] = slot;
}

static void rebuild_present(hit_world *world, const hit_scene *scene) {
    hit_crowd *crowd = &world->present_crowd;
    while (crowd->moved_count > 0) world->slots[crowd->moved[--crowd->moved_count]].moved = false;
    world->moved_visits = 0;
    build_crowd(crowd, scene, world->items);
}

// Queries try the moved slots one by one, until that has cost as much as a new grid would.
static hit_scene present_scene(hit_world *world) {
    hit_scene scene = scene_between(world, &world->present, &world->present);
    hit_crowd *crowd = &world->present_crowd;
    world->moved_visits += crowd->moved_count;
    bool too_many = crowd->moved_count > MOST_MOVED;
    if (!crowd->built || too_many || world->moved_visits > (size_t)VISITS_PER_BUILD * world->present.count)
        rebuild_present(world, &scene);
    scene.crowd = crowd;
    return scene;
}

static hit_scene past_scene(hit_world *world, hit_moment at) {
    hit_record *record = hit_world_record_of(world, at.earlier);
    // A whole tick is the start of the way to the next, and shares that grid. The line between two ticks that are
    // not neighbours leaves those grids, so it has its own; clients draw between the same snapshots, and share it.
    int64_t until = at.later == at.earlier && at.later < world->tick ? at.later + 1 : at.later;
    hit_crowd **crowd = until > at.earlier + 1 ? &record->to_later : &record->to_next;
    hit_scene scene = scene_between(world, &record->roster, &hit_world_record_of(world, until)->roster);
    scene.fraction = at.fraction;
    if (!*crowd) *crowd = calloc(1, sizeof **crowd);
    if (*crowd && (!(*crowd)->built || (*crowd)->until != until)) {
        (*crowd)->until = until;
        build_crowd(*crowd, &scene, world->items);
    }
    static const hit_crowd unbuilt = {0};
    scene.crowd = *crowd ? *crowd : &unbuilt;
    return scene;
}

hit_scene hit_world_scene(hit_world *world, hit_moment at) {
    return at.past ? past_scene(world, at) : present_scene(world);
}

hit_scene hit_world_step_scene(hit_world *world) {
    hit_scene scene = scene_between(world, &hit_world_record_of(world, world->tick)->roster, &world->present);
    scene.stepping = true;
    scene.crowd = &world->step_crowd;
    build_crowd(&world->step_crowd, &scene, world->items);
    return scene;
}

typedef struct kept_scene {
    hit_scene scene;
    hit_roster earlier, later;
    hit_crowd crowd;
    hit_state states[];
} kept_scene;

hit_scene *hit_scene_keep(const hit_scene *scene) {
    int32_t count = scene->earlier->count;
    kept_scene *kept = malloc(sizeof *kept + 2 * sizeof(hit_state) * count);
    hit_item *items = malloc((count + 1) * sizeof *items);
    if (!kept || !items) {
        free(kept);
        free(items);
        return NULL;
    }
    *kept = (kept_scene){*scene, {kept->states, count}, {kept->states + count, count}};
    for (int32_t slot = 0; slot < count; slot++) {
        const hit_state *state = &scene->earlier->states[slot];
        kept->earlier.states[slot] = *state;
        kept->later.states[slot] = *hit_motion_towards(state, scene->later, slot).to;
        if (state->kept) state->kept->holders++;
    }
    kept->scene.earlier = &kept->earlier;
    kept->scene.later = &kept->later;
    kept->scene.crowd = &kept->crowd;
    hit_level_hold((hit_level *)scene->level);
    build_crowd(&kept->crowd, &kept->scene, items);
    free(items);
    return &kept->scene;
}

void hit_scene_release(hit_scene *scene) {
    if (!scene) return;
    kept_scene *kept = (kept_scene *)scene;
    for (int32_t slot = 0; slot < kept->earlier.count; slot++)
        if (kept->states[slot].kept) hit_body_release(kept->states[slot].kept);
    hit_level_release((hit_level *)scene->level);
    hit_grid_free(&kept->crowd.grid);
    free(kept);
}
