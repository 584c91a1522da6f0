// Every look is as of a snapshot's tick, or of an event. In a crowd, the ticks between snapshots take on what they can:
// they make the looks whose answers could wait, and shelter the enemies that will be hidden at the next.
#include "match/fog.h"

#include "match/movers.h"
#include "match/players.h"

#include <stdlib.h>

// Seconds.
static const double LEAD = 0.15, LONGEST_LEAD = 0.3;
// An enemy in sight is looked for again after RECHECK, and stays known for HOLD, so that it does not flicker and is
// still known to a shot that rewinds.
static const double RECHECK = 0.1, HOLD = 0.4;
static const double LONGEST_FORECAST = 0.05;

// In pairs of a player and a body.
enum {
    MOST_OF_A_FEW = 64,     // up to here, looks are thorough, and each event has every player look afresh
    MOST_IN_ONE_TICK = 512, // past this, the work is shared among ticks
};

enum { EYE, CAMERA, VANTAGES };

// What one player has made of the entity in one slot. The ticks are one more than they were, so that 0 is never.
typedef struct sighting {
    int64_t seen, sought;
} sighting;

// A player at one tick, ready to look.
typedef struct watcher {
    hit_vec3 eyes[VANTAGES], drift, pace;
    int vantages;       // how many of them it has
    double lead;        // seconds: how far ahead it must see
    int64_t now, since; // as a sighting counts ticks
    hit_team team;
    int32_t id, slot;
} watcher;

// What is kept for one player.
typedef struct station {
    hit_buffer sightings, screens, shelters[VANTAGES]; // by slot; apart, since most looks need no screens
    hit_buffer hidden;                                 // a bit for each slot that the latest snapshot must leave out
    hit_buffer owed; // a bit for each mover of the latest survey that has yet to be looked at
    watcher latest;  // at the latest snapshot
    int64_t turn;    // how many ticks before the next it does its share; 0 if it has none
} station;

struct hit_fog {
    hit_buffer stations; // by slot
    hit_survey latest;   // of the latest snapshot; it has failed if any look could not be kept
    hit_survey forecast; // of the next
    int64_t turns;       // how many ticks before the next snapshot have a share
    hit_fog_tally total;
    bool fell_short;
};

static size_t station_count(const hit_fog *fog) { return fog->stations.size / sizeof(station); }
static station *station_in(const hit_fog *fog, size_t slot) { return (station *)fog->stations.bytes + slot; }
static size_t pair_count(const hit_match *match) {
    return match->players.count * hit_survey_count(&match->fog->latest);
}

static void clear_station(station *post) {
    hit_buffer_free(&post->sightings);
    hit_buffer_free(&post->screens);
    hit_buffer_free(&post->hidden);
    hit_buffer_free(&post->owed);
    for (int i = 0; i < VANTAGES; i++) hit_buffer_free(&post->shelters[i]);
    post->turn = 0;
}

hit_fog *hit_fog_create(void) { return calloc(1, sizeof(hit_fog)); }

void hit_fog_destroy(hit_fog *fog) {
    if (!fog) return;
    for (size_t slot = 0; slot < station_count(fog); slot++) clear_station(station_in(fog, slot));
    hit_buffer_free(&fog->stations);
    hit_buffer_free(&fog->latest.movers);
    hit_buffer_free(&fog->forecast.movers);
    free(fog);
}

hit_fog_tally hit_fog_total(const hit_fog *fog) { return fog->total; }
bool hit_fog_fell_short(const hit_fog *fog) { return fog->fell_short; }

bool hit_fog_applies(const hit_match *match, const hit_player *player, const hit_body *body) {
    return match->fog && body->def.layers & HIT_LAYER_BODY && body->slot != player->slot &&
           !hit_teammates(hit_actor_in(match, player->slot)->team, hit_actor_in(match, body->slot)->team);
}

static bool has_camera(const hit_player *player) { return hit_dot(player->camera, player->camera) > 0; }
static int64_t now_of(const hit_match *match) { return hit_world_tick(match->world) + 1; }

static watcher watcher_ahead(const hit_match *match, const hit_player *player, int64_t ticks) {
    const hit_peer *peer = player->member ? player->member->peer : NULL;
    double round_trip = match->real_time && peer && peer->measured ? peer->round_trip : 0;
    double lead = hit_min(LEAD + round_trip, LONGEST_LEAD);
    hit_mover self = hit_mover_ahead(match, player->slot, ticks);
    hit_vec3 eye = hit_stance_eye(player->stance, self.figure.entity.pose.position);
    return (watcher){{eye, hit_add(eye, player->camera)},
                     hit_mover_drift(&self, lead),
                     self.pace,
                     1 + has_camera(player),
                     lead,
                     now_of(match) + ticks,
                     self.since,
                     self.team,
                     player->id,
                     player->slot};
}

static bool make_room(station *post, size_t last_slot, int vantages) {
    for (int i = 0; i < vantages; i++)
        if (!hit_array_reach(&post->shelters[i], last_slot, sizeof(hit_shelters))) return false;
    // The sightings go last, so that where they have room the rest has.
    return post->sightings.size > last_slot * sizeof(sighting) ||
           (hit_array_reach(&post->screens, last_slot, sizeof(hit_screens)) &&
            hit_array_reach(&post->hidden, last_slot / 64, sizeof(uint64_t)) &&
            hit_array_reach(&post->owed, last_slot / 64, sizeof(uint64_t)) &&
            hit_array_reach(&post->sightings, last_slot, sizeof(sighting)));
}

// A player's station, with room for every slot. NULL for want of memory.
static station *station_of(const hit_match *match, const hit_player *player) {
    station *post = hit_array_reach(&match->fog->stations, (size_t)player->slot, sizeof(station));
    return post && make_room(post, (size_t)hit_entity_slots(match->world) - 1, 1 + has_camera(player)) ? post : NULL;
}

static void set_bit(const hit_buffer *bits, size_t index) {
    ((uint64_t *)bits->bytes)[index / 64] |= UINT64_C(1) << index % 64;
}

static sighting *sighting_of(const station *post, int32_t slot) { return (sighting *)post->sightings.bytes + slot; }

static hit_shelters *shelters_of(const station *post, int vantage, int32_t slot) {
    return (hit_shelters *)post->shelters[vantage].bytes + slot;
}

// A round of looks by one player.
typedef struct patrol {
    const hit_match *match;
    const station *post; // NULL for want of memory
    watcher viewer;
    hit_scene scene;
    bool level_only, thorough;
} patrol;

static bool look(const patrol *round, const hit_mover *enemy, bool expected) {
    const watcher *viewer = &round->viewer;
    const station *post = round->post;
    hit_glimpse glimpse = {&round->scene,
                           viewer->id,
                           .eye_drift = viewer->drift,
                           &enemy->figure,
                           hit_mover_drift(enemy, viewer->lead),
                           .thorough = round->thorough,
                           round->level_only,
                           expected};
    bool seen = false;
    for (int i = 0; i < viewer->vantages && !seen; i++) {
        glimpse.eye = viewer->eyes[i];
        glimpse.screens = post ? (hit_screens *)post->screens.bytes + enemy->slot : &(hit_screens){0};
        glimpse.shelters = post ? shelters_of(post, i, enemy->slot) : &(hit_shelters){0};
        seen = hit_glimpses(&glimpse);
    }
    // A look that was put off may come after a later one.
    if (seen && post && viewer->now > sighting_of(post, enemy->slot)->seen)
        sighting_of(post, enemy->slot)->seen = viewer->now;
    round->match->fog->total.rays += glimpse.rays;
    return seen;
}

// What was learnt before either of the two jumped, or began a life, counts for nothing.
static bool is_recent(int64_t tick, int64_t now, int64_t ticks, int64_t viewer_since, int64_t enemy_since) {
    return now - tick < ticks && tick > viewer_since && tick > enemy_since;
}

// At least the present tick, and never as long as the protocol's half second.
static int64_t ticks_in(const hit_match *match, double seconds) { return (int64_t)(seconds * match->tick_rate) + 1; }

bool hit_fog_shows(const hit_match *match, const hit_player *player, int32_t slot, bool bystander) {
    const station *post = station_of(match, player);
    sighting forgotten = {0}, *memory = post ? sighting_of(post, slot) : &forgotten;
    match->fog->fell_short |= !post;
    int64_t now = now_of(match), own_since = hit_steady_since(hit_actor_in(match, player->slot));
    int64_t since = hit_steady_since(hit_actor_in(match, slot));
    if (is_recent(memory->seen, now, ticks_in(match, HOLD), own_since, since)) return true;
    bool few = pair_count(match) <= MOST_OF_A_FEW;
    if (bystander && !few && is_recent(memory->sought, now, match->snapshot_interval, own_since, since)) return false;
    patrol round = {match, post, watcher_ahead(match, player, 0), hit_world_scene(match->world, HIT_PRESENT),
                    .thorough = few};
    hit_mover enemy = hit_mover_ahead(match, slot, 0);
    memory->sought = now;
    match->fog->total.pairs++;
    return look(&round, &enemy, false);
}

bool hit_fog_shows_point(const hit_match *match, const hit_player *player, hit_vec3 point) {
    hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
    hit_filter filter = {HIT_LAYER_SIGHT, .spared = {player->id}};
    hit_vec3 eye = hit_player_eye(match, player);
    match->fog->total.rays++;
    return hit_sees_point(&scene, eye, point, &filter) ||
           (has_camera(player) && hit_sees_point(&scene, hit_add(eye, player->camera), point, &filter));
}

static bool is_enemy(const watcher *viewer, const hit_mover *body) {
    return body->slot != viewer->slot && !hit_teammates(viewer->team, body->team);
}

static bool was_seen(const watcher *viewer, const hit_mover *body, const sighting *memory, int64_t ticks) {
    return is_recent(memory->seen, viewer->now, ticks, viewer->since, body->since);
}

// Whether its shelters hide an enemy at both moments. With `mends`, those that do not are built anew for the next look.
static inline bool is_sheltered(const patrol *round, const hit_mover *enemy, bool mends) {
    const watcher *viewer = &round->viewer;
    hit_quad drift = hit_mover_rough_drift(enemy, (float)viewer->lead);
    bool everywhere = true;
    for (int i = 0; i < viewer->vantages; i++) {
        hit_shelters *shelters = shelters_of(round->post, i, enemy->slot);
        hit_sight_lines lines =
            hit_sight_lines_of(q_of(viewer->eyes[i]), q_of(viewer->drift), &enemy->figure.drum, drift);
        unsigned sheltered = hit_sheltered(shelters, &lines);
        if (sheltered == HIT_BOTH_MOMENTS) continue;
        everywhere = false;
        hit_outlook outlook = {q_of(viewer->pace), q_of(enemy->pace), round->post->turn > 0};
        if (mends) hit_shelters_mend(shelters, &round->scene, &lines, sheltered, &outlook);
    }
    return everywhere;
}

// One that was seen so few ticks ago stays known until the next snapshot, whatever a look at this one finds.
static int64_t ticks_assured(const hit_match *match) { return ticks_in(match, HOLD) - match->snapshot_interval + 1; }

static void watch(const patrol *round) {
    hit_fog *fog = round->match->fog;
    const watcher *viewer = &round->viewer;
    const station *post = round->post;
    int64_t recheck = ticks_in(round->match, RECHECK), hold = ticks_in(round->match, HOLD);
    int64_t assured = ticks_assured(round->match);
    fog->total.pairs += hit_survey_count(&fog->latest);
    memset(post->hidden.bytes, 0, post->hidden.size);
    memset(post->owed.bytes, 0, post->owed.size);
    for (size_t i = 0, count = hit_survey_count(&fog->latest); i < count; i++) {
        const hit_mover *body = hit_survey_at(&fog->latest, i);
        sighting *memory = sighting_of(post, body->slot);
        if (!is_enemy(viewer, body) || was_seen(viewer, body, memory, recheck)) continue;
        memory->sought = viewer->now;
        bool can_wait = was_seen(viewer, body, memory, assured);
        if (can_wait && post->turn > 0) {
            set_bit(&post->owed, i);
        } else if (!is_sheltered(round, body, post->turn == 0 && !can_wait) || round->thorough) {
            look(round, body, can_wait);
        }
        if (!was_seen(viewer, body, memory, hold)) set_bit(&post->hidden, (size_t)body->slot);
    }
}

// A look that waits is made in the world's history, so that must reach back to it.
static int64_t turns_of(const hit_match *match) {
    int64_t interval = match->snapshot_interval, turns = ticks_in(match, LONGEST_FORECAST);
    if (pair_count(match) <= MOST_IN_ONE_TICK || hit_world_oldest(match->world) > (double)(match->tick - interval))
        return 0;
    return turns < interval ? turns : interval - 1;
}

static void watch_all(hit_match *match) {
    hit_fog *fog = match->fog;
    for (size_t slot = 0; slot < station_count(fog); slot++) {
        station_in(fog, slot)->turn = 0;
        if (!hit_actor_in(match, (int32_t)slot)->player) clear_station(station_in(fog, slot));
    }
    hit_survey_take(&fog->latest, match, 0);
    fog->turns = turns_of(match);
    hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
    for (size_t i = 0; i < match->players.count && !fog->latest.movers.failed; i++) {
        const hit_player *player = match->players.items[i];
        if (!player->member) continue;
        station *post = station_of(match, player);
        fog->latest.movers.failed = !post;
        if (!post) break;
        post->latest = watcher_ahead(match, player, 0);
        post->turn = fog->turns > 0 ? 1 + (int64_t)i % fog->turns : 0;
        watch(
            &(patrol){match, post, post->latest, scene, !fog->latest.has_blockers, pair_count(match) <= MOST_OF_A_FEW});
    }
    fog->fell_short |= fog->latest.movers.failed;
}

static void make_owed_looks(const hit_match *match, const station *post) {
    const hit_survey *latest = &match->fog->latest;
    int64_t tick = post->latest.now - 1;
    hit_moment then = latest->has_blockers ? (hit_moment){true, tick, tick} : HIT_PRESENT;
    patrol round = {match, post, post->latest, hit_world_scene(match->world, then), !latest->has_blockers};
    const uint64_t *owed = (const uint64_t *)post->owed.bytes;
    for (size_t word = 0; word < post->owed.size / sizeof *owed; word++)
        for (uint64_t bits = owed[word]; bits; bits &= bits - 1)
            look(&round, hit_survey_at(latest, 64 * word + (size_t)__builtin_ctzll(bits)), true);
}

static void prepare(const hit_match *match, const hit_player *player, int64_t ticks) {
    patrol round = {match, station_of(match, player), watcher_ahead(match, player, ticks),
                    hit_world_scene(match->world, HIT_PRESENT)};
    if (!round.post) return;
    const watcher *viewer = &round.viewer;
    int64_t assured = ticks_assured(match);
    for (size_t i = 0, count = hit_survey_count(&match->fog->forecast); i < count; i++) {
        const hit_mover *body = hit_survey_at(&match->fog->forecast, i);
        if (is_enemy(viewer, body) && !was_seen(viewer, body, sighting_of(round.post, body->slot), assured))
            is_sheltered(&round, body, true);
    }
    match->fog->total.pairs += hit_survey_count(&match->fog->forecast);
}

static void take_turn(hit_match *match, int64_t ticks_left) {
    hit_fog *fog = match->fog;
    hit_survey_take(&fog->forecast, match, ticks_left);
    for (size_t slot = 0; slot < station_count(fog); slot++) {
        if (station_in(fog, slot)->turn != ticks_left) continue;
        make_owed_looks(match, station_in(fog, slot));
        const hit_player *player = hit_actor_in(match, (int32_t)slot)->player;
        if (player && player->member) prepare(match, player, ticks_left);
    }
}

void hit_fog_step(hit_match *match) {
    int64_t ticks_left = match->snapshot_interval - match->tick % match->snapshot_interval;
    if (ticks_left <= match->fog->turns) {
        take_turn(match, ticks_left);
    } else if (ticks_left == match->snapshot_interval) {
        match->fog->turns = 0;
        if (match->players.count > 0) watch_all(match);
    }
}

bool hit_fog_hide(const hit_match *match, const hit_player *player, uint64_t *slots) {
    if (match->fog->latest.movers.failed) return false;
    const hit_buffer *hidden = &station_in(match->fog, (size_t)player->slot)->hidden;
    for (size_t word = 0; word < hidden->size / sizeof *slots; word++)
        slots[word] &= ~((const uint64_t *)hidden->bytes)[word];
    return true;
}
