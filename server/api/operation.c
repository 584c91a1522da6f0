#include "api/operation.h"

#include "api/turns/load.h"
#include "api/turns/seat.h"
#include "protocol/token.h"

static bool is_match(const hit_room *room) {
    if (!hit_room_is_default(room)) return true;
    const hit_seat *seat;
    TAILQ_FOREACH(seat, &room->seats, in_room) {
        if ((seat->is_attached || seat->is_busy) && seat->client->peer.role != HIT_SPECTATOR) return true;
    }
    return false;
}

static void rank(hit_stats *stats, const hit_room *room) {
    hit_world_load world = {room->name, hit_room_share(room), 1000 * room->load.step_seconds};
    size_t place = stats->slowest_count;
    stats->slowest_count += place < HIT_SLOWEST_WORLDS;
    for (; place > 0 && stats->slowest[place - 1].load < world.load; place--)
        if (place < HIT_SLOWEST_WORLDS) stats->slowest[place] = stats->slowest[place - 1];
    if (place < HIT_SLOWEST_WORLDS) stats->slowest[place] = world;
}

hit_stats hit_server_stats(const hit_server *server) {
    hit_stats stats = {
        .counters = &server->counters,
        .play = server->counters.ended,
        .connections = (int64_t)server->client_count,
        .worlds = (int64_t)server->rooms.count,
        .history_bytes = (int64_t)server->history.used,
        .levels_expired = server->levels.expired,
        .is_draining = server->is_draining,
    };
    for (size_t i = 0; i < server->rooms.count; i++) {
        const hit_room *room = server->rooms.items[i];
        stats.players += room->status.players;
        stats.matches += is_match(room);
        hit_match_counts_add(&stats.play, &room->status.counts);
        rank(&stats, room);
    }
    return stats;
}

void hit_server_drain(hit_server *server) { server->is_draining = true; }

bool hit_server_change_secret(hit_server *server, hit_buffer *secret, double overlap, double now) {
    if (secret->size == server->secret.size && memcmp(secret->bytes, server->secret.bytes, secret->size) == 0)
        return false;
    hit_buffer oldest = server->previous_secret;
    server->previous_secret = server->secret;
    server->previous_secret_until = now + overlap;
    server->secret = *secret;
    *secret = oldest;
    return true;
}

bool hit_server_complete_token(const hit_server *server, const char *identity, size_t size, bool by_previous,
                               hit_buffer *token) {
    const hit_buffer *secret = by_previous ? &server->previous_secret : &server->secret;
    return secret->size > 0 && (!by_previous || hit_has_previous_secret(server)) &&
           hit_token_complete(identity, size, secret, token);
}
