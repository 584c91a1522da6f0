// Players: joining, lingering, resuming and respawning.
#pragma once

#include "match/actors.h"
#include "match/movement/motion.h"

enum { HIT_MAX_PLAYERS = 1024 };

// The rounds that a player has besides those in its magazines.
typedef struct hit_reserves {
    hit_loadout limited; // the other weapons never run out
    int32_t rounds[HIT_MAX_WEAPONS];
} hit_reserves;

struct hit_player {
    int32_t id, slot;   // of its entity
    hit_member *member; // NULL while it lingers
    char *sub;          // who it is; or NULL, and then it is the connection whose serial is `origin`
    uint64_t origin;
    hit_team granted_team;          // by its latest token; a host may have changed its entity's since
    int64_t leaves_at, respawns_at; // ticks; they count only while it lingers, or is dead
    hit_loadout loadout;
    hit_reserves reserves;
    hit_speeds speeds;
    double gravity;
    double extra_round_trip;     // seconds that a host says its connection's round trip leaves out
    double downloads_paid_until; // on the server's clock
    int32_t follow;              // the teammate whose knowledge it has while it is dead, or 0
    bool is_updated;             // by a host
    hit_vec3 camera;             // from the eye; zero without a third-person camera
    const hit_gait *gait;        // whose clip it plays, or NULL
    hit_vec3 velocity;           // smoothed, in its own space, to pick that by
    hit_player_motion motion;
};

// Seconds by which a round trip may vary.
#define HIT_JITTER 0.05

// The player's connection, if its round trip is known; else NULL.
static inline const hit_peer *hit_measured_peer(const hit_match *match, const hit_player *player) {
    return match->real_time && player && player->member && player->member->peer->measured ? player->member->peer : NULL;
}

typedef struct hit_player_def {
    const char *sub, *name; // or NULL
    hit_team team;
} hit_player_def;

// The player that this connection would resume, or NULL.
hit_player *hit_player_find(const hit_match *match, const hit_peer *peer, const char *sub);

// Makes a player with an entity at a spawn, and tells the members. It lingers until a member takes it. One who has been
// here before comes back as dead, and as updated, as it left.
hit_player *hit_player_create(hit_match *match, const hit_peer *peer, const hit_player_def *def, hit_error *error);

// Gives a player that has no member to this one, and tells it where it is.
void hit_player_possess(hit_member *member, hit_player *player);
// Its member is gone.
void hit_player_abandon(hit_match *match, hit_player *player);
// Removes a player that has no member, and tells the rest.
void hit_player_remove(hit_match *match, hit_player *player);

// Starts a new life at once, at a spawn if `position` is NULL.
void hit_player_respawn(hit_match *match, hit_player *player, const hit_vec3 *position);

// Tells a player its loadout, speeds and stance.
void hit_player_brief(const hit_match *match, const hit_player *player);

// Tells a newcomer of every player.
void hit_players_introduce(hit_member *member);

// Respawns and removes those whose time has come.
void hit_players_step(hit_match *match);
void hit_players_free(hit_match *match);
