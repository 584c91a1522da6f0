#include "api/turns/settle.h"

#include "api/connection/fair_queue.h"
#include "api/record/recorder.h"
#include "api/turns/clock.h"
#include "match/replication/compact.h"

enum { KEPT_PLAYER_QUEUE = 4 << 10, KEPT_TRUSTED_QUEUE = 64 << 10 };

// A job that is out keeps the seat until it is back.
static void drop_calls(hit_seat *seat) {
    hit_inbox_free(&seat->calls);
    hit_inbox_free(&seat->pending);
    hit_job *job = seat->job;
    if (job && job->is_launched && job->waits) {
        if (job->cancel) job->cancel(job);
    } else if (job) {
        job->waits = false;
        hit_job_end(&seat->job);
    }
}

static void settle_job(hit_seat *seat) {
    hit_job *job = seat->job;
    if (job->is_done) {
        hit_job_end(&seat->job);
    } else if (seat->client->is_closed) {
        hit_client_end(seat->client, "it closed during a call"); // so its later ones are dropped too
        drop_calls(seat);
    } else if (job->launch && !job->is_launched) {
        job->is_launched = true;
        job->launch(job);
    }
}

// Returns whether any have been served or dropped.
static bool settle_calls(hit_seat *seat) {
    hit_client *client = seat->client;
    size_t left = hit_inbox_unserved(&seat->calls).size + hit_inbox_unserved(&seat->pending).size;
    bool is_busy = left > 0 || seat->job;
    bool has_moved = left < seat->queued_bytes || seat->work > 0 || is_busy != seat->is_busy;
    if (left < seat->queued_bytes)
        hit_inbox_compact(&seat->calls, hit_is_trusted(client) ? KEPT_TRUSTED_QUEUE : KEPT_PLAYER_QUEUE);
    client->queued_bytes -= seat->queued_bytes - left;
    seat->queued_bytes = left;
    client->unanswered -= seat->answered;
    if (seat->work > 0 && !hit_is_trusted(client)) hit_client_charge(client, seat->work);
    seat->answered = seat->work = 0;
    hit_seat_set_busy(seat, is_busy);
    return has_moved;
}

static void let_client_go_on(hit_seat *seat) {
    hit_client *client = seat->client;
    if (client->barrier == seat && !seat->is_busy) client->barrier = NULL;
    if (client->is_retired) return;
    if (client->is_stalled) {
        client->is_stalled = false;
        hit_client_await_turn(client);
    } else if (client->is_awaited && client->busy_seats == 0) {
        hit_client_wake(client);
    }
}

// A player or spectator is in one world at a time.
static void leave_former_world(hit_client *client) {
    hit_seat *former = client->attached.items[0];
    hit_pointers_remove(&client->attached, former);
    former->is_attached = false;
    former->is_leaving = true;
    hit_room_request_turn(former->room);
    if (former->room->is_running || former->is_busy) return;
    hit_room_take_time(former->room);
    hit_room_detach(former);
}

static void settle_membership(hit_seat *seat) {
    hit_client *client = seat->client;
    if (!seat->is_busy && (seat->is_leaving || client->is_retired)) {
        if (seat->member) hit_room_detach(seat);
        seat->is_leaving = false;
    }
    bool is_attached = seat->member && !seat->is_leaving;
    if (is_attached == seat->is_attached) return;
    seat->is_attached = is_attached;
    if (!is_attached) {
        hit_pointers_remove(&client->attached, seat);
        return;
    }
    if (client->peer.role != HIT_HOST && client->attached.count > 0) leave_former_world(client);
    hit_pointers_add(&client->attached, seat);
    client->world_time = seat->room->match.clock.now;
}

static void settle_peer(hit_seat *seat) {
    hit_client *client = seat->client;
    hit_peer *own = &seat->peer, *latest = &client->peer;
    if (own->snapshot_seq > latest->snapshot_seq && own->role != HIT_HOST) latest->snapshot_seq = own->snapshot_seq;
    // One for each snapshot does not count against the rate of messages.
    if (seat->acknowledged && seat->member && hit_compact_acknowledge(seat->member, seat->acknowledged))
        client->messages.debt = hit_max(client->messages.debt - 1, 0);
    seat->acknowledged = 0;
    if (!latest->measured || (own->measured && own->round_trip == latest->round_trip)) return;
    own->measured = true;
    own->round_trip = latest->round_trip;
    hit_record_round_trip(seat);
}

static void settle_seat(hit_seat *seat) {
    hit_client *client = seat->client;
    if (seat->ending) {
        hit_client_end(client, "%s", seat->ending);
        drop_calls(seat);
    }
    if (seat->job) settle_job(seat);
    bool was_leaving = seat->is_leaving, has_moved = settle_calls(seat);
    settle_membership(seat);
    if (has_moved || was_leaving != seat->is_leaving) let_client_go_on(seat);
    settle_peer(seat);
    // A host may call a world that it is not attached to, again and again.
    bool is_kept = seat->member || (seat->peer.role == HIT_HOST && !client->is_retired && !seat->room->is_closed);
    if (seat->is_busy) {
        if (hit_seat_wants_turn(seat)) hit_room_request_turn(seat->room);
    } else if (!is_kept) {
        hit_record_gone(seat);
        hit_seat_close(seat);
    }
}

static void publish(hit_room *room) {
    const hit_match *match = &room->match;
    if (room->recorder) hit_record_flush(room);
    if (!room->is_closed) {
        room->status = (hit_room_status){match->tick, (int64_t)match->players.count, match->clock.now, match->counts};
        hit_server_expect(room->server, hit_room_due(room));
        if (room->has_expelled) hit_room_request_turn(room);
        return;
    }
    if (room->level) hit_room_unlist(room);
    if (room->seat_count == 0) hit_room_free(room);
}

void hit_room_settle(hit_room *room) {
    room->has_expelled = false;
    for (hit_seat *seat = TAILQ_FIRST(&room->seats), *next; seat; seat = next) {
        next = TAILQ_NEXT(seat, in_room);
        settle_seat(seat);
    }
    publish(room);
}

void hit_seat_settle(hit_seat *seat) {
    hit_room *room = seat->room;
    settle_seat(seat);
    publish(room);
}

void hit_seat_update(hit_seat *seat) {
    if (seat->room->is_running) return;
    hit_room_take_time(seat->room);
    hit_seat_settle(seat);
}

void hit_job_wake(hit_job *job) {
    job->waits = false;
    if (job->seat) {
        hit_seat_update(job->seat);
    } else {
        hit_client_await_turn(job->client);
    }
}
