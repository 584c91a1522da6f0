// A bare libuv server that sends back whatever it reads.
#pragma once

#include "server.h"

typedef struct peer_echo {
    pid_t process;
    clockid_t clock; // of its processor time
    uint16_t port;   // on loopback; it takes one connection
} peer_echo;

peer_echo peer_echo_start(void);
