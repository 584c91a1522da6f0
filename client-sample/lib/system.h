// All that the library asks of the operating system, for POSIX and for Windows. No socket call blocks.
#pragma once

#include "address.h"

enum { HITD_NO_SOCKET = -1 };

// Seconds on a steady clock.
double hitd_system_now(void);

// The socket then never blocks, and on POSIX a game's child processes do not inherit it.
bool hitd_socket_prepare(intptr_t socket);

// A TCP connection, which tries each of a host's addresses in turn.
typedef struct hitd_tcp {
    intptr_t socket;
    struct addrinfo *addresses, *untried;
    bool connected;
    char failure[128]; // why the latest call failed
} hitd_tcp;

// Looks the host up. Close it even if this fails.
bool hitd_tcp_open(hitd_tcp *tcp, const hitd_address *address);
// Whether all of the host's addresses are private.
bool hitd_tcp_is_private(const hitd_tcp *tcp);
// Begins to connect.
bool hitd_tcp_dial(hitd_tcp *tcp);
// Waits up to `wait` for `connected`. False once every address has failed.
bool hitd_tcp_connect(hitd_tcp *tcp, double wait);
// Waits for input or, if `writing`, for room to write.
void hitd_tcp_wait(const hitd_tcp *tcp, bool writing, double wait);
// Each returns how many bytes it moved, which may be 0; or -1 if the connection has ended.
ptrdiff_t hitd_tcp_write(hitd_tcp *tcp, const char *bytes, size_t size);
ptrdiff_t hitd_tcp_read(hitd_tcp *tcp, char *bytes, size_t size);
void hitd_tcp_close(hitd_tcp *tcp);
