// What every transport's connection has in common. Each embeds a link as its first member.
#pragma once

#include "net/address.h"
#include "net/loop.h"

enum { HIT_CLOSE_NOTICE_SIZE = HIT_ERROR_TEXT_SIZE + 64 };

struct hit_link {
    hit_loop *loop;
    hit_transport transport;
    hit_address address;
    void (*serve)(hit_link *link); // sends its output, closes it or reads again, as the client now wants
    hit_client *client;            // NULL before it is open and after it is closed

    struct hit_encryption *encryption; // NULL unless TCP's or ENet's first bytes began a handshake
    bool has_input;                    // those bytes have come
    bool is_https;

    TAILQ_ENTRY(hit_link) woken;
    LIST_ENTRY(hit_link) by_address;
    bool is_woken, is_counted;
    size_t packet_left;  // bytes that remain of an output that was sent in part
    bool within_message; // the output last sent stops in the middle of a message
};

// The `error` event that tells a client why the transport turns it away.
typedef struct hit_close_notice {
    char bytes[HIT_CLOSE_NOTICE_SIZE];
    size_t size;
} hit_close_notice;

// Gives a client to a link whose first four members are set. If there is no room, send the notice and close.
bool hit_link_open(hit_link *link, size_t datagram_size, hit_close_notice *notice);
// It may be closed already.
void hit_link_close(hit_link *link);

// Logs why the transport ends a connection, and packs the reason for the client.
hit_close_notice hit_link_refuse(const hit_link *link, const hit_error *error);
// Why the server wants the connection ended, which is logged; or NULL.
const char *hit_link_closing(const hit_link *link);
// Whether it is open, and has yet to say `hello`.
static inline bool hit_link_is_unauthenticated(const hit_link *link) {
    return link->client && !hit_client_is_greeted(link->client);
}
// Whether it has said `hello` as a host or spectator.
static inline bool hit_link_is_trusted(const hit_link *link) {
    return link->client && hit_client_is_trusted(link->client);
}

// hit_client_output and hit_client_sent for a transport of packets. Output is cut between messages into packets of
// a modest size, since stock clients refuse large ones; `rest` says that the packet goes on in the next output.
hit_output hit_link_packet_output(hit_link *link);
// Not for unreliable output.
void hit_link_packet_sent(hit_link *link, hit_output output, size_t size);
