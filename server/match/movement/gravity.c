#include "match/movement/gravity.h"

#include "world/mover/footing.h"

// Metres. A round controller on a slope or an edge has its feet this far over the surface.
static const double STANDING_GAP = 0.25;
// Between looks for footing along a long move, and how far under a move a bounce may have been missed.
static const double SAMPLE_SPACING = 0.5, DEEPEST_BOUNCE = 1.5;
// How much lower than its rider a body's feet must be, so that two cannot hold each other up.
static const double LEAST_STACKING = 0.1;
// How far one who is over nothing falls at a time.
static const double VOID_DROP = 50;

enum { MOST_SAMPLES = 8, MOST_BEARERS = 16 };

// A search for footing, and for the footing of the bodies that it meets.
typedef struct stack {
    const hit_move_context *walker;
    int *bearers; // how many more bodies may be tried
} stack;

static bool find_footing(const hit_move_context *walker, int *bearers, hit_contact *footing);

static hit_vec3 feet_of(const hit_entity *entity) {
    double lowest = INFINITY;
    hit_placed_hitbox solids[HIT_MAX_HITBOXES];
    for (size_t i = 0, count = hit_entity_solids(entity, HIT_ALL_LAYERS, solids); i < count; i++)
        lowest = hit_min(lowest, hit_shape_bounds(&solids[i].shape).low.y);
    return hit_vec(entity->pose.position.x, lowest, entity->pose.position.z);
}

// Only players have an eye.
static bool is_fixed(const hit_body *body) {
    return !body || (body->layers & HIT_LAYER_MOVEMENT && !body->def.has_eye);
}

static bool bears_weight(const void *context, const hit_body *body) {
    const stack *self = context;
    if (is_fixed(body)) return true;
    hit_entity entity = hit_entity_at(self->walker->match->world, body->id, self->walker->at);
    if (!entity.body) return false;
    hit_move_context bearer = *self->walker;
    hit_filter obstacles = {HIT_LAYER_MOVEMENT, .ignored_ids = {body->id, self->walker->player->id}};
    bearer.mover.filter = &obstacles;
    bearer.mover.feet = body->def.has_eye ? entity.pose.position : feet_of(&entity);
    if (bearer.mover.feet.y > self->walker->mover.feet.y - LEAST_STACKING || --*self->bearers < 0) return false;
    hit_contact footing;
    return bearer.mover.feet.y <= bearer.player->motion.floor + HIT_FOOTING_REACH ||
           find_footing(&bearer, self->bearers, &footing);
}

static bool find_footing(const hit_move_context *walker, int *bearers, hit_contact *footing) {
    hit_filter candidates = *walker->mover.filter;
    candidates.mask |= HIT_LAYER_BODY;
    candidates.predicate = bears_weight;
    candidates.context = &(stack){walker, bearers};
    return hit_mover_footing(&walker->mover, &candidates, footing);
}

// One who falls on just over the ground may yet clear it. A shot may repeat the place of a move, which says nothing.
static bool rests_on(const hit_move_context *walker, double height) {
    const hit_player_motion *motion = &walker->player->motion;
    hit_vec3 feet = walker->mover.feet, from = motion->pose.position;
    bool has_stopped_falling = feet.y - from.y >= motion->last_rise / 2;
    return !hit_same_point(feet, from) && feet.y - height <= (has_stopped_falling ? STANDING_GAP : HIT_MOVER_SKIN);
}

hit_support hit_move_support(const hit_move_context *walker, const hit_contact *ground) {
    const hit_player *player = walker->player;
    double feet = walker->mover.feet.y, floor = player->motion.floor;
    hit_filter climbable = {walker->match->rules->player.climbable, .ignored_ids = {player->id}};
    hit_contact found;
    if (ground && ground->normal.y >= HIT_STEEPEST_FOOTING && is_fixed(ground->body))
        return (hit_support){hit_max(ground->point.y, floor), ground->body, true, rests_on(walker, ground->point.y)};
    if (climbable.mask && hit_mover_touches(&walker->mover, &climbable, &found))
        return (hit_support){feet, found.body, true};
    if (feet <= floor + HIT_FOOTING_REACH) return (hit_support){floor, NULL, true, rests_on(walker, floor)};
    if (player->motion.jump.gravity > 0 && find_footing(walker, &(int){MOST_BEARERS}, &found))
        return (hit_support){found.point.y, found.body, true};
    return (hit_support){0};
}

hit_support hit_move_find_support(const hit_move_context *walker) {
    hit_contact ground;
    return hit_move_support(walker, hit_mover_ground(&walker->mover, HIT_FOOTING_REACH, &ground) ? &ground : NULL);
}

void hit_move_stand(const hit_move_context *walker, const hit_support *support, hit_jump *jump) {
    const hit_match *match = walker->match;
    double speed = hit_allowance_speeds(&walker->player->motion.allowance, match, hit_splat(0)).max_rise;
    if (support->body) speed += hit_max(hit_entity_velocity(match->world, support->body, walker->at).y, 0);
    hit_jump_stand(jump, match, support->height + STANDING_GAP, speed);
}

static bool is_too_high(const hit_move_context *walker, const hit_jump *jump) {
    return walker->mover.feet.y > hit_jump_ceiling(jump, walker->match) + HIT_ROUNDING;
}

// Where moves were lost, the player may have climbed stairs on the way.
static void climb_along(const hit_move_context *walker, hit_vec3 from, hit_jump *jump) {
    hit_vec3 to = walker->mover.feet;
    int count = (int)hit_min(ceil(hit_distance(from, to) / SAMPLE_SPACING), MOST_SAMPLES);
    hit_move_context between = *walker;
    for (int i = 1; i < count; i++) {
        between.mover.feet = hit_lerp(from, to, (double)i / count);
        hit_support support = is_too_high(&between, jump) ? (hit_support){0} : hit_move_find_support(&between);
        if (support.is_found && (!jump->is_footed || support.height + STANDING_GAP > jump->arc.height))
            hit_move_stand(&between, &support, jump);
    }
}

// One who was falling and now falls less has bounced, if the ground was near enough to be reached between two moves.
static void bounce(const hit_move_context *walker, hit_vec3 from, hit_jump *jump) {
    double last_rise = walker->player->motion.last_rise, rise = walker->mover.feet.y - from.y;
    if (last_rise >= 0 || rise <= last_rise / 2) return;
    hit_mover lowest = walker->mover;
    lowest.feet = rise > 0 ? from : lowest.feet;
    hit_contact ground;
    if (hit_mover_ground(&lowest, hit_min(HIT_FOOTING_REACH - 3 * last_rise, DEEPEST_BOUNCE), &ground) &&
        ground.normal.y >= HIT_STEEPEST_FOOTING && is_fixed(ground.body)) {
        hit_move_stand(walker, &(hit_support){ground.point.y, ground.body}, jump);
    }
}

bool hit_move_follow(const hit_move_context *walker, hit_vec3 from, const hit_support *support, hit_jump *jump) {
    if (jump->gravity > 0) {
        if (!support->is_found && !jump->is_footed) bounce(walker, from, jump);
        if (!support->is_found || is_too_high(walker, jump)) climb_along(walker, from, jump);
        if (is_too_high(walker, jump)) return false;
    }
    if (support->is_found) {
        hit_move_stand(walker, support, jump);
    } else {
        hit_jump_leave(jump, walker->match, walker->match->clock.now);
    }
    return true;
}

hit_vec3 hit_move_drop(const hit_move_context *walker) {
    hit_mover mover = walker->mover;
    hit_contact ground;
    double floor = walker->player->motion.floor;
    double bottom = hit_mover_ground(&mover, 2 * HIT_EXTENT, &ground) ? hit_max(ground.point.y, floor)
                    : floor > -INFINITY                               ? floor
                                                                      : mover.feet.y - VOID_DROP;
    hit_mover_slide(&mover, hit_vec(0, hit_min(hit_max(bottom, -HIT_EXTENT) - mover.feet.y, 0), 0), NULL);
    // The body floats over its feet, so a slope that it slid along leaves them under the ground.
    if (hit_mover_ground(&mover, 0, &ground))
        hit_mover_advance(&mover, hit_vec(0, ground.point.y - mover.feet.y, 0), &ground);
    return mover.feet;
}
