// The bots of one step, as upright cylinders in a k-d tree, which finds the few that are nearest to each.
#pragma once

#include "geometry/vector.h"

#include <stdint.h>

typedef struct hit_agent hit_agent;

typedef struct hit_crowd_member {
    hit_vec3 center; // horizontal
    double low, high;
    double radius;
    double margin; // by which its hitboxes are wider; two members keep the greater of theirs between them
    uint32_t layers;
    bool is_loose;   // it passes through others, so it is nothing to one that is leaving a pile
    bool is_settled; // it has reached its target
    int32_t id;      // of its entity
    int32_t leaf;    // the crowd's own; 0 in one that is not in it
    const hit_agent *agent;
} hit_crowd_member;

// Zeroed, it is empty.
typedef struct hit_crowd {
    hit_crowd_member **members;
    struct hit_crowd_node *nodes;
    int32_t count, capacity;
} hit_crowd;

// The most that it takes for each member.
enum { HIT_CROWD_BYTES_EACH = 160 };

bool hit_crowd_reserve(hit_crowd *crowd, int32_t count);
void hit_crowd_free(hit_crowd *crowd);

// Sorts the members that the caller has listed.
void hit_crowd_build(hit_crowd *crowd);
// After a change to any members but for their places.
void hit_crowd_refit(hit_crowd *crowd);
// After one has moved.
void hit_crowd_follow(hit_crowd *crowd, const hit_crowd_member *member);

typedef struct hit_crowd_neighbour {
    const hit_crowd_member *member;
    double gap;         // negative where they overlap
    hit_vec3 direction; // to it; horizontal, unit length
} hit_crowd_neighbour;

// A bot heeds the nearest few, and more only if it could touch them in this step.
enum { HIT_HEEDED_NEIGHBOURS = 8, HIT_MOST_NEIGHBOURS = 32 };

typedef struct hit_neighbourhood {
    hit_crowd_neighbour items[HIT_MOST_NEIGHBOURS]; // the nearest first
    int count;
    double clearance; // no other is nearer
} hit_neighbourhood;

typedef struct hit_crowd_query {
    const hit_crowd_member *self;
    uint32_t mask;
    double range, travel; // gaps: the greatest that it heeds, and that it could close
    bool skips_loose;
} hit_crowd_query;

void hit_crowd_find(const hit_crowd *crowd, const hit_crowd_query *query, hit_neighbourhood *near);

// Whether a member overlaps so many others, which is HIT_HEEDED_NEIGHBOURS at most.
bool hit_crowd_overlaps(const hit_crowd *crowd, const hit_crowd_member *self, uint32_t mask, int count);

// The ground that is covered by the settled members within `radius` of a horizontal point, on the storey of `self`.
double hit_crowd_settled_area(const hit_crowd *crowd, const hit_crowd_member *self, hit_vec3 point, double radius);
