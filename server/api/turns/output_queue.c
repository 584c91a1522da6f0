#include "api/turns/output_queue.h"

#include "api/connection/fair_queue.h"

enum {
    MOST_DEFERRED_BYTES = 4 << 10, // past this it fills packets of its own, so waiting saves nothing
    KEPT_QUEUE = 16 << 10,
    BYTES_PER_WORK = 512,
};

typedef struct entry_head {
    hit_seat *seat;
    hit_blob *blob; // or NULL
    uint32_t size;
    uint8_t kind;
    bool is_shared;
} entry_head;

static bool is_snapshot(hit_output_kind kind) { return kind >= HIT_OUTPUT_SNAPSHOT; }

static bool is_heard(const hit_seat *seat, hit_output_kind kind) {
    hit_client *client = seat->client;
    if (client->closing[0] || client->is_closed || seat->is_leaving) return false;
    if (kind == HIT_OUTPUT_ERROR) return hit_client_is_within_rate(client, &client->errors, HIT_PLAYER_ERROR_RATE);
    // Sent while it joins another world, a snapshot could pass for one of that world's.
    return !is_snapshot(kind) || !client->barrier || client->barrier == seat || client->peer.role == HIT_HOST;
}

static void deliver(const entry_head *head, hit_bytes message) {
    hit_client *client = head->seat->client;
    hit_outbox *outbox = &client->outbox;
    if (!is_heard(head->seat, head->kind)) return;
    if (!is_snapshot(head->kind)) {
        hit_buffer_append(&outbox->stream, message.bytes, message.size);
        if (head->blob) hit_outbox_attach(outbox, head->blob, head->is_shared);
    } else if (client->peer.datagram_size > 0) {
        hit_outbox_datagram(outbox, message, head->kind == HIT_OUTPUT_SNAPSHOT);
    } else {
        hit_outbox_snapshot(outbox, message);
    }
    bool waits = head->kind == HIT_OUTPUT_DEFERRED && hit_outbox_owed(outbox) <= MOST_DEFERRED_BYTES;
    if (!waits || hit_outbox_failed(outbox)) hit_client_wrote(client);
}

void hit_output_queue_deliver(hit_room *room) {
    hit_buffer *output_queue = &room->output_queue;
    entry_head head;
    for (size_t at = 0; at < output_queue->size; at += sizeof head + head.size) {
        memcpy(&head, output_queue->bytes + at, sizeof head);
        deliver(&head, (hit_bytes){output_queue->bytes + at + sizeof head, head.size});
        hit_blob_release(head.blob);
    }
    // It keeps room for the largest of its recent turns, and not for a burst long ago.
    room->recent_output =
        output_queue->size > room->recent_output ? output_queue->size : room->recent_output - room->recent_output / 64;
    if (output_queue->capacity > KEPT_QUEUE && output_queue->capacity > 8 * room->recent_output)
        hit_buffer_free(output_queue);
    output_queue->size = 0;
}

// No client may miss an event without knowing.
static void lose(hit_seat *seat) {
    seat->ending = "the server has no memory for its output";
    seat->room->has_expelled = true;
}

size_t hit_output_queue_open(hit_room *room) {
    size_t start = room->output_queue.size;
    hit_buffer_append(&room->output_queue, &(entry_head){0}, sizeof(entry_head));
    return start;
}

void hit_output_queue_close(hit_seat *seat, size_t start, hit_output_kind kind, hit_blob *blob, bool is_shared) {
    hit_buffer *output_queue = &seat->room->output_queue;
    if (output_queue->failed && !is_snapshot(kind)) lose(seat);
    // Past its limit, what is in the queue already ends the connection.
    if (output_queue->failed || seat->ending || seat->queued_output > seat->limit) {
        output_queue->size = start;
        output_queue->failed = false;
        return;
    }
    size_t size = output_queue->size - start - sizeof(entry_head);
    entry_head head = {seat, blob ? hit_blob_hold(blob) : NULL, (uint32_t)size, (uint8_t)kind, is_shared};
    memcpy(output_queue->bytes + start, &head, sizeof head);
    if (kind < HIT_OUTPUT_ERROR) seat->queued_output += size + (blob && !is_shared ? blob->bytes.size : 0);
}

static void send_or_queue(hit_peer *peer, hit_output_kind kind, hit_bytes message) {
    hit_seat *seat = hit_seat_of(peer);
    hit_room *room = seat->room;
    room->work += 1 + message.size / BYTES_PER_WORK;
    if (message.size == 0) {
        lose(seat);
    } else if (room->is_running) {
        size_t start = hit_output_queue_open(room);
        hit_buffer_append(&room->output_queue, message.bytes, message.size);
        hit_output_queue_close(seat, start, kind, NULL, false);
    } else if (!seat->ending) {
        deliver(&(entry_head){seat, .kind = (uint8_t)kind}, message);
    }
}

static void send_event(hit_peer *peer, hit_bytes message) { send_or_queue(peer, HIT_OUTPUT_MESSAGE, message); }
static void send_deferred(hit_peer *peer, hit_bytes message) { send_or_queue(peer, HIT_OUTPUT_DEFERRED, message); }

static void send_snapshot(hit_peer *peer, hit_bytes message, size_t part) {
    send_or_queue(peer, part == 0 ? HIT_OUTPUT_SNAPSHOT : HIT_OUTPUT_LATER_PART, message);
}

static bool is_behind(const hit_peer *peer) {
    const hit_seat *seat = (const hit_seat *)peer;
    return (seat->room->is_running ? seat->owed + seat->queued_output : hit_outbox_owed(&seat->client->outbox)) >
           seat->limit / 8;
}

const hit_message_sink hit_seat_sink = {send_event, send_snapshot, is_behind, send_deferred};
