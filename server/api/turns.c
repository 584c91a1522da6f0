#include "api/turns.h"

#include "api/call.h"
#include "api/dispatch.h"

enum {
    PLAYER_SHARE = HIT_SLICE / 8,
    STRANGER_SHARE = HIT_SLICE / 128,
    SHARES_A_SECOND = 32, // a client that takes more is greedy
    RECEIPT_WORK = 16,    // for the system calls around each
    TURN_WORK = 128,
};
static const double LONGEST_DEBT_SECONDS = 2;

size_t hit_client_share(const hit_client *client) {
    if (hit_is_trusted(client)) return HIT_SLICE;
    return client->greeted ? PLAYER_SHARE : STRANGER_SHARE;
}

static bool is_greedy(const hit_client *client) {
    return client->paid_until > client->server->now + 1.0 / SHARES_A_SECOND;
}

static void charge(hit_client *client, size_t work) {
    double now = client->server->now, seconds = (double)work / (double)(hit_client_share(client) * SHARES_A_SECOND);
    client->paid_until = hit_min(hit_max(client->paid_until, now) + seconds, now + LONGEST_DEBT_SECONDS);
}

static hit_pointers *queue_of(const hit_client *client) {
    return hit_is_trusted(client) ? &client->server->busy : &client->server->crowd;
}

void hit_client_await_turn(hit_client *client) {
    if (client->is_busy) return;
    client->is_busy = true;
    hit_pointers *queue = queue_of(client);
    hit_pointers_add(queue, client);
    if (hit_is_trusted(client) || is_greedy(client)) return;
    memmove(queue->items + 1, queue->items, (queue->count - 1) * sizeof *queue->items);
    queue->items[0] = client;
}

void hit_client_forgo_turn(hit_client *client) {
    if (client->is_busy) hit_pointers_remove(queue_of(client), client);
    client->is_busy = false;
}

void hit_client_begin_receipt(hit_client *client) {
    hit_server *server = client->server;
    server->work = 0;
    if (hit_is_trusted(client)) return;
    if (server->greed >= HIT_SLICE || (is_greedy(client) && server->crowd.count > 0)) hit_client_await_turn(client);
}

void hit_client_end_receipt(hit_client *client) {
    if (hit_is_trusted(client)) return;
    size_t work = RECEIPT_WORK + client->server->work;
    charge(client, work);
    if (client->is_busy) client->queued_work += RECEIPT_WORK;
    if (is_greedy(client)) client->server->greed += work;
}

void hit_server_end_turn(hit_server *server) { server->greed = 0; }

// Returns the work that it took.
static size_t take_turn(hit_client *client) {
    hit_server *server = client->server;
    hit_client_forgo_turn(client);
    server->work = 0;
    if (client->closing[0]) return 0;
    if (client->job && !client->job->waits) hit_call_resume(client);
    hit_client_serve_inbox(client);
    if (!hit_is_trusted(client)) charge(client, server->work);
    if (!hit_client_wants_input(client)) return TURN_WORK + server->work;
    hit_client_wake(client);
    // Its transport reads again, and is likely to bring as much as the last time.
    size_t expected = client->queued_work;
    client->queued_work = 0;
    return TURN_WORK + server->work + expected;
}

void hit_server_give_turns(hit_server *server, size_t ticks_work) {
    if (server->busy.count > 0) take_turn(server->busy.items[0]);
    for (size_t work = 0; server->crowd.count > 0 && work < HIT_SLICE + ticks_work;)
        work += take_turn(server->crowd.items[0]);
    hit_server_end_turn(server);
}
