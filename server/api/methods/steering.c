#include "api/methods/steering.h"

#include "api/queries/view.h"
#include "match/movement/posture.h"
#include "world/steering/avoidance.h"

// They bound the work of one bot's step.
enum { MAX_BOT_SPEED = 1000, MAX_BOT_RADIUS = 100, MAX_LOOK_AHEAD = 1000, MAX_ACCELERATION = 1000000000 };
enum { AVOIDANCE_WORK = 16 };

#define USUAL_LOOK_AHEAD 5
#define USUAL_AVOID 40
#define USUAL_GRAVITY 9.8

static const char *const behaviors[] = {"seek", "flee", "arrive", "pursue", "evade", "wander", "stop", NULL};

typedef struct steer_fields {
    hit_steering_def def;
    hit_place target;
    hit_list waypoints;
    int64_t seed;
    int32_t id;
    bool has_seed;
} steer_fields;

static bool check_steer(void *record, hit_error *error) {
    const steer_fields *fields = record;
    hit_behavior behavior = fields->def.behavior;
    bool has_route = fields->waypoints.count > 0, is_aimless = behavior == HIT_WANDER || behavior == HIT_STOP;
    if (has_route && (is_aimless || behavior == HIT_FLEE || behavior == HIT_EVADE))
        return hit_fail(error, HIT_INVALID, ".waypoints: cannot go with \"%s\"", behaviors[behavior]);
    if (!is_aimless && !has_route && !fields->target.given)
        return hit_fail(error, HIT_INVALID, ".target: is required for \"%s\"", behaviors[behavior]);
    if (fields->def.loop && (fields->waypoints.count < 2 || fields->target.given))
        return hit_fail(error, HIT_INVALID, ".loop: needs two waypoints or more, and no target");
    return true;
}

static bool steer(hit_call *call, void *given) {
    steer_fields *fields = given;
    int32_t slot = hit_call_slot(call, fields->id, "id");
    if (slot == HIT_NO_SLOT) return false;
    if (hit_actor_in(call->match, slot)->player)
        return hit_fail(call->error, HIT_CONFLICT, "id: entity %d is a player's, and moves itself", fields->id);

    hit_steering_def *def = &fields->def;
    def->seed = (uint64_t)(fields->has_seed ? fields->seed : fields->id);
    const hit_player_rules *rules = &call->match->rules->player;
    def->body = hit_stance_body(call->match->rules, &rules->standing);
    def->gravity = rules->gravity > 0 ? rules->gravity : USUAL_GRAVITY;
    def->waypoints = fields->waypoints.items;
    def->waypoint_count = fields->waypoints.count;
    if (def->behavior != HIT_WANDER && def->behavior != HIT_STOP) def->target = fields->target.entity;
    def->point = fields->target.point;
    if (def->waypoint_count > 0 && !fields->target.given && !def->loop)
        def->point = def->waypoints[--def->waypoint_count];
    return hit_bot_steer(call->match->bots, slot, def, call->error);
}

#define ORDER(name, type) HIT_FIELD_AT(#name, steer_fields, def.name, type)
static const hit_field steer_table[] = {
    {HIT_FIELD(steer_fields, id, id), .required = true, .doc = "The entity's; 409 for a player's."},
    {ORDER(behavior, choice), .choices = behaviors, .required = true, .doc = "What it does, until told otherwise."},
    {HIT_FIELD(steer_fields, target, place), .optional = true,
     .doc = "Its height does not count. `wander` and `stop` need none."},
    {HIT_FIELD(steer_fields, waypoints, list), HIT_LIST_OF(vector), .optional = true, .range = {0, HIT_MAX_WAYPOINTS},
     .doc = "Passed in order on the way to `target`. Without that, the last is the target."},
    {ORDER(loop, flag), .doc = "It goes round the waypoints for ever."},
    {ORDER(max_speed, number), .range = {0, MAX_BOT_SPEED}, .doc = "Metres a second."},
    {ORDER(max_force, number), .range = {0, MAX_ACCELERATION}, .doc = "The behaviour's acceleration, at most."},
    {ORDER(max_avoid, number), .range = {0, MAX_ACCELERATION},
     .doc = "The same for avoidance. At 0 it goes straight, and slides along what it meets."},
    {ORDER(look_ahead, number), .range = {0, MAX_LOOK_AHEAD}, .doc = "Metres."},
    {ORDER(radius, number), .range = {0, MAX_BOT_RADIUS}, .doc = "Of its body, a ball at its first hitbox's centre."},
    {ORDER(mask, layers), .doc = "The layers that are in its way; 10 adds other bodies."},
    {ORDER(walk, flag),
     .doc =
         "It has a player's body, with its feet at its `position`, and follows the ground. `radius` then counts only "
         "against other bodies."},
    {HIT_FIELD(steer_fields, seed, integer), HIT_GIVEN(steer_fields, has_seed),
     .doc = "For `wander`; the entity's id if left out."},
    {0},
};
static const steer_fields steer_defaults = {.def = {.max_speed = 5,
                                                    .max_force = 20,
                                                    .max_avoid = USUAL_AVOID,
                                                    .look_ahead = USUAL_LOOK_AHEAD,
                                                    .radius = 0.4,
                                                    .mask = HIT_LAYER_MOVEMENT}};

#define VIEW(member, type) HIT_FIELD(hit_steering_view, member, type)
static const hit_field view_fields[] = {
    {VIEW(behavior, choice), .choices = behaviors, .doc = "As it was told."},
    {VIEW(from, vector), .doc = "Where its look-ahead ray started, in its latest step."},
    {VIEW(to, vector), .doc = "Where that ended."},
    {VIEW(blocked, flag), .doc = "Whether its ball would touch something there."},
    {VIEW(force, vector), .doc = "The behaviour's acceleration."},
    {VIEW(avoidance, vector), .doc = "The acceleration that was added to avoid something."},
    {VIEW(waypoint, integer), .doc = "How many it has passed, on this round."},
    {VIEW(arrived, flag), .doc = "From the event `arrived` until it is well away again."},
    {VIEW(stuck, flag), .doc = "From the event `stuck` until it gains ground."},
    {0},
};
const hit_table hit_steering_view_table = {"steering", view_fields, sizeof(hit_steering_view)};

typedef struct avoidance_fields {
    hit_avoidance_def def;
    hit_view_fields view;
} avoidance_fields;

typedef struct avoidance_result {
    hit_vec3 force;
    hit_report hit;
    bool has_hit;
} avoidance_result;

static bool avoid(hit_call *call, void *given) {
    const avoidance_fields *fields = given;
    avoidance_result *result = call->result;
    hit_view view;
    if (!hit_view_open(call, &fields->view, &view)) return false;
    *call->work += AVOIDANCE_WORK;
    hit_contact contact;
    result->has_hit = hit_avoid(&view.scene, &fields->def, &view.filter, &result->force, &contact);
    if (result->has_hit) result->hit = hit_report_contact(call->match->world, &contact);
    return true;
}

#define MOVER(name, type) HIT_FIELD_AT(#name, avoidance_fields, def.name, type)
static const hit_field avoidance_table[] = {
    {MOVER(position, vector), .required = true, .doc = "The centre of the ball that moves."},
    {MOVER(velocity, vector), .required = true, .doc = "It looks this way; at zero, the way is clear."},
    {MOVER(radius, number), .range = {0, HIT_EXTENT}, .doc = "Metres."},
    {MOVER(look_ahead, number), .range = {0, HIT_EXTENT}, .doc = "Metres."},
    {MOVER(max_avoid, number), .range = {0, MAX_ACCELERATION}, .doc = "The length of the force."},
    HIT_VIEW_FIELDS(avoidance_fields, 8),
    {0},
};
static const avoidance_fields avoidance_defaults = {{.look_ahead = USUAL_LOOK_AHEAD, .max_avoid = USUAL_AVOID},
                                                    {.mask = HIT_LAYER_MOVEMENT}};

static const hit_field avoided_table[] = {
    {HIT_FIELD(avoidance_result, force, vector),
     .doc = "Zero if the way is clear; else horizontal, away from the obstacle, and partly sideways even head-on."},
    {HIT_FIELD(avoidance_result, hit, record), .table = &hit_report_table, HIT_GIVEN(avoidance_result, has_hit),
     .doc = "What is in the way. The floor that the ball rests on is not."},
    {0},
};

const hit_method hit_steering_methods[] = {
    {"entity.steer", HIT_FOR_HOSTS, HIT_IN_WORLD, steer,
     HIT_TABLE(steer_table, steer_fields, &steer_defaults, check_steer), NULL,
     "Has the server move an entity at each step. It faces where it goes, and goes round obstacles."},
    {"avoidance", HIT_FOR_TRUSTED, HIT_QUERY, avoid, HIT_TABLE(avoidance_table, avoidance_fields, &avoidance_defaults),
     HIT_TABLE(avoided_table, avoidance_result), "The force that turns a mover away from what lies ahead."},
    {0},
};
