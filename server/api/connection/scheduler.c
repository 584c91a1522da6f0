#include "api/connection/scheduler.h"

#include "api/connection/fair_queue.h"
#include "api/turns/turn.h"

enum { TURN_WORK = 128 };

// Returns the work that it took.
static size_t take_turn(hit_client *client) {
    hit_server *server = client->server;
    hit_client_forgo_turn(client);
    server->work = 0;
    if (client->job && !client->job->waits && !client->closing[0]) hit_call_resume(client, NULL);
    hit_client_serve_inbox(client);
    size_t work = TURN_WORK + server->work;
    if (!hit_is_trusted(client)) hit_client_charge(client, server->work);
    if (client->is_closed) {
        hit_client_retire(client);
        return work;
    }
    if (!hit_client_wants_input(client)) return work;
    hit_client_wake(client);
    // Its transport reads again, and is likely to bring as much as the last time.
    size_t expected = client->queued_work;
    client->queued_work = 0;
    return work + expected;
}

void hit_server_give_turns(hit_server *server, size_t ticks_work) {
    if (server->busy.count > 0) take_turn(server->busy.items[0]);
    for (size_t work = 0; server->wait_queue.count > 0 && work < HIT_SLICE + ticks_work;)
        work += take_turn(server->wait_queue.items[0]);
    hit_server_end_turn(server);
}

void hit_server_end_turn(hit_server *server) {
    server->excess_work = server->brief_work = 0;
    if (server->callbacks.run_turn) hit_server_start_turns(server);
}
