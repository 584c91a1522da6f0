// How a world reaches clients. While it is running its messages wait in a queue, which the loop then delivers.
#pragma once

#include "api/turns/seat.h"

typedef enum hit_output_kind {
    HIT_OUTPUT_MESSAGE,
    HIT_OUTPUT_DEFERRED,
    HIT_OUTPUT_ERROR, // an `error` event, of which a player gets only so many
    HIT_OUTPUT_SNAPSHOT,
    HIT_OUTPUT_LATER_PART, // of a snapshot
} hit_output_kind;

extern const hit_message_sink hit_seat_sink;

// For a room that is running. One message is packed into the room's `output_queue` between these two, and `blob`, which
// may be NULL, ends it. The first returns what the second needs.
size_t hit_output_queue_open(hit_room *room);
void hit_output_queue_close(hit_seat *seat, size_t start, hit_output_kind kind, hit_blob *blob, bool is_shared);

// Once its turn is done.
void hit_output_queue_deliver(hit_room *room);
