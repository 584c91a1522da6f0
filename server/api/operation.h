// What the program around a server may do for its operator: read its load, drain it, and change its secret.
#pragma once

#include "api/counters.h"
#include "api/server.h"

enum { HIT_SLOWEST_WORLDS = 5 };

typedef struct hit_world_load {
    const char *world;
    double load; // the share of a core
    double tick_ms;
} hit_world_load;

typedef struct hit_stats {
    const hit_counters *counters;
    hit_match_counts play; // since the start
    int64_t connections, worlds, players;
    int64_t matches; // worlds that somebody would miss: "default" only while a host or player is attached
    int64_t history_bytes;
    size_t levels_expired; // since the start
    hit_world_load slowest[HIT_SLOWEST_WORLDS];
    size_t slowest_count;
    bool is_draining;
} hit_stats;

// It looks at every world.
hit_stats hit_server_stats(const hit_server *server);

// From now on `world.create` is 503.
void hit_server_drain(hit_server *server);

// For a server that has a secret. Tokens signed with the present one stay good for `overlap` seconds, and those of any
// earlier one no longer. It swaps buffers with `secret`, so it cannot fail. False if the secret is the same.
bool hit_server_change_secret(hit_server *server, hit_buffer *secret, double overlap, double now);
