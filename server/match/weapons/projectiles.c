#include "match/weapons/projectiles.h"

#include "match/forensics/shot_log.h"
#include "match/players.h"

#include <assert.h>

typedef struct payload {
    hit_attack attack;
    hit_cause cause;
    hit_splash splash;
    double damage, knockback;
    int32_t target;
} payload;

// A shooter meets its own blast where it is now: not where it was at a rewound moment, nor where its record trails.
static bool find_shooter(const hit_match *match, const hit_attack *attack, double tick, hit_entity *shooter) {
    *shooter = hit_entity_at(match->world, attack->credit.shooter, HIT_PRESENT);
    if (!shooter->body || shooter->body->serial != attack->serial) return false;
    const hit_actor *actor = hit_actor_in(match, shooter->body->slot);
    if (actor->player) shooter->pose = actor->player->motion.pose;
    return actor->player || tick <= (double)hit_world_tick(match->world);
}

static void end(hit_match *match, const hit_ending *ending, const payload *load) {
    hit_shot_log_ending(match, &load->attack, ending);
    if (load->attack.audience) hit_audience_feign(match, load->attack.audience, ending, load->damage);
    if (ending->struck) {
        double damage = load->damage * hit_multiplier(&ending->contact);
        hit_damage_result dealt = hit_attack_strike(match, &load->attack, &ending->contact, damage, ending->tick).dealt;
        // A blast does the pushing, if there is one.
        if (load->splash.radius == 0)
            hit_knock_back(match, ending->contact.body, &dealt, hit_scale(ending->heading, load->knockback));
    } else {
        hit_expired_event event = {{ending->tick}, load->attack.credit, ending->point};
        hit_announce_expired(match, &event, load->target, load->attack.audience);
    }
    if (!ending->splashes || load->splash.radius == 0) return;

    hit_entity shooter;
    bool has_shooter = find_shooter(match, &load->attack, ending->tick, &shooter);
    hit_neighbours reached = hit_projectiles_splash(match->projectiles, ending, load->splash.radius,
                                                    has_shooter ? &shooter : NULL, &match->scratch);
    for (size_t i = 0; i < reached.count; i++) {
        double share = hit_max(1 - reached.items[i].distance / load->splash.radius, 0);
        const hit_entity *entity = &reached.items[i].entity;
        hit_damage_result dealt =
            hit_attack_splash(match, &load->attack, entity, share * load->splash.damage, ending->tick);
        hit_vec3 away = hit_unit_or(hit_sub(hit_entity_center(entity, 0), ending->point), hit_vec(0, 1, 0));
        hit_knock_back(match, entity->body, &dealt, hit_scale(away, share * load->knockback));
    }
    hit_arena_reset(&match->scratch);
}

static void turn(hit_match *match, const hit_ending *ending, const payload *load) {
    hit_shot_log_leg(match, &load->attack, ending);
    if (!ending->struck) return;
    hit_bounced_event event = {{ending->tick},         load->attack.credit,         ending->contact.point,
                               ending->contact.normal, ending->ballistic->velocity, ending->ballistic->position};
    hit_announce_bounced(match, &event, hit_audience_of(match, ending->slot));
}

// Its events carry the tag of the call that launched it.
static void land(hit_match *match, const hit_ending *ending) {
    payload *load = (payload *)match->payloads.bytes + ending->slot;
    hit_cause interrupted = match->cause;
    match->cause = load->cause;
    if (ending->goes_on) {
        turn(match, ending, load);
    } else {
        load->attack.audience = hit_audience_close(match, ending);
        end(match, ending, load);
    }
    match->cause = interrupted;
}

static void land_all_due(hit_match *match) {
    for (hit_ending ending; hit_projectiles_next_ending(match->projectiles, &ending);) land(match, &ending);
}

static bool is_teammate(const hit_pass_filter *pass_filter, const hit_body *body) {
    return hit_is_on_team(pass_filter->context, body, (hit_team){pass_filter->team, true});
}

const hit_launch_def *hit_flight_launch_def(const hit_match *match, hit_flight_def *def) {
    hit_launch_def *launch = &def->launch;
    launch->path.bulge = hit_add(def->bend, hit_vec(0, def->arc, 0));
    launch->shooter = def->attack.credit.shooter;
    if (match->rules->pass_teammates && def->attack.team.given)
        launch->pass_filter = (hit_pass_filter){is_teammate, match, def->attack.team.number};
    def->ballistic.position = launch->path.from;
    def->ballistic.seconds = launch->duration;
    launch->ballistic = def->is_ballistic ? &def->ballistic : NULL;
    return launch;
}

bool hit_flight_launch(hit_match *match, hit_flight_def *def, hit_flight *flight, hit_error *error) {
    if (!hit_buffer_reserve(&match->payloads, sizeof(payload)) ||
        !hit_audience_reserve(match, match->payloads.size / sizeof(payload))) {
        return hit_fail_no_memory(error);
    }
    if (!hit_projectile_launch(match->projectiles, hit_flight_launch_def(match, def), flight, error)) return false;

    payload *load = hit_array_reach(&match->payloads, (size_t)flight->slot, sizeof *load);
    assert(load); // slots are dense, so the room just reserved is enough
    *load = (payload){def->attack, match->cause, def->splash, def->damage, def->knockback, def->launch.target};
    load->attack.credit.projectile = flight->id;
    return true;
}

void hit_flight_announce(hit_match *match, const hit_flight_def *def, const hit_flight *flight) {
    hit_launched_event event = {
        {flight->departure}, def->attack.credit,           flight->path.from, flight->path.to,
        def->bend,           .duration = flight->duration, .arc = def->arc,   .target = flight->target,
    };
    event.credit.projectile = flight->id;
    if (def->is_ballistic) hit_launched_describe(&event, &def->ballistic);
    hit_audience_gather(match, flight->slot, &event);
    land_all_due(match);
}

bool hit_flight_cancel(hit_match *match, int64_t id) {
    hit_ending ending;
    if (!hit_projectile_cancel(match->projectiles, id, &ending)) return false;
    land(match, &ending);
    return true;
}

void hit_payloads_step(hit_match *match) {
    hit_projectiles_fly(match->projectiles);
    land_all_due(match);
}
