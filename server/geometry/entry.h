// Where a line that starts outside a shape, grown by `radius`, first meets it. The rules for a start that is on or in
// a shape are cast.h's.
#pragma once

#include "geometry/shape.h"

typedef struct hit_line {
    hit_vec3 origin, direction; // the direction is unit length
} hit_line;

// From `from` towards `to`; along +Z if they are the same point.
static inline hit_line hit_line_towards(hit_vec3 from, hit_vec3 to) {
    return (hit_line){from, hit_unit_or(hit_sub(to, from), hit_vec(0, 0, 1))};
}

static inline hit_line hit_line_to_local(const hit_pose *pose, const hit_line *line) {
    return (hit_line){hit_to_local(pose, line->origin), hit_unrotate(pose->rotation, line->direction)};
}

typedef struct hit_entry {
    double distance; // infinity for a miss
    hit_vec3 normal; // unit length, facing the line
} hit_entry;

// The sides of a prism and the faces of a hull are triangles, to be tried as such: this tries only a prism's caps.
hit_entry hit_solid_entry(const hit_shape *solid, const hit_line *line, double radius);

// A line that starts within `blind` of the triangle's plane misses it, and so does one that runs in that plane.
hit_entry hit_triangle_entry(const hit_triangle *triangle, const hit_line *line, double blind);

hit_entry hit_triangle_ball_entry(const hit_triangle *triangle, const hit_line *line, double radius);
