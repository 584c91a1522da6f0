// What a world costs, and so where its work should run. All of it is for the loop.
#pragma once

#include "api/room.h"

// After a turn, and after a call that the loop has served itself. The room is not running.
void hit_room_note_turn(hit_room *room, double cpu_seconds);
void hit_room_note_call(hit_room *room);

// For a turn that has been made ready.
bool hit_room_expects_long_turn(const hit_room *room);
// Whether its brief calls are sure to be so. The room is not running.
bool hit_room_is_light(const hit_room *room);

// Whether its turns have lately been long.
bool hit_room_is_slow(const hit_room *room);
// The share of a core that it has lately taken.
double hit_room_share(const hit_room *room);
