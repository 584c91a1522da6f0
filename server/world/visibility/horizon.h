// The nearest wall in every direction around an eye. Points are from the eye.
//
// A direction is a bearing, from 0 to 4: the way round the diamond |x| + |z| = 1, from -X and by growing atan2(z, x).
// A distance is a nearness, 1 / (|x| + |z|). Within each quarter turn a wall's nearness is then linear in the bearing,
// so the horizon is the upper envelope of line segments, whether or not they cross.
#pragma once

#include "base/arena.h"
#include "geometry/point2.h"

enum { HIT_FULL_TURN = 4, HIT_HORIZON_SECTORS = 256, HIT_SECTORS_AT_ONCE = 16 };

typedef enum hit_wall_kind {
    HIT_WALL,
    HIT_RIM,   // nothing within the radius
    HIT_BLIND, // outside the cone
    HIT_CRACK, // too narrow to see through
} hit_wall_kind;

// It keeps to one quarter turn.
typedef struct hit_wall {
    double bearing, nearness, slope;
    hit_wall_kind kind;
} hit_wall;

// It starts where the one before it ends, or at 0.
typedef struct hit_horizon_span {
    double end;
    const hit_wall *wall;
} hit_horizon_span;

// Envelopes of a full turn each, one after another.
typedef struct hit_spans {
    hit_horizon_span *items;
    size_t count, capacity;
} hit_spans;

// If its scratch runs out of memory, it stays whole but takes no more walls.
typedef struct hit_horizon {
    hit_arena *scratch;
    double radius;
    hit_spans settled, added, spare;
    hit_wall *next_wall, *walls_end;                           // room for more
    float farthest[HIT_HORIZON_SECTORS + HIT_SECTORS_AT_ONCE]; // the least settled nearness in each, and slack
    hit_point2 low, high;                                      // bounds of the settled region
} hit_horizon;

// It sees `fov` radians about `facing`; all round if that is a full turn. False for want of memory.
bool hit_horizon_start(hit_horizon *horizon, double radius, hit_point2 facing, double fov, hit_arena *scratch);

// For these three, `b` lies less than half a turn on from `a`.
void hit_horizon_add(hit_horizon *horizon, hit_point2 a, hit_point2 b);
// A quick answer that errs towards yes.
bool hit_horizon_may_show(const hit_horizon *horizon, hit_point2 a, hit_point2 b);
// Whether any of that wall is in the settled region or on its border. It adds the spans that it tried to `steps`.
bool hit_horizon_shows(const hit_horizon *horizon, hit_point2 a, hit_point2 b, size_t *steps);

// A quick answer that errs towards yes, for all that lies in a disc.
bool hit_horizon_may_show_disc(const hit_horizon *horizon, hit_point2 center, double radius);

// Merges in the walls added. Those that it then hides cost little, so settle the near before adding the far.
void hit_horizon_settle(hit_horizon *horizon);

// Closes the cracks that rounding leaves between walls that touch. No wall may be added afterwards.
void hit_horizon_seal(hit_horizon *horizon);

double hit_bearing(hit_point2 point);

// Where a wall is at a bearing.
hit_point2 hit_horizon_point(const hit_horizon *horizon, const hit_wall *wall, double bearing);
