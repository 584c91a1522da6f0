// What leaves for a client, and the end of its connection.
#include "api/connection/fair_queue.h"
#include "api/turns/seat.h"

#include <stdarg.h>
#include <stdio.h>

void hit_client_wake(hit_client *client) {
    if (client->is_closed) return;
    client->woken = true;
    client->server->callbacks.wake(client->server->callbacks.context, client->link);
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

void hit_client_wrote(hit_client *client) {
    if (client->is_closed) {
        hit_outbox_free(&client->outbox);
    } else if (hit_outbox_failed(&client->outbox)) {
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
    if (!was_behind || hit_outbox_is_behind(&client->outbox)) return;
    hit_client_await_turn(client);
    for (size_t i = 0; client->busy_seats > 0 && i < client->seats.count; i++) {
        const hit_seat *seat = client->seats.items[i];
        if (seat->is_busy) hit_room_request_turn(seat->room);
    }
}
