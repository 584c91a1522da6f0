#include "match/station.h"

// Seconds.
static const double LEAD = 0.15, LONGEST_LEAD = 0.3;
// An enemy in sight is looked for again after RECHECK, and stays known for HOLD, so that it does not flicker and is
// still known to a shot that rewinds.
static const double RECHECK = 0.1, HOLD = 0.4;

// What one player has made of the entity in one slot. The ticks are one more than they were, so that 0 is never.
typedef struct sighting {
    int64_t seen, sought;
} sighting;

static int64_t now_of(const hit_match *match) { return hit_world_tick(match->world) + 1; }

bool hit_station_reserve(hit_station *post, const hit_match *match, const hit_player *player) {
    size_t last = (size_t)hit_entity_slots(match->world) - 1;
    for (int i = 0; i <= hit_has_camera(player); i++)
        if (!hit_array_reach(&post->shelters[i], last, sizeof(hit_shelters))) return false;
    // The sightings go last, so that where they have room the rest has.
    return post->sightings.size > last * sizeof(sighting) ||
           (hit_array_reach(&post->screens, last, sizeof(hit_screens)) &&
            hit_array_reach(&post->hidden, last / 64, sizeof(uint64_t)) &&
            hit_array_reach(&post->owed, last / 64, sizeof(uint64_t)) &&
            hit_array_reach(&post->sightings, last, sizeof(sighting)));
}

void hit_station_clear(hit_station *post) {
    hit_buffer_free(&post->sightings);
    hit_buffer_free(&post->screens);
    hit_buffer_free(&post->hidden);
    hit_buffer_free(&post->owed);
    for (int i = 0; i < HIT_VANTAGES; i++) hit_buffer_free(&post->shelters[i]);
}

static void set_bit(const hit_buffer *bits, size_t index) {
    ((uint64_t *)bits->bytes)[index / 64] |= UINT64_C(1) << index % 64;
}

static sighting *sighting_of(const hit_station *post, int32_t slot) { return (sighting *)post->sightings.bytes + slot; }

static hit_shelters *shelters_of(const hit_station *post, int vantage, int32_t slot) {
    return (hit_shelters *)post->shelters[vantage].bytes + slot;
}

static hit_watcher watcher_ahead(const hit_match *match, const hit_player *player, int64_t ticks) {
    const hit_peer *peer = player->member ? player->member->peer : NULL;
    double round_trip = match->real_time && peer && peer->measured ? peer->round_trip : 0;
    double lead = hit_min(LEAD + round_trip, LONGEST_LEAD);
    hit_mover self = hit_mover_ahead(match, player->slot, ticks);
    hit_vec3 eye = hit_stance_eye(player->stance, self.figure.entity.pose.position);
    return (hit_watcher){{eye, hit_add(eye, player->camera)},
                         hit_mover_drift(&self, lead),
                         self.pace,
                         1 + hit_has_camera(player),
                         lead,
                         now_of(match) + ticks,
                         self.since,
                         self.team,
                         player->id,
                         player->slot};
}

// A round of looks by one player.
typedef struct patrol {
    hit_watch watch;
    const hit_station *post; // NULL for want of memory
    hit_watcher viewer;
    hit_scene scene;
    bool level_only;
} patrol;

static bool look(const patrol *round, const hit_mover *enemy, bool expected) {
    const hit_watcher *viewer = &round->viewer;
    const hit_station *post = round->post;
    hit_glimpse glimpse = {&round->scene,
                           viewer->id,
                           .eye_drift = viewer->drift,
                           &enemy->figure,
                           hit_mover_drift(enemy, viewer->lead),
                           .thorough = round->watch.thorough,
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
    round->watch.total->rays += glimpse.rays;
    return seen;
}

// What was learnt before either of the two jumped, or began a life, counts for nothing.
static bool is_recent(int64_t tick, int64_t now, int64_t ticks, int64_t viewer_since, int64_t enemy_since) {
    return now - tick < ticks && tick > viewer_since && tick > enemy_since;
}

// At least the present tick, and never as long as the protocol's half second.
static int64_t ticks_in(const hit_match *match, double seconds) { return (int64_t)(seconds * match->tick_rate) + 1; }

bool hit_station_knows(const hit_station *post, hit_watch watch, const hit_player *player, int32_t slot, bool may_wait,
                       const hit_scene *present) {
    const hit_match *match = watch.match;
    sighting forgotten = {0}, *memory = post ? sighting_of(post, slot) : &forgotten;
    int64_t now = now_of(match), own_since = hit_steady_since(hit_actor_in(match, player->slot));
    int64_t since = hit_steady_since(hit_actor_in(match, slot));
    if (is_recent(memory->seen, now, ticks_in(match, HOLD), own_since, since)) return true;
    if (may_wait && is_recent(memory->sought, now, match->snapshot_interval, own_since, since)) return false;
    patrol round = {watch, post, watcher_ahead(match, player, 0),
                    present ? *present : hit_world_scene(match->world, HIT_PRESENT)};
    hit_mover enemy = hit_mover_ahead(match, slot, 0);
    memory->sought = now;
    watch.total->pairs++;
    return look(&round, &enemy, false);
}

static bool is_enemy(const hit_watcher *viewer, const hit_mover *body) {
    return body->slot != viewer->slot && !hit_teammates(viewer->team, body->team);
}

static bool was_seen(const hit_watcher *viewer, const hit_mover *body, const sighting *memory, int64_t ticks) {
    return is_recent(memory->seen, viewer->now, ticks, viewer->since, body->since);
}

// Whether its shelters hide an enemy at both moments. With `mends`, those that do not are built anew for the next look.
static inline bool is_sheltered(const patrol *round, const hit_mover *enemy, bool mends) {
    const hit_watcher *viewer = &round->viewer;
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

void hit_station_look(hit_station *post, hit_watch watch, const hit_player *player, const hit_survey *latest) {
    const hit_match *match = watch.match;
    post->latest = watcher_ahead(match, player, 0);
    patrol round = {watch, post, post->latest, hit_world_scene(match->world, HIT_PRESENT), !latest->has_blockers};
    const hit_watcher *viewer = &round.viewer;
    int64_t recheck = ticks_in(match, RECHECK), hold = ticks_in(match, HOLD), assured = ticks_assured(match);
    memset(post->hidden.bytes, 0, post->hidden.size);
    memset(post->owed.bytes, 0, post->owed.size);
    for (size_t i = 0, count = hit_survey_count(latest); i < count; i++) {
        const hit_mover *body = hit_survey_at(latest, i);
        sighting *memory = sighting_of(post, body->slot);
        if (!is_enemy(viewer, body) || was_seen(viewer, body, memory, recheck)) continue;
        memory->sought = viewer->now;
        bool can_wait = was_seen(viewer, body, memory, assured);
        if (can_wait && post->turn > 0) {
            set_bit(&post->owed, i);
        } else if (!is_sheltered(&round, body, post->turn == 0 && !can_wait) || watch.thorough) {
            look(&round, body, can_wait);
        }
        if (!was_seen(viewer, body, memory, hold)) set_bit(&post->hidden, (size_t)body->slot);
    }
    watch.total->pairs += hit_survey_count(latest);
}

void hit_station_catch_up(const hit_station *post, hit_watch watch, const hit_survey *latest) {
    int64_t tick = post->latest.now - 1;
    hit_moment then = latest->has_blockers ? (hit_moment){true, tick, tick} : HIT_PRESENT;
    patrol round = {watch, post, post->latest, hit_world_scene(watch.match->world, then), !latest->has_blockers};
    const uint64_t *owed = (const uint64_t *)post->owed.bytes;
    for (size_t word = 0; word < post->owed.size / sizeof *owed; word++)
        for (uint64_t bits = owed[word]; bits; bits &= bits - 1)
            look(&round, hit_survey_at(latest, 64 * word + (size_t)__builtin_ctzll(bits)), true);
}

void hit_station_prepare(const hit_station *post, hit_watch watch, const hit_player *player, const hit_survey *forecast,
                         int64_t ticks) {
    const hit_match *match = watch.match;
    patrol round = {watch, post, watcher_ahead(match, player, ticks), hit_world_scene(match->world, HIT_PRESENT)};
    int64_t assured = ticks_assured(match);
    for (size_t i = 0, count = hit_survey_count(forecast); i < count; i++) {
        const hit_mover *body = hit_survey_at(forecast, i);
        if (is_enemy(&round.viewer, body) && !was_seen(&round.viewer, body, sighting_of(post, body->slot), assured))
            is_sheltered(&round, body, true);
    }
    watch.total->pairs += hit_survey_count(forecast);
}
