#include "api/turns/seat.h"

#include "api/call.h"
#include "api/connection/fair_queue.h"

enum { LARGE_MESSAGE = 64 << 10 };

hit_seat *hit_seat_find(const hit_room *room, const hit_client *client) {
    hit_seat *seat;
    if (room->seat_count < client->seats.count) {
        TAILQ_FOREACH(seat, &room->seats, in_room) {
            if (seat->client == client) return seat;
        }
        return NULL;
    }
    for (size_t i = 0; i < client->seats.count; i++) {
        seat = client->seats.items[i];
        if (seat->room == room) return seat;
    }
    return NULL;
}

hit_seat *hit_seat_open(hit_room *room, hit_client *client) {
    size_t unattached = client->seats.count - client->attached.count;
    bool has_room = hit_pointers_reserve(&client->seats, 1) && hit_pointers_reserve(&client->attached, unattached + 1);
    hit_seat *seat = has_room ? malloc(sizeof *seat) : NULL;
    if (!seat) return NULL;
    *seat = (hit_seat){client->peer, .limit = client->outbox.limit, .room = room, .client = client};
    hit_pointers_add(&client->seats, seat);
    client->refcount++;
    TAILQ_INSERT_TAIL(&room->seats, seat, in_room);
    room->seat_count++;
    return seat;
}

void hit_seat_close(hit_seat *seat) {
    TAILQ_REMOVE(&seat->room->seats, seat, in_room);
    seat->room->seat_count--;
    hit_pointers_remove(&seat->client->seats, seat);
    hit_client_release(seat->client);
    hit_inbox_free(&seat->calls);
    hit_inbox_free(&seat->pending);
    free(seat);
}

void hit_seat_set_busy(hit_seat *seat, bool is_busy) {
    seat->client->busy_seats += (size_t)is_busy - (size_t)seat->is_busy;
    seat->is_busy = is_busy;
}

// A large message takes the memory that it lies in.
static bool add_pending(hit_seat *seat, hit_bytes message) {
    hit_inbox *pending = &seat->pending;
    if (message.size < LARGE_MESSAGE || pending->buffer.size > 0) {
        hit_buffer_append(&pending->buffer, message.bytes, message.size);
        return !pending->buffer.failed;
    }
    hit_inbox_free(pending);
    if (!hit_inbox_keep(&seat->client->inbox, &message, &pending->buffer)) return false;
    pending->served = (size_t)(message.bytes - pending->buffer.bytes);
    pending->buffer.size = pending->served + message.size;
    return true;
}

bool hit_seat_queue(hit_seat *seat, hit_bytes message) {
    if (!add_pending(seat, message)) return false;
    seat->queued_bytes += message.size;
    seat->client->queued_bytes += message.size;
    if (seat->is_busy) return true;
    hit_seat_set_busy(seat, true);
    TAILQ_REMOVE(&seat->room->seats, seat, in_room);
    TAILQ_INSERT_TAIL(&seat->room->seats, seat, in_room);
    hit_room_request_turn(seat->room);
    return true;
}

bool hit_seat_wants_turn(const hit_seat *seat) {
    if (seat->job) return !seat->job->waits;
    return seat->queued_bytes > 0 && !hit_outbox_is_behind(&seat->client->outbox);
}

void hit_seat_prepare(hit_seat *seat) {
    const hit_client *client = seat->client;
    seat->owed = hit_outbox_owed(&client->outbox);
    seat->queued_output = 0;
    if (seat->peer.role != HIT_HOST && client->peer.snapshot_seq > seat->peer.snapshot_seq)
        seat->peer.snapshot_seq = client->peer.snapshot_seq;
    if (!seat->is_busy) return;
    seat->share = hit_client_share(client);
    seat->is_over_share = hit_client_is_over_share(client);
    if (hit_inbox_unserved(&seat->calls).size > 0) return;
    hit_inbox spare = {seat->calls.buffer};
    spare.buffer.size = 0;
    seat->calls = seat->pending;
    seat->pending = spare;
}
