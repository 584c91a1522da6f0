// What a player knows. This is the one place that decides it: every snapshot, event, result, error and query of a
// player asks here. A `player` of NULL is a host or spectator, who knows everything.
#pragma once

#include "match/fog/fog.h"

// Whose places a piece of news gives away: entity ids, or 0.
typedef struct hit_disclosure {
    int32_t source;              // the shooter, whose place a path or a distance tells
    int32_t subject;             // the one who is struck, or locked on
    int32_t excluded;            // a player who is told something else in its place
    bool hurts_subject;          // a victim always hears of it
    bool tells_distance;         // from where the flight began
    const hit_buffer *witnesses; // of a projectile, if it has any: then they decide in place of `source`
    const hit_vec3 *last_place;  // what it tells of a subject that has been removed since; else NULL
} hit_disclosure;

// For a query: whether it knows the entity with that id. One that has been removed has no place to hide.
bool hit_knows(const hit_match *match, const hit_player *player, int32_t id);

// `slots` has a bit for each living entity's slot. Clears those that the player does not know. False if
// that could not be worked out, for want of memory.
bool hit_keep_known(const hit_match *match, const hit_player *player, uint64_t *slots);

// An entity that has been removed cannot be looked for, so news of it goes to those who see its `last_place`.
bool hit_may_hear(const hit_match *match, const hit_player *player, const hit_disclosure *disclosure);

// For an exposure: the contact's point, if it is on a body that has been removed since; else NULL.
const hit_vec3 *hit_last_place(const hit_match *match, const hit_contact *contact);

typedef struct hit_fog_filter {
    const hit_match *match;
    const hit_player *player;
    hit_fog_purpose purpose;
    hit_scene present; // hit_filter_known fills it in
} hit_fog_filter;

// Leaves out of a query the entities that `fog_filter`, which the filter borrows, does not know.
void hit_filter_known(hit_filter *filter, hit_fog_filter *fog_filter);
