#include "match/weapons/shots.h"

#include "base/random.h"
#include "match/forensics/shot_log.h"
#include "match/players.h"
#include "match/replication/sounds.h"
#include "match/weapons/hitscan.h"
#include "match/weapons/projectiles.h"

// Whom a shot may strike: not its shooter, nor teammates that it passes.
typedef struct targets {
    const hit_match *match;
    hit_team passed;
    const hit_filter *known; // or NULL, for all
} targets;

static bool is_target(const void *context, const hit_body *body) {
    const targets *rule = context;
    return !(rule->passed.given && hit_is_on_team(rule->match, body, rule->passed)) &&
           (!rule->known || rule->known->predicate(rule->known->context, body));
}

// The filter borrows `rule`.
static hit_filter filter_targets(const hit_match *match, const hit_shot *shot, bool known_only, targets *rule) {
    *rule = (targets){match, match->rules->pass_teammates ? hit_actor_in(match, shot->slot)->team : (hit_team){0},
                      known_only && shot->known.predicate ? &shot->known : NULL};
    return (hit_filter){HIT_SHOT_MASK, .ignored_ids = {hit_entity_in(match->world, shot->slot).body->id},
                        rule->passed.given || rule->known ? is_target : NULL, rule};
}

// The camera only picks the point to aim at. The shot goes there from the muzzle, so a corner still stops it.
static hit_vec3 aim_from_camera(const hit_match *match, const hit_shot *shot) {
    // Whatever lies between the camera and the shooter is behind the muzzle.
    double abreast = hit_max(hit_dot(hit_sub(shot->origin, *shot->camera), shot->direction), 0);
    hit_ray sight = {hit_along(*shot->camera, shot->direction, abreast), shot->direction, shot->weapon->range};
    hit_filter filter = filter_targets(match, shot, true, &(targets){0});
    hit_scene scene = hit_world_scene(match->world, shot->at);
    hit_contact contact;
    double distance = hit_raycast(&scene, &sight, &filter, &contact) ? contact.distance : sight.max_distance;
    return hit_unit_or(hit_sub(hit_along(sight.origin, sight.direction, distance), shot->origin), shot->direction);
}

// A muzzle that is held round a corner or over a wall must not reach what the eye cannot see.
static bool is_blind(const hit_match *match, const hit_shot *shot, hit_vec3 aim, hit_vec3 *end) {
    hit_scene scene = hit_world_scene(match->world, shot->at);
    hit_filter filter = filter_targets(match, shot, true, &(targets){0});
    hit_ray line = {shot->origin, aim, shot->weapon->range};
    hit_contact contact;
    *end =
        hit_raycast(&scene, &line, &filter, &contact) ? contact.point : hit_along(line.origin, aim, line.max_distance);
    return !hit_sees_point(&scene, *shot->eye, *end, &(hit_filter){HIT_LAYER_SHOTS, .predicate = hit_is_scenery});
}

static hit_vec3 stray(hit_vec3 aim, double spread, uint64_t *random) {
    if (spread == 0) return aim;
    hit_vec3 side = hit_unit_or(hit_cross(aim, fabs(aim.y) < 0.9 ? hit_vec(0, 1, 0) : hit_vec(1, 0, 0)), aim);
    double off = 2 * asin(sin(spread / 2) * sqrt(hit_random_fraction(random))); // even over the cone's cap
    double around = 2 * M_PI * hit_random_fraction(random);
    hit_vec3 across = hit_along(hit_scale(side, cos(around)), hit_cross(aim, side), sin(around));
    return hit_along(hit_scale(aim, cos(off)), across, sin(off));
}

// Every refusal reads the same, so that none tells a hidden enemy from a wrong id.
static bool lock_on(const hit_match *match, const hit_shot *shot, int32_t shooter, hit_vec3 *aim, hit_error *error) {
    hit_entity now = hit_entity_at(match->world, shot->target, HIT_PRESENT);
    hit_entity seen = hit_entity_at(match->world, shot->target, shot->at);
    if (now.body && !now.dead && seen.body && seen.body->serial == now.body->serial && seen.life == now.life &&
        shot->target != shooter && (!shot->known.predicate || shot->known.predicate(shot->known.context, now.body))) {
        hit_vec3 way = hit_sub(hit_entity_center(&seen, 0), shot->origin);
        hit_scene scene = hit_world_scene(match->world, shot->at);
        hit_filter sight = {HIT_LAYER_SIGHT, .ignored_ids = {shooter}};
        *aim = hit_unit_or(way, hit_vec(0, 0, 1));
        if (hit_length(way) <= shot->weapon->range && hit_sees_entity(&scene, shot->origin, &seen, &sight)) return true;
    }
    return hit_fail(error, HIT_CONFLICT, "target: is not in range and in sight");
}

static hit_flight_def plan_flight(const hit_shot *shot, const hit_attack *attack, hit_vec3 direction) {
    const hit_weapon *weapon = shot->weapon;
    hit_vec3 ahead = hit_unit_or(hit_vec(direction.x, 0, direction.z), hit_vec(0, 0, 1)), bend = weapon->bend;
    hit_flight_def def = {
        .launch = {.path.from = shot->origin, .radius = weapon->radius, .mask = HIT_SHOT_MASK, .at = shot->at},
        .attack = *attack,
        .bend = hit_add(hit_vec(bend.x * ahead.z, bend.y, -bend.x * ahead.x), hit_scale(ahead, bend.z)),
        .arc = weapon->arc,
        .damage = weapon->damage,
        .knockback = weapon->knockback,
        .splash = weapon->splash,
    };
    if (weapon->kind == HIT_LOCKED) {
        def.launch.target = shot->target;
        def.launch.speed = weapon->speed;
        return def;
    }
    def.launch.duration = hit_weapon_flight_seconds(weapon);
    def.is_ballistic = hit_weapon_is_ballistic(weapon);
    if (def.is_ballistic) {
        def.ballistic = (hit_ballistic){
            .velocity = hit_scale(direction, weapon->speed), weapon->gravity, weapon->drag, .bounce = weapon->bounce};
        return def;
    }
    double drop = weapon->gravity * def.launch.duration * def.launch.duration / 2;
    def.launch.path.to = hit_sub(hit_along(shot->origin, direction, weapon->range), hit_vec(0, drop, 0));
    def.arc += drop / 4;
    return def;
}

static void log_shot(hit_match *match, const hit_shot *shot, hit_list directions, const double *lengths,
                     const hit_flight *flight) {
    const hit_weapon *weapon = shot->weapon;
    hit_shot_entry entry = {{weapon->name, hit_entity_in(match->world, shot->slot).body, shot->origin, weapon->range,
                             weapon->radius, shot->asked, shot->at, shot->clamp},
                            shot->viewer,
                            directions,
                            lengths,
                            flight,
                            .spread = weapon->pellets > 1 ? weapon->spread : 0};
    hit_shot_log_add(match, &entry);
}

// From here on the shot cannot fail.
static void go_off(hit_match *match, const hit_shot *shot, const hit_attack *attack, hit_list directions) {
    hit_gun_spend(match, hit_actor_in(match, shot->slot), shot->gun, shot->weapon, shot->time);
    hit_fired_event event = {hit_event_now(match), attack->credit, shot->origin, directions};
    hit_announce_fired(match, &event, shot->target);
    hit_sound(match, shot->slot, shot->weapon->name, shot->weapon->loudness);
}

static bool launch(hit_match *match, const hit_shot *shot, const hit_attack *attack, hit_list directions,
                   hit_shot_result *outcome, hit_error *error) {
    hit_flight_def def = plan_flight(shot, attack, *(const hit_vec3 *)directions.items);
    hit_flight flight;
    if (!hit_flight_launch(match, &def, &flight, error)) return false;
    log_shot(match, shot, directions, NULL, &flight);
    go_off(match, shot, attack, directions);
    hit_flight_announce(match, &def, &flight);
    outcome->projectile = flight.id;
    return true;
}

typedef struct pellet_trace {
    hit_pellet_touch *touches;
    size_t count;
    double lengths[HIT_MAX_PELLETS];
} pellet_trace;

static pellet_trace trace(const hit_match *match, const hit_shot *shot, bool known_only, hit_list directions,
                          hit_arena *scratch) {
    pellet_trace traced = {hit_arena_take(scratch, directions.count * HIT_MAX_TOUCHES, sizeof *traced.touches)};
    hit_scene scene = hit_world_scene(match->world, shot->at);
    hit_filter bodies = filter_targets(match, shot, known_only, &(targets){0});
    for (size_t i = 0; traced.touches && i < directions.count; i++) {
        hit_pellet_touch *touches = traced.touches + traced.count;
        size_t more =
            hit_trace_pellet(&scene, match->rules, shot->weapon, bodies,
                             (hit_line){shot->origin, ((const hit_vec3 *)directions.items)[i]}, scratch, touches);
        traced.count += more;
        traced.lengths[i] =
            more > 0 && !touches[more - 1].passed ? touches[more - 1].contact.distance : shot->weapon->range;
    }
    return traced;
}

// Every pellet is traced before any hurts, so all see the same world. A shooter who strikes a hidden enemy is told
// what the shot would have done without it, since a hit that was missing from the wall behind would give it away.
static bool scan(hit_match *match, const hit_shot *shot, hit_attack *attack, hit_list directions, hit_arena *scratch,
                 hit_shot_result *outcome, hit_error *error) {
    pellet_trace real = trace(match, shot, false, directions, scratch), told = real;
    for (size_t i = 0; i < real.count; i++)
        attack->is_masked |= !hit_result_may_list(match, shot->viewer, &real.touches[i].contact);
    if (attack->is_masked) told = trace(match, shot, true, directions, scratch);
    hit_strike *strikes = hit_arena_take(scratch, told.count, sizeof *strikes);
    if (scratch->failed) return hit_fail_no_memory(error);

    log_shot(match, shot, directions, real.lengths, NULL);
    go_off(match, shot, attack, directions);
    double tick = shot->at.past ? attack->seen : (double)match->tick;
    outcome->hits.items = strikes;
    for (const hit_pellet_touch *touch = real.touches; touch < real.touches + real.count; touch++) {
        const hit_contact *contact = &touch->contact;
        hit_strike strike = hit_attack_strike(match, attack, contact, touch->damage * hit_multiplier(contact), tick);
        hit_vec3 along = hit_unit_or(hit_sub(contact->point, shot->origin), *(const hit_vec3 *)directions.items);
        hit_knock_back(match, contact->body, &strike.dealt,
                       hit_scale(along, shot->weapon->knockback / (double)directions.count));
        if (!attack->is_masked) strikes[outcome->hits.count++] = strike;
    }
    for (const hit_pellet_touch *touch = told.touches; attack->is_masked && touch < told.touches + told.count;
         touch++) {
        if (!hit_result_may_list(match, shot->viewer, &touch->contact)) continue;
        strikes[outcome->hits.count++] =
            hit_attack_feign(match, attack, &touch->contact, touch->damage * hit_multiplier(&touch->contact), tick);
    }
    return true;
}

bool hit_shot_fire(hit_match *match, hit_shot *shot, hit_arena *scratch, hit_shot_result *outcome, hit_error *error) {
    const hit_weapon *weapon = shot->weapon;
    hit_attack attack = hit_attack_by(match, shot->slot, weapon->name);
    attack.shot = match->last_shot + 1;
    if (shot->at.past) attack.seen = hit_moment_tick(shot->at);

    hit_vec3 aim = shot->direction;
    if (weapon->kind == HIT_LOCKED) {
        if (!lock_on(match, shot, attack.credit.shooter, &aim, error)) return false;
    } else if (shot->camera) {
        aim = aim_from_camera(match, shot);
    }
    hit_vec3 end;
    bool leaves_from_eye = shot->eye && is_blind(match, shot, aim, &end);
    if (leaves_from_eye) {
        shot->origin = *shot->eye;
        aim = hit_unit_or(hit_sub(end, shot->origin), aim);
        if (weapon->kind == HIT_LOCKED && !lock_on(match, shot, attack.credit.shooter, &aim, error)) return false;
    }

    size_t pellets = weapon->pellets ? (size_t)weapon->pellets : 1;
    hit_vec3 *strayed = hit_arena_take(scratch, pellets, sizeof *strayed);
    if (!strayed) return hit_fail_no_memory(error);
    uint64_t random = match->random;
    for (size_t i = 0; i < pellets; i++) strayed[i] = stray(aim, weapon->spread, &random);
    hit_list directions = {strayed, pellets};

    *outcome = (hit_shot_result){0};
    bool flies = weapon->kind == HIT_PROJECTILE || weapon->kind == HIT_LOCKED;
    bool fired = flies ? launch(match, shot, &attack, directions, outcome, error)
                       : scan(match, shot, &attack, directions, scratch, outcome, error);
    if (!fired) return false;
    match->random = random;
    if (weapon->spread > 0 || shot->camera || leaves_from_eye) outcome->directions = directions;
    outcome->has_ammo = weapon->magazine > 0;
    outcome->ammo = weapon->magazine - shot->gun->spent;
    return true;
}
