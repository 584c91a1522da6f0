// One world's records on their way to a file. The server appends to it on the loop, and its service, who owns it, takes
// from it between calls into the server.
#pragma once

#include "api/blob.h"

// The bytes that wait for the disk. The server charges what it appends, and the service refunds what it has written.
typedef struct hit_backlog {
    size_t used, limit;
} hit_backlog;

typedef struct hit_record_queue {
    hit_buffer records; // whole ones, not yet sealed
    // Until the service takes the hold: the level's map, whose record belongs `level_offset` bytes into those.
    hit_blob *level;
    size_t level_offset;
    hit_backlog *backlog;
    bool abandoned; // the service can write no more of it
    bool finished;  // the server has let go of it
} hit_record_queue;
