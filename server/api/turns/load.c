#include "api/turns/load.h"

#include "api/turns/clock.h"

static const double LONG_TURN_SECONDS = 1.0 / 60;
static const double LONG_MANUAL_STEP = 0.005; // such a world has no rate to lose by waiting
static const double AVERAGING_SECONDS = 3;
// A few long calls do not make a world slow, but half its time in them does.
static const double EXCUSED_OVERRUN = 0.5, MOST_OVERRUN = 2, OVERRUN_DECAY = 1;
static const double LONGEST_BRIEF_SECONDS = 0.005, FIRST_BACKOFF_SECONDS = 2;
enum { MOST_LIGHT_ENTITIES = 256 };

static double overrun(const hit_room *room, double idle_seconds) {
    return hit_max(room->load.overrun - OVERRUN_DECAY * idle_seconds, 0);
}

static double share_after(const hit_room *room, double busy_seconds) {
    double elapsed = room->server->now - room->load.updated_at;
    if (elapsed <= 0) return room->load.share;
    double kept = exp(-elapsed / AVERAGING_SECONDS);
    return room->load.share * kept + hit_min(busy_seconds / elapsed, 1) * (1 - kept);
}

// The tally's times are by the wall clock, which runs on while the machine is busy with other things.
static double seconds_in_steps(const hit_room *room, double cpu_seconds) {
    double seconds = room->match.real_time ? 0 : cpu_seconds;
    for (size_t i = 0; i < room->tally.step_count; i++) seconds += room->tally.steps[i].seconds;
    return hit_min(seconds, cpu_seconds);
}

void hit_room_note_turn(hit_room *room, double cpu_seconds) {
    hit_room_load *load = &room->load;
    int64_t steps = room->match.tick - room->status.tick;
    double now = room->server->now, in_steps = steps > 0 ? seconds_in_steps(room, cpu_seconds) : 0;
    double excess = cpu_seconds - in_steps > LONG_TURN_SECONDS ? cpu_seconds - in_steps : 0;
    load->share = share_after(room, cpu_seconds);
    load->overrun = hit_min(overrun(room, hit_max(now - load->updated_at - excess, 0)) + excess, MOST_OVERRUN);
    load->updated_at = now;
    if (steps > 0) load->step_seconds = in_steps / (double)steps;
}

void hit_room_note_call(hit_room *room) {
    if (hit_room_read_clock(room) <= room->now + LONGEST_BRIEF_SECONDS) return;
    room->load.backoff_seconds = hit_max(2 * room->load.backoff_seconds, FIRST_BACKOFF_SECONDS);
    room->load.backoff_until = room->now + room->load.backoff_seconds;
}

static bool has_long_steps(const hit_room *room) {
    return room->load.step_seconds > (room->match.real_time ? 1 / room->match.tick_rate : LONG_MANUAL_STEP);
}

bool hit_room_is_slow(const hit_room *room) {
    return has_long_steps(room) || overrun(room, room->server->now - room->load.updated_at) > EXCUSED_OVERRUN;
}

bool hit_room_expects_long_turn(const hit_room *room) {
    return room->serving ? hit_room_is_slow(room) : has_long_steps(room);
}

bool hit_room_is_light(const hit_room *room) {
    return !room->is_closed && room->server->now >= room->load.backoff_until &&
           hit_entity_slots(room->match.world) <= MOST_LIGHT_ENTITIES;
}

double hit_room_share(const hit_room *room) {
    double out = room->is_running ? room->server->now - room->load.left_at : 0;
    return share_after(room, out > LONG_TURN_SECONDS ? out : 0);
}
