#include "match/replication/audience.h"

#include "match/fog/fog.h"
#include "match/fog/witnesses.h"
#include "match/players.h"
#include "world/projectile/trace.h"

// In pairs of a projectile and a player.
enum {
    MOST_EVERY_TICK = 64,    // past this, each is looked for once a snapshot
    MOST_IN_ONE_TICK = 1024, // past this, more seldom still
};

static size_t audience_count(const hit_match *match) { return match->audiences.size / sizeof(hit_audience); }

static bool is_secret(const hit_match *match) { return match->fog && match->players.count > 0; }

// A rebound or an ending that one player is yet to be told.
typedef struct postponed {
    union {
        hit_event head;
        hit_hit_event hit;
        hit_expired_event expired;
        hit_bounced_event bounced;
    } event;
    const hit_event_kind *kind;
    hit_cause cause;
    int32_t player;
} postponed;

static void tell_ending(hit_match *match, postponed *ending) {
    int32_t slot = hit_entity_find(match->world, ending->player);
    hit_member *member = slot == HIT_NO_SLOT ? NULL : hit_actor_in(match, slot)->player->member;
    hit_cause interrupted = match->cause;
    match->cause = ending->cause;
    hit_tell(member, ending->kind, &ending->event.head);
    match->cause = interrupted;
}

static void tell_due_endings(hit_match *match) {
    postponed *endings = (postponed *)match->postponed.bytes;
    size_t kept = 0;
    for (size_t i = 0; i < HIT_COUNT(postponed, match->postponed); i++) {
        if (endings[i].event.head.tick <= (double)match->tick) {
            tell_ending(match, &endings[i]);
        } else {
            endings[kept++] = endings[i];
        }
    }
    match->postponed.size = kept * sizeof *endings;
}

bool hit_audience_reserve(hit_match *match, size_t last_slot) {
    return !is_secret(match) ||
           (hit_array_reach(&match->audiences, last_slot, sizeof(hit_audience)) &&
            hit_buffer_reserve(&match->spare_witnesses, match->players.count * sizeof(hit_witness)));
}

void hit_audience_gather(hit_match *match, int32_t slot, hit_launched_event *launched) {
    hit_disclosure disclosure = {launched->credit.shooter, launched->target};
    if (is_secret(match)) {
        hit_audience *audience = (hit_audience *)match->audiences.bytes + slot;
        hit_buffer witnesses = audience->witnesses;
        hit_buffer_clear(&witnesses);
        if (witnesses.capacity < match->players.count * sizeof(hit_witness)) {
            hit_buffer_free(&witnesses);
            witnesses = match->spare_witnesses;
            match->spare_witnesses = (hit_buffer){0};
        }
        *audience = (hit_audience){*launched, witnesses, true};
        match->open_audiences++;
        for (size_t i = 0; i < match->players.count; i++) {
            const hit_player *player = match->players.items[i];
            if (player->member && hit_may_hear(match, player, &disclosure))
                hit_witness_add(&audience->witnesses, player, false, launched->from, launched->to);
        }
        disclosure = (hit_disclosure){.witnesses = &audience->witnesses};
    }
    hit_announce(match, &hit_on_launched, &launched->head, &disclosure);
}

// The flight from `t` on, as a flight of its own.
static hit_launched_event rest_of(const hit_launched_event *launched, const hit_path *path, double t, double tick) {
    // A weapon's range is no secret, so the true end of a free flight would tell its start.
    double span = launched->credit.weapon && !launched->target ? 1 : 1 - t;
    hit_launched_event rest = *launched;
    rest.head = (hit_event){tick};
    rest.from = hit_path_point(path, t);
    rest.to = hit_path_point(path, t + span);
    rest.duration *= span;
    rest.arc *= span * span;
    rest.bend = hit_scale(rest.bend, span * span);
    return rest;
}

// `ballistic` is NULL, or stands for the flight that `rest` tells.
static void show(hit_match *match, hit_audience *audience, hit_launched_event rest, hit_ballistic *ballistic) {
    if (ballistic) rest.from = ballistic->position;
    if (ballistic && rest.credit.weapon) ballistic->seconds = audience->launched.duration;
    hit_disclosure target = {.subject = rest.target};
    if (rest.target && hit_entity_find(match->world, rest.target) == HIT_NO_SLOT) target.last_place = &rest.to;
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        if (!player->member || hit_witness_find(&audience->witnesses, player) ||
            !hit_fog_shows_point(match, player, rest.from) || !hit_may_hear(match, player, &target)) {
            continue;
        }
        if (ballistic) hit_launched_describe(&rest, ballistic);
        if (hit_witness_add(&audience->witnesses, player, true, rest.from, rest.to)) {
            hit_tell(player->member, &hit_on_launched, &rest.head);
        } else {
            match->out_of_memory = true;
        }
    }
}

void hit_audiences_step(hit_match *match) {
    tell_due_endings(match);
    size_t pairs = match->open_audiences * match->players.count, stride = 1 + pairs / MOST_IN_ONE_TICK;
    if (pairs == 0) return;
    if (pairs > MOST_EVERY_TICK && stride < (size_t)match->snapshot_interval) stride = (size_t)match->snapshot_interval;
    for (size_t slot = (size_t)match->tick % stride; slot < audience_count(match); slot += stride) {
        hit_audience *audience = (hit_audience *)match->audiences.bytes + slot;
        hit_flight flight;
        double t;
        if (!audience->open ||
            !hit_projectile_get(match->projectiles, audience->launched.credit.projectile, &flight, &t))
            continue;
        hit_ballistic rest;
        show(match, audience, rest_of(&audience->launched, &flight.path, t, (double)match->tick),
             hit_projectile_ballistic(match->projectiles, flight.slot, t, &rest) ? &rest : NULL);
    }
}

const hit_audience *hit_audience_of(const hit_match *match, int32_t slot) {
    if ((size_t)slot >= audience_count(match)) return NULL;
    const hit_audience *audience = HIT_ITEMS(hit_audience, match->audiences) + slot;
    return audience->open ? audience : NULL;
}

const hit_audience *hit_audience_close(hit_match *match, const hit_ending *ending) {
    if (!hit_audience_of(match, ending->slot)) return NULL;
    hit_audience *audience = HIT_ITEMS(hit_audience, match->audiences) + ending->slot;
    audience->open = false;
    match->open_audiences--;

    // It may have come into view since it was last looked for.
    const hit_launched_event *launched = &audience->launched;
    if (!launched->target && launched->duration > 0) {
        hit_path path = {launched->from, launched->to, hit_add(launched->bend, hit_vec(0, launched->arc, 0))};
        double t = hit_min((ending->tick - launched->head.tick) / (launched->duration * match->tick_rate), 1);
        hit_ballistic rest = ending->ballistic ? *ending->ballistic : (hit_ballistic){0};
        show(match, audience, rest_of(launched, &path, t, ending->tick), ending->ballistic ? &rest : NULL);
    }
    return audience;
}

void hit_audience_tell_latecomers(hit_match *match, const hit_audience *audience, hit_hit_event event,
                                  const hit_vec3 *last_place) {
    hit_report *hit = &event.strike.hit;
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        const hit_witness *found = hit_witness_find(&audience->witnesses, player);
        // A victim has been told already.
        if (!found || !found->late || hit->entity == player->id) continue;
        hit->distance = hit_distance(found->from, hit->point);
        if (hit_may_hear(match, player, &(hit_disclosure){.subject = hit->entity, .last_place = last_place}))
            hit_tell(player->member, &hit_on_hit, &event.head);
    }
}

static void postpone(hit_match *match, postponed *told) {
    bool is_due = told->event.head.tick <= (double)match->tick;
    if (!is_due && hit_buffer_reserve(&match->postponed, sizeof *told)) {
        hit_buffer_append(&match->postponed, told, sizeof *told);
    } else {
        match->out_of_memory |= !is_due;
        tell_ending(match, told);
    }
}

static void feign_free_flight(hit_match *match, const hit_launched_event *launched, const hit_witness *witness,
                              hit_tracer tracer, double damage) {
    postponed told = {.kind = &hit_on_bounced, match->cause, witness->player};
    for (;;) {
        hit_event head = {launched->head.tick + hit_tracer_seconds(&tracer) * match->tick_rate};
        hit_contact contact = tracer.end.contact;
        bool struck = tracer.struck;
        if (hit_tracer_next_leg(&tracer)) {
            const hit_ballistic *rest = &tracer.trajectory.flight;
            told.event.bounced = (hit_bounced_event){head,           launched->credit, contact.point,
                                                     contact.normal, rest->velocity,   rest->position};
            if (struck) postpone(match, &told);
            continue;
        }
        told.kind = struck ? &hit_on_hit : &hit_on_expired;
        told.event.expired = (hit_expired_event){head, launched->credit, hit_path_point(&tracer.swept.path, 1)};
        if (witness->late) contact.distance = hit_distance(witness->from, contact.point);
        if (struck)
            told.event.hit =
                (hit_hit_event){head, launched->credit, {hit_report_contact(match->world, &contact), {damage}}, true};
        // A door's names may be gone by then.
        if (struck && contact.body)
            told.event.hit.strike.hit.name = told.event.hit.strike.hit.hitbox_name =
                told.event.hit.strike.hit.material = NULL;
        postpone(match, &told);
        return;
    }
}

void hit_audience_feign(hit_match *match, const hit_audience *audience, const hit_ending *ending, double damage) {
    const hit_launched_event *launched = &audience->launched;
    const hit_body *struck = ending->struck ? ending->contact.body : NULL;
    hit_disclosure disclosure = {launched->credit.shooter, struck ? struck->id : launched->target,
                                 .hurts_subject = ending->struck, .witnesses = &audience->witnesses};
    if (!disclosure.subject) return;
    disclosure.last_place = struck ? hit_last_place(match, &ending->contact)
                            : hit_entity_find(match->world, disclosure.subject) == HIT_NO_SLOT ? &ending->point
                                                                                               : NULL;
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        const hit_witness *found = hit_witness_find(&audience->witnesses, player);
        if (!found || hit_may_hear(match, player, &disclosure)) continue;
        if (!launched->target) {
            feign_free_flight(match, launched, found, hit_tracer_unhindered(match->projectiles, ending), damage);
            continue;
        }
        // A lock has no path without its target, so it ends where the player was told that it would.
        postpone(match, &(postponed){{.expired = {{ending->tick}, launched->credit, found->to}},
                                     &hit_on_expired,
                                     match->cause,
                                     player->id});
    }
}

void hit_audiences_free(hit_match *match) {
    hit_buffer_free(&match->postponed);
    for (size_t slot = 0; slot < audience_count(match); slot++)
        hit_buffer_free(&((hit_audience *)match->audiences.bytes)[slot].witnesses);
    hit_buffer_free(&match->audiences);
    hit_buffer_free(&match->spare_witnesses);
}
