// Moving and using weapons: by players, and by a host for its bots.
#include "api/call.h"

#include "match/movement/movement.h"
#include "match/movement/muzzle.h"
#include "match/weapons/shots.h"

enum { SHOT_WORK = 8 };

#define LATEST_TIME 1e15

// clang-format off
#define MOVE(member, type) HIT_FIELD(hit_move, member, type)
#define MOVE_FIELDS                                                                                                    \
    {MOVE(rotation, rotation), HIT_GIVEN(hit_move, has_rotation), .doc = "Its yaw turns the body, and its pitch is kept beside that."},                     \
    {MOVE(stance, text), .optional = true, .doc = "One of the rules', or `\"stand\"`. It holds until another is named."},\
    {MOVE(camera, vector), HIT_GIVEN(hit_move, has_camera),                                                            \
     .doc = "A third-person camera: within the rules' `camera_reach` of the eye, with no wall between."},              \
    {MOVE(epoch, integer), HIT_GIVEN(hit_move, has_epoch),                                                             \
     .doc = "From the latest `correction`. A move with an older one is dropped silently."},                            \
    {MOVE(seq, integer), HIT_GIVEN(hit_move, has_seq),                                                                 \
     .doc = "Counts up. A move that a higher one has overtaken is dropped silently."},                                 \
    {MOVE(time, number), HIT_GIVEN(hit_move, has_time), .range = {-LATEST_TIME, LATEST_TIME},                          \
     .doc = "Seconds on any clock of the client's. It takes the network's jitter out of what others are shown."},      \
    {MOVE(recent, list), HIT_LIST_OF(record, .table = &recent_table), .optional = true,                                \
     .range = {0, HIT_MOST_RECENT_MOVES},                                                                              \
     .doc = "The moves before this one in its epoch, oldest first. Those that were lost are taken first."}
// clang-format on

static const hit_field recent_fields[] = {
    {MOVE(position, vector), HIT_GIVEN(hit_move, has_position), .required = true, .doc = "As it was first sent."},
    {MOVE(seq, integer), HIT_GIVEN(hit_move, has_seq), .required = true, .doc = "As it was first sent."},
    {MOVE(time, number), HIT_GIVEN(hit_move, has_time), .range = {-LATEST_TIME, LATEST_TIME},
     .doc = "As it was first sent."},
    {MOVE(at, at), .optional = true, .doc = "As it was first sent."},
    {MOVE(stance, text), .optional = true, .doc = "As it was first sent."},
    {0},
};
static const hit_table recent_table = {"recent move", recent_fields, sizeof(hit_move)};

static bool move(hit_call *call, void *fields) {
    return hit_player_move(call->match, call->player, fields, call->work, call->error);
}

static const hit_field move_table[] = {
    {MOVE(position, vector), HIT_GIVEN(hit_move, has_position), .required = true, .doc = "Of the feet."},
    {MOVE(at, at), .optional = true,
     .doc = "What the player was drawing: doors and platforms are met there. It never goes backwards, and is clamped "
            "to `max_lag`."},
    MOVE_FIELDS,
    {0},
};

typedef struct fire_fields {
    hit_move move; // first, so that its fields serve here too
    const char *weapon;
    hit_vec3 direction, origin;
    hit_tag tag;
    int32_t id, target;
    bool has_direction, has_origin;
} fire_fields;

typedef struct fire_result {
    hit_moment at;
    hit_shot_result outcome;
    bool has_at;
} fire_result;

static bool check_aim(const fire_fields *fields, const hit_weapon *weapon, hit_error *error) {
    if (fields->has_direction && fields->target)
        return hit_fail(error, HIT_INVALID, "target: cannot go with direction");
    if (weapon && weapon->kind == HIT_LOCKED) {
        return fields->target || hit_fail(error, HIT_INVALID, "target: is required by a locked weapon");
    }
    return !weapon || fields->has_direction || hit_fail(error, HIT_INVALID, "direction: is required by this weapon");
}

static bool take_gun(hit_call *call, hit_shot *shot) {
    shot->gun = hit_gun_draw(call->match, shot->slot, shot->weapon, &shot->asked, call->error);
    return shot->gun &&
           hit_gun_check(call->match, hit_actor_in(call->match, shot->slot), shot->gun, shot->weapon, call->error);
}

static bool shoot(hit_call *call, hit_shot *shot, const hit_at *at) {
    fire_result *result = call->result;
    if (!hit_rewind_exactly(call->match, at, &shot->at, call->error)) return false;
    shot->clamp = at->tick > (double)call->match->tick + HIT_TINY ? HIT_IN_FUTURE : at->clamp;
    result->has_at = at->given;
    // A pair comes back as it was sent, though the world may see it as one tick.
    result->at = at->pair.past && at->pair.later <= call->match->tick ? at->pair : shot->at;
    *call->work += SHOT_WORK * (size_t)(1 + shot->weapon->pellets);
    return hit_shot_fire(call->match, shot, call->scratch, &result->outcome, call->error);
}

// A shot that later moves have overtaken leaves from where it was fired.
static hit_viewpoint viewpoint_of(const hit_call *call, const hit_move *move, bool is_overtaken, const hit_gun *gun) {
    const hit_player_motion *motion = &call->player->motion;
    if (is_overtaken && move->has_position) {
        const hit_stance *stance =
            move->stance ? hit_rules_stance(call->match->rules, move->stance) : motion->posture.stance;
        hit_pose pose = {move->position, move->has_rotation ? hit_yaw_of(move->rotation) : motion->pose.rotation};
        hit_viewpoint past;
        if (hit_past_viewpoint(call->match, call->player, hit_to_world(&pose, stance->eye), hit_gun_ready_since(gun),
                               &past) &&
            past.time >= hit_gun_ready_since(gun))
            return past;
    }
    return hit_present_viewpoint(call->match, call->player);
}

static bool fire(hit_call *call, void *given) {
    const fire_fields *fields = given;
    const hit_move *move = &fields->move;
    hit_match *match = call->match;
    hit_player *player = call->player;
    hit_call_tag(call, fields->tag);
    hit_shot shot = {player->slot,
                     player,
                     hit_rules_weapon(match->rules, fields->weapon),
                     .direction = fields->direction,
                     .target = fields->target,
                     .asked = move->at};
    bool is_overtaken = hit_move_is_overtaken(player, move);
    if (!check_aim(fields, shot.weapon, call->error) || !hit_player_move(match, player, move, call->work, call->error))
        return false;
    if (move->has_epoch && move->epoch < player->motion.placed_epoch &&
        hit_actor_may_act(match, player->slot, &move->at))
        return hit_fail(call->error, HIT_CONFLICT, "placed: the shot is from before the player was last placed");
    if (!take_gun(call, &shot)) return false;

    hit_viewpoint viewpoint = viewpoint_of(call, move, is_overtaken, shot.gun);
    shot.time = viewpoint.time;
    shot.origin = fields->has_origin ? fields->origin : viewpoint.muzzle;
    if (!hit_same_point(shot.origin, viewpoint.eye)) shot.eye = &viewpoint.eye;
    if (fields->has_origin && !hit_check_origin(match, viewpoint.eye, shot.origin, "origin", call->error)) return false;
    if (move->has_camera && fields->has_direction) {
        shot.camera = &move->camera;
        if (!hit_check_camera(match, viewpoint.eye, *shot.camera, call->error)) return false;
    }
    hit_fog_filter fog_filter = {match, player, HIT_FOR_PARTY};
    hit_filter_known(&shot.known, &fog_filter);
    hit_at at = hit_rewind_fairly(match, player->member, shot.weapon, &move->at);
    if (!hit_check_viewpoint(match, player, &viewpoint, call->error) || !shoot(call, &shot, &at)) return false;
    hit_player_expose(match, player, &viewpoint);
    match->counts.shots++;
    match->counts.clamps += at.given && at.tick > move->at.tick;
    return true;
}

static bool fire_entity(hit_call *call, void *given) {
    const fire_fields *fields = given;
    hit_match *match = call->match;
    hit_call_tag(call, fields->tag);
    hit_shot shot = {hit_call_slot(call, fields->id, "id"),
                     NULL,
                     hit_rules_weapon(match->rules, fields->weapon),
                     .direction = fields->direction,
                     .target = fields->target,
                     .time = match->clock.now,
                     .asked = fields->move.at};
    if (shot.slot == HIT_NO_SLOT || !check_aim(fields, shot.weapon, call->error) || !take_gun(call, &shot))
        return false;
    hit_entity shooter = hit_entity_in(match->world, shot.slot);
    shot.origin = fields->has_origin ? fields->origin : hit_actor_eye(&shooter);
    return shoot(call, &shot, &fields->move.at);
}

#define FIRE(member, type) HIT_FIELD(fire_fields, member, type)
#define SHOOTER \
    { FIRE(id, id), .required = true, .doc = "The entity whose weapon it is." }
#define WEAPON \
    { FIRE(weapon, text), .required = true, .doc = "Its name in the rules." }
// clang-format off
#define AIM_FIELDS                                                                                                     \
    WEAPON,                                                                                                            \
    {FIRE(direction, direction), HIT_GIVEN(fire_fields, has_direction), .doc = "For all but a locked weapon."},        \
    {FIRE(target, id), .optional = true, .doc = "For a locked weapon; 409 unless it is in range and in sight."},       \
    HIT_TAG_FIELD(fire_fields)
// clang-format on

static const hit_field fire_table[] = {
    AIM_FIELDS,
    {FIRE(origin, vector), HIT_GIVEN(fire_fields, has_origin),
     .doc = "The eye, if left out; 403 if it is more than 0.5 m from there, or behind a wall. If the eye "
            "cannot see what the muzzle points at, the shot leaves from the eye."},
    {MOVE(at, at), .optional = true, .doc = "What the player was drawing. It is clamped, never refused."},
    {MOVE(position, vector), HIT_GIVEN(hit_move, has_position),
     .doc = "This and the fields below are a `move`, which is checked first and separately."},
    MOVE_FIELDS,
    {0},
};

static const hit_field fire_entity_table[] = {
    SHOOTER,
    AIM_FIELDS,
    {FIRE(origin, vector), HIT_GIVEN(fire_fields, has_origin), .doc = "If left out, where the entity looks from."},
    {MOVE(at, at), .optional = true, .doc = "A moment of the past."},
    {0},
};

#define OUTCOME(name, type) HIT_FIELD_AT(#name, fire_result, outcome.name, type)
static const hit_field fired_fields[] = {
    {HIT_FIELD(fire_result, at, moment), HIT_GIVEN(fire_result, has_at), .doc = "What was used, if `at` was given."},
    {OUTCOME(hits, list), HIT_LIST_OF(record, .table = &hit_strike_table), .optional = true,
     .doc = "For hitscan and melee: pellet by pellet, nearest first."},
    {OUTCOME(projectile, integer), .optional = true, .doc = "For a weapon that flies."},
    {OUTCOME(directions, list), HIT_LIST_OF(direction), .optional = true,
     .doc = "Where each pellet went from the muzzle, if the weapon has spread, a camera aimed it, "
            "or it left from the eye in place of `origin`."},
    {OUTCOME(ammo, integer), HIT_GIVEN(fire_result, outcome.has_ammo), .doc = "Shots left in the magazine."},
    {0},
};
static const hit_table fired_table = {"shot", fired_fields, sizeof(fire_result)};

typedef struct reload_result {
    double wait;
    int64_t ammo, reserve;
    bool has_reserve;
} reload_result;

static bool reload(hit_call *call, void *given) {
    const fire_fields *fields = given;
    int32_t slot = call->player ? call->player->slot : hit_call_slot(call, fields->id, "id");
    const hit_weapon *weapon = hit_rules_weapon(call->match->rules, fields->weapon);
    hit_gun *gun = slot == HIT_NO_SLOT ? NULL : hit_gun_draw(call->match, slot, weapon, NULL, call->error);
    if (!gun) return false;
    if (!weapon->magazine) return hit_fail(call->error, HIT_CONFLICT, "weapon: \"%s\" has no magazine", weapon->name);
    hit_player *player = hit_actor_in(call->match, slot)->player;
    size_t index = hit_weapon_index(call->match->rules, weapon);
    int32_t *reserve = player && player->reserves.limited >> index & 1 ? &player->reserves.rounds[index] : NULL;
    if (!hit_gun_reload(call->match, gun, weapon, reserve, call->error)) return false;
    *(reload_result *)call->result =
        (reload_result){hit_max(gun->ready - call->match->clock.now, 0), weapon->magazine - gun->spent,
                        reserve ? *reserve : 0, reserve != NULL};
    return true;
}

static const hit_field reload_table[] = {WEAPON, {0}};
static const hit_field reload_entity_table[] = {SHOOTER, WEAPON, {0}};

static const hit_field reloaded_fields[] = {
    {HIT_FIELD(reload_result, wait, number), .doc = "Seconds until it is ready."},
    {HIT_FIELD(reload_result, ammo, integer), .doc = "Shots that it then has."},
    {HIT_FIELD(reload_result, reserve, integer), HIT_GIVEN(reload_result, has_reserve),
     .doc = "Rounds left besides, if a host has limited them."},
    {0},
};
static const hit_table reloaded_table = {NULL, reloaded_fields, sizeof(reload_result)};

const hit_method hit_play_methods[] = {
    {"move", HIT_FOR_PLAYERS, HIT_IN_WORLD | HIT_BRIEF, move, HIT_TABLE(move_table, hit_move), NULL,
     "Says where the player is. One that is too fast, too high or through a wall is rejected with a `correction`. A "
     "dead player's "
     "moves are dropped silently, and so is a `camera` that is out of bounds."},
    {"fire", HIT_FOR_PLAYERS, HIT_IN_WORLD | HIT_BRIEF, fire, HIT_TABLE(fire_table, fire_fields), &fired_table,
     "Fires a weapon. It is refused with 409 `dead`, `placed`, `cooldown`, `switch`, `ammo`, `reload`, `target` or "
     "`position`, "
     "or with 403 `weapon`, "
     "`origin` or `camera`."},
    {"reload", HIT_FOR_PLAYERS, HIT_IN_WORLD | HIT_BRIEF, reload, HIT_TABLE(reload_table, fire_fields), &reloaded_table,
     "Fills a weapon's magazine, unless it is full. With an empty reserve it is 409 `ammo`."},
    {"entity.fire", HIT_FOR_HOSTS, HIT_IN_WORLD, fire_entity, HIT_TABLE(fire_entity_table, fire_fields), &fired_table,
     "Fires for a bot, under the same rules of rate, magazine and teams as a player."},
    {"entity.reload", HIT_FOR_HOSTS, HIT_IN_WORLD | HIT_BRIEF, reload, HIT_TABLE(reload_entity_table, fire_fields),
     &reloaded_table, "Reloads for a bot."},
    {0},
};
