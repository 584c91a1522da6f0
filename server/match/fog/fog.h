// Fog of war: which enemies each player has lately had in sight, or could soon have.
#pragma once

#include "match/match.h"

// NULL for want of memory.
hit_fog *hit_fog_create(void);
void hit_fog_destroy(hit_fog *fog);

// Roughly what it has cost since the match began, in rays.
size_t hit_fog_work(const hit_fog *fog);

// Whether it has ever lacked the memory to keep what a player saw. It then forgets an enemy sooner than it should.
bool hit_fog_ran_out_of_memory(const hit_fog *fog);

// Whose knowledge a player has: its own, or while it is dead, that of the teammate whom it follows.
const hit_player *hit_fog_viewer(const hit_match *match, const hit_player *player);

// Whether fog may hide this entity, which is there now, from the player.
bool hit_fog_applies(const hit_match *match, const hit_player *player, const hit_body *body);

typedef enum hit_fog_purpose {
    HIT_FOR_PARTY,     // to a shot or an event
    HIT_FOR_BYSTANDER, // where many watch, it may be answered from the latest look
    HIT_FOR_QUERY,     // recordings keep no queries, so nothing of its look is kept either
} hit_fog_purpose;

// For an entity to which it applies.
// In the midst of a query, give `present`: asking the world for it could rebuild the very grid that is being walked.
bool hit_fog_shows(const hit_match *match, const hit_player *player, int32_t slot, hit_fog_purpose purpose,
                   const hit_scene *present);

// Whether there is a line of sight to a point, from the player's eye or camera.
bool hit_fog_shows_point(const hit_match *match, const hit_player *player, hit_vec3 point);

// Call it after a tick is recorded. It makes the looks that are due.
void hit_fog_step(hit_match *match);

// At a snapshot's tick, clears the bits of the slots that are hidden from the player. False for want of memory.
bool hit_fog_hide(const hit_match *match, const hit_player *player, uint64_t *slots);
