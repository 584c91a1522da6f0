#include "match/fog.h"

#include "match/players.h"
#include "world/glimpse.h"

#include <stdlib.h>

// Seconds.
static const double VELOCITY_WINDOW = 0.1, LEAD = 0.15, LONGEST_LEAD = 0.3;
// An enemy in sight is looked for again after RECHECK, and stays known for HOLD, so that it does not flicker and is
// still known to a shot that rewinds.
static const double RECHECK = 0.1, HOLD = 0.4;

static const double LONGEST_DRIFT = 2; // metres: how far ahead the protocol looks

// Pairs of a player and a body. Up to here, looks are thorough, and each event has every player look afresh.
enum { MOST_OF_A_FEW = 64 };

// What one player has made of the entity in one slot. The ticks are one more than they were, so that 0 is never.
typedef struct sighting {
    int64_t seen, sought;
    hit_screens screens;
} sighting;

// A body as it stands and moves.
typedef struct mover {
    hit_figure figure;
    hit_vec3 velocity;
    hit_team team;
    int64_t since; // it has not jumped since the tick before this
    int32_t slot;
} mover;

struct hit_fog {
    hit_buffer stations; // by slot, a buffer of the sightings of the player there, also by slot
    hit_buffer movers;   // every living body, as of the latest survey; it has failed if any look could not be kept
    hit_fog_tally total;
    bool fell_short;
};

static size_t station_count(const hit_fog *fog) { return fog->stations.size / sizeof(hit_buffer); }
static size_t mover_count(const hit_fog *fog) { return fog->movers.size / sizeof(mover); }
static size_t pair_count(const hit_match *match) { return match->players.count * mover_count(match->fog); }

hit_fog *hit_fog_create(void) { return calloc(1, sizeof(hit_fog)); }

void hit_fog_destroy(hit_fog *fog) {
    if (!fog) return;
    for (size_t slot = 0; slot < station_count(fog); slot++) hit_buffer_free((hit_buffer *)fog->stations.bytes + slot);
    hit_buffer_free(&fog->stations);
    hit_buffer_free(&fog->movers);
    free(fog);
}

hit_fog_tally hit_fog_total(const hit_fog *fog) { return fog->total; }
bool hit_fog_fell_short(const hit_fog *fog) { return fog->fell_short; }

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

static hit_vec3 drift_of(hit_vec3 velocity, double seconds) {
    hit_vec3 drift = hit_scale(velocity, seconds);
    return hit_dot(drift, drift) > LONGEST_DRIFT * LONGEST_DRIFT ? hit_scale(drift, LONGEST_DRIFT / hit_length(drift))
                                                                 : drift;
}

static mover mover_in(const hit_match *match, int32_t slot) {
    hit_entity entity = hit_entity_in(match->world, slot);
    const hit_actor *actor = hit_actor_in(match, slot);
    int64_t since = since_of(actor);
    hit_vec3 velocity = mean_velocity(match, entity.body, since);
    return (mover){hit_figure_of(&entity), velocity, actor->team, since, slot};
}

// A player who is about to look.
typedef struct watcher {
    const hit_match *match;
    const hit_player *player;
    hit_buffer *sightings; // NULL for want of memory
    hit_scene scene;
    hit_vec3 eye, drift;
    double lead;        // seconds: how far ahead it must see
    int64_t now, since; // as a sighting counts ticks
} watcher;

static hit_buffer *sightings_of(hit_fog *fog, const hit_player *player) {
    return hit_array_reach(&fog->stations, (size_t)player->slot, sizeof(hit_buffer));
}

static sighting *sighting_in(hit_buffer *sightings, int32_t slot) {
    if (sightings && (size_t)slot < sightings->size / sizeof(sighting)) return (sighting *)sightings->bytes + slot;
    return sightings ? hit_array_reach(sightings, (size_t)slot, sizeof(sighting)) : NULL;
}

static int64_t now_of(const hit_match *match) { return hit_world_tick(match->world) + 1; }

static watcher watcher_of(const hit_match *match, const hit_player *player) {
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
        hit_player_eye(match, player),
        drift_of(velocity, lead),
        lead,
        now_of(match),
        since,
    };
}

static bool has_camera(const hit_player *player) { return hit_dot(player->camera, player->camera) > 0; }

static bool look(const watcher *viewer, const mover *enemy, sighting *memory) {
    hit_glimpse glimpse = {&viewer->scene,   viewer->player->id,
                           viewer->eye,      viewer->drift,
                           &enemy->figure,   drift_of(enemy->velocity, viewer->lead),
                           &memory->screens, .thorough = pair_count(viewer->match) <= MOST_OF_A_FEW};
    bool seen = hit_glimpses(&glimpse);
    if (!seen && has_camera(viewer->player)) {
        glimpse.eye = hit_add(viewer->eye, viewer->player->camera);
        seen = hit_glimpses(&glimpse);
    }
    memory->sought = viewer->now;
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
    match->fog->fell_short |= !memory;
    if (!memory) memory = &forgotten;
    int64_t now = now_of(match), own_since = since_of(hit_actor_in(match, player->slot));
    int64_t since = since_of(hit_actor_in(match, slot));
    if (is_recent(memory->seen, now, ticks_in(match, HOLD), own_since, since)) return true;
    bool may_wait = bystander && pair_count(match) > MOST_OF_A_FEW;
    if (may_wait && is_recent(memory->sought, now, match->snapshot_interval, own_since, since)) return false;
    watcher viewer = watcher_of(match, player);
    mover enemy = mover_in(match, slot);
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

static void survey(hit_match *match) {
    hit_fog *fog = match->fog;
    hit_buffer_clear(&fog->movers);
    int32_t slots = hit_entity_slots(match->world);
    if (!hit_array_reach(&fog->stations, (size_t)slots, sizeof(hit_buffer))) {
        fog->movers.failed = true;
        return;
    }
    for (int32_t slot = 0; slot < slots; slot++) {
        hit_buffer *sightings = (hit_buffer *)fog->stations.bytes + slot;
        if (!hit_actor_in(match, slot)->player && sightings->bytes) hit_buffer_free(sightings);
        hit_entity entity = hit_entity_in(match->world, slot);
        if (!entity.body || entity.dead || !(entity.body->def.layers & HIT_LAYER_BODY)) continue;
        mover body = mover_in(match, slot);
        hit_buffer_append(&fog->movers, &body, sizeof body);
    }
}

static bool is_enemy(const hit_match *match, const hit_player *player, const mover *body) {
    return body->slot != player->slot && !hit_teammates(hit_actor_in(match, player->slot)->team, body->team);
}

static void watch(const watcher *viewer) {
    const hit_match *match = viewer->match;
    const mover *bodies = (const mover *)match->fog->movers.bytes;
    int64_t recheck = ticks_in(match, RECHECK);
    for (const mover *body = bodies; body < bodies + mover_count(match->fog); body++) {
        if (!is_enemy(match, viewer->player, body)) continue;
        sighting *memory = sighting_in(viewer->sightings, body->slot);
        if (!memory) {
            match->fog->movers.failed = true;
        } else if (!is_recent(memory->seen, viewer->now, recheck, viewer->since, body->since)) {
            look(viewer, body, memory);
        }
    }
}

// Looking in earlier ticks would even the load, but would miss an enemy who turns a corner in between.
void hit_fog_step(hit_match *match) {
    if (match->tick % match->snapshot_interval != 0 || match->players.count == 0) return;
    survey(match);
    for (size_t i = 0; i < match->players.count && !match->fog->movers.failed; i++) {
        const hit_player *player = match->players.items[i];
        if (!player->member) continue;
        watcher viewer = watcher_of(match, player);
        watch(&viewer);
    }
    match->fog->fell_short |= match->fog->movers.failed;
}

bool hit_fog_hide(const hit_match *match, const hit_player *player, uint64_t *slots) {
    hit_fog *fog = match->fog;
    if (fog->movers.failed) return false;
    hit_buffer *sightings = sightings_of(fog, player);
    int64_t now = now_of(match), hold = ticks_in(match, HOLD), since = since_of(hit_actor_in(match, player->slot));
    const mover *bodies = (const mover *)fog->movers.bytes;
    for (size_t i = 0; i < mover_count(fog); i++) {
        const mover *body = &bodies[i];
        if (!is_enemy(match, player, body)) continue;
        const sighting *memory = sighting_in(sightings, body->slot);
        if (!memory || !is_recent(memory->seen, now, hold, since, body->since))
            slots[body->slot / 64] &= ~(UINT64_C(1) << body->slot % 64);
    }
    return true;
}
