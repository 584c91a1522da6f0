// A bare libuv server that sends back whatever it reads.
#pragma once

#include "server.h"

typedef struct peer_echo {
    pid_t process;
    clockid_t clock; // of its processor time
    int socket;      // a TCP connection to it, on loopback
} peer_echo;

peer_echo peer_echo_start(void);
void peer_echo_stop(const peer_echo *echo);
