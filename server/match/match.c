#include "match/match.h"

#include "match/actors.h"
#include "match/animation/locomotion.h"
#include "match/fog/fog.h"
#include "match/forensics/shot_log.h"
#include "match/movement/movement.h"
#include "match/movement/player_record.h"
#include "match/players.h"
#include "match/replication/audience.h"
#include "match/replication/compact.h"
#include "match/replication/journal.h"
#include "match/replication/snapshot.h"
#include "match/replication/sounds.h"
#include "match/steering.h"
#include "match/triggers.h"
#include "match/weapons/projectiles.h"

#include <stdlib.h>

bool hit_match_init(hit_match *match, const hit_match_def *def, hit_error *error) {
    hit_world *world = hit_world_create(&def->world, error);
    if (!world) return false;
    hit_projectiles *projectiles = hit_projectiles_create(world);
    hit_bots *bots = projectiles ? hit_bots_create(world) : NULL;
    hit_fog *fog = bots && def->rules->fog_of_war ? hit_fog_create() : NULL;
    if (!bots || (def->rules->fog_of_war && !fog)) {
        hit_bots_destroy(bots);
        hit_projectiles_destroy(projectiles);
        hit_world_destroy(world);
        return hit_fail_no_memory(error);
    }
    *match = (hit_match){
        .name = def->name,
        .world = world,
        .projectiles = projectiles,
        .bots = bots,
        .fog = fog,
        .rules = def->rules,
        .sink = def->sink,
        .level = hit_level_contents(def->world.level),
        .tick = def->world.first_tick,
        .tick_rate = def->world.tick_rate,
        .snapshot_interval = (int64_t)hit_max(1, round(def->world.tick_rate / def->rules->snapshot_rate)),
        .last_removal = INT64_MIN,
        .real_time = def->real_time,
    };
    return true;
}

void hit_match_free(hit_match *match) {
    hit_shot_log_free(match);
    hit_triggers_free(match);
    hit_players_free(match);
    hit_actors_free(match);
    hit_audiences_free(match);
    hit_journal_free(&match->journal);
    hit_row_history_free(&match->row_history);
    hit_fog_destroy(match->fog);
    hit_bots_destroy(match->bots);
    hit_projectiles_destroy(match->projectiles);
    hit_world_destroy(match->world);
    hit_rules_destroy(match->rules);
    hit_pointers_free(&match->members);
    hit_buffer_free(&match->bans);
    hit_buffer_free(&match->payloads);
    hit_buffer_free(&match->message);
    hit_buffer_free(&match->rows);
    hit_buffer_free(&match->animation_rows);
    hit_buffer_free(&match->known_animations);
    hit_arena_free(&match->scratch);
}

// Brings what players know up to the tick just recorded. Returns roughly what that cost, in rays.
static size_t step_fog(hit_match *match) {
    if (!match->fog) return 0;
    size_t before = hit_fog_work(match->fog);
    hit_fog_step(match);
    hit_audiences_step(match);
    hit_footsteps_step(match);
    return hit_fog_work(match->fog) - before;
}

size_t hit_match_step(hit_match *match) {
    size_t work = 2 + hit_world_awake(match->world) / 2 + hit_projectiles_count(match->projectiles);
    match->tick++;
    if (!match->real_time) match->clock.now = hit_world_seconds(match->world, match->tick);

    work += hit_steering_step(match);
    hit_movement_step(match);
    hit_player_records_show(match);
    hit_locomotion_step(match);
    hit_payloads_step(match);
    hit_players_step(match);
    work += hit_triggers_step(match);
    hit_world_record(match->world);
    hit_shot_log_step(match);
    work += step_fog(match);
    if (match->tick % match->snapshot_interval == 0) hit_snapshots_send(match);
    hit_player_records_hide(match);
    return work + match->members.count;
}

bool hit_match_ran_out_of_memory(const hit_match *match) {
    return match->out_of_memory || (match->fog && hit_fog_ran_out_of_memory(match->fog));
}

hit_member *hit_match_attach(hit_match *match, hit_peer *peer) {
    hit_member *member = hit_pointers_reserve(&match->members, 1) ? malloc(sizeof *member) : NULL;
    if (!member) return NULL;
    *member = (hit_member){.match = match, .peer = peer};
    hit_pointers_add(&match->members, member);
    return member;
}

void hit_match_detach(hit_member *member) {
    hit_pointers_remove(&member->match->members, member);
    if (member->peer->role == HIT_HOST) hit_journal_sign_off(member);
    if (member->player) hit_player_abandon(member->match, member->player);
    hit_buffer_free(&member->introduced);
    hit_buffer_free(&member->sent.known);
    free(member);
}
