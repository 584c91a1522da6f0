// A server with no sockets, which checks all that it sends, and that its recordings replay as they were made.
#pragma once

#include "fuzz.h"

#include "api/record/record_queue.h"
#include "api/server.h"

enum { STAGE_HOST, STAGE_PLAYER, STAGE_RIVAL, STAGE_SPECTATOR, STAGE_UNAUTHENTICATED, STAGE_SEATS };
enum { STAGE_QUEUES = 2 };

// Their entities, for scripts.
#define STAGE_FIRST_PLAYER "1073741824"
#define STAGE_SECOND_PLAYER "1073741825"

typedef struct stage_seat {
    hit_client *client; // NULL until it speaks
    hit_buffer heard;   // all of its stream
    size_t checked;     // bytes of that
    size_t answers;
    int64_t answered; // the id in the latest
} stage_seat;

typedef struct stage {
    hit_server *server;
    double now;
    stage_seat seats[STAGE_SEATS];
    hit_level_job *jobs;
    hit_record_queue queues[STAGE_QUEUES]; // of the first worlds
    size_t queue_count;
    hit_backlog backlog;
    bool has_refused;
    hit_buffer *recording; // or NULL; closing appends the last queue here, with each record as an array of its parts
} stage;

// Both are msgpack for the world "default", and must be valid. NULL gives a small room, or the default rules.
void stage_open(stage *self, const hit_buffer *level, const hit_buffer *rules);
// Returns whether nothing was refused.
bool stage_close(stage *self);

// A script is msgpack values. An integer picks the seat that speaks, which is at first the host's; `true` lets
// 50 ms pass; nil hangs up; and anything else is sent. Each seat but the unauthenticated client's starts in the world
// "default".
void stage_play(stage *self, hit_bytes replay);
// Packs a JSON array of those, in which ['method', {fields}] stands for a request.
void stage_pack_script(hit_buffer *replay, const char *json);
void stage_play_json(stage *self, const char *json);

// Sends any bytes from a seat, and lets the server do what they ask.
void stage_send(stage *self, size_t seat, hit_bytes bytes);

// Appends a record as an array of its parts.
void stage_pack_record(hit_buffer *out, hit_bytes record);

// Scripts that call every method between them, and are refused nothing. NULL ends the list.
extern const char *const stage_scripts[];
// A level with every shape, as JSON.
extern const char stage_room[];
