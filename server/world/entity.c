#include "world/world_parts.h"

#include <assert.h>
#include <stdlib.h>

static void start_generation(hit_world *world, hit_state *state) {
    if (++world->last_generation == 0) world->last_generation = 1; // 0 is an empty slot's.
    state->generation = world->last_generation;
}

// Takes `kept`, which may be NULL.
static hit_kept_body *admit(hit_world *world, hit_kept_body *kept, hit_error *error) {
    if (!kept) {
        hit_fail_no_memory(error);
        return NULL;
    }
    kept->made_at = world->tick;
    if (hit_world_charge(world, kept->bytes, error)) return kept;
    hit_body_release(kept);
    return NULL;
}

static hit_kept_body *make_body(hit_world *world, hit_body *body, hit_error *error) {
    body->simd = world->def.simd;
    if (hit_body_is_animated(&body->def) && !hit_world_keep_animations(world, error)) return NULL;
    return admit(world, hit_body_create(body), error);
}

// Counts a body as it comes into the present, or with -1 as it goes.
static void count_layers(hit_world *world, const hit_body *body, int32_t change) {
    for (uint32_t layers = body->layers; layers; layers &= layers - 1)
        world->layer_counts[__builtin_ctz(layers)] += change;
    if (body->def.layers & HIT_LAYER_BODY) world->bodies[body->slot / 64] ^= UINT64_C(1) << body->slot % 64;
}

static void set_body(hit_world *world, int32_t slot, hit_kept_body *kept) {
    hit_state *state = hit_world_write(world, slot);
    count_layers(world, &state->kept->body, -1);
    count_layers(world, &kept->body, 1);
    state->kept = kept;
}

static void set_rotation(hit_state *state, const hit_quat *rotation) {
    state->rotation[0] = (float)rotation->x;
    state->rotation[1] = (float)rotation->y;
    state->rotation[2] = (float)rotation->z;
    state->rotation[3] = (float)rotation->w;
}

static bool make_room(hit_world *world, int32_t id, hit_error *error) {
    if (id == 0 && world->next_id > INT32_MAX)
        return hit_fail(error, HIT_FULL, "id: the world has used every id that the server may pick");
    if (id != 0 && hit_entity_find(world, id) != HIT_NO_SLOT)
        return hit_fail(error, HIT_CONFLICT, "id: %d is in use", id);
    if (!hit_id_map_reserve(&world->ids)) return hit_fail_no_memory(error);
    return world->first_free_slot != HIT_NO_SLOT || hit_world_add_slot(world, error);
}

int32_t hit_entity_spawn(hit_world *world, int32_t id, const hit_body_def *def, const hit_pose *pose,
                         hit_error *error) {
    if (!make_room(world, id, error)) return HIT_NO_SLOT;
    int32_t slot = world->first_free_slot;
    hit_body body = {*def, id ? id : (int32_t)world->next_id, slot, world->last_serial + 1};
    hit_kept_body *kept = make_body(world, &body, error);
    if (!kept) return HIT_NO_SLOT;

    if (id == 0) world->next_id++;
    world->last_serial++;
    world->first_free_slot = world->slots[slot].next_free;
    hit_id_map_add(&world->ids, body.id, slot);
    if (world->present.animations) world->present.animations[slot] = HIT_NO_ANIMATION;
    hit_state state = {pose->position, .kept = kept};
    set_rotation(&state, &pose->rotation);
    start_generation(world, &state);
    hit_world_place(world, slot, &state);
    count_layers(world, &kept->body, 1);
    return slot;
}

int32_t hit_entity_find(const hit_world *world, int32_t id) { return hit_id_map_find(&world->ids, id); }

int32_t hit_entity_slots(const hit_world *world) { return world->present.count; }

int32_t hit_entity_next_body(const hit_world *world, int32_t from) {
    for (int32_t word = from / 64; 64 * word < world->present.count; word++) {
        uint64_t bits = world->bodies[word] & (word == from / 64 ? UINT64_MAX << from % 64 : UINT64_MAX);
        if (bits) return 64 * word + __builtin_ctzll(bits);
    }
    return HIT_NO_SLOT;
}

uint32_t hit_entity_layers(const hit_world *world) {
    uint32_t layers = 0;
    for (int i = 0; i < 32; i++) layers |= (uint32_t)(world->layer_counts[i] > 0) << i;
    return layers;
}

hit_entity hit_entity_in(const hit_world *world, int32_t slot) {
    const hit_state *state = slot == HIT_NO_SLOT ? NULL : hit_frame_state(&world->present, slot);
    return state ? hit_frames_entity(&world->present, &world->present, (hit_motion){state, state}, 0) : (hit_entity){0};
}

static bool has_id(const hit_history_frame *frame, int32_t slot, int32_t id) {
    const hit_state *state = hit_frame_state(frame, slot);
    return state && state->kept->body.id == id;
}

hit_entity hit_entity_at(const hit_world *world, int32_t id, hit_moment at) {
    int32_t slot = hit_entity_find(world, id);
    if (!at.past) return hit_entity_in(world, slot);
    const hit_history_frame *earlier = &hit_world_history_at(world, at.earlier)->frame;
    if (slot == HIT_NO_SLOT || !has_id(earlier, slot, id)) {
        // One that has been removed since has a row.
        int32_t row = 0;
        while (row < world->row_count && !has_id(earlier, world->row_slots[row], id)) row++;
        if (row == world->row_count) return (hit_entity){0};
        slot = world->row_slots[row];
    }
    const hit_history_frame *later = &hit_world_history_at(world, at.later)->frame;
    const hit_state *then = hit_frame_state(earlier, slot);
    assert(then);
    return hit_frames_entity(earlier, later, hit_motion_towards(then, later, slot), at.fraction);
}

hit_vec3 hit_entity_velocity(const hit_world *world, const hit_body *body, hit_moment at) {
    int64_t later = at.past ? at.later : world->tick, earlier = at.past && at.earlier < later ? at.earlier : later - 1;
    if (earlier < world->def.first_tick) return hit_splat(0);
    const hit_state *from = hit_frame_state(&hit_world_history_at(world, earlier)->frame, body->slot);
    if (!from || (!at.past && from->generation != world->present.states[body->slot].generation)) return hit_splat(0);
    hit_motion motion = hit_motion_towards(from, &hit_world_history_at(world, later)->frame, body->slot);
    return hit_scale(hit_sub(motion.to->position, from->position), world->def.tick_rate / (double)(later - earlier));
}

static bool stays(const hit_state *state, hit_vec3 position, const hit_quat *rotation) {
    hit_state turned = *state;
    if (rotation) set_rotation(&turned, rotation);
    return hit_same_point(state->position, position) && !hit_motion_turns((hit_motion){state, &turned});
}

void hit_entity_move(hit_world *world, int32_t slot, hit_vec3 position, const hit_quat *rotation) {
    const hit_state *before = &world->present.states[slot];
    if (before->position.x == position.x && stays(before, position, rotation)) return;
    hit_state *state = hit_world_write(world, slot);
    state->position = position;
    if (rotation) set_rotation(state, rotation);
}

static bool replace_body(hit_world *world, int32_t slot, hit_kept_body *kept) {
    if (!kept) return false;
    hit_kept_body *former = world->present.states[slot].kept;
    set_body(world, slot, kept);
    hit_world_retire(world, former);
    return hit_entity_set_alternate(world, slot, NULL, NULL);
}

bool hit_entity_update(hit_world *world, int32_t slot, const hit_body_def *def, hit_error *error) {
    hit_body body = world->present.states[slot].kept->body;
    body.def = *def;
    return replace_body(world, slot, make_body(world, &body, error));
}

bool hit_entities_set_bones(hit_world *world, hit_bone_update *updates, size_t count, hit_error *error) {
    for (size_t i = 0; i < count; i++) {
        hit_bone_update *update = &updates[i];
        hit_slot *slot = &world->slots[update->slot];
        hit_kept_body *kept = world->present.states[update->slot].kept;
        update->body = admit(world, hit_body_with_bones(kept, update->bones, update->count, slot->spare), error);
        slot->spare = NULL;
        if (update->body) continue;
        while (i-- > 0) hit_world_retire(world, updates[i].body);
        return false;
    }
    for (size_t i = 0; i < count; i++) replace_body(world, updates[i].slot, updates[i].body);
    return true;
}

hit_animation *hit_entity_animation(const hit_world *world, int32_t slot) { return &world->present.animations[slot]; }

bool hit_entity_set_alternate(hit_world *world, int32_t slot, const hit_body_def *def, hit_error *error) {
    hit_kept_body *kept = NULL;
    if (def) {
        hit_body body = world->present.states[slot].kept->body;
        body.def = *def;
        kept = make_body(world, &body, error);
        if (!kept) return false;
    }
    if (world->slots[slot].alternate) hit_world_retire(world, world->slots[slot].alternate);
    world->slots[slot].alternate = kept;
    return true;
}

bool hit_entity_swap_bodies(hit_world *world, int32_t slot) {
    hit_kept_body *alternate = world->slots[slot].alternate;
    if (!alternate) return false;
    world->slots[slot].alternate = world->present.states[slot].kept;
    set_body(world, slot, alternate);
    return true;
}

hit_lock_on *hit_entity_lock_on(hit_world *world, int32_t slot) {
    hit_lock_on *lock_on = world->slots[slot].lock_on;
    if (!lock_on) {
        lock_on = world->slots[slot].lock_on = malloc(sizeof *lock_on);
        if (!lock_on) return NULL;
        *lock_on = (hit_lock_on){.refcount = 1, .id = world->present.states[slot].kept->body.id, .slot = slot};
    }
    lock_on->refcount++;
    return lock_on;
}

void hit_lock_on_release(hit_lock_on *lock_on) {
    if (--lock_on->refcount == 0) free(lock_on);
}

// `last` is where the entity was last to be followed.
static void end_lock_on(hit_world *world, int32_t slot, hit_entity last) {
    hit_lock_on *lock_on = world->slots[slot].lock_on;
    lock_on->last_place = hit_entity_center(&last, 0);
    lock_on->slot = HIT_NO_SLOT;
    hit_lock_on_release(lock_on);
    world->slots[slot].lock_on = NULL;
}

static void end_life(hit_world *world, int32_t slot) {
    if (world->slots[slot].lock_on) end_lock_on(world, slot, hit_entity_in(world, slot));
}

void hit_entity_teleport(hit_world *world, int32_t slot) {
    hit_state *state = hit_world_write(world, slot);
    if (world->slots[slot].lock_on) {
        // It may have been moved already.
        const hit_history_frame *latest = &hit_world_history_at(world, world->tick)->frame;
        const hit_state *before = hit_frame_state(latest, slot);
        bool is_recorded = before && before->generation == state->generation;
        end_lock_on(world, slot,
                    is_recorded ? hit_frames_entity(latest, latest, (hit_motion){before, before}, 0)
                                : hit_entity_in(world, slot));
    }
    start_generation(world, state);
    world->last_jump = world->tick + 1;
}

void hit_entity_set_dead(hit_world *world, int32_t slot, bool dead) {
    if (world->present.states[slot].dead == dead) return;
    hit_state *state = hit_world_write(world, slot);
    state->dead = dead;
    start_generation(world, state);
    if (dead) {
        end_life(world, slot);
    } else {
        state->life++;
    }
}

void hit_entity_let_go(hit_world *world, int32_t slot) {
    end_life(world, slot);
    hit_entity_set_alternate(world, slot, NULL, NULL);
    hit_world_retire(world, world->present.states[slot].kept);
}

void hit_entity_remove(hit_world *world, int32_t slot) {
    hit_state *state = hit_world_write(world, slot);
    hit_id_map_remove(&world->ids, state->kept->body.id);
    count_layers(world, &state->kept->body, -1);
    hit_entity_let_go(world, slot);
    *state = (hit_state){0};
    world->slots[slot].next_free = world->first_free_slot;
    world->first_free_slot = slot;
}
