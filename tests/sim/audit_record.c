#include "audit.h"

#include "geometry/nearest.h"
#include "match/players.h"

// Seconds: the record's delay, a shot's wait behind earlier ones, and its own wait for a snapshot.
static const double SHOWN_WITHIN = 0.1 + 0.15 + 0.17;
static const double MUZZLE_REACH = 0.5 + 1e-3, ROUNDING = 1e-4;

static void excuse(sim_entity *entity, const sim_watch *watch, double seconds) {
    int64_t until = watch->tick + 2 + hit_match_ticks(&watch->room->match, seconds);
    if (until > entity->may_leap_until) entity->may_leap_until = until;
}

// What may outrun the player's own speed. Its client is found by its connection.
static void note_excuses(const sim *self, const sim_watch *watch, sim_entity *entity, const hit_player *player) {
    const hit_match *match = &watch->room->match;
    bool has_looked = false;
    for (const sim_client *client = self->clients; client < self->clients + self->client_count; client++) {
        const hit_client *connection = client->link.client;
        if (connection && player->member && connection->peer.serial == player->member->peer->serial)
            has_looked = client->link.mind.has_looked || client->link.garbled || client->kind == SIM_VANDAL;
    }
    if (has_looked || match->clock.grace > 0 || player->motion.carrier.id) excuse(entity, watch, match->rules->max_lag);
    double speed = hit_max(player->speeds.max_speed, match->rules->player.speeds.max_speed);
    for (size_t i = 0; i < player->motion.allowance.push_count; i++)
        speed += hit_length(player->motion.allowance.pushes[i].boost.velocity);
    entity->top_speed = hit_max(entity->top_speed, speed);
}

static hit_vec3 *eye_at(sim_entity *entity, int64_t tick) { return &entity->eyes[tick % SIM_TRAIL_TICKS]; }

static double horizontal_distance(hit_vec3 a, hit_vec3 b) { return hypot(a.x - b.x, a.z - b.z); }

static void follow_tick(sim *self, const sim_watch *watch, sim_entity *entity, int64_t tick) {
    const hit_match *match = &watch->room->match;
    bool is_kept = (double)(tick - 1) >= hit_world_oldest(match->world);
    hit_entity before =
        is_kept ? hit_entity_at(match->world, entity->id, (hit_moment){true, tick - 1, tick - 1}) : (hit_entity){0};
    hit_entity after = before.body ? hit_entity_at(match->world, entity->id, (hit_moment){true, tick, tick}) : before;
    if (!after.body || after.dead || after.life != before.life) {
        entity->followed_since = tick + 1;
        return;
    }
    *eye_at(entity, tick) = hit_actor_eye(&after);
    if (tick <= entity->may_leap_until) return;
    double speed = horizontal_distance(before.pose.position, after.pose.position) * match->tick_rate;
    if (speed > 1.5 * entity->top_speed + ROUNDING)
        sim_fail(self, "record: entity %d ran at %g m/s in tick %lld, and may go %g", entity->id, speed,
                 (long long)tick, entity->top_speed);
    if (speed > 0) sim_note(self, SIM_STRIDES);
}

static void judge_shot(sim *self, const sim_watch *watch, sim_entity *entity) {
    const hit_match *match = &watch->room->match;
    sim_shot *shot = &entity->shot;
    if (!shot->is_open || watch->tick < shot->tick + 2 + hit_match_ticks(match, SHOWN_WITHIN)) return;
    shot->is_open = false;
    if (shot->since < entity->followed_since || shot->since <= watch->tick - SIM_TRAIL_TICKS) return;
    for (int64_t tick = shot->since; tick < watch->tick; tick++) {
        hit_vec3 from = *eye_at(entity, tick), to = *eye_at(entity, tick + 1);
        from.y = to.y = shot->origin.y;
        if (hit_distance(hit_segment_nearest(from, to, shot->origin), shot->origin) > MUZZLE_REACH) continue;
        sim_note(self, SIM_MUZZLES);
        return;
    }
    sim_fail(self, "record: entity %d fired at tick %lld from where no tick shows it", entity->id,
             (long long)shot->tick);
}

void record_judge(sim *self, const sim_watch *watch, sim_entity *entity, const hit_player *player) {
    note_excuses(self, watch, entity, player);
    if (entity->placed_at == self->entries || entity->respawned_at == self->entries) {
        excuse(entity, watch, 0);
        entity->followed_since = watch->tick + 2;
    }
    for (int64_t tick = watch->earlier_tick + 1; tick <= watch->tick; tick++) follow_tick(self, watch, entity, tick);
    judge_shot(self, watch, entity);
}

void record_hear(sim *self, const sim_client *client, const msgpack_object *name, const msgpack_object *event) {
    // Only the sender of a shot hears its tag.
    if (!sim_is_player(client) || !is_text(name, "fired") || !has(event, "tag") || client->link.has_backlog ||
        !hit_sole_seat(client->link.client))
        return;
    const hit_member *member = hit_sole_seat(client->link.client)->member;
    for (sim_watch *watch = self->watches; watch < self->watches + SIM_IDLE_WORLD; watch++) {
        sim_entity *entity = watch->room == hit_room_of(member) ? watch_entity(watch, get_id(event, "shooter")) : NULL;
        if (!entity || entity->shot.is_open || !member->player || member->player->id != entity->id) continue;
        // A shot that was overtaken leaves from where the record has been.
        int64_t tick = get_id(event, "tick");
        int64_t back =
            client->link.datagram_size ? hit_match_ticks(member->match, hit_match_lag(member->match) + 0.2) : 0;
        entity->shot = (sim_shot){vector_at(get(event, "origin"), 0), tick, tick - back, true};
    }
}
