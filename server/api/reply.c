#include "api/reply.h"

#include "api/connection/fair_queue.h"
#include "api/turns/output_queue.h"
#include "base/utf8.h"
#include "protocol/pack.h"

#include <stdio.h>

// The world that a failed call is about, or NULL.
static const char *world_at_fault(const hit_call *call, const hit_envelope *message) {
    if (call->seat) return call->seat->room->name;
    const char *world;
    if (hit_envelope_field(message, &hit_world_field, call->scratch, (void *)&world)) return world;
    const hit_seat *seat = hit_sole_seat(call->client);
    return seat ? seat->room->name : NULL;
}

static void pack_error_event(hit_buffer *out, const hit_call *call, const hit_envelope *message) {
    static const hit_field tag_field = {"tag", .type = &hit_type_integer};
    char method[HIT_LONGEST_METHOD_NAME + 1];
    snprintf(method, sizeof method, "%.*s", (int)message->name.size, message->name.bytes ? message->name.bytes : "");
    hit_make_printable(method);
    hit_error_event event = {.method = method, .message = call->error->text, .code = call->error->code};
    event.head.has_tag = hit_envelope_field(message, &tag_field, call->scratch, &event.head.tag);
    if (call->client->peer.role == HIT_HOST) event.head.world = world_at_fault(call, message);
    hit_event_pack(out, &hit_on_error, &event.head);
}

// All but a result that is packed already.
static void pack_reply(hit_buffer *out, const hit_call *call, bool succeeded, const hit_envelope *message) {
    if (!call->ticket.is_request) {
        pack_error_event(out, call, message);
    } else if (!succeeded) {
        hit_pack_refusal(out, call->ticket.id, call->error->code, call->error->text);
    } else {
        hit_pack_response(out, call->ticket.id);
        if (call->packed) return;
        if (call->ticket.method->result) {
            hit_write_fields(out, call->ticket.method->result, call->result);
        } else {
            hit_pack_map(out, 0);
        }
    }
}

void hit_call_reply(const hit_call *call, bool succeeded, const hit_envelope *message) {
    hit_client *client = call->client;
    hit_seat *seat = call->seat;
    bool is_running = seat && seat->room->is_running, is_request = call->ticket.is_request;
    if (!succeeded)
        hit_count_refusal(is_running ? seat->room->tally.refusals : call->server->counters.refusals, call->error->code);
    if (!is_request && (succeeded || !client->peer.hears_events)) return;
    if (seat) seat->answered += is_request;
    hit_blob *blob = succeeded ? call->packed : NULL;
    if (is_running) {
        size_t start = hit_output_queue_open(seat->room);
        pack_reply(&seat->room->output_queue, call, succeeded, message);
        hit_output_queue_close(seat, start, is_request ? HIT_OUTPUT_MESSAGE : HIT_OUTPUT_ERROR, blob, call->is_shared);
    } else if ((!seat || !seat->ending) &&
               (is_request || hit_client_is_within_rate(client, &client->errors, HIT_PLAYER_ERROR_RATE))) {
        pack_reply(&client->outbox.stream, call, succeeded, message);
        if (blob) hit_outbox_attach(&client->outbox, blob, call->is_shared);
        hit_client_wrote(client);
    }
}
