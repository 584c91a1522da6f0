// What a horizontal plane cuts from a shape, as the walls that an eye in that plane may see.
#pragma once

#include "geometry/shape.h"

typedef struct hit_section hit_section;

// A user puts this first in a struct of its own, and casts back to that in its callbacks. Their points are from
// the eye, and `b` lies less than half a turn on from `a`, by growing atan2(z, x).
struct hit_section {
    hit_vec3 eye;
    double tolerance; // the farthest that a round edge strays from its chords
    void (*wall)(hit_section *section, hit_point2 a, hit_point2 b);
    // Whether anything behind such a wall is of interest. A round edge is only divided where it is.
    bool (*matters)(hit_section *section, hit_point2 a, hit_point2 b);
};

// The eye must be outside it. Of an instance, it cuts only what has no triangles.
void hit_section_solid(hit_section *section, const hit_shape *solid);

// A triangle that the eye is on makes no wall.
void hit_section_triangle(hit_section *section, const hit_triangle *triangle);
