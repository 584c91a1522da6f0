// Where a player may look and shoot from, and what that does to its record.
#pragma once

#include "match/players.h"

// Where a player's eye was, for a shot or a query.
typedef struct hit_viewpoint {
    hit_vec3 eye;    // as the record has it, or will
    hit_vec3 muzzle; // for a shot with no `origin`
    double time;     // when it was there
    size_t ahead;    // the record's waypoints up to there
    bool is_played;  // the record has been there already
} hit_viewpoint;

hit_viewpoint hit_present_viewpoint(const hit_match *match, const hit_player *player);
// For a shot that later moves have overtaken. False unless the eye has lately passed near the one that it claims.
// Of several passes it takes the first since `earliest`.
bool hit_past_viewpoint(const hit_match *match, const hit_player *player, hit_vec3 claimed, double earliest,
                        hit_viewpoint *viewpoint);

// Fails with 409 if the record cannot show it there in time.
bool hit_check_viewpoint(const hit_match *match, const hit_player *player, const hit_viewpoint *viewpoint,
                         hit_error *error);
// It has fired or looked from there, so the record must show that.
void hit_player_expose(const hit_match *match, hit_player *player, const hit_viewpoint *viewpoint);

// They fail with 403 unless the point is near enough to the eye, with no wall between.
bool hit_check_origin(const hit_match *match, hit_vec3 eye, hit_vec3 origin, const char *subject, hit_error *error);
bool hit_check_camera(const hit_match *match, hit_vec3 eye, hit_vec3 camera, hit_error *error);
