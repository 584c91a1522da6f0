// The whole server as a state machine: bytes and the time go in, bytes come out.
// It touches no socket and reads no clock. `now` is seconds on a steady clock. The program around it is its
// *service*.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "world/simd.h"

#include <stdint.h>
#include <sys/queue.h>

enum { HIT_MAX_CONNECTIONS = 4096 };

typedef struct hit_server hit_server;
typedef struct hit_client hit_client;

// A level or a model on its way in. For a file, the service sets `is_current` or else fills in `map`. It calls
// hit_level_job_run on any thread, and hands the job back with hit_server_level_done. It must do that last step for
// every job, before it destroys the server.
typedef struct hit_level_job {
    const char *file; // a bare name in the folder of levels; NULL for a level that is from no file
    const struct hit_import_report *cached; // of that file's last import, if its level is still in use; or NULL
    bool is_current;                        // no file that `cached` lists has changed
    hit_buffer map, report;                 // the level map, and hitd-level's report or nothing, as msgpack
    hit_error error;            // set by the service if it could not get the map; running the job then does nothing
    struct hit_level_job *next; // the service's own, so that queueing a job cannot fail
    bool is_model;              // then `map` is a model map
    void (*run)(struct hit_level_job *job), (*done)(struct hit_level_job *job); // the server's own
} hit_level_job;

// A large batch of rays. The service calls hit_ray_job_run on any threads, as many at once as it likes, until one call
// returns false. When all have returned it hands the job back with hit_server_rays_done, as it must for every job
// before it destroys the server. The members are the service's own, and start zeroed.
typedef struct hit_ray_job {
    TAILQ_ENTRY(hit_ray_job) queued;
    bool is_queued;
    int threads;
} hit_ray_job;

// A stretch of one world's work: the calls that wait for it, and the steps that are due. The service calls hit_turn_run
// on any thread, or not at all if it is stopping, and hands the turn back with hit_server_turn_done. A world has one at
// a time.
typedef struct hit_turn {
    bool is_slow;                 // it is likely to take longer than a tick
    double cpu_seconds;           // for the service to fill in: what running it took
    TAILQ_ENTRY(hit_turn) queued; // the service's own
} hit_turn;

// What the process has used.
typedef struct hit_usage {
    double cpu_seconds;
    int64_t memory; // bytes resident
} hit_usage;

// What the server needs of the program around it. No callback may call back into the server.
typedef struct hit_server_callbacks {
    void *context;
    void (*load_level)(void *context, hit_level_job *job);
    // The client with this link has output, must be closed, or wants input again.
    void (*wake)(void *context, void *link);
    void (*log)(void *context, const char *line);
    // Either may be NULL. The clock is the one that `now` comes from, and turns read it on their own threads.
    double (*clock)(void *context);
    hit_usage (*usage)(void *context);
    // Or NULL, and then nothing is recorded. Gives a new world its queue of records, or NULL for want of memory.
    struct hit_record_queue *(*open_recording)(void *context, const char *world);
    // Or NULL, and then a large batch is cast in slices, in its world's turns.
    void (*cast_rays)(void *context, hit_ray_job *job);
    // Or NULL, and then worlds run within the calls into the server.
    void (*run_turn)(void *context, hit_turn *turn);
} hit_server_callbacks;

typedef struct hit_server_def {
    hit_server_callbacks callbacks;
    const hit_simd *simd;
    uint64_t seed;
    double unix_epoch;              // the Unix time at which `now` was 0
    const hit_buffer *level;        // the level map of the world "default", as msgpack
    const hit_buffer *level_report; // hitd-level's, as msgpack; or NULL
    const char *level_name;         // for errors
    const hit_buffer *rules;        // the default rules, as msgpack; or NULL
    const char *rules_name;
    double level_keep;        // seconds for which a level file stays loaded after its last world
    const hit_buffer *secret; // or NULL, and then any role may be claimed
    const hit_buffer *model;  // the model map of the rules' `player.model`, if they have one
    const char *audience;     // that tokens must name, or NULL; it outlasts the server
} hit_server_def;

// The name of the model that players have under those rules. False if there is none, or the rules are wrong.
bool hit_model_of_rules(const hit_buffer *rules, char *name, size_t size);

// Copies what it needs. An error names the level or rules at fault.
hit_server *hit_server_create(const hit_server_def *def, double now, hit_error *error);
// Close every client first. While a turn is out it only ends the other worlds, and the process should exit.
void hit_server_destroy(hit_server *server);

// Does what is due: worlds' turns, timeouts, and one slice of the input that waits.
void hit_server_advance(hit_server *server, double now);
// Call it whenever all the input that was ready has been handed over.
void hit_server_end_turn(hit_server *server);
// When to call hit_server_advance next. Any other call may bring it forward. It is cheap to ask.
double hit_server_deadline(const hit_server *server);
// The wall clock may be set, and runs on while the machine sleeps. Tokens expire by it.
void hit_server_set_unix_epoch(hit_server *server, double unix_epoch);

void hit_turn_run(hit_turn *turn);
void hit_server_turn_done(hit_server *server, hit_turn *turn, double now);

void hit_level_job_run(hit_level_job *job);
void hit_server_level_done(hit_server *server, hit_level_job *job, double now);

// Casts a small part of the rays. False if none is left to take.
bool hit_ray_job_run(hit_ray_job *job);
void hit_server_rays_done(hit_server *server, hit_ray_job *job, double now);

typedef struct hit_client_def {
    void *link;           // the transport's own, for `wake`
    const char *address;  // for logs; copied
    size_t datagram_size; // the most that one unreliable packet holds; 0 on a stream
    bool is_exposed;      // others may read what it sends, until hit_client_secure
} hit_client_def;

// NULL, with the limit named, if the server is full.
hit_client *hit_client_open(hit_server *server, const hit_client_def *def, double now, hit_error *error);
// The connection is gone, for whatever reason, and the client with it. Calls that wait for a world are still served.
void hit_client_close(hit_client *client, double now);

// Appends the token whose `header.payload` is `identity`, under the secret or, while that is good, the previous one.
// False if there is no such secret, or for want of memory.
bool hit_server_complete_token(const hit_server *server, const char *identity, size_t size, bool by_previous,
                               hit_buffer *token);
// From now on the connection is encrypted, which takes `overhead` from each datagram. A token that its handshake has
// proved stands for `hello`'s; otherwise `token_size` is 0.
void hit_client_secure(hit_client *client, const char *token, size_t token_size, size_t overhead);

// Takes the next bytes of a stream. They need not end with a message.
void hit_client_receive(hit_client *client, const char *bytes, size_t size, double now);
// Takes a packet of whole messages; one that is cut short ends the connection.
void hit_client_receive_packet(hit_client *client, const char *bytes, size_t size, double now);
// The same for a packet of ENet's, in which a `fire` may be a repeat.
void hit_client_receive_enet(hit_client *client, const char *bytes, size_t size, bool is_reliable, double now);
// False while its input waits behind earlier calls or its own unsent output. A transport that can should stop reading;
// what it still hands over is queued, up to a limit.
bool hit_client_wants_input(const hit_client *client);
// Whether all its input has been served. If not, it is woken when that may have changed.
bool hit_client_is_served(hit_client *client);
// Whether it has said `hello`; and whether as a host or spectator.
bool hit_client_is_greeted(const hit_client *client);
bool hit_client_is_trusted(const hit_client *client);
// The largest message that it may send now, which bounds what a transport reassembles.
size_t hit_client_message_limit(const hit_client *client);
// As the transport measured it.
void hit_client_set_round_trip(hit_client *client, double seconds);

typedef struct hit_output {
    const char *bytes; // valid until the next call into the server
    size_t size;       // 0 when there is nothing to send
    bool unreliable;   // one datagram's worth of snapshot, which may be lost; only with a `datagram_size`
    bool unordered;    // a snapshot's later part: if it overtakes an earlier one, that must still be delivered
    size_t rest;       // if it stops in the middle of a message: how much of that the next reliable output has
} hit_output;

// The next bytes to send. They stay queued here, where the limits on unsent output apply, until hit_client_sent,
// so a transport should take only what it can pass on soon.
hit_output hit_client_output(hit_client *client);
void hit_client_sent(hit_client *client, size_t size);

// Why the connection must end, or NULL. The transport sends what output it can without waiting, then closes.
const char *hit_client_closing(const hit_client *client);
