// A client's life. Its input is in input.c, and its output in output.c.
#include "api/connection/fair_queue.h"
#include "api/turns/settle.h"

#include <assert.h>
#include <stdio.h>

static bool has_room(const hit_server *server, hit_error *error) {
    if (server->client_count == HIT_MAX_CONNECTIONS) {
        return hit_fail(error, HIT_FULL, "connections: the server is at its limit of %d", HIT_MAX_CONNECTIONS);
    }
    return server->unauthenticated.count < HIT_MAX_UNAUTHENTICATED ||
           hit_fail(error, HIT_FULL, "connections: the server is at its limit of %d before hello",
                    HIT_MAX_UNAUTHENTICATED);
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
    client->refcount = 1;
    client->link = def->link;
    client->is_exposed = def->is_exposed;
    client->outbox.limit = HIT_MAX_PLAYER_OUTPUT;
    client->opened_at = server->now;
    snprintf(client->address, sizeof client->address, "%s", def->address);
    server->client_count++;
    assert(server->unauthenticated.count < server->unauthenticated.capacity); // reserved at the start
    hit_pointers_add(&server->unauthenticated, client);
    hit_server_expect(server, server->now + HIT_HELLO_SECONDS);
    return client;
}

// Backwards, since a seat may close.
static void update_seats(hit_client *client) {
    for (size_t i = client->seats.count; i-- > 0;) hit_seat_update(client->seats.items[i]);
}

// What an honest client sent before it closed is not lost because a world was busy.
static bool has_input_to_serve(const hit_client *client) {
    return (client->is_stalled || client->awaits_turn) && client->greeted && !client->closing[0] && !client->job &&
           !hit_client_is_over_share(client) && hit_inbox_unserved(&client->inbox).size > 0;
}

void hit_client_retire(hit_client *client) {
    bool retires = !has_input_to_serve(client);
    if (retires) {
        client->is_retired = true;
        hit_job_end(&client->job);
        hit_inbox_free(&client->inbox);
        if (!client->greeted) hit_pointers_remove(&client->server->unauthenticated, client);
        hit_client_forgo_turn(client);
    }
    update_seats(client);
    if (retires) hit_client_release(client);
}

void hit_client_close(hit_client *client, double now) {
    hit_server_observe(client->server, now);
    client->is_closed = true;
    hit_outbox_free(&client->outbox);
    hit_client_retire(client);
}

void hit_client_secure(hit_client *client, const char *token, size_t token_size, size_t overhead) {
    assert(!client->greeted && overhead <= client->peer.datagram_size);
    client->is_exposed = false;
    client->peer.datagram_size -= overhead;
    hit_buffer_append(&client->proved_token, token, token_size);
    if (client->proved_token.failed) hit_client_end(client, "the server has no memory for its token");
}

bool hit_client_is_greeted(const hit_client *client) { return client->greeted; }

bool hit_client_is_trusted(const hit_client *client) { return client->greeted && hit_is_trusted(client); }

void hit_client_set_round_trip(hit_client *client, double seconds) {
    if (client->peer.measured && client->peer.round_trip == seconds) return;
    client->peer.measured = true;
    client->peer.round_trip = seconds;
    update_seats(client);
}
