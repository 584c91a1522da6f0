// What a method is, and what it may ask of the call that it serves.
#pragma once

#include "api/turns/seat.h"
#include "base/sort.h"
#include "match/players.h"
#include "match/replication/events.h"

enum {
    HIT_FOR_PLAYERS = 1 << HIT_PLAYER,
    HIT_FOR_HOSTS = 1 << HIT_HOST,
    HIT_FOR_SPECTATORS = 1 << HIT_SPECTATOR,
    HIT_FOR_TRUSTED = HIT_FOR_HOSTS | HIT_FOR_SPECTATORS,
    HIT_FOR_ALL = HIT_FOR_TRUSTED | HIT_FOR_PLAYERS,
};

enum {
    HIT_IN_WORLD = 1,     // it acts on a world
    HIT_COSTLY = 2,       // for a player it counts as a query
    HIT_GREETS = 4,       // it comes before all others
    HIT_JOINS = 8,        // it finds its own world, and tells that world's recorder
    HIT_UNRECORDED = 16,  // a replay has no use for it: it changes nothing, or its steps are recorded one by one
    HIT_LOOKS = 32,       // it tells a player what it sees from its place, so its record must show it there
    HIT_LOADS = 64,       // it may wait for a file, and tells the recorder of its call only once that has come
    HIT_BRIEF = 128,      // in a small world it takes microseconds
    HIT_REROUTES = 256,   // it changes where the client's later calls go
    HIT_ENDS_WORLD = 512, // it finds its own world too
    HIT_QUERY = HIT_IN_WORLD | HIT_UNRECORDED,
};

// The most that a method's fields, or its result, may take as a struct.
enum { HIT_MAX_FIELDS_SIZE = 1024 };

// What it takes to answer a call.
typedef struct hit_ticket {
    const hit_method *method; // NULL if it is unknown
    int64_t id;
    bool is_request;
} hit_ticket;

// One that has a seat may be on any thread. It reads only what never changes of the server and the client.
typedef struct hit_call {
    hit_ticket ticket;
    hit_server *server;
    hit_client *client;
    hit_seat *seat;     // or NULL, and then it is on the loop
    hit_room *room;     // the seat's, once the call has entered it
    hit_match *match;   // the room's
    hit_player *player; // the caller's, if it is a player in a world
    hit_arena *scratch; // lasts until the response is written
    size_t *work;       // add what it costs, in rays
    hit_error *error;
    unsigned traits;   // the method's, for these fields
    const char *world; // the field that any call may have, or NULL
    hit_cause cause;
    hit_bytes params; // as they came
    void *result;     // a zeroed struct of the method's result table, to fill in
    hit_blob *packed; // or else the result as it is to be sent, on which the call has a hold
    bool is_shared;   // `packed` is held by others too
    bool unfinished;  // set by a job that needs another turn
} hit_call;

struct hit_method {
    const char *name;
    unsigned roles, traits;
    // `fields` is valid, with its defaults filled in. A call that fails must have changed nothing.
    bool (*run)(hit_call *call, void *fields);
    const hit_table *fields, *result; // NULL for none
    const char *doc;
    const hit_table *recorded_result;            // if that is not all of `result`
    unsigned (*lost_traits)(const void *fields); // if some fields take any away
};

#define HIT_TABLE(fields, record, ...) (&(const hit_table){NULL, fields, sizeof(record), __VA_ARGS__})

// A call that takes several turns. Its client's later calls to that world wait behind it. It starts a larger struct.
struct hit_job {
    bool (*resume)(hit_job *job, hit_call *call); // as a method's `run`
    void (*destroy)(hit_job *job);
    // For one with a seat that waits for the service, and else NULL. The loop calls these, and then `destroy` too.
    void (*launch)(hit_job *job);
    void (*cancel)(hit_job *job); // optional: nobody wants its answer
    hit_ticket ticket;
    hit_client *client;
    hit_seat *seat;
    bool waits; // for the service, until hit_job_wake
    bool is_launched, is_done;
};

typedef struct hit_method_group {
    const char *title;
    const hit_method *methods; // ends with a zeroed one
} hit_method_group;

// Ends with a zeroed one.
extern const hit_method_group hit_method_groups[];

static inline bool hit_is_recorded(unsigned traits) {
    return traits & (HIT_IN_WORLD | HIT_JOINS) && !(traits & HIT_UNRECORDED);
}

// Any call may have it.
extern const hit_field hit_world_field;

// Makes the call a job, which it takes, and gives that its first turn. Returns what `run` should.
bool hit_call_start(hit_call *call, hit_job *job);
// Destroys the job, if there is one, and leaves NULL.
void hit_job_end(hit_job **job);
// Makes a part of the call's message last as long as `keeper`, which must be empty. `part` may move.
bool hit_call_keep(hit_call *call, hit_bytes *part, hit_buffer *keeper);
// Fails with 404 if a job's world has closed.
bool hit_call_has_world(hit_call *call);

// The world that a client joins if it names none.
static inline const char *hit_usual_world(const hit_client *client) {
    return client->identity.world[0] ? client->identity.world : HIT_DEFAULT_WORLD;
}

// Fails with 403 if the client's token is for another world.
bool hit_call_may_use(hit_call *call, const char *world);
// Enters the world of that name, to which the call has been sent if there is one. It fails with that 403, or with 404.
bool hit_call_enter(hit_call *call, const char *world);
// The slot of a present entity; or HIT_NO_SLOT, with 404.
int32_t hit_call_slot(hit_call *call, int32_t id, const char *subject);
// The player whose entity that is; or NULL, with 404.
hit_player *hit_call_player(hit_call *call, int32_t id, const char *subject);

typedef struct hit_tag {
    int64_t value;
    bool given;
} hit_tag;

#define HIT_TAG_FIELD(record)                                                          \
    {                                                                                  \
        HIT_FIELD_AT("tag", record, tag.value, integer), HIT_GIVEN(record, tag.given), \
            .doc = "Comes back in every event that this call causes, to its sender."   \
    }

// Has the events that follow carry the tag.
void hit_call_tag(hit_call *call, hit_tag tag);
