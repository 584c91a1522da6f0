#include "match/replication/events.h"

#include "match/players.h"
#include "match/replication/journal.h"
#include "protocol/pack.h"

static const double LONGEST_DEFERRAL = 0.05; // seconds

void hit_event_pack(hit_buffer *out, const hit_event_kind *kind, const hit_event *event) {
    hit_pack_notification(out, kind->name);
    hit_write_fields(out, &kind->table, event);
}

// Fills in what differs between members. Returns whether any of it does for this one.
static bool address(const hit_member *member, hit_event *event) {
    const hit_match *match = member->match;
    event->has_serial = member->peer->role == HIT_HOST;
    event->world = event->has_serial ? match->name : NULL;
    event->has_tag = match->cause.sender && hit_journal_is_own(member, match->cause.sender);
    event->tag = match->cause.tag;
    return event->world || event->has_tag;
}

static void repack(hit_match *match, const hit_event_kind *kind, const hit_event *event) {
    hit_buffer_clear(&match->message);
    hit_event_pack(&match->message, kind, event);
}

void hit_keep_for_hosts(hit_match *match, const hit_event_kind *kind, hit_event *event, uint64_t author) {
    *event = (hit_event){event->tick, match->name, match->cause.tag, ++match->journal.serial, .has_serial = true};
    repack(match, kind, event);
    const hit_buffer *both = &match->message;
    size_t size = both->size;
    event->has_tag = hit_journal_knows(match, match->cause.sender);
    if (event->has_tag) hit_event_pack(&match->message, kind, event);
    if (both->failed) {
        hit_journal_add(match, (hit_bytes){0}, (hit_bytes){0}, author);
    } else {
        hit_journal_add(match, (hit_bytes){both->bytes, size}, (hit_bytes){both->bytes + size, both->size - size},
                        author);
    }
}

// A packet costs far more than an event, and a player draws others two snapshots late anyway. So news of their shots
// travels with its next snapshot.
static bool may_defer(const hit_member *member) {
    const hit_match *match = member->match;
    return match->real_time && member->wants_snapshots &&
           (double)match->snapshot_interval <= LONGEST_DEFERRAL * match->tick_rate + HIT_TINY;
}

static bool is_bystander(const hit_player *player, const hit_disclosure *disclosure) {
    return disclosure && player && player->id != disclosure->source && player->id != disclosure->subject;
}

static void deliver(const hit_member *member, bool deferred) {
    const hit_message_sink *sink = member->match->sink;
    const hit_buffer *message = &member->match->message;
    (deferred ? sink->deferred : sink->event)(member->peer,
                                              (hit_bytes){message->bytes, message->failed ? 0 : message->size});
}

static void tell(hit_member *member, const hit_event_kind *kind, hit_event *event, bool is_urgent) {
    if (!member || !member->peer->hears_events) return;
    address(member, event);
    bool is_for_it_alone = event->has_serial && !event->serial;
    if (is_for_it_alone) event->serial = ++member->match->journal.serial;
    repack(member->match, kind, event);
    if (is_for_it_alone) event->serial = 0;
    deliver(member, !is_urgent && may_defer(member));
}

void hit_tell(hit_member *member, const hit_event_kind *kind, hit_event *event) { tell(member, kind, event, true); }
void hit_tell_soon(hit_member *member, const hit_event_kind *kind, hit_event *event) {
    tell(member, kind, event, false);
}

void hit_tell_hosts(hit_match *match, const hit_event_kind *kind, hit_event *event) {
    hit_keep_for_hosts(match, kind, event, 0);
    for (size_t i = 0; i < match->members.count; i++) {
        hit_member *member = match->members.items[i];
        if (member->peer->role == HIT_HOST) hit_tell(member, kind, event);
    }
}

void hit_announce(hit_match *match, const hit_event_kind *kind, hit_event *event, const hit_disclosure *disclosure) {
    hit_keep_for_hosts(match, kind, event, 0);
    hit_tell(match->event_tap, kind, event);
    bool holds_plain = match->event_tap != NULL; // whether the message is packed as most members get it
    for (size_t i = 0; i < match->members.count; i++) {
        const hit_member *member = match->members.items[i];
        if (!member->peer->hears_events || (disclosure && !hit_may_hear(match, member->player, disclosure))) continue;
        bool personal = address(member, event);
        if (personal || !holds_plain) repack(match, kind, event);
        holds_plain = !personal;
        deliver(member, is_bystander(member->player, disclosure) && may_defer(member));
    }
}

void hit_launched_describe(hit_launched_event *event, const hit_ballistic *flight) {
    hit_path outline = hit_ballistic_outline(flight);
    event->from = outline.from;
    event->to = outline.to;
    event->arc = outline.bulge.y;
    event->bend = flight->drag > 0 ? hit_horizontal(outline.bulge) : hit_splat(0);
    event->duration = flight->seconds;
    event->velocity = flight->velocity;
    event->gravity = flight->rests ? 0 : flight->gravity;
    event->drag = flight->drag;
    event->bounces = flight->bounce.given;
    event->is_ballistic = true;
}

hit_profile_event hit_profile(const hit_match *match, int32_t slot) {
    const hit_body *body = hit_entity_in(match->world, slot).body;
    const hit_actor *actor = hit_actor_in(match, slot);
    return (hit_profile_event){
        hit_event_now(match),
        .entity = body->id,
        .name = body->def.name,
        .kind = actor->kind,
        .model = actor->model,
        .hitboxes = actor->has_own_hitboxes ? (hit_list){body->def.hitboxes, body->def.hitbox_count} : (hit_list){0},
        .stance = actor->player ? actor->player->motion.record.stances.shown->name : NULL,
        .state = {actor->state, actor->state_size},
        .team = actor->team,
    };
}
