// The plainest way to a visibility polygon, as an oracle and a peer: three rays at each corner, each tried against
// every wall.
#pragma once

#include "geometry/shape.h"

typedef struct test_wall {
    hit_point2 a, b;
} test_wall;

// The four sides of a box that is turned about the vertical only.
void test_box_walls(const hit_box *box, test_wall walls[4]);

// The ends of the walls and the points where two cross, each once, in memory to be freed.
hit_point2 *test_wall_corners(const test_wall *walls, size_t wall_count, size_t *corner_count);

// The polygon seen from `eye`, which the walls must enclose: three points for each corner, by growing angle.
void test_three_rays(const test_wall *walls, size_t wall_count, const hit_point2 *corners, size_t corner_count,
                     hit_point2 eye, hit_point2 *polygon);
