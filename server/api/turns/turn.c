#include "api/turns/turn.h"

#include "api/turns/clock.h"
#include "api/turns/load.h"
#include "api/turns/output_queue.h"
#include "api/turns/settle.h"
#include "base/container.h"

// What the loop serves itself: a trip to a thread and back costs more than a brief call does. Hosts and spectators
// share so much work in each turn of the loop, and players have their fair queue.
enum { LARGEST_BRIEF_MESSAGE = 2 << 10, MOST_BRIEF_WORK = HIT_SLICE / 2 };

static hit_room *room_of(hit_turn *turn) { return HIT_CONTAINER_OF(turn, hit_room, turn); }

static void serve_seat(hit_seat *seat) {
    hit_room *room = seat->room;
    // Where steps are long, turns are few.
    size_t start = room->work, share = seat->share + room->step_work;
    if (seat->job) hit_call_resume(seat->client, seat);
    while (!seat->job && !seat->ending && room->work - start < share &&
           seat->owed + seat->queued_output <= seat->limit / 4) {
        hit_bytes rest = hit_inbox_unserved(&seat->calls);
        hit_frame frame = {0};
        if (rest.size == 0) break;
        hit_frame_scan(&frame, rest.bytes, rest.size, SIZE_MAX);
        seat->calls.served += frame.size;
        hit_envelope message;
        hit_envelope_read(room->server, (hit_bytes){rest.bytes, frame.size}, &message);
        hit_call_serve(seat->client, seat, &message, 0);
    }
    seat->work += room->work - start;
}

void hit_turn_run(hit_turn *turn) {
    hit_room *room = room_of(turn);
    if (room->is_running) hit_room_observe(room, hit_room_read_clock(room));
    for (hit_seat *seat = room->serving; seat; seat = seat->next_serving) {
        serve_seat(seat);
        if (seat->is_over_share && room->work >= HIT_SLICE + room->step_work) break;
    }
    if (!room->is_closed) hit_room_advance(room);
}

// Those who are over their share come last.
static void prepare(hit_room *room) {
    hit_room_take_time(room);
    room->work = 0;
    hit_seat *late = NULL, **early_end = &room->serving, **late_end = &late, *seat;
    TAILQ_FOREACH(seat, &room->seats, in_room) {
        hit_seat_prepare(seat);
        if (!hit_seat_wants_turn(seat)) continue;
        hit_seat ***end = seat->is_over_share ? &late_end : &early_end;
        **end = seat;
        *end = &seat->next_serving;
    }
    *late_end = NULL;
    *early_end = late;
}

static void count_tally(hit_room *room) {
    hit_counters *counters = &room->server->counters;
    hit_room_tally *tally = &room->tally;
    for (int i = 0; i < HIT_REFUSAL_CODES; i++) counters->refusals[i] += tally->refusals[i];
    counters->slipped_ticks += tally->slipped_ticks;
    for (size_t i = 0; i < tally->step_count; i++) {
        hit_histogram_add(&counters->tick_ms, 1000 * tally->steps[i].seconds, 1);
        hit_histogram_add(&counters->delay_ms, 1000 * tally->steps[i].delay, 1);
        counters->late_ticks += tally->steps[i].delay > 1 / room->match.tick_rate;
    }
    *tally = (hit_room_tally){0};
}

static void finish(hit_room *room) {
    hit_output_queue_deliver(room);
    count_tally(room);
    for (hit_seat *seat = room->serving; seat; seat = seat->next_serving) {
        if (seat->work == 0) continue;
        TAILQ_REMOVE(&room->seats, seat, in_room);
        TAILQ_INSERT_TAIL(&room->seats, seat, in_room);
    }
    room->serving = NULL;
    hit_room_settle(room);
}

void hit_server_turn_done(hit_server *server, hit_turn *turn, double now) {
    hit_room *room = room_of(turn);
    hit_server_observe(server, now);
    room->is_running = false;
    hit_room_note_turn(room, turn->cpu_seconds);
    hit_room_take_time(room);
    finish(room);
}

static void start_turn(hit_room *room) {
    hit_server *server = room->server;
    prepare(room);
    if (server->callbacks.run_turn) {
        room->turn = (hit_turn){hit_room_expects_long_turn(room)};
        room->load.left_at = server->now;
        room->is_running = true;
        server->callbacks.run_turn(server->callbacks.context, &room->turn);
        return;
    }
    double began = hit_room_read_clock(room);
    hit_turn_run(&room->turn);
    server->work += room->work;
    hit_room_note_turn(room, hit_room_read_clock(room) - began);
    finish(room);
}

// One that asks again meanwhile waits for the next call.
void hit_server_start_turns(hit_server *server) {
    size_t count = 0;
    hit_room *room;
    TAILQ_FOREACH(room, &server->ready_rooms, among_ready) count++;
    for (; count > 0 && (room = TAILQ_FIRST(&server->ready_rooms)); count--) {
        TAILQ_REMOVE(&server->ready_rooms, room, among_ready);
        room->is_ready = false;
        start_turn(room);
    }
}

static bool may_serve_briefly(const hit_seat *seat, const hit_envelope *message) {
    const hit_room *room = seat->room;
    return message->ticket.method->traits & HIT_BRIEF && message->size <= LARGEST_BRIEF_MESSAGE && !room->is_ready &&
           (!hit_is_trusted(seat->client) || room->server->brief_work < MOST_BRIEF_WORK) && hit_room_is_light(room);
}

bool hit_seat_serve_now(hit_seat *seat, const hit_envelope *message) {
    hit_room *room = seat->room;
    hit_server *server = room->server;
    bool has_threads = server->callbacks.run_turn != NULL;
    if (room->is_running || seat->is_busy || (has_threads && !may_serve_briefly(seat, message))) return false;
    hit_room_take_time(room);
    hit_seat_prepare(seat);
    room->work = 0;
    if (!hit_call_serve(seat->client, seat, message, has_threads ? HIT_BRIEF : 0)) return false;
    server->work += room->work;
    if (hit_is_trusted(seat->client)) server->brief_work += room->work;
    if (has_threads) hit_room_note_call(room);
    if (room->has_expelled || room->is_closed) {
        hit_room_settle(room);
    } else {
        hit_seat_settle(seat);
    }
    return true;
}
