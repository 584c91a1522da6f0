// A world's bots as this folder's own files see them.
#pragma once

#include "world/steering/agent.h"
#include "world/world_parts.h"

typedef struct hit_bot {
    uint64_t serial; // of its entity; 0 in an empty slot
    uint64_t target_serial;
    uint32_t life;
    hit_pose pose;   // during a step
    double overhang; // how far its ball reaches out of its first hitbox
    bool is_in_crowd;
    hit_crowd_member member;
    hit_bot_news news;
    hit_agent agent; // whose waypoints it owns
} hit_bot;

struct hit_bots {
    hit_obstacle_source others;
    hit_world *world;
    hit_bot **by_slot;
    int32_t capacity, count;
    int steps; // in a tick
    hit_crowd crowd;
    hit_broadphase obstacles;
};

// NULL for an entity that is not steered.
static inline hit_bot *hit_bot_of(const hit_bots *bots, const hit_body *body) {
    hit_bot *self = body->slot < bots->capacity ? bots->by_slot[body->slot] : NULL;
    return self && self->serial == body->serial ? self : NULL;
}

// Drops the orders in a slot, if it has any.
void hit_bot_dismiss(hit_bots *bots, int32_t slot);
