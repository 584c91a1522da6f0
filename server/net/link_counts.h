// Connections, counted by transport.
#pragma once

#include <stdint.h>
#include <string.h>

enum { HIT_TRANSPORTS = 3 };

static const char *const hit_transport_names[HIT_TRANSPORTS] = {"tcp", "udp", "ws"};

typedef struct hit_link_counts {
    int64_t open[HIT_TRANSPORTS], opened[HIT_TRANSPORTS];
    int64_t dropped[HIT_TRANSPORTS]; // ended or turned away by the server
} hit_link_counts;

static inline int hit_transport_index(const char *name) {
    int index = 0;
    while (index < HIT_TRANSPORTS - 1 && strcmp(hit_transport_names[index], name) != 0) index++;
    return index;
}
