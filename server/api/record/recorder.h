// Records all that changes one world, and all that comes of it. Each of these does nothing unless the world is being
// recorded, and none can fail the game: a recording that cannot go on stops, and the log and the hosts are told.
#pragma once

#include "api/call.h"
#include "api/record/format.h"

// On the loop. The first is for a room that has just opened, and the second passes its records to the service.
void hit_record_start(hit_room *room);
void hit_record_flush(hit_room *room);

void hit_record_end(hit_room *room);

// Before anything uses it.
void hit_record_model(hit_room *room, const hit_cached_model *model);

// A call lies between these.
void hit_record_call(const hit_call *call);
void hit_record_answer(const hit_call *call, bool succeeded);

// A step lies between these.
void hit_record_step(hit_room *room);
void hit_record_stepped(hit_room *room);

// And the news of a slip between these.
void hit_record_slip(hit_room *room, int64_t ticks);
void hit_record_conclude(hit_room *room);

// A player's query is not kept, but that its place must be shown to others is.
void hit_record_look(hit_seat *seat);

// HIT_INPUT_ATTACH or HIT_INPUT_DETACH. One that a recorded call causes needs no record of its own.
void hit_record_membership(hit_seat *seat, hit_input_kind kind);

void hit_record_round_trip(hit_seat *seat);
void hit_record_gone(hit_seat *seat);
