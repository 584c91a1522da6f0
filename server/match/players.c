#include "match/players.h"

#include "base/array.h"
#include "base/random.h"
#include "match/movement/movement.h"
#include "match/weapons/damage.h"

#include <stdlib.h>

enum { SPAWNS_TRIED = 8, MOST_DEPARTED = 4096 };

// What a player who has left comes back to.
typedef struct departure {
    char *sub;
    uint64_t origin;
    int64_t respawns_at;
    hit_loadout loadout;
    hit_reserves reserves;
    hit_speeds speeds;
    double gravity, extra_round_trip;
    int32_t follow;
    bool is_updated;
} departure;

static double room_at(const hit_match *match, hit_vec3 spawn) {
    double nearest = INFINITY;
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *other = match->players.items[i];
        hit_entity entity = hit_entity_in(match->world, other->slot);
        if (!entity.dead) nearest = hit_min(nearest, hit_distance(entity.pose.position, spawn));
    }
    return nearest;
}

// Of a few spawns in a row, the one furthest from any living player.
static hit_vec3 pick_spawn(hit_match *match) {
    size_t count = match->level->spawn_count;
    if (count == 0) return hit_splat(0);
    size_t first = hit_random_bits(&match->random) % count;
    hit_vec3 best = match->level->spawns[first];
    double most_room = 0;
    for (size_t i = 0; i < count && i < SPAWNS_TRIED; i++) {
        hit_vec3 spawn = match->level->spawns[(first + i) % count];
        double room = room_at(match, spawn);
        if (room <= most_room) continue;
        most_room = room;
        best = spawn;
    }
    return best;
}

static void tell_of(hit_member *member, const hit_event_kind *kind, const hit_player *player, hit_profile_event event) {
    event.sub = member->peer->role == HIT_HOST ? player->sub : NULL;
    hit_tell(member, kind, &event.head);
}

static void tell_all_of(hit_match *match, const hit_event_kind *kind, const hit_player *player) {
    hit_profile_event event = hit_profile(match, player->slot);
    event.sub = player->sub;
    hit_keep_for_hosts(match, kind, &event.head, 0);
    for (size_t i = 0; i < match->members.count; i++) {
        hit_member *member = match->members.items[i];
        // A player's connection that has no entity yet is about to be told of everyone.
        if (member->player || member->peer->role != HIT_PLAYER) tell_of(member, kind, player, event);
    }
}

static void free_player(hit_player *player) {
    if (player) free(player->sub);
    free(player);
}

static bool is_same_player(const char *own_sub, uint64_t origin, const hit_peer *peer, const char *sub) {
    return sub ? own_sub && strcmp(own_sub, sub) == 0 : origin == peer->serial;
}

hit_player *hit_player_find(const hit_match *match, const hit_peer *peer, const char *sub) {
    for (size_t i = 0; i < match->players.count; i++) {
        hit_player *player = match->players.items[i];
        if (is_same_player(player->sub, player->origin, peer, sub)) return player;
    }
    return NULL;
}

static departure *find_departure(const hit_match *match, const hit_peer *peer, const char *sub) {
    departure *all = HIT_ITEMS(departure, match->departed);
    for (size_t i = 0; i < HIT_COUNT(departure, match->departed); i++)
        if (is_same_player(all[i].sub, all[i].origin, peer, sub)) return &all[i];
    return NULL;
}

// Forgets `unwanted`, which may be NULL, and those who would come back as a newcomer does.
static void forget_departures(hit_match *match, const departure *unwanted) {
    departure *all = HIT_ITEMS(departure, match->departed);
    size_t kept = 0;
    for (size_t i = 0; i < HIT_COUNT(departure, match->departed); i++) {
        if (&all[i] != unwanted && (all[i].respawns_at > match->tick || all[i].is_updated)) {
            all[kept++] = all[i];
        } else {
            free(all[i].sub);
        }
    }
    match->departed.size = kept * sizeof *all;
}

static void equip(hit_match *match, hit_player *player, const departure *former) {
    const hit_player_rules *rules = &match->rules->player;
    hit_player_motion *motion = &player->motion;
    motion->pose.rotation = HIT_NO_ROTATION;
    motion->posture = (hit_posture){&rules->standing, INFINITY};
    motion->jump.gravity = motion->jump.max_fall = INFINITY;
    hit_rules_loadout(match->rules, rules->loadout, &player->loadout, &(hit_error){0}); // checked with the rules
    if (former) {
        player->loadout = former->loadout;
        player->reserves = former->reserves;
        player->extra_round_trip = former->extra_round_trip;
        player->follow = former->follow;
        player->is_updated = former->is_updated;
    }
    hit_player_set_speeds(match, player, former ? former->speeds : rules->speeds,
                          former ? former->gravity : rules->gravity);
    motion->restart_at = match->clock.now;
}

static bool embody(hit_match *match, hit_player *player, const hit_player_def *def, const departure *former,
                   hit_error *error) {
    const hit_player_rules *rules = &match->rules->player;
    uint64_t random = match->random;
    player->respawns_at = rules->joins_dead ? INT64_MAX : former ? former->respawns_at : 0;
    hit_actor_def actor = {
        .name = def->name,
        .pose = {pick_spawn(match), HIT_NO_ROTATION},
        .hitboxes = rules->standing.hitboxes,
        .eye = &rules->standing.eye,
        .model_name = rules->model.rig ? rules->model.file : NULL,
        .rig = rules->model.rig,
        .layers = HIT_LAYER_BODY,
        .team = def->team,
        .health = player->respawns_at > match->tick ? 0 : rules->health,
        .has_health = true,
    };
    player->slot = hit_actor_spawn(match, &actor, error);
    if (player->slot == HIT_NO_SLOT) {
        match->random = random;
        return false;
    }
    hit_actor_in(match, player->slot)->player = player;
    player->id = hit_entity_in(match->world, player->slot).body->id;
    equip(match, player, former);
    hit_player_place(match, player, actor.pose.position, NULL);
    return true;
}

hit_player *hit_player_create(hit_match *match, const hit_peer *peer, const hit_player_def *def, hit_error *error) {
    if (match->players.count == HIT_MAX_PLAYERS) {
        hit_fail(error, HIT_FULL, "world: is at the limit of %d players", HIT_MAX_PLAYERS);
        return NULL;
    }
    // A tick in which it leaves must allocate nothing.
    bool has_room = hit_pointers_reserve(&match->players, 1) &&
                    hit_buffer_reserve(&match->departed, (match->players.count + 1) * sizeof(departure));
    hit_player *player = has_room ? calloc(1, sizeof *player) : NULL;
    const departure *former = find_departure(match, peer, def->sub);
    bool allocated = player && (!def->sub || (player->sub = strdup(def->sub)));
    if (!allocated) hit_fail_no_memory(error);
    if (!allocated || !embody(match, player, def, former, error)) {
        free_player(player);
        return NULL;
    }
    if (former) forget_departures(match, former);
    player->origin = peer->serial;
    player->granted_team = def->team;
    hit_pointers_add(&match->players, player);
    tell_all_of(match, &hit_on_joined, player);
    return player;
}

void hit_player_possess(hit_member *member, hit_player *player) {
    member->player = player;
    player->member = member;
    player->motion.has_seq = player->motion.has_taken_seq = false;
    hit_player_tell_place(member->match, player);
}

void hit_player_abandon(hit_match *match, hit_player *player) {
    player->member = NULL;
    player->leaves_at = match->tick + hit_match_ticks(match, match->rules->linger);
}

static void take_out(hit_match *match, hit_player *player) {
    tell_all_of(match, &hit_on_left, player);
    hit_actor_remove(match, player->slot);
    hit_pointers_remove(&match->players, player);
}

void hit_player_remove(hit_match *match, hit_player *player) {
    take_out(match, player);
    free_player(player);
}

static void depart(hit_match *match, hit_player *player) {
    if (hit_actor_in(match, player->slot)->health > 0) player->respawns_at = 0;
    take_out(match, player);
    departure left = {player->sub,    player->origin,  player->respawns_at,      player->loadout, player->reserves,
                      player->speeds, player->gravity, player->extra_round_trip, player->follow,  player->is_updated};
    free(player);
    hit_buffer_append(&match->departed, &left, sizeof left);
    forget_departures(match, NULL);
    if (HIT_COUNT(departure, match->departed) > MOST_DEPARTED)
        forget_departures(match, HIT_ITEMS(departure, match->departed));
}

void hit_player_brief(const hit_match *match, const hit_player *player) {
    const hit_weapon *weapons = match->rules->weapons.items;
    const char *names[HIT_MAX_WEAPONS];
    hit_rounds ammo[HIT_MAX_WEAPONS];
    size_t count = 0, limited = 0;
    for (size_t i = 0; i < match->rules->weapons.count; i++) {
        if (player->reserves.limited >> i & 1)
            ammo[limited++] = (hit_rounds){weapons[i].name, player->reserves.rounds[i]};
        if (player->loadout >> i & 1) names[count++] = weapons[i].name;
    }
    hit_updated_event event = {hit_event_now(match),
                               {names, count},
                               player->speeds,
                               player->gravity,
                               player->motion.posture.stance->name,
                               {limited ? ammo : NULL, limited}};
    hit_tell(player->member, &hit_on_updated, &event.head);
}

void hit_players_introduce(hit_member *member) {
    const hit_pointers *players = &member->match->players;
    for (size_t i = 0; i < players->count; i++) {
        const hit_player *player = players->items[i];
        tell_of(member, &hit_on_joined, player, hit_profile(member->match, player->slot));
    }
}

void hit_player_respawn(hit_match *match, hit_player *player, const hit_vec3 *position) {
    hit_error ignored; // without memory to stand up, it starts in the stance in which it died
    match->out_of_memory |= !hit_player_set_stance(match, player, &match->rules->player.standing, &ignored);
    hit_entity_set_dead(match->world, player->slot, true);
    hit_vec3 spawn = position ? *position : pick_spawn(match);
    hit_health_set(match, player->slot, match->rules->player.health);
    player->motion.allowance.push_count = 0;
    hit_player_place(match, player, spawn, NULL);
}

void hit_players_step(hit_match *match) {
    for (size_t i = 0; i < match->players.count;) {
        hit_player *player = match->players.items[i];
        if (!player->member && match->tick >= player->leaves_at) {
            depart(match, player);
            continue;
        }
        if (hit_actor_in(match, player->slot)->health == 0 && match->tick >= player->respawns_at)
            hit_player_respawn(match, player, NULL);
        i++;
    }
}

void hit_players_free(hit_match *match) {
    for (size_t i = 0; i < match->players.count; i++) free_player(match->players.items[i]);
    hit_pointers_free(&match->players);
    for (size_t i = 0; i < HIT_COUNT(departure, match->departed); i++)
        free(HIT_ITEMS(departure, match->departed)[i].sub);
    hit_buffer_free(&match->departed);
}
