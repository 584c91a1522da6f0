// How a world that is not running and its clients learn what has become of each other. All of it is for the loop, and
// may free seats, clients that have closed, and a room that has.
#pragma once

#include "api/call.h"

// After the whole room, or that seat alone, has been served.
void hit_room_settle(hit_room *room);
void hit_seat_settle(hit_seat *seat);

// Passes on a change in its client, now or after its room's turn.
void hit_seat_update(hit_seat *seat);

// What it waited for is back.
void hit_job_wake(hit_job *job);
