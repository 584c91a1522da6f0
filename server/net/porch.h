// Where the HTTP port's connections wait until they are answered or have said `hello`. libwebsockets reads whatever is
// ready, and one read may cost a millisecond: a TLS handshake, or thousands of empty frames. So these sockets are
// watched from here, and only a few are let in for each turn of the loop.
#pragma once

#include "protocol/buffer.h"

#include <uv.h>

enum { HIT_PORCH_ROOM = 16 }; // for the guests of one turn

// Both are called between the loop's polls, and may have the guest leave.
typedef struct hit_porch_host {
    // The guest has input, and may read for a turn. Returns the room that it takes, besides that for its bytes.
    int (*let_in)(void *guest);
    void (*let_out)(void *guest);
} hit_porch_host;

typedef struct hit_porch {
    hit_porch_host host;
    int epoll;
    hit_buffer guests; // by socket
    int inside[HIT_PORCH_ROOM];
    int inside_count;
    uv_poll_t knock;
    uv_idle_t turn;
} hit_porch;

// `porch` starts zeroed. It need not have been started to be stopped.
bool hit_porch_start(hit_porch *porch, uv_loop_t *loop, hit_porch_host host);
void hit_porch_stop(hit_porch *porch);

// False for want of memory.
bool hit_porch_enter(hit_porch *porch, int socket, void *guest);
// The guest may have left already, and its socket be closed.
void hit_porch_leave(hit_porch *porch, int socket, const void *guest);
