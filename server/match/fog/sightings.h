// One player's part of fog of war: where it could soon look from, and when it last saw each body.
#pragma once

#include "match/players.h"
#include "world/occlusion/figure.h"
#include "world/occlusion/reach.h"

// What a player has made of the entity in one slot. Ticks are their low bits, and one more, so that 0 is never.
typedef struct hit_sighting {
    uint32_t seen, sought;
    hit_occluder_memory occluders;
} hit_sighting;

// Zeroed, it has seen nothing.
typedef struct hit_sightings {
    hit_buffer by_number; // of hit_sighting, as fog.c numbers the slots
    hit_reach reaches[2]; // from its eye, and from a camera
    int64_t reached_at;   // the tick, and one more
    bool is_of_round;     // they were found in the round of looks of that tick
} hit_sightings;

// What all of a match's looks have in common, for now.
typedef struct hit_fog_pass {
    const hit_match *match;
    hit_scene scene;
    size_t *rays;      // goes up by those cast
    size_t directions; // of a reach
    double staleness;  // seconds for which a look may have to last
    bool is_round;     // nothing changes until its looks are all made
    bool level_only;   // no entity blocks sight
} hit_fog_pass;

// A body that is looked for.
typedef struct hit_fog_target {
    hit_figure figure;
    hit_reach *reach;
} hit_fog_target;

static inline bool hit_has_camera(const hit_player *player) { return hit_dot(player->camera, player->camera) > 0; }

// The first tick since which an entity has neither jumped nor begun a life.
static inline int64_t hit_steady_since(const hit_actor *actor) {
    return actor->born > actor->jumped ? actor->born : actor->jumped;
}

// Whether a tick of a sighting is one of the latest so many, and from after `since`.
static inline bool hit_is_recent(const hit_match *match, uint32_t tick, int64_t ticks, int64_t since) {
    int64_t now = hit_world_tick(match->world), age = (uint32_t)(now + 1) - tick;
    return tick && age < ticks && now - age >= since;
}

// Brings a player's reaches up to date.
void hit_sightings_reach(hit_sightings *sightings, const hit_fog_pass *pass, const hit_player *player);
// For a body that is no player's.
void hit_figure_reach(hit_reach *reach, const hit_fog_pass *pass, const hit_figure *figure);

// One side of a look.
typedef struct hit_fog_observer {
    const hit_player *player;
    hit_sightings *sightings;
    hit_sighting *sighting; // of the other
} hit_fog_observer;

// Looks, and notes what was seen. With `back`, the target's player looks too, for much less than twice the work.
void hit_seek(const hit_fog_pass *pass, hit_fog_observer observer, const hit_fog_target *target,
              const hit_fog_observer *back);
