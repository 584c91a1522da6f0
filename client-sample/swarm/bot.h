// One simulated player.
#pragma once

#include "swarm/swarm.h"

// What events have told a player of another: the ticks of the latest, or -1.
typedef struct acquaintance {
    int32_t id;
    bool dead;
    double died, vanished;
} acquaintance;

// Times are on the swarm's clock.
typedef struct gun {
    double ready;        // when the player may fire it next
    double latest_ready; // the latest that the server can hold it to be ready, given how long replies took
    int64_t spent;
} gun;

// What a cheater keeps, to tell what it has gained.
typedef struct scheme {
    double next_try;
    hit_vec3 place;   // beyond the wall, or where its last snapshot had it
    double tick;      // of that snapshot
    double allowance; // metres that it may still move
    double since;     // when its firing, its try at a wall or a leak began; 0 for none
    double shots;     // that the rules allowed it
    size_t watched;   // which enemy it looks for
} scheme;

typedef struct bot {
    swarm *swarm;
    size_t index;
    cheat cheat;
    dice dice;
    hitd_client *client; // NULL once it is gone
    relay *relay;        // NULL on a good network
    uv_poll_t poll;
    hitd_error refusal; // of its join
    bool joined, dead;
    int32_t entity;
    int64_t frames, corrections; // how many it has had
    size_t awaited;              // replies to its shots
    walker walker;
    double next_turn, next_shot;
    double newest_tick;  // of a snapshot
    double clock_offset; // the server's tick, as the quickest snapshot brought it, less our clock in ticks
    hit_buffer acquaintances;
    gun guns[MOST_WEAPONS];
    scheme scheme;
} bot;

// Connects, and joins its world. A failure, now or later, goes to the swarm.
void bot_start(bot *self, swarm *owner, size_t index);
// Moves and, if it is time, shoots. `due` is when the frame should have begun.
void bot_play_frame(bot *self, double due);
// Run the loop once more before freeing it.
void bot_stop(bot *self);

static inline hit_vec3 bot_eye(const bot *self) {
    return hit_add(self->walker.feet, hit_vec(0, self->swarm->game.eye_height, 0));
}

static inline hit_vec3 position_of(const hitd_pose *pose) {
    return hit_vec(pose->position[0], pose->position[1], pose->position[2]);
}

// One frame's walk, at that share of the rules' speed.
void bot_walk(bot *self, double pace, double now);
void bot_send_move(bot *self);

acquaintance bot_recall(const bot *self, int32_t id);
