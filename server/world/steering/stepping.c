// Bots move one after another, each against where the others are by then, so that no two take the same place. Their
// moves are written to the world only once all have moved, so its broadphases last the whole tick.
//
// Most bots are in the crowd, where they meet as neighbours. Every other entity is an obstacle, as is a bot that is
// scenery, such as a lift, or one that stands.
#include "world/steering/bots_parts.h"

#include "base/extent.h"
#include "geometry/tolerance.h"
#include "world/steering/pile.h"

// Below this share of its top speed a bot keeps its facing, so that it does not spin as it settles.
#define LEAST_TURNING_SPEED 0.01

static void update_moving_obstacle(const hit_obstacle_source *others, hit_moving_obstacle *moving) {
    const hit_bots *bots = (const hit_bots *)others;
    const hit_bot *other = hit_bot_of(bots, moving->entity.body);
    if (!other) {
        moving->velocity = hit_entity_velocity(bots->world, moving->entity.body, HIT_PRESENT);
        return;
    }
    moving->entity.pose = other->pose;
    moving->velocity = other->agent.velocity;
    moving->radius = other->overhang > 0 ? other->agent.def.radius : 0;
}

// NULL unless the slot has a living bot.
static hit_bot *living_bot(const hit_bots *bots, int32_t slot) {
    hit_bot *self = bots->by_slot[slot];
    return self && !bots->world->present.states[slot].dead ? self : NULL;
}

// Drops the orders of removed entities, and takes note of whatever the host has done to the rest.
static void sync_bots(hit_bots *bots) {
    for (int32_t slot = 0; slot < bots->capacity; slot++) {
        const hit_state *state = hit_frame_state(&bots->world->present, slot);
        hit_bot *self = state ? hit_bot_of(bots, &state->kept->body) : NULL;
        if (!self) {
            hit_bot_dismiss(bots, slot);
            continue;
        }
        if (state->dead || state->life != self->life) hit_agent_halt(&self->agent);
        self->life = state->life;
        self->pose = hit_entity_in(bots->world, slot).pose;
        const hit_shape *first = &state->kept->body.def.hitboxes[0].shape;
        self->overhang =
            self->agent.def.radius +
            (first->kind == HIT_INSTANCE ? 0 : hit_solid_nearest(first, hit_shape_center(first), 0).distance);
    }
}

// Bones' bounds hold every pose that they could take, so a body on bones counts from its pivot to its ball.
static void place_member(hit_bot *self, const hit_kept_body *kept) {
    hit_crowd_member *member = &self->member;
    hit_vec3 center = hit_to_world(&self->pose, kept->anchor);
    double y = self->pose.position.y;
    member->center = hit_horizontal(center);
    member->low = hit_min(center.y - member->radius, kept->is_on_bones ? y : y + kept->low[1]) + HIT_SLACK;
    member->high = hit_max(center.y + member->radius, kept->is_on_bones ? y : y + kept->high[1]) - HIT_SLACK;
}

static void make_member(hit_bot *self, const hit_kept_body *kept) {
    const hit_agent *agent = &self->agent;
    uint32_t layers = kept->body.layers;
    self->is_in_crowd = (layers & HIT_LAYER_BODY) || !(layers & HIT_LAYER_MOVEMENT);
    self->member = (hit_crowd_member){
        .radius = agent->def.radius, .is_settled = agent->is_settled, .id = kept->body.id, .agent = agent};
    place_member(self, kept);
    if (!self->is_in_crowd) return;
    hit_vec3 low = hit_sub(kept->anchor, q_vec(kept->low)), high = hit_sub(q_vec(kept->high), kept->anchor);
    double wider = hit_max(hit_max(low.x, high.x), hit_max(low.z, high.z)) - agent->def.radius;
    self->member.margin = !kept->is_on_bones && wider > HIT_SLACK ? wider : 0;
    self->member.layers = layers;
}

static void gather_crowd(hit_bots *bots) {
    hit_crowd *crowd = &bots->crowd;
    uint32_t masks = 0, layers = 0;
    crowd->count = 0;
    for (int32_t slot = 0; slot < bots->capacity; slot++) {
        hit_bot *self = living_bot(bots, slot);
        if (!self) continue;
        make_member(self, bots->world->present.states[slot].kept);
        masks |= self->agent.def.mask;
        layers |= self->member.layers;
        if (self->is_in_crowd) crowd->members[crowd->count++] = &self->member;
    }
    if (!(masks & layers)) crowd->count = 0;
    hit_crowd_build(crowd);
}

// One that stands is gone round like a wall, unless it is in a pile, where that would cost too much.
static void sort_out_piles(hit_bots *bots) {
    for (int32_t slot = 0; slot < bots->capacity; slot++) {
        hit_bot *self = living_bot(bots, slot);
        if (self) hit_pile_check(&self->agent, &bots->crowd, &self->member);
    }
    for (int32_t slot = 0; slot < bots->capacity; slot++) {
        hit_bot *self = living_bot(bots, slot);
        if (!self) continue;
        const hit_agent *agent = &self->agent;
        self->member.is_loose = agent->is_piled || !(agent->def.mask & self->member.layers);
        if (bots->crowd.count == 0 || agent->is_piled || !hit_agent_stands(agent)) continue;
        self->is_in_crowd = false;
        self->member.layers = 0;
    }
    hit_crowd_refit(&bots->crowd);
}

static bool is_obstacle(const void *bots, const hit_body *body) {
    const hit_bot *other = hit_bot_of(bots, body);
    return !other || !other->is_in_crowd;
}

static bool is_body_obstacle(const void *bots, const hit_body *body) {
    return !hit_is_scenery(NULL, body) && is_obstacle(bots, body);
}

static bool is_scenery_obstacle(const void *bots, const hit_body *body) {
    return hit_is_scenery(NULL, body) && is_obstacle(bots, body);
}

// The farthest that a bot's moves have taken its ball or a hitbox out of the bounds that the entity has.
static double stray_of(const hit_bot *self, const hit_state *state) {
    hit_quat a = hit_quat_refine(hit_state_rotation(state)), b = self->pose.rotation;
    double cosine = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; // of half the turn
    double swing = 2 * sqrt(hit_max(1 - cosine * cosine, 0)) * state->kept->reach;
    return hit_distance(state->position, self->pose.position) + swing + hit_max(self->overhang, 0);
}

// The present without the crowd, so that a look ahead costs the same however dense that is.
static hit_scene scene_of_obstacles(hit_bots *bots) {
    hit_world *world = bots->world;
    hit_scene scene = hit_world_scene(world, HIT_PRESENT);
    bots->others = (hit_obstacle_source){update_moving_obstacle};
    bots->obstacles.resting = NULL;
    for (int32_t slot = 0; slot < hit_entity_slots(world); slot++) {
        const hit_state *state = hit_frame_state(&world->present, slot);
        if (!state || state->dead || !is_obstacle(bots, &state->kept->body)) continue;
        bots->others.layers |= state->kept->body.layers;
        if (world->index.rows[slot] == HIT_RESTS) bots->obstacles.resting = &world->resting;
        const hit_bot *self = hit_bot_of(bots, &state->kept->body);
        if (self) bots->others.stray = hit_max(bots->others.stray, stray_of(self, state));
    }
    hit_filter filter = {UINT32_MAX, .predicate = is_obstacle, .context = bots};
    hit_broadphase_build_filtered(&bots->obstacles, &scene, world->row_slots, world->row_count, &filter, world->items);
    scene.broadphase = &bots->obstacles;
    return scene;
}

static hit_agent_input input_of(const hit_bots *bots, const hit_bot *self, hit_vec3 offset) {
    const hit_steering_def *def = &self->agent.def;
    hit_agent_input input = {offset, .target = def->point, .crowd = &bots->crowd, .self = &self->member};
    if (!def->target) return input;
    hit_entity target = hit_entity_at(bots->world, def->target, HIT_PRESENT);
    input.target_lost = !target.body || target.body->serial != self->target_serial || target.dead;
    if (input.target_lost) return input;
    input.target = target.pose.position;
    input.target_velocity = hit_horizontal(hit_entity_velocity(bots->world, target.body, HIT_PRESENT));
    return input;
}

static bool can_swing(const hit_bots *bots, const hit_bot *self, const hit_ball_mover *mover, hit_vec3 swing) {
    double reach = hit_length(swing);
    if (reach < HIT_SKIN) return true;
    hit_neighbourhood near;
    hit_crowd_find(&bots->crowd,
                   &(hit_crowd_query){&self->member, self->agent.def.mask, 0, reach, self->agent.is_piled}, &near);
    return hit_free_share(&near, hit_horizontal(swing)) == 1 && hit_ball_mover_can_shift(mover, swing);
}

// A ball that is off the pivot swings round as its entity turns, so the turn waits until there is room for that.
static void face(const hit_bots *bots, hit_bot *self, const hit_ball_mover *mover, const hit_kept_body *kept) {
    double speed = hit_length(self->agent.velocity);
    if (speed <= LEAST_TURNING_SPEED * self->agent.def.max_speed) return;
    // A quaternion holds half of its angle, and half of the yaw is midway between +Z and the velocity.
    hit_vec3 midway = hit_unit_or(hit_add(self->agent.velocity, hit_vec(0, 0, speed)), hit_vec(1, 0, 0));
    hit_pose turned = {self->pose.position, {0, midway.x, 0, midway.z}};
    if (!can_swing(bots, self, mover, hit_sub(hit_to_world(&turned, kept->anchor), mover->center))) return;
    self->pose = turned;
}

static void move(hit_bots *bots, hit_bot *self, const hit_kept_body *kept, const hit_scene *scene) {
    const hit_steering_def *def = &self->agent.def;
    hit_pose start = self->pose;
    hit_vec3 offset = hit_rotate(start.rotation, kept->anchor), first_center = hit_add(start.position, offset);
    hit_filter filter = {def->mask, .ignored_ids = {kept->body.id}, def->walk ? is_body_obstacle : is_obstacle, bots};
    hit_filter scenery = {def->mask, .ignored_ids = {kept->body.id}, is_scenery_obstacle, bots};
    hit_mover walker = {scene, &scenery, def->body, start.position};
    hit_ball_mover mover = {scene, &filter, &bots->others, first_center, def->radius, def->walk ? &walker : NULL};
    hit_agent_input input = input_of(bots, self, offset);

    hit_bot_news news = hit_agent_step(&self->agent, &mover, &input, 1 / (bots->world->def.tick_rate * bots->steps));
    if (news != HIT_NO_NEWS) self->news = news;
    hit_vec3 *position = &self->pose.position;
    position->x = hit_clamp(position->x + (mover.center.x - first_center.x), -HIT_EXTENT, HIT_EXTENT);
    position->y = walker.feet.y;
    position->z = hit_clamp(position->z + (mover.center.z - first_center.z), -HIT_EXTENT, HIT_EXTENT);
    self->member.center = hit_horizontal(hit_add(*position, offset));
    face(bots, self, &mover, kept);
    if (bots->crowd.count == 0) return;
    place_member(self, kept);
    hit_crowd_follow(&bots->crowd, &self->member);
}

static void move_all(hit_bots *bots, const hit_scene *scene) {
    for (int32_t slot = 0; slot < bots->capacity; slot++) {
        hit_bot *self = living_bot(bots, slot);
        if (!self) continue;
        const hit_state *state = &bots->world->present.states[slot];
        move(bots, self, state->kept, scene);
        if (!self->is_in_crowd) bots->others.stray = hit_max(bots->others.stray, stray_of(self, state));
    }
}

size_t hit_bots_step(hit_bots *bots, hit_bot_listener *listener, void *context) {
    if (bots->count == 0) return 0;
    sync_bots(bots);
    for (int step = 0; step < bots->steps; step++) {
        gather_crowd(bots);
        sort_out_piles(bots);
        hit_scene scene = scene_of_obstacles(bots);
        move_all(bots, &scene);
    }
    for (int32_t slot = 0; slot < bots->capacity; slot++) {
        hit_bot *self = living_bot(bots, slot);
        if (!self) continue;
        hit_entity_move(bots->world, slot, self->pose.position, &self->pose.rotation);
        if (listener && self->news != HIT_NO_NEWS) listener(context, slot, self->news);
        self->news = HIT_NO_NEWS;
    }
    return (size_t)bots->count * bots->steps;
}
