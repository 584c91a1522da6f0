#include "api/connection/fair_queue.h"

#include <assert.h>

enum {
    PLAYER_SHARE = HIT_SLICE / 8,
    UNAUTHENTICATED_SHARE = HIT_SLICE / 128,
    SHARES_A_SECOND = 32, // a client that takes more is over its share
    RECEIPT_WORK = 16,    // for the system calls around each
};
static const double LONGEST_DEBT_SECONDS = 2;

size_t hit_client_share(const hit_client *client) {
    if (hit_is_trusted(client)) return HIT_SLICE;
    return client->greeted ? PLAYER_SHARE : UNAUTHENTICATED_SHARE;
}

bool hit_client_is_over_share(const hit_client *client) {
    return client->paid_until > client->server->now + 1.0 / SHARES_A_SECOND;
}

void hit_client_charge(hit_client *client, size_t work) {
    double now = client->server->now, seconds = (double)work / (double)(hit_client_share(client) * SHARES_A_SECOND);
    client->paid_until = hit_min(hit_max(client->paid_until, now) + seconds, now + LONGEST_DEBT_SECONDS);
}

static hit_pointers *queue_of(const hit_client *client) {
    return hit_is_trusted(client) ? &client->server->busy : &client->server->wait_queue;
}

void hit_client_await_turn(hit_client *client) {
    if (client->awaits_turn) return;
    client->awaits_turn = true;
    hit_pointers *queue = queue_of(client);
    assert(queue->count < queue->capacity); // each queue has room for every connection
    hit_pointers_add(queue, client);
    if (hit_is_trusted(client) || hit_client_is_over_share(client)) return;
    memmove(queue->items + 1, queue->items, (queue->count - 1) * sizeof *queue->items);
    queue->items[0] = client;
}

void hit_client_forgo_turn(hit_client *client) {
    if (client->awaits_turn) hit_pointers_remove(queue_of(client), client);
    client->awaits_turn = false;
}

void hit_client_begin_receipt(hit_client *client) {
    hit_server *server = client->server;
    server->work = 0;
    if (hit_is_trusted(client)) return;
    if (server->excess_work >= HIT_SLICE || (hit_client_is_over_share(client) && server->wait_queue.count > 0))
        hit_client_await_turn(client);
}

void hit_client_end_receipt(hit_client *client) {
    if (hit_is_trusted(client)) return;
    size_t work = RECEIPT_WORK + client->server->work;
    hit_client_charge(client, work);
    if (client->awaits_turn) client->queued_work += RECEIPT_WORK;
    if (hit_client_is_over_share(client)) client->server->excess_work += work;
}

bool hit_client_is_within_rate(const hit_client *client, hit_rate_limiter *limiter, double rate) {
    if (hit_is_trusted(client) || client->server->replay) return true;
    double now = client->server->now + client->stepped;
    limiter->debt = hit_max(limiter->debt - (now - limiter->time) * rate, 0);
    limiter->time = now;
    if (limiter->debt + 1 > rate * (1 + client->server->grace.seconds)) return false;
    limiter->debt++;
    return true;
}
