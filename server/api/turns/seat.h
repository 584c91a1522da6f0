// A client's place at one world: the calls that it has waiting there, and its member if it is attached.
#pragma once

#include "api/room.h"

struct hit_seat {
    // The world's.
    hit_peer peer;      // first, so that a match's peer is its seat
    hit_member *member; // or NULL
    hit_inbox calls;
    hit_job *job;         // or NULL; later calls wait behind it
    size_t answered;      // requests, since the loop last looked
    size_t work;          // the same
    size_t owed, limit;   // of the client's unsent output, as the turn began
    size_t queued_output; // bytes since, that cannot be dropped
    size_t share;         // of a turn, in rays
    const char *ending;   // why the connection must end, or NULL
    hit_seat *next_serving;
    bool is_over_share; // its client is over its share
    bool is_recorded;   // the world's recording knows its client

    hit_room *room;
    hit_client *client;

    // The loop's.
    hit_inbox pending; // calls for a later turn
    size_t queued_bytes;
    int64_t acknowledged; // a snapshot that the world is yet to hear of, or 0
    TAILQ_ENTRY(hit_seat) in_room;
    bool is_busy; // it has calls or a job
    bool is_attached;
    bool is_leaving; // its client has joined another world, and hears no more of this one
};

static inline hit_seat *hit_seat_of(hit_peer *peer) { return (hit_seat *)peer; }

static inline hit_seat *hit_sole_seat(const hit_client *client) {
    return client->attached.count == 1 ? client->attached.items[0] : NULL;
}

// All that follows is for the loop.

hit_seat *hit_seat_find(const hit_room *room, const hit_client *client);
// NULL for want of memory. One that has no use is freed when it is next settled.
hit_seat *hit_seat_open(hit_room *room, hit_client *client);
// It may free its client.
void hit_seat_close(hit_seat *seat);

void hit_seat_set_busy(hit_seat *seat, bool is_busy);

// Has a message of the client's inbox served in a later turn. False for want of memory.
bool hit_seat_queue(hit_seat *seat, hit_bytes message);

// The rest are not for a room that is running.

// Whether a turn would have anything to serve.
bool hit_seat_wants_turn(const hit_seat *seat);
// Tells it what it must know of its client, before its world runs.
void hit_seat_prepare(hit_seat *seat);
