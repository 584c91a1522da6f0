#include "api/state.h"

#include "base/utf8.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

void hit_server_observe(hit_server *server, double now) {
    hit_grace_observe(&server->grace, now, now - hit_max(server->next_due, server->now));
    server->now = hit_max(server->now, now);
}

void hit_server_log(const hit_server *server, const char *format, ...) {
    char text[HIT_ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hit_make_printable(text); // names are the clients' own, and must not forge lines
    server->callbacks.log(server->callbacks.context, text);
}

void hit_server_log_warnings(const hit_server *server, const char *level, hit_list warnings) {
    for (size_t i = 0; i < warnings.count; i++)
        hit_server_log(server, "level: %s: warning: %s", level, ((const char *const *)warnings.items)[i]);
}

void hit_client_release(hit_client *client) {
    if (--client->refcount > 0) return;
    assert(client->server->client_count > 0 && !client->job && !client->awaits_turn);
    client->server->client_count--;
    hit_pointers_free(&client->seats);
    hit_pointers_free(&client->attached);
    hit_outbox_free(&client->outbox);
    hit_buffer_free(&client->proved_token);
    free(client);
}
