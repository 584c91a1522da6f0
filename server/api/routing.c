#include "api/routing.h"

#include "api/connection/fair_queue.h"
#include "api/turns/load.h"
#include "api/turns/turn.h"

enum { USUAL_QUEUE = 1 << 20 };

// A world that is stepped faster than real time needs its players' messages faster too.
static void count_steps(hit_client *client) {
    const hit_seat *seat = hit_sole_seat(client);
    if (!seat || seat->room->match.real_time) return;
    client->stepped += seat->room->status.seconds - client->world_time;
    client->world_time = seat->room->status.seconds;
}

static bool admit(hit_client *client, const hit_envelope *message, hit_error *error) {
    const hit_method *method = message->ticket.method;
    hit_bytes name = message->name;
    if (!hit_is_trusted(client)) count_steps(client);
    if (!hit_client_is_within_rate(client, &client->messages, HIT_PLAYER_MESSAGE_RATE))
        return hit_fail(error, HIT_TOO_OFTEN, "rate: the limit is %d messages a second", HIT_PLAYER_MESSAGE_RATE);
    if (!client->greeted && !(method && method->traits & HIT_GREETS))
        return hit_fail(error, HIT_UNAUTHORIZED, "hello: must come first");
    if (!name.bytes) return hit_fail(error, HIT_INVALID, "method: must be text");
    if (!method) return hit_fail(error, HIT_UNKNOWN, "method: there is no \"%.*s\"", (int)name.size, name.bytes);
    if (!(method->roles >> client->peer.role & 1))
        return hit_fail(error, HIT_FORBIDDEN, "role: a %s may not call %s", hit_role_names[client->peer.role],
                        method->name);
    if (!(method->traits & HIT_COSTLY) || hit_client_is_within_rate(client, &client->queries, HIT_PLAYER_QUERY_RATE))
        return true;
    return hit_fail(error, HIT_TOO_OFTEN, "rate: the limit is %d queries a second", HIT_PLAYER_QUERY_RATE);
}

// Its room is NULL if it acts on no world. So it is for one that has none to act on, which the loop then refuses.
typedef struct destination {
    hit_room *room;
    hit_seat *seat; // the client's there, if it has one
    bool is_named;
} destination;

static destination find_destination(hit_client *client, const hit_envelope *message) {
    unsigned traits = message->ticket.method && client->greeted ? message->ticket.method->traits : 0;
    if (!(traits & (HIT_IN_WORLD | HIT_JOINS | HIT_ENDS_WORLD))) return (destination){0};
    const char *name, *only = client->identity.world;
    bool may_name = client->peer.role == HIT_HOST || traits & HIT_JOINS;
    if (!may_name || !hit_envelope_field(message, &hit_world_field, &client->server->scratch, (void *)&name))
        name = traits & HIT_JOINS ? hit_usual_world(client) : NULL;
    if (!name) {
        hit_seat *seat = traits & HIT_IN_WORLD ? hit_sole_seat(client) : NULL;
        return (destination){seat ? seat->room : NULL, seat};
    }
    hit_room *room = !only[0] || strcmp(only, name) == 0 ? hit_room_find(client->server, name) : NULL;
    return (destination){room, room ? hit_seat_find(room, client) : NULL, true};
}

// What the loop says of the whole server follows the client's earlier calls, but for those that slow worlds hold.
static bool awaits_worlds(const hit_client *client) {
    for (size_t i = 0; client->busy_seats > 0 && i < client->seats.count; i++) {
        const hit_seat *seat = client->seats.items[i];
        if (seat->is_busy && !hit_room_is_slow(seat->room)) return true;
    }
    return false;
}

static bool must_wait(const hit_client *client, const hit_ticket *ticket, destination to) {
    unsigned traits = ticket->method ? ticket->method->traits : 0;
    size_t limit = hit_is_trusted(client) ? HIT_MAX_TRUSTED_QUEUE : HIT_MAX_PLAYER_QUEUE;
    if (client->queued_bytes >= limit || (to.seat && to.seat->is_leaving)) return true;
    if (client->barrier && (!to.is_named || !to.room || traits & HIT_REROUTES)) return true;
    // Only a slow world needs a long queue, so that the client's calls to others can pass it.
    if (to.seat && to.seat->queued_bytes >= USUAL_QUEUE && !hit_room_is_slow(to.room)) return true;
    // A join silences the former world, so that must have given its answers.
    if (!ticket->is_request && !(traits & HIT_JOINS)) return false;
    return (client->unanswered > 0 && client->asked != to.seat) || (!to.room && awaits_worlds(client));
}

static void pass_on(hit_seat *seat, const hit_envelope *message, hit_bytes bytes) {
    hit_client *client = seat->client;
    if (message->ticket.is_request) {
        client->unanswered++;
        client->asked = seat;
    }
    if (hit_seat_serve_now(seat, message)) return;
    client->server->work += 1 + bytes.size / HIT_VALUE_BYTES_PER_WORK;
    if (!hit_seat_queue(seat, bytes)) {
        hit_client_end(client, "the server has no memory for its input");
    } else if (message->ticket.method->traits & HIT_REROUTES) {
        client->barrier = seat;
    }
}

static bool route(hit_client *client, const hit_envelope *message, hit_bytes bytes) {
    destination to = find_destination(client, message);
    hit_room *room = to.room;
    hit_seat *seat = to.seat;
    bool lacks_memory = client->server->scratch.failed;
    hit_arena_reset(&client->server->scratch);
    if (must_wait(client, &message->ticket, to)) return false;
    hit_error error;
    hit_rate_limiter limiter = client->messages;
    bool is_admitted =
        admit(client, message, &error) &&
        ((!lacks_memory && (!room || seat || (seat = hit_seat_open(room, client)))) || hit_fail_no_memory(&error));
    if (!is_admitted && message->ticket.is_request && client->unanswered > 0) {
        client->messages = limiter;
        return false;
    }
    if (!is_admitted) {
        hit_call_refuse(client, message, &error);
    } else if (seat) {
        pass_on(seat, message, bytes);
    } else {
        hit_call_serve(client, NULL, message, 0);
    }
    return true;
}

bool hit_client_route(hit_client *client, hit_bytes message) {
    hit_envelope envelope;
    if (!hit_envelope_read(client->server, message, &envelope)) {
        hit_client_end(client, "it sent neither a request nor a notification");
        return true;
    }
    client->is_stalled = !route(client, &envelope, message);
    return !client->is_stalled;
}
