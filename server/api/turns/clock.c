#include "api/turns/clock.h"

#include "api/record/recorder.h"

// Hosts hear of a slip once it adds up to the first, and no more often than the second. The third forgets it.
static const double TOLD_SLIP_SECONDS = 0.25, TELLING_SECONDS = 1, FORGETTING_SECONDS = 5;

static double next_tick_at(const hit_room *room) {
    const hit_match *match = &room->match;
    return match->real_time ? room->first_tick_at + (double)(match->tick + 1) / match->tick_rate : INFINITY;
}

static double times_out_at(const hit_room *room) {
    return room->idle_timeout > 0 && room->match.members.count == 0 ? room->idle_since + room->idle_timeout : INFINITY;
}

double hit_room_due(const hit_room *room) {
    return room->is_closed ? INFINITY : hit_min(next_tick_at(room), times_out_at(room));
}

void hit_room_observe(hit_room *room, double now) {
    // A playback is told its grace.
    if (!room->server->replay) hit_grace_observe(&room->grace, now, now - hit_max(next_tick_at(room), room->now));
    room->now = hit_max(room->now, now);
    if (room->match.real_time) room->match.clock = (hit_clock){room->now - room->created_at, hit_room_grace(room)};
}

void hit_room_take_time(hit_room *room) {
    room->server_grace = room->server->grace.seconds;
    hit_room_observe(room, room->server->now);
}

double hit_room_read_clock(const hit_room *room) {
    const hit_server_callbacks *callbacks = &room->server->callbacks;
    return callbacks->clock ? callbacks->clock(callbacks->context) : room->now;
}

double hit_room_tick(const hit_room *room) {
    double latest = (double)room->match.tick;
    if (!room->match.real_time) return latest;
    return hit_clamp((room->now - room->first_tick_at) * room->match.tick_rate, latest + 0.001, latest + 0.999);
}

void hit_room_step(hit_room *room) {
    hit_record_step(room);
    room->step_work = hit_match_step(&room->match);
    room->work += room->step_work;
    hit_record_stepped(room);
}

void hit_room_tell_slip(hit_room *room, int64_t ticks) {
    hit_record_slip(room, ticks);
    hit_slipped_event event = {hit_event_now(&room->match), ticks};
    hit_tell_hosts(&room->match, &hit_on_slipped, &event.head);
    hit_record_conclude(room);
}

// By whole ticks, or one stall would have every world step at the same moment from then on.
static void slip(hit_room *room) {
    hit_slip *slip = &room->slip;
    double rate = room->match.tick_rate;
    int64_t ticks = llround((room->now - next_tick_at(room)) * rate) + 1;
    room->first_tick_at += (double)ticks / rate;
    room->tally.slipped_ticks += ticks;
    if (room->now - (double)ticks / rate > slip->latest_at + FORGETTING_SECONDS) slip->untold = 0;
    slip->late_steps = 0;
    slip->untold += ticks;
    slip->latest_at = room->now;
    if ((double)slip->untold < TOLD_SLIP_SECONDS * rate || room->now < slip->told_at + TELLING_SECONDS) return;
    hit_room_tell_slip(room, slip->untold);
    slip->untold = 0;
    slip->told_at = room->now;
}

// Returns how long it took.
static double step_and_time(hit_room *room) {
    hit_room_tally *tally = &room->tally;
    double began = hit_room_read_clock(room), delay = began - next_tick_at(room);
    hit_room_step(room);
    double seconds = hit_room_read_clock(room) - began;
    tally->steps[tally->step_count].seconds = seconds;
    tally->steps[tally->step_count++].delay = delay;
    return seconds;
}

void hit_room_advance(hit_room *room) {
    if (room->now >= times_out_at(room)) {
        room->has_timed_out = true;
        hit_room_close(room);
        return;
    }
    // Calls come between the steps of a world that cannot catch up.
    double seconds = 0, interval = 1 / room->match.tick_rate;
    while (next_tick_at(room) <= room->now && seconds < interval && room->tally.step_count < HIT_MAX_CATCH_UP) {
        seconds += step_and_time(room);
        room->slip.late_steps = next_tick_at(room) <= room->now ? room->slip.late_steps + 1 : 0;
        bool is_hopeless = seconds >= interval && room->now > next_tick_at(room) + HIT_MAX_CATCH_UP * interval;
        if (room->slip.late_steps == HIT_MAX_CATCH_UP || is_hopeless) slip(room);
    }
}
