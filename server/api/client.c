// A client's life, and its output. Its input is in intake.c.
#include "api/call.h"
#include "api/record/recorder.h"
#include "api/turns.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_GOSSIP_BYTES = 4 << 10 }; // past this it fills packets of its own, so waiting saves nothing

void hit_client_wake(hit_client *client) {
    client->woken = true;
    client->server->host.wake(client->server->host.context, client->link);
}

static bool has_room(const hit_server *server, hit_error *error) {
    if (server->client_count == HIT_MAX_CONNECTIONS) {
        return hit_fail(error, HIT_FULL, "connections: the server is at its limit of %d", HIT_MAX_CONNECTIONS);
    }
    return server->strangers.count < HIT_MAX_STRANGERS ||
           hit_fail(error, HIT_FULL, "connections: the server is at its limit of %d before hello", HIT_MAX_STRANGERS);
}

hit_client *hit_client_open(hit_server *server, const hit_client_def *def, double now, hit_error *error) {
    hit_server_observe(server, now);
    if (!has_room(server, error)) return NULL;
    hit_client *client = calloc(1, sizeof *client);
    if (!client) {
        hit_fail_no_memory(error);
        return NULL;
    }
    client->peer = (hit_peer){++server->last_serial, HIT_PLAYER, true, .datagram_size = def->datagram_size};
    client->server = server;
    client->link = def->link;
    client->outbox.limit = HIT_MAX_PLAYER_OUTPUT;
    client->opened_at = server->now;
    snprintf(client->address, sizeof client->address, "%s", def->address);
    server->client_count++;
    hit_pointers_add(&server->strangers, client);
    hit_server_expect(server, server->now + HIT_HELLO_SECONDS);
    return client;
}

void hit_client_close(hit_client *client, double now) {
    hit_server *server = client->server;
    hit_server_observe(server, now);
    hit_client_end_job(client);
    while (client->members.count > 0) hit_room_detach(client->members.items[0]);
    hit_record_gone(client);
    if (!client->greeted) hit_pointers_remove(&server->strangers, client);
    hit_client_forgo_turn(client);
    server->client_count--;
    hit_pointers_free(&client->members);
    hit_outbox_free(&client->outbox);
    hit_buffer_free(&client->inbox);
    free(client);
}

void hit_client_end(hit_client *client, const char *format, ...) {
    if (client->closing[0]) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(client->closing, sizeof client->closing, format, arguments);
    va_end(arguments);
    hit_client_wake(client);
}

const char *hit_client_closing(const hit_client *client) { return client->closing[0] ? client->closing : NULL; }

void hit_client_set_round_trip(hit_client *client, double seconds) {
    if (client->peer.measured && client->peer.round_trip == seconds) return;
    client->peer.measured = true;
    client->peer.round_trip = seconds;
    hit_record_round_trip(client);
}

void hit_client_wrote(hit_client *client) {
    if (hit_outbox_failed(&client->outbox)) {
        hit_client_end(client, "the server has no memory for its output");
    } else if (hit_outbox_owed(&client->outbox) > client->outbox.limit) {
        hit_client_end(client, "its unsent output passed the limit of %zu MiB", client->outbox.limit >> 20);
    } else if (!client->woken) {
        hit_client_wake(client);
    }
}

hit_output hit_client_output(hit_client *client) {
    client->woken = false;
    // After a lost write, the stream is no longer whole messages.
    return hit_outbox_failed(&client->outbox) ? (hit_output){0} : hit_outbox_next(&client->outbox);
}

void hit_client_sent(hit_client *client, size_t size) {
    bool was_behind = hit_outbox_is_behind(&client->outbox);
    hit_outbox_sent(&client->outbox, size);
    client->server->counters.bytes_out += (int64_t)size;
    if (was_behind && !hit_outbox_is_behind(&client->outbox)) hit_client_await_turn(client);
}

static void count_delivery(hit_client *client, hit_bytes message) {
    client->server->work += 1 + message.size / 512;
    hit_client_wrote(client);
}

static void post_event(hit_peer *peer, hit_bytes message) {
    hit_client *client = hit_client_of(peer);
    if (client->closing[0]) return;
    if (message.size == 0) client->outbox.stream.failed = true;
    hit_buffer_append(&client->outbox.stream, message.bytes, message.size);
    count_delivery(client, message);
}

static void post_gossip(hit_peer *peer, hit_bytes message) {
    hit_client *client = hit_client_of(peer);
    bool is_plenty = hit_outbox_owed(&client->outbox) + message.size > MOST_GOSSIP_BYTES;
    if (is_plenty || message.size == 0) {
        post_event(peer, message);
    } else if (!client->closing[0]) {
        hit_buffer_append(&client->outbox.stream, message.bytes, message.size);
        client->server->work++;
    }
}

static void post_snapshot(hit_peer *peer, hit_bytes message, size_t part) {
    hit_client *client = hit_client_of(peer);
    if (client->closing[0]) return;
    if (peer->datagram_size > 0) {
        hit_outbox_datagram(&client->outbox, message, part == 0);
    } else {
        hit_outbox_snapshot(&client->outbox, message);
    }
    count_delivery(client, message);
}

static bool is_behind(const hit_peer *peer) {
    const hit_client *client = (const hit_client *)peer;
    return client->closing[0] || hit_outbox_owed(&client->outbox) > client->outbox.limit / 8;
}

const hit_post hit_client_post = {post_event, post_snapshot, is_behind, post_gossip};
