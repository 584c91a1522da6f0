// Decides when each player looks for each body. A few look at every snapshot. More take turns, and look further ahead
// to make up for it.
#include "match/fog/fog.h"

#include "match/fog/sightings.h"

#include <assert.h>
#include <stdlib.h>

// Seconds: for which an enemy stays known, after which it is looked for again, and within which all have their turn.
static const double HOLD = 0.4, RECHECK = 0.15, ROUND = 0.1;

// In pairs of a player and a body.
enum {
    MOST_OF_A_FEW = 64,      // up to here, the finest looks are made at every snapshot, and for every event
    MOST_IN_ONE_TICK = 1024, // past this, the ticks between snapshots take turns too
};
enum { CROWD_DIRECTIONS = 36, LONGEST_CHAIN = 4 };

// What a snapshot needs to know of a living body.
typedef struct candidate {
    hit_team team;
    int64_t since;
    int32_t slot, number;
} candidate;

struct hit_fog {
    // Slots that have held a body or a player are numbered, so that scenery takes no room in the arrays.
    hit_buffer numbers;  // by slot: one more than its number, or 0
    hit_buffer viewers;  // by number
    hit_buffer suspects; // of the latest step; it has failed if any look could not be kept
    int64_t snapshot;    // the tick of the latest
    size_t work;
    bool out_of_memory;
};

typedef struct viewer {
    hit_sightings *sightings; // or NULL
    int32_t slot;
} viewer;

// -1 for want of memory.
static int32_t number_of(hit_fog *fog, int32_t slot) {
    int32_t *number = hit_array_reach(&fog->numbers, (size_t)slot, sizeof *number);
    if (number && *number == 0 && hit_buffer_reserve(&fog->viewers, sizeof(viewer))) {
        hit_buffer_append(&fog->viewers, &(viewer){NULL, slot}, sizeof(viewer));
        *number = (int32_t)HIT_COUNT(viewer, fog->viewers);
    }
    return number ? *number - 1 : -1;
}

// For a slot that has its number.
static int32_t known_number(const hit_fog *fog, int32_t slot) { return HIT_ITEMS(int32_t, fog->numbers)[slot] - 1; }

static hit_sightings *sightings_in(const hit_fog *fog, int32_t slot) {
    return HIT_ITEMS(viewer, fog->viewers)[known_number(fog, slot)].sightings;
}

static void forget(viewer *gone) {
    if (gone->sightings) hit_buffer_free(&gone->sightings->by_number);
    free(gone->sightings);
    gone->sightings = NULL;
}

hit_fog *hit_fog_create(void) { return calloc(1, sizeof(hit_fog)); }

void hit_fog_destroy(hit_fog *fog) {
    if (!fog) return;
    for (size_t i = 0; i < HIT_COUNT(viewer, fog->viewers); i++) forget(HIT_ITEMS(viewer, fog->viewers) + i);
    hit_buffer_free(&fog->numbers);
    hit_buffer_free(&fog->viewers);
    hit_buffer_free(&fog->suspects);
    free(fog);
}

size_t hit_fog_work(const hit_fog *fog) { return fog->work; }
bool hit_fog_ran_out_of_memory(const hit_fog *fog) { return fog->out_of_memory; }

const hit_player *hit_fog_viewer(const hit_match *match, const hit_player *player) {
    for (int i = 0; i < LONGEST_CHAIN && player->follow && hit_actor_in(match, player->slot)->health == 0; i++) {
        int32_t slot = hit_entity_find(match->world, player->follow);
        if (slot == HIT_NO_SLOT ||
            !hit_teammates(hit_actor_in(match, slot)->team, hit_actor_in(match, player->slot)->team))
            break;
        player = hit_actor_in(match, slot)->player;
    }
    return player;
}

bool hit_fog_applies(const hit_match *match, const hit_player *player, const hit_body *body) {
    return match->fog && body->def.layers & HIT_LAYER_BODY && body->slot != player->slot &&
           !hit_teammates(hit_actor_in(match, player->slot)->team, hit_actor_in(match, body->slot)->team);
}

// A player's sightings, with room for every number. NULL for want of memory.
static hit_sightings *sightings_of(const hit_match *match, const hit_player *player) {
    hit_fog *fog = match->fog;
    int32_t number = number_of(fog, player->slot);
    hit_sightings **own = number < 0 ? NULL : &HIT_ITEMS(viewer, fog->viewers)[number].sightings;
    if (own && !*own) *own = calloc(1, sizeof **own);
    bool has_room =
        own && *own && hit_array_reach(&(*own)->by_number, HIT_COUNT(viewer, fog->viewers) - 1, sizeof(hit_sighting));
    fog->out_of_memory |= !has_room;
    return has_room ? *own : NULL;
}

static hit_sighting *sighting_of(const hit_sightings *sightings, int32_t number) {
    return HIT_ITEMS(hit_sighting, sightings->by_number) + number;
}

// At least the present tick, and never as long as the protocol's half second.
static int64_t ticks_in(const hit_match *match, double seconds) { return (int64_t)(seconds * match->tick_rate) + 1; }

// Every so many ticks, one in so many bodies is looked for.
typedef struct schedule {
    int64_t ticks, turns;
} schedule;

static size_t pair_count(const hit_match *match) {
    return match->players.count * HIT_COUNT(candidate, match->fog->suspects);
}

static schedule schedule_of(const hit_match *match) {
    int64_t round = (int64_t)(ROUND * match->tick_rate + HIT_TINY), interval = match->snapshot_interval;
    if (pair_count(match) <= MOST_OF_A_FEW) return (schedule){interval, 1};
    if (pair_count(match) <= MOST_IN_ONE_TICK || round == 0)
        return (schedule){interval, round > interval ? round / interval : 1};
    return (schedule){1, round};
}

static hit_fog_pass pass_of(const hit_match *match, const hit_scene *present) {
    schedule due = schedule_of(match);
    return (hit_fog_pass){match, present ? *present : hit_world_scene(match->world, HIT_PRESENT), &match->fog->work,
                          pair_count(match) <= MOST_OF_A_FEW ? HIT_MOST_DIRECTIONS : CROWD_DIRECTIONS,
                          (double)((due.turns - 1) * due.ticks) / match->tick_rate};
}

// `room` is for the reach of one that has no sightings of its own, or whose own must not change.
static hit_fog_target target_in(const hit_fog_pass *pass, int32_t slot, hit_sightings *room, bool is_kept) {
    hit_entity entity = hit_entity_in(pass->match->world, slot);
    const hit_player *player = hit_actor_in(pass->match, slot)->player;
    hit_sightings *own = player ? sightings_of(pass->match, player) : NULL;
    room->reached_at = 0;
    if (own && !is_kept) *room = *own;
    if (!own || !is_kept) own = room;
    hit_fog_target target = {hit_figure_of(&entity), own->reaches};
    if (player) {
        hit_sightings_reach(own, pass, player);
    } else {
        hit_figure_reach(target.reach, pass, &target.figure);
    }
    return target;
}

static int64_t later_of(int64_t a, int64_t b) { return a > b ? a : b; }

bool hit_fog_shows(const hit_match *match, const hit_player *player, int32_t slot, hit_fog_purpose purpose,
                   const hit_scene *present) {
    int32_t number = number_of(match->fog, slot);
    hit_sightings *sightings = sightings_of(match, player), room;
    match->fog->out_of_memory |= number < 0;
    if (!sightings || number < 0) return false;
    hit_sighting *sighting = sighting_of(sightings, number);
    int64_t since =
        later_of(hit_steady_since(hit_actor_in(match, player->slot)), hit_steady_since(hit_actor_in(match, slot)));
    if (hit_is_recent(match, sighting->seen, ticks_in(match, HOLD), since)) return true;
    schedule due = schedule_of(match);
    if (purpose == HIT_FOR_BYSTANDER && pair_count(match) > MOST_OF_A_FEW &&
        hit_is_recent(match, sighting->sought, due.ticks * due.turns, since))
        return false;
    hit_fog_pass pass = pass_of(match, present);
    hit_fog_target target = target_in(&pass, slot, &room, purpose != HIT_FOR_QUERY);
    hit_sightings copy;
    hit_sighting noted = *sighting;
    if (purpose == HIT_FOR_QUERY) {
        copy = *sightings;
        sightings = &copy;
        sighting = &noted;
    }
    hit_sightings_reach(sightings, &pass, player);
    sighting->seen = 0;
    hit_seek(&pass, (hit_fog_observer){player, sightings, sighting}, &target, NULL);
    return sighting->seen != 0;
}

bool hit_fog_shows_point(const hit_match *match, const hit_player *player, hit_vec3 point) {
    player = hit_fog_viewer(match, player);
    hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
    hit_filter filter = {HIT_LAYER_SIGHT, .ignored_ids = {player->id}};
    hit_vec3 eye = player->motion.eye;
    match->fog->work++;
    return hit_sees_point(&scene, eye, point, &filter) ||
           (hit_has_camera(player) && hit_sees_point(&scene, hit_add(eye, player->camera), point, &filter));
}

static void list_suspects(hit_match *match) {
    hit_fog *fog = match->fog;
    hit_buffer_clear(&fog->suspects);
    for (int32_t slot = 0; (slot = hit_entity_next_body(match->world, slot)) != HIT_NO_SLOT; slot++) {
        const hit_actor *actor = hit_actor_in(match, slot);
        candidate body = {actor->team, hit_steady_since(actor), slot, number_of(fog, slot)};
        fog->suspects.failed |= body.number < 0;
        if (!hit_entity_in(match->world, slot).dead) hit_buffer_append(&fog->suspects, &body, sizeof body);
    }
    for (size_t i = 0; i < match->players.count; i++)
        fog->suspects.failed |= number_of(fog, ((const hit_player *)match->players.items[i])->slot) < 0;
    for (size_t i = 0; i < HIT_COUNT(viewer, fog->viewers); i++) {
        viewer *each = HIT_ITEMS(viewer, fog->viewers) + i;
        const hit_player *player = hit_actor_in(match, each->slot)->player;
        if (!player) forget(each);
        if (player && !sightings_of(match, player)) fog->suspects.failed = true;
    }
}

// Has the players look for one body, if it is its turn. One who has jumped or is new waits for no turn.
static void look_for(const hit_fog_pass *pass, const candidate *body, bool is_due, int64_t fresh) {
    const hit_match *match = pass->match;
    const hit_player *other = hit_actor_in(match, body->slot)->player;
    hit_sightings *theirs = other ? sightings_in(match->fog, body->slot) : NULL, room;
    hit_fog_target target = {0};
    int64_t recheck = ticks_in(match, RECHECK);
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        const hit_actor *actor = hit_actor_in(match, player->slot);
        int64_t since = later_of(hit_steady_since(actor), body->since);
        if ((!is_due && since <= fresh) || player == other || hit_teammates(actor->team, body->team)) continue;
        // Two players who can both be seen look together, in the turn of either.
        bool is_mutual =
            other && actor->health > 0 && hit_entity_in(match->world, player->slot).body->def.layers & HIT_LAYER_BODY;
        if (is_mutual && (player->slot < body->slot) == (player->slot + body->slot) % 2) continue;
        hit_sightings *ours = sightings_in(match->fog, player->slot);
        hit_fog_observer observer = {player, ours, sighting_of(ours, body->number)}, back = {other, theirs};
        if (is_mutual) back.sighting = sighting_of(theirs, known_number(match->fog, player->slot));
        if (hit_is_recent(match, observer.sighting->seen, recheck, since) &&
            (!is_mutual || hit_is_recent(match, back.sighting->seen, recheck, since)))
            continue;
        if (!target.reach) target = target_in(pass, body->slot, &room, true);
        hit_sightings_reach(ours, pass, player);
        hit_seek(pass, observer, &target, is_mutual ? &back : NULL);
    }
}

void hit_fog_step(hit_match *match) {
    hit_fog *fog = match->fog;
    bool is_snapshot = match->tick % match->snapshot_interval == 0;
    if (match->players.count == 0 || (!is_snapshot && schedule_of(match).ticks > 1)) return;
    list_suspects(match);
    fog->out_of_memory |= fog->suspects.failed;
    if (fog->suspects.failed) return;
    hit_fog_pass pass = pass_of(match, NULL);
    pass.is_round = true;
    pass.level_only = !(hit_entity_layers(match->world) & HIT_LAYER_SIGHT);
    schedule due = schedule_of(match);
    assert(due.ticks > 0 && due.turns > 0);
    int64_t fresh = INT64_MAX;
    for (size_t i = 0; is_snapshot && i < HIT_COUNT(viewer, fog->viewers); i++)
        if (hit_steady_since(hit_actor_in(match, HIT_ITEMS(viewer, fog->viewers)[i].slot)) > fog->snapshot)
            fresh = fog->snapshot;
    const candidate *bodies = (const candidate *)fog->suspects.bytes;
    for (size_t i = 0; i < HIT_COUNT(candidate, fog->suspects); i++) {
        bool is_due = (match->tick / due.ticks + bodies[i].slot) % due.turns == 0;
        if (is_due || fresh < INT64_MAX) look_for(&pass, &bodies[i], is_due, fresh);
    }
    if (is_snapshot) fog->snapshot = match->tick;
}

bool hit_fog_hide(const hit_match *match, const hit_player *player, uint64_t *slots) {
    const hit_fog *fog = match->fog;
    if (fog->suspects.failed) return false;
    player = hit_fog_viewer(match, player);
    const hit_actor *actor = hit_actor_in(match, player->slot);
    const hit_sightings *sightings = sightings_in(fog, player->slot);
    int64_t hold = ticks_in(match, HOLD), since = hit_steady_since(actor);
    const candidate *bodies = (const candidate *)fog->suspects.bytes;
    for (size_t i = 0; i < HIT_COUNT(candidate, fog->suspects); i++) {
        const candidate *body = &bodies[i];
        bool is_known =
            body->slot == player->slot || hit_teammates(actor->team, body->team) ||
            hit_is_recent(match, sighting_of(sightings, body->number)->seen, hold, later_of(since, body->since));
        slots[body->slot / 64] &= ~((uint64_t)!is_known << body->slot % 64);
    }
    return true;
}
