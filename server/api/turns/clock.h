// A world's time: when it steps, how it catches up, and how it slips when it cannot.
#pragma once

#include "api/room.h"

// When it next has a step to take, or times out.
double hit_room_due(const hit_room *room);

// Brings its clock up to `now`, and notes any stall that this shows.
void hit_room_observe(hit_room *room, double now);
// The same for the loop's time, before the loop runs it or sends it off.
void hit_room_take_time(hit_room *room);
// By the service's clock, if there is one.
double hit_room_read_clock(const hit_room *room);

static inline double hit_room_grace(const hit_room *room) { return hit_max(room->grace.seconds, room->server_grace); }

// In real time it is never whole, and always less than one past the latest.
double hit_room_tick(const hit_room *room);

void hit_room_step(hit_room *room);
// Takes the steps that are due. It may close the room.
void hit_room_advance(hit_room *room);

// Tells its hosts of ticks that it has lost.
void hit_room_tell_slip(hit_room *room, int64_t ticks);
