#include "match/fog.h"

#include "match/players.h"
#include "world/glimpse.h"

#include <stdlib.h>

// Seconds.
static const double VELOCITY_WINDOW = 0.1, LEAD = 0.15, LONGEST_LEAD = 0.3;
// An enemy in sight is looked for again after RECHECK, and stays known for HOLD, so that it does not flicker and is
// still known to a shot that rewinds.
static const double RECHECK = 0.1, HOLD = 0.4;

// Metres: how far ahead the protocol looks; how far a look made before its snapshot moves anyone on; and by how much a
// change of velocity must shift where one will be, for such a look to be made again.
static const double LONGEST_DRIFT = 2, EARLY_DRIFT = 0.4, SWERVE = 0.05;

// In pairs of a player and a body.
enum {
    MOST_OF_A_FEW = 64,      // up to here, looks are thorough, and each event has every player look afresh
    MOST_IN_ONE_TICK = 1024, // up to here, a snapshot's tick does all the looking
};

// The pairs that are looked at again are the hard ones, and cost about this many of the rest.
enum { SWERVE_COST = 2 };

// What one player has made of the entity in one slot. The ticks are one more than they were, so that 0 is never.
typedef struct sighting {
    int64_t seen, sought;
    hit_screens screens;
    bool firmly_hidden;
} sighting;

// A body as it stands and moves.
typedef struct mover {
    hit_figure figure;
    hit_vec3 velocity;
    hit_team team;
    int64_t since; // it has not jumped since the tick before this
    int32_t slot;
    bool swerved;
} mover;

// By slot.
typedef struct station {
    hit_buffer sightings;   // if a player is there; by slot
    hit_vec3 last_velocity; // at the latest snapshot
} station;

struct hit_fog {
    hit_buffer stations;
    hit_buffer movers; // every living body, as of the latest survey
    hit_fog_tally total;
};

static size_t station_count(const hit_fog *fog) { return fog->stations.size / sizeof(station); }
static size_t mover_count(const hit_fog *fog) { return fog->movers.size / sizeof(mover); }
static size_t pair_count(const hit_match *match) { return match->players.count * mover_count(match->fog); }

hit_fog *hit_fog_create(void) { return calloc(1, sizeof(hit_fog)); }

void hit_fog_destroy(hit_fog *fog) {
    if (!fog) return;
    for (size_t slot = 0; slot < station_count(fog); slot++)
        hit_buffer_free(&((station *)fog->stations.bytes)[slot].sightings);
    hit_buffer_free(&fog->stations);
    hit_buffer_free(&fog->movers);
    free(fog);
}

hit_fog_tally hit_fog_total(const hit_fog *fog) { return fog->total; }

bool hit_fog_applies(const hit_match *match, const hit_player *player, const hit_body *body) {
    return match->fog && body->def.layers & HIT_LAYER_BODY && body->slot != player->slot &&
           !hit_teammates(hit_actor_in(match, player->slot)->team, hit_actor_in(match, body->slot)->team);
}

static int64_t since_of(const hit_actor *actor) { return actor->born > actor->jumped ? actor->born : actor->jumped; }

static hit_vec3 mean_velocity(const hit_match *match, const hit_body *body, int64_t since) {
    int64_t now = hit_world_tick(match->world);
    double window = hit_max(round(VELOCITY_WINDOW * match->tick_rate), 1);
    double start = hit_max(hit_max((double)now - window, (double)since), ceil(hit_world_oldest(match->world)));
    if (since > now) return hit_splat(0);
    bool has_window = start < (double)now;
    return hit_entity_velocity(match->world, body, has_window ? (hit_moment){true, (int64_t)start, now} : HIT_PRESENT);
}

static hit_vec3 drift_of(hit_vec3 velocity, double seconds, double longest) {
    hit_vec3 drift = hit_scale(velocity, seconds);
    return hit_dot(drift, drift) > longest * longest ? hit_scale(drift, longest / hit_length(drift)) : drift;
}

// As it will be in `early` seconds.
static mover mover_in(const hit_match *match, int32_t slot, double early) {
    hit_entity entity = hit_entity_in(match->world, slot);
    const hit_actor *actor = hit_actor_in(match, slot);
    int64_t since = since_of(actor);
    hit_vec3 velocity = mean_velocity(match, entity.body, since);
    entity.pose.position = hit_add(entity.pose.position, drift_of(velocity, early, EARLY_DRIFT));
    return (mover){hit_figure_of(&entity), velocity, actor->team, since, slot};
}

// A player who is about to look.
typedef struct watcher {
    const hit_match *match;
    const hit_player *player;
    hit_buffer *sightings; // NULL for want of memory
    hit_scene scene;
    hit_vec3 eye, drift;
    double lead; // seconds: how far ahead it must see
    bool swerved;
    int64_t now, since; // as a sighting counts ticks
} watcher;

static hit_buffer *sightings_of(hit_fog *fog, const hit_player *player) {
    station *own = hit_array_reach(&fog->stations, (size_t)player->slot, sizeof *own);
    return own ? &own->sightings : NULL;
}

static sighting *sighting_in(hit_buffer *sightings, int32_t slot) {
    if (sightings && (size_t)slot < sightings->size / sizeof(sighting)) return (sighting *)sightings->bytes + slot;
    return sightings ? hit_array_reach(sightings, (size_t)slot, sizeof(sighting)) : NULL;
}

static int64_t now_of(const hit_match *match) { return hit_world_tick(match->world) + 1; }

static bool has_swerved(const hit_fog *fog, int32_t slot, hit_vec3 velocity) {
    const station *stations = (const station *)fog->stations.bytes;
    return (size_t)slot < station_count(fog) && hit_distance(velocity, stations[slot].last_velocity) * LEAD > SWERVE;
}

// As it will be in `early` seconds.
static watcher watcher_of(const hit_match *match, const hit_player *player, double early) {
    const hit_peer *peer = player->member ? player->member->peer : NULL;
    double round_trip = match->real_time && peer && peer->measured ? peer->round_trip : 0;
    double lead = hit_min(LEAD + round_trip, LONGEST_LEAD);
    int64_t since = since_of(hit_actor_in(match, player->slot));
    hit_vec3 velocity = mean_velocity(match, hit_entity_in(match->world, player->slot).body, since);
    return (watcher){
        match,
        player,
        sightings_of(match->fog, player),
        hit_world_scene(match->world, HIT_PRESENT),
        hit_add(hit_player_eye(match, player), drift_of(velocity, early, EARLY_DRIFT)),
        drift_of(velocity, lead, LONGEST_DRIFT),
        lead,
        has_swerved(match->fog, player->slot, velocity),
        now_of(match),
        since,
    };
}

static bool has_camera(const hit_player *player) { return hit_dot(player->camera, player->camera) > 0; }

static bool look(const watcher *viewer, const mover *enemy, sighting *memory) {
    hit_glimpse glimpse = {&viewer->scene,   viewer->player->id,
                           viewer->eye,      viewer->drift,
                           &enemy->figure,   drift_of(enemy->velocity, viewer->lead, LONGEST_DRIFT),
                           &memory->screens, .thorough = pair_count(viewer->match) <= MOST_OF_A_FEW};
    bool seen = hit_glimpses(&glimpse);
    if (!seen && has_camera(viewer->player)) {
        glimpse.eye = hit_add(viewer->eye, viewer->player->camera);
        seen = hit_glimpses(&glimpse);
    }
    memory->sought = viewer->now;
    memory->firmly_hidden = glimpse.firmly_hidden;
    if (seen) memory->seen = viewer->now;
    hit_fog_tally *total = &viewer->match->fog->total;
    *total = (hit_fog_tally){total->pairs + 1, total->rays + glimpse.rays};
    return seen;
}

// What was learnt before either of the two jumped, or began a life, counts for nothing.
static bool is_recent(int64_t tick, int64_t now, int64_t ticks, int64_t viewer_since, int64_t enemy_since) {
    return now - tick < ticks && tick > viewer_since && tick > enemy_since;
}

// At least the present tick, and never as long as the protocol's half second.
static int64_t ticks_in(const hit_match *match, double seconds) { return (int64_t)(seconds * match->tick_rate) + 1; }

bool hit_fog_shows(const hit_match *match, const hit_player *player, int32_t slot, bool bystander) {
    sighting forgotten = {0}, *memory = sighting_in(sightings_of(match->fog, player), slot);
    if (!memory) memory = &forgotten;
    int64_t now = now_of(match), own_since = since_of(hit_actor_in(match, player->slot));
    int64_t since = since_of(hit_actor_in(match, slot));
    if (is_recent(memory->seen, now, ticks_in(match, HOLD), own_since, since)) return true;
    bool may_wait = bystander && pair_count(match) > MOST_OF_A_FEW;
    if (may_wait && is_recent(memory->sought, now, match->snapshot_interval, own_since, since)) return false;
    watcher viewer = watcher_of(match, player, 0);
    mover enemy = mover_in(match, slot, 0);
    return look(&viewer, &enemy, memory);
}

bool hit_fog_shows_point(const hit_match *match, const hit_player *player, hit_vec3 point) {
    hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
    hit_filter filter = {HIT_LAYER_SIGHT, .spared = {player->id}};
    hit_vec3 eye = hit_player_eye(match, player);
    match->fog->total.rays++;
    return hit_sees_point(&scene, eye, point, &filter) ||
           (has_camera(player) && hit_sees_point(&scene, hit_add(eye, player->camera), point, &filter));
}

static void survey(hit_match *match, double early) {
    hit_fog *fog = match->fog;
    hit_buffer_clear(&fog->movers);
    int32_t slots = hit_entity_slots(match->world);
    if (!hit_array_reach(&fog->stations, (size_t)slots, sizeof(station))) {
        fog->movers.failed = true;
        return;
    }
    for (int32_t slot = 0; slot < slots; slot++) {
        station *own = (station *)fog->stations.bytes + slot;
        if (!hit_actor_in(match, slot)->player && own->sightings.bytes) hit_buffer_free(&own->sightings);
        hit_entity entity = hit_entity_in(match->world, slot);
        if (!entity.body || entity.dead || !(entity.body->def.layers & HIT_LAYER_BODY)) continue;
        mover body = mover_in(match, slot, early);
        body.swerved = has_swerved(fog, slot, body.velocity);
        hit_buffer_append(&fog->movers, &body, sizeof body);
    }
}

static bool is_enemy(const hit_match *match, const hit_player *player, const mover *body) {
    return body->slot != player->slot && !hit_teammates(hit_actor_in(match, player->slot)->team, body->team);
}

// Looks for every enemy if `in_turn`. Else only for those that its last turn missed, and, while `*spare` lasts,
// for those where it or they have since swerved.
static void watch(const watcher *viewer, bool in_turn, size_t *spare) {
    const hit_match *match = viewer->match;
    const mover *bodies = (const mover *)match->fog->movers.bytes;
    int64_t recheck = ticks_in(match, RECHECK);
    for (const mover *body = bodies; body < bodies + mover_count(match->fog); body++) {
        sighting *memory = is_enemy(match, viewer->player, body) ? sighting_in(viewer->sightings, body->slot) : NULL;
        if (!memory || is_recent(memory->seen, viewer->now, recheck, viewer->since, body->since)) continue;
        if (!in_turn && is_recent(memory->sought, viewer->now, match->snapshot_interval, viewer->since, body->since)) {
            if (*spare == 0 || memory->firmly_hidden || !(viewer->swerved || body->swerved)) continue;
            --*spare;
        }
        look(viewer, body, memory);
    }
}

static void note_velocities(hit_fog *fog) {
    const mover *bodies = (const mover *)fog->movers.bytes;
    for (size_t i = 0; i < mover_count(fog); i++)
        ((station *)fog->stations.bytes)[bodies[i].slot].last_velocity = bodies[i].velocity;
}

void hit_fog_step(hit_match *match) {
    int64_t interval = match->snapshot_interval, wait = (interval - match->tick % interval) % interval;
    // A crowd's looks are spread over the ticks before its snapshot, but only so far back that they still hold there.
    int64_t turns = pair_count(match) > MOST_IN_ONE_TICK ? ticks_in(match, RECHECK / 2) : 1;
    if (turns > interval) turns = interval;
    if (wait >= turns || match->players.count == 0) return;
    double early = (double)wait / match->tick_rate;
    survey(match, early);
    if (match->fog->movers.failed) return;

    size_t spare = pair_count(match) / (size_t)turns / SWERVE_COST;
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        // The snapshot's own tick has enough to do, so it is nobody's turn if there are others.
        bool in_turn = turns == 1 || (int64_t)i % (turns - 1) + 1 == wait;
        if (!player->member || (!in_turn && wait > 0)) continue;
        watcher viewer = watcher_of(match, player, early);
        watch(&viewer, in_turn, &spare);
    }
    if (wait == 0) note_velocities(match->fog);
}

void hit_fog_hide(const hit_match *match, const hit_player *player, uint64_t *slots) {
    hit_fog *fog = match->fog;
    hit_buffer *sightings = sightings_of(fog, player);
    int64_t now = now_of(match), hold = ticks_in(match, HOLD), since = since_of(hit_actor_in(match, player->slot));
    const mover *bodies = (const mover *)fog->movers.bytes;
    // Without memory for a survey it is not known which are bodies, so all are hidden.
    if (fog->movers.failed) memset(slots, 0, ((size_t)hit_entity_slots(match->world) + 63) / 64 * sizeof *slots);
    for (size_t i = 0; i < mover_count(fog); i++) {
        const mover *body = &bodies[i];
        if (!is_enemy(match, player, body)) continue;
        const sighting *memory = sighting_in(sightings, body->slot);
        if (!memory || !is_recent(memory->seen, now, hold, since, body->since))
            slots[body->slot / 64] &= ~(UINT64_C(1) << body->slot % 64);
    }
}
