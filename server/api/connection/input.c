// A client's input. Messages are served where they lie, and only what must wait is copied.
#include "api/connection/fair_queue.h"
#include "api/routing.h"
#include "base/pages.h"

enum { KEPT_INBOX_SHARE = 64 }; // an empty inbox keeps room for this share of its limit

size_t hit_client_message_limit(const hit_client *client) {
    if (!client->greeted) return HIT_MAX_UNAUTHENTICATED_MESSAGE;
    return hit_is_trusted(client) ? HIT_MAX_TRUSTED_MESSAGE : HIT_MAX_PLAYER_MESSAGE;
}

static size_t inbox_limit(const hit_client *client) {
    return hit_is_trusted(client) ? HIT_MAX_TRUSTED_INPUT : HIT_MAX_PLAYER_INPUT;
}

bool hit_client_wants_input(const hit_client *client) {
    return !client->closing[0] && !client->job && !client->awaits_turn && !client->is_stalled &&
           !hit_outbox_is_behind(&client->outbox);
}

bool hit_client_is_served(hit_client *client) {
    client->is_awaited = true;
    return hit_client_wants_input(client) && client->busy_seats == 0;
}

// Whether the frame is whole. If it never can be, that ends the client.
static bool scan(hit_client *client, hit_frame *frame, hit_bytes bytes, size_t limit) {
    switch (hit_frame_scan(frame, bytes.bytes, bytes.size, limit)) {
    case HIT_FRAME_WHOLE: return true;
    case HIT_FRAME_PARTIAL: break;
    case HIT_FRAME_MALFORMED: hit_client_end(client, "it sent bytes that are no message"); break;
    case HIT_FRAME_TOO_LARGE: hit_client_end(client, "it sent a message past the limit of %zu KiB", limit >> 10); break;
    case HIT_FRAME_TOO_DEEP: hit_client_end(client, "it nested a message past the limit of %d", HIT_MAX_DEPTH); break;
    }
    return false;
}

// The size of the message that `bytes` start with, if it is whole and may be served now; else 0.
static size_t take_message(hit_client *client, hit_bytes bytes) {
    if (bytes.size == 0 || !hit_client_wants_input(client)) return 0;
    if (client->server->work >= hit_client_share(client)) {
        hit_client_await_turn(client);
        return 0;
    }
    client->is_whole = client->is_whole || scan(client, &client->frame, bytes, hit_client_message_limit(client));
    return client->is_whole ? client->frame.size : 0;
}

// False if it must wait.
static bool serve(hit_client *client, hit_bytes message) {
    if (!hit_client_route(client, message)) return false;
    client->frame = (hit_frame){0};
    client->is_whole = false;
    return true;
}

void hit_client_serve_inbox(hit_client *client) {
    hit_inbox *inbox = &client->inbox;
    for (size_t size; (size = take_message(client, hit_inbox_unserved(inbox))) > 0;) {
        hit_bytes message = {inbox->buffer.bytes + inbox->served, size};
        inbox->served += size;
        if (!serve(client, message)) inbox->served -= size;
    }
    hit_inbox_compact(inbox, inbox_limit(client) / KEPT_INBOX_SHARE);
}

// Once the start of a long message has come, room is reserved for all of it. That saves copies and page faults.
static void make_room(hit_client *client) {
    enum { LONG_START = 64 << 10, SPARE = 128 << 10 }; // for what follows its longest value
    hit_buffer *inbox = &client->inbox.buffer;
    size_t end = client->inbox.served + client->frame.size;
    if (hit_inbox_unserved(&client->inbox).size < LONG_START || end < inbox->capacity + LONG_START) return;
    if (hit_buffer_reserve(inbox, end - inbox->size + SPARE)) hit_prefer_huge_pages(inbox->bytes, inbox->capacity);
}

static void queue(hit_client *client, hit_bytes bytes) {
    if (hit_inbox_unserved(&client->inbox).size + bytes.size > inbox_limit(client)) {
        hit_client_end(client, "its waiting input passed the limit of %zu MiB", inbox_limit(client) >> 20);
        return;
    }
    make_room(client);
    hit_buffer_append(&client->inbox.buffer, bytes.bytes, bytes.size);
    client->unchecked += bytes.size;
    if (client->inbox.buffer.failed) hit_client_end(client, "the server has no memory for its input");
}

static void serve_or_queue(hit_client *client, hit_bytes rest) {
    if (hit_inbox_unserved(&client->inbox).size > 0) {
        queue(client, rest);
        hit_client_serve_inbox(client);
        return;
    }
    for (size_t taken; (taken = take_message(client, rest)) > 0 && serve(client, (hit_bytes){rest.bytes, taken});)
        rest = (hit_bytes){rest.bytes + taken, rest.size - taken};
    if (!client->closing[0]) queue(client, rest);
}

void hit_client_receive(hit_client *client, const char *bytes, size_t size, double now) {
    hit_server_observe(client->server, now);
    client->server->counters.bytes_in += (int64_t)size;
    if (client->closing[0]) return;
    hit_client_begin_receipt(client);
    if (size > 0) serve_or_queue(client, (hit_bytes){bytes, size});
    hit_client_end_receipt(client);
}

void hit_client_receive_packet(hit_client *client, const char *bytes, size_t size, double now) {
    hit_client_receive(client, bytes, size, now);
    // What waits from this packet starts where a message does, whether or not its first ones have been served.
    hit_bytes rest = hit_inbox_unserved(&client->inbox);
    if (rest.size > client->unchecked)
        rest = (hit_bytes){rest.bytes + rest.size - client->unchecked, client->unchecked};
    client->unchecked = 0;
    while (rest.size > 0 && !client->closing[0]) {
        hit_frame frame = {0};
        if (!scan(client, &frame, rest, HIT_MAX_TRUSTED_MESSAGE)) {
            hit_client_end(client, "it sent a packet that ends inside a message");
            return;
        }
        rest = (hit_bytes){rest.bytes + frame.size, rest.size - frame.size};
    }
}

void hit_client_receive_enet(hit_client *client, const char *bytes, size_t size, bool is_reliable, double now) {
    char kept[HIT_MAX_PLAYER_MESSAGE];
    if (hit_is_trusted(client) || size > sizeof kept || !memmem(bytes, size, "fire", strlen("fire"))) {
        hit_client_receive_packet(client, bytes, size, now);
        return;
    }
    size_t kept_size = hit_repeats_filter(&client->repeats, bytes, size, is_reliable, kept);
    client->server->counters.bytes_in += (int64_t)(size - kept_size);
    hit_client_receive_packet(client, kept, kept_size, now);
}
