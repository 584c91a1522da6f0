#include "match/rewind.h"

#include "match/players.h"
#include "match/replication/snapshot.h"
#include "protocol/pack.h"

// What a client may lag by, besides its round trip and jitter.
enum { BUFFERED_SNAPSHOTS = 2 };

static bool read_at(hit_reader *reader, const hit_field *field, void *value) {
    (void)field;
    static const hit_range ticks = {-0x1p53, 0x1p53};
    hit_at *at = value;
    hit_value first = hit_reader_next(reader);
    *at = (hit_at){.tick = hit_value_number(first), .given = true};
    if (isfinite(at->tick)) return true;

    hit_moment *pair = &at->pair;
    pair->past = first.kind == HIT_VALUE_ARRAY && first.size == 3 && hit_read_integer(reader, ticks, &pair->earlier) &&
                 hit_read_integer(reader, ticks, &pair->later) &&
                 hit_read_number(reader, (hit_range){0, 1}, &pair->fraction) && pair->earlier <= pair->later;
    if (pair->past) at->tick = hit_moment_tick(*pair);
    return pair->past ||
           hit_fail(reader->error, HIT_INVALID, ": must be a tick, or [a, b, f] with whole a <= b and f from 0 to 1");
}

static void write_moment(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    const hit_moment *moment = value;
    hit_pack_array(out, 3);
    hit_pack_int(out, moment->earlier);
    hit_pack_int(out, moment->later);
    hit_pack_double(out, moment->fraction);
}

static void write_at(hit_buffer *out, const hit_field *field, const void *value) {
    const hit_at *at = value;
    if (at->pair.past) {
        write_moment(out, field, &at->pair);
    } else {
        hit_pack_double(out, at->tick);
    }
}

const hit_type hit_type_at = {"tick or [a, b, f]", sizeof(hit_at), read_at, write_at};
const hit_type hit_type_moment = {"[a, b, f]", sizeof(hit_moment), NULL, write_moment};

bool hit_actor_may_act(const hit_match *match, int32_t slot, const hit_at *at) {
    if (!hit_entity_in(match->world, slot).dead) return true;
    const hit_actor *actor = hit_actor_in(match, slot);
    // A host knows of the death at once, so it must say that it speaks of the past.
    return match->clock.now < actor->trades_until &&
           (at->given ? at->tick <= (double)actor->died : actor->player != NULL);
}

bool hit_rewind_exactly(const hit_match *match, const hit_at *at, hit_moment *moment, hit_error *error) {
    *moment = HIT_PRESENT;
    if (!at->given) return true;
    if (!at->pair.past) return hit_world_moment(match->world, at->tick, moment, error);
    return hit_world_moment_between(match->world, at->pair.earlier, at->pair.later, at->pair.fraction, moment, error);
}

static double oldest_allowed(const hit_match *match, const hit_member *member, const hit_weapon *weapon,
                             hit_clamp_reason *limit) {
    *limit = HIT_PAST_MAX_REWIND;
    double ticks = (weapon->has_max_rewind ? weapon->max_rewind : match->rules->max_rewind) * match->tick_rate;
    if (hit_measured_peer(match, member->player)) {
        double lag = (member->peer->round_trip + member->player->extra_round_trip + HIT_JITTER + match->clock.grace) *
                     match->tick_rate;
        lag += (double)(BUFFERED_SNAPSHOTS * match->snapshot_interval);
        if (lag < ticks) *limit = HIT_PAST_ROUND_TRIP;
        ticks = hit_min(ticks, lag);
    }
    if (hit_world_oldest(match->world) > (double)match->tick - ticks) *limit = HIT_PAST_HISTORY;
    return hit_max((double)match->tick - ticks, hit_world_oldest(match->world));
}

hit_at hit_rewind_since(const hit_match *match, const hit_at *at, double oldest) {
    hit_clamp_reason clamp = HIT_PAST_MAX_REWIND;
    double tick = hit_clamp(at->tick, oldest, (double)match->tick);
    hit_moment moment;
    hit_error ignored;
    bool keeps_pair = at->pair.past && fabs(tick - at->tick) < HIT_TINY && at->pair.later <= match->tick &&
                      at->pair.later - at->pair.earlier <= HIT_WIDEST_PAIR * match->snapshot_interval &&
                      hit_rewind_exactly(match, at, &moment, &ignored);
    if (keeps_pair) return *at;
    if (tick < at->tick) clamp = HIT_IN_FUTURE;
    if (fabs(tick - at->tick) < HIT_TINY) clamp = at->pair.past ? HIT_PAIR_REFUSED : HIT_UNCLAMPED;
    return (hit_at){.tick = tick, .given = true, .clamp = clamp};
}

hit_at hit_rewind_fairly(const hit_match *match, const hit_member *member, const hit_weapon *weapon, const hit_at *at) {
    if (!at->given) return *at;
    hit_clamp_reason limit;
    hit_at fair = hit_rewind_since(match, at, oldest_allowed(match, member, weapon, &limit));
    if (fair.clamp == HIT_PAST_MAX_REWIND) fair.clamp = limit;
    return fair;
}
