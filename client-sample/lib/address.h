#pragma once

#include "hitd/client.h"

typedef enum hitd_transport { HITD_TCP, HITD_UDP, HITD_WEBSOCKET } hitd_transport;

typedef struct hitd_address {
    hitd_transport transport;
    char host[256]; // an IPv6 address has no brackets here
    uint16_t port;
    char path[256];      // a WebSocket's
    char authority[272]; // "HOST:PORT", for messages and headers
} hitd_address;

// Reads "[SCHEME://]HOST[:PORT][/PATH]". Without a scheme, the transport is `fallback`.
bool hitd_address_parse(const char *text, hitd_transport fallback, hitd_address *address, hitd_error *error);

// "tcp", "udp" or "ws".
const char *hitd_transport_name(hitd_transport transport);
