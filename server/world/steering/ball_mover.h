// A ball that keeps its height among obstacles. Unlike a swept sphere, it ignores the floor that it rests on or is
// sunk into, and may always move out of whatever it overlaps.
#pragma once

#include "geometry/nearest.h"
#include "world/mover/mover.h"

// An entity as a mover meets it.
typedef struct hit_moving_obstacle {
    hit_entity entity;
    hit_vec3 velocity;
    double radius; // of a ball at its first hitbox's centre that is in the way too; or 0
} hit_moving_obstacle;

// What a scene does not know of entities that are being steered through it.
typedef struct hit_obstacle_source {
    void (*update)(const struct hit_obstacle_source *others, hit_moving_obstacle *moving);
    double stray;    // the farthest that anything reaches out of its bounds in the scene
    uint32_t layers; // of all the entities together
} hit_obstacle_source;

// One surface in the way.
typedef struct hit_obstacle {
    hit_contact contact;
    hit_vec3 velocity;
    bool is_triangle;
    union {
        hit_shape solid; // in the world's space
        hit_triangle triangle;
    };
} hit_obstacle;

enum { HIT_MOST_ENCLOSING = 8 };

typedef struct hit_ball_mover {
    const hit_scene *scene;
    const hit_filter *filter;
    const hit_obstacle_source *others; // or NULL
    hit_vec3 center;
    double radius;
    hit_mover *walker; // or NULL: a body under the ball, which meets all but other bodies in its place

    // The rest is what hit_ball_mover_prepare found.
    double floor;     // nothing is in the way unless it rises above this height
    double clearance; // it can go this far in any horizontal direction
    double depth;     // into the obstacle that it overlaps most; 0 if there is none
    double squeezed;  // its radius to triangles: while it is sunk into a wall, the joints there must not hold it
    hit_contact overlap;
    int32_t enclosing[HIT_MOST_ENCLOSING]; // the colliders that hold its centre
    int enclosing_count;
    bool is_buried; // among so many bodies that it passes through them, since heeding them all would cost too much
} hit_ball_mover;

hit_nearest hit_obstacle_nearest(const hit_obstacle *obstacle, hit_vec3 point, double limit);

// Looks round from where it stands, up to `range` from its surface. Call it before the others.
void hit_ball_mover_prepare(hit_ball_mover *mover, double range);

// The first obstacle along a unit direction. An entity that goes the same way at `pace` or more is none.
bool hit_ball_mover_cast(const hit_ball_mover *mover, hit_vec3 direction, double reach, double pace,
                         hit_obstacle *obstacle);

// Whether the ball alone, without any body under it, is free to move so.
bool hit_ball_mover_can_shift(const hit_ball_mover *mover, hit_vec3 displacement);

// Moves at a horizontal velocity, sliding along what it meets. The velocity loses the part that was stopped.
void hit_ball_mover_slide(hit_ball_mover *mover, hit_vec3 *velocity, double seconds);
