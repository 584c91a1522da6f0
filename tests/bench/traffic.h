// A note of every ENet packet that the swarm's players send and receive, so that a peer can move the same ones.
#pragma once

#include "swarm/swarm.h"

typedef struct bench_packet {
    double time; // seconds since play began
    uint32_t size;
    uint16_t player; // the server's slot for it
    bool reliable;
} bench_packet;

typedef struct bench_traffic {
    hit_buffer up, down; // of bench_packet, in order of time: to the server, and from it
    size_t players;      // one more than the highest slot
    double seconds;
} bench_traffic;

// Runs the swarm, which must succeed, and notes its packets while it plays.
bench_traffic bench_traffic_of(swarm *run);
void bench_traffic_free(bench_traffic *traffic);

static inline size_t bench_packet_count(const hit_buffer *packets) { return packets->size / sizeof(bench_packet); }
