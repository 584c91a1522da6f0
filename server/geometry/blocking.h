// The verdict on one line of sight against one solid or triangle.
#pragma once

#include "geometry/entry.h"

typedef struct hit_sight_line {
    hit_line line;
    double length;
} hit_sight_line;

// A surface within HIT_SLACK of either end does not block. The sides of a prism and the faces of a hull must be
// tried as triangles too.
bool hit_solid_blocks(const hit_shape *solid, const hit_sight_line *sight);
bool hit_triangle_blocks(const hit_triangle *triangle, const hit_sight_line *sight);
// For a side of a prism or a face of a hull.
bool hit_face_blocks(const hit_shape *solid, const hit_triangle *face, const hit_sight_line *sight);
