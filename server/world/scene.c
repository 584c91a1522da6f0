// Finds or builds the broadphase for a moment. A rewind moves nothing: it only picks two history frames.
#include "world/world_parts.h"

#include "geometry/inlining.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// Building a broadphase costs about as much for each entity as this many visits to a moved one.
enum { VISITS_PER_BUILD = 2 };
// One scene may serve many queries, so the list is also kept short.
enum { MOST_MOVED = 32 };
// Sorting a broadphase costs about as much as this many scans of it.
enum { PROBES_PER_SORT = 16 };

static hit_scene scene_between(const hit_world *world, const hit_history_frame *earlier,
                               const hit_history_frame *later) {
    return (hit_scene){.level = world->def.level, .simd = world->def.simd, .earlier = earlier, .later = later};
}

static const hit_history_frame *frame_of(const hit_world *world, int64_t tick) {
    return &hit_world_history_at(world, tick)->frame;
}

static void build(hit_world *world, hit_broadphase *broadphase, const hit_scene *scene, bool many_probes) {
    hit_broadphase_build(broadphase, scene, world->row_slots, world->row_count, world->items, many_probes);
    broadphase->resting = &world->resting;
}

// A broadphase that was built while an entity rested counts on that index to list it.
HIT_SELDOM static void refresh_resting(hit_world *world) {
    hit_resting_refresh(&world->resting, &world->present);
    for (int32_t i = 0; world->resting.has_leavers && i < world->entry_count; i++)
        hit_history_entry_drop_broadphases(&world->entries[i]);
    world->resting.has_leavers = false;
}

static void rebuild_present(hit_world *world) {
    hit_scene scene = scene_between(world, &world->present, &world->present);
    hit_broadphase *broadphase = &world->present_broadphase;
    while (broadphase->moved_count > 0) world->slots[broadphase->moved[--broadphase->moved_count]].moved = false;
    world->moved_visits = 0;
    build(world, broadphase, &scene, true);
}

// Queries try the moved slots one by one, until that has cost as much as a new broadphase would.
HIT_SELDOM static const hit_broadphase *present_broadphase(hit_world *world) {
    hit_broadphase *broadphase = &world->present_broadphase;
    world->moved_visits += broadphase->moved_count;
    bool too_many = broadphase->moved_count > MOST_MOVED;
    if (!broadphase->built || too_many || world->moved_visits > (size_t)VISITS_PER_BUILD * world->row_count)
        rebuild_present(world);
    return broadphase;
}

static bool reaches(const hit_broadphase *broadphase, int64_t until) {
    return broadphase && broadphase->built && broadphase->until == until;
}

// The one that has it; or else the first that is free; or else each in turn.
static hit_broadphase **place_for_pair(hit_history_entry *entry, int64_t until) {
    hit_broadphase **pairs = entry->broadphases + 1, **unused = NULL;
    for (int i = HIT_PAIRS_KEPT; i-- > 0;) {
        if (reaches(pairs[i], until)) return &pairs[i];
        if (!pairs[i] || !pairs[i]->built) unused = &pairs[i];
    }
    return unused ? unused : &pairs[entry->oldest_pair = (entry->oldest_pair + 1) % HIT_PAIRS_KEPT];
}

HIT_SELDOM static const hit_broadphase *find_past(hit_world *world, hit_history_entry *entry, int64_t tick,
                                                  int64_t until) {
    static const hit_broadphase unbuilt = {0};
    hit_broadphase **broadphase = until > tick + 1 ? place_for_pair(entry, until) : entry->broadphases;
    if (reaches(*broadphase, until)) return *broadphase;
    if (!*broadphase) *broadphase = calloc(1, sizeof **broadphase);
    if (!*broadphase) return &unbuilt;
    hit_scene scene = scene_between(world, frame_of(world, tick), frame_of(world, until));
    (*broadphase)->until = until;
    build(world, *broadphase, &scene, true);
    return *broadphase;
}

hit_scene hit_scene_of_level(const hit_scene *scene) {
    static const hit_broadphase empty = {.built = true};
    hit_scene level = *scene;
    level.broadphase = &empty;
    return level;
}

hit_scene hit_world_scene(hit_world *world, hit_moment at) {
    const hit_world_def *def = &world->def;
    if (world->resting.is_stale) refresh_resting(world);
    if (!at.past)
        return (hit_scene){def->level, def->simd, &world->present, &world->present, present_broadphase(world)};
    assert(at.earlier <= at.later && at.later <= world->tick);
    // A whole tick is the start of the way to the next, and shares that broadphase. The line between two ticks that are
    // not neighbours leaves those broadphases, so it has its own; clients draw between the same snapshots, and share
    // it.
    hit_history_entry *entry = hit_world_history_at(world, at.earlier);
    int64_t until = at.later == at.earlier && at.later < world->tick ? at.later + 1 : at.later;
    const hit_broadphase *broadphase = entry->broadphases[0];
    if (!reaches(broadphase, until)) broadphase = find_past(world, entry, at.earlier, until);
    return (hit_scene){def->level, def->simd, &entry->frame, frame_of(world, until), broadphase, at.fraction};
}

hit_scene hit_world_step_scene(hit_world *world, size_t probes) {
    if (world->resting.is_stale) refresh_resting(world);
    hit_scene scene = scene_between(world, frame_of(world, world->tick), &world->present);
    scene.stepping = true;
    scene.broadphase = &world->step_broadphase;
    build(world, &world->step_broadphase, &scene, probes > PROBES_PER_SORT);
    return scene;
}

typedef struct kept_scene {
    hit_scene scene;
    hit_history_frame earlier, later;
    hit_broadphase broadphase;
    hit_state states[]; // of both, and then any animations of both
} kept_scene;

hit_scene *hit_scene_keep(const hit_scene *scene) {
    int32_t count = scene->earlier->count;
    kept_scene *kept = malloc(sizeof *kept + 2 * (sizeof(hit_state) + sizeof(hit_animation)) * count);
    hit_cylinder *items = malloc((count + 1) * sizeof *items);
    if (!kept || !items) {
        free(kept);
        free(items);
        return NULL;
    }
    hit_animation *animations = (hit_animation *)(kept->states + 2 * (size_t)count);
    *kept = (kept_scene){*scene,
                         {kept->states, count, animations, scene->earlier->seconds},
                         {kept->states + count, count, animations + count, scene->later->seconds}};
    for (int32_t slot = 0; slot < count; slot++) {
        const hit_state *state = hit_frame_state(scene->earlier, slot);
        kept->earlier.states[slot] = kept->later.states[slot] = (hit_state){0};
        if (!state) continue;
        const hit_state *to = hit_motion_towards(state, scene->later, slot).to;
        kept->earlier.states[slot] = *state;
        kept->later.states[slot] = *to;
        state->kept->refcount++;
        to->kept->refcount++;
        if (!hit_body_is_animated(&state->kept->body.def)) continue;
        animations[slot] = *hit_state_animation(scene->earlier, scene->later, state);
        animations[count + slot] = *hit_state_animation(scene->earlier, scene->later, to);
    }
    kept->scene.earlier = &kept->earlier;
    kept->scene.later = &kept->later;
    kept->scene.broadphase = &kept->broadphase;
    hit_level_hold((hit_level *)scene->level);
    hit_broadphase_build(&kept->broadphase, &kept->scene, NULL, count, items, true);
    free(items);
    return &kept->scene;
}

void hit_scene_release(hit_scene *scene) {
    if (!scene) return;
    kept_scene *kept = (kept_scene *)scene;
    for (int32_t slot = 0; slot < 2 * kept->earlier.count; slot++)
        if (kept->states[slot].kept) hit_body_release(kept->states[slot].kept);
    hit_level_release((hit_level *)scene->level);
    hit_cylinders_free(&kept->broadphase.cylinders);
    free(kept);
}
