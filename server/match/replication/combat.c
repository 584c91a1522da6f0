#include "match/replication/combat.h"

#include "match/fog/fog.h"
#include "match/fog/witnesses.h"
#include "match/players.h"

static const double IMPACT_CLEARANCE = 0.01; // metres out from a surface, where it is looked at

static const hit_buffer *witnesses_of(const hit_audience *audience) { return audience ? &audience->witnesses : NULL; }

void hit_announce_fired(hit_match *match, hit_fired_event *event, int32_t target) {
    hit_announce(match, &hit_on_fired, &event->head, &(hit_disclosure){event->credit.shooter, target});
}

// Its damage would tell the distance too, by its falloff.
static void show_impact(hit_match *match, hit_hit_event event, const hit_disclosure *disclosure) {
    event.credit.shooter = 0;
    event.tells_distance = false;
    event.strike.dealt.damage = 0;
    hit_vec3 point = hit_along(event.strike.hit.point, event.strike.hit.normal, IMPACT_CLEARANCE);
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        if (player->member && player->id != disclosure->source && !hit_may_hear(match, player, disclosure) &&
            !(disclosure->witnesses && hit_witness_find(disclosure->witnesses, player)) &&
            hit_fog_shows_point(match, player, point)) {
            hit_tell_soon(player->member, &hit_on_hit, &event.head);
        }
    }
}

void hit_announce_hit(hit_match *match, hit_hit_event *event, const hit_contact *contact, const hit_audience *audience,
                      bool is_masked) {
    hit_disclosure disclosure = {
        .source = event->credit.shooter,
        .subject = event->strike.hit.entity,
        .excluded = is_masked ? event->credit.shooter : 0,
        .hurts_subject = true,
        .tells_distance = true,
        .witnesses = witnesses_of(audience),
        .last_place = hit_last_place(match, contact),
    };
    hit_announce(match, &hit_on_hit, &event->head, &disclosure);
    if (audience) hit_audience_tell_latecomers(match, audience, *event, disclosure.last_place);
    if (match->fog && (!contact->body || hit_is_scenery(NULL, contact->body))) show_impact(match, *event, &disclosure);
}

void hit_announce_bounced(hit_match *match, hit_bounced_event *event, const hit_audience *audience) {
    hit_announce(match, &hit_on_bounced, &event->head,
                 &(hit_disclosure){event->credit.shooter, .witnesses = witnesses_of(audience)});
}

void hit_announce_splash(hit_match *match, hit_entity_event *event) {
    hit_announce(match, &hit_on_splash, &event->head,
                 &(hit_disclosure){.subject = event->entity, .hurts_subject = true});
}

void hit_announce_expired(hit_match *match, hit_expired_event *event, int32_t target, const hit_audience *audience) {
    hit_disclosure disclosure = {event->credit.shooter, target, .witnesses = witnesses_of(audience)};
    if (target && hit_entity_find(match->world, target) == HIT_NO_SLOT) disclosure.last_place = &event->point;
    hit_announce(match, &hit_on_expired, &event->head, &disclosure);
}

bool hit_result_may_list(const hit_match *match, const hit_player *shooter, const hit_contact *contact) {
    hit_disclosure disclosure = {shooter ? shooter->id : 0, contact->body ? contact->body->id : 0,
                                 .last_place = hit_last_place(match, contact)};
    return hit_may_hear(match, shooter, &disclosure);
}
