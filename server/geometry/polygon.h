// Polygons in the XZ plane: the outlines of prisms.
#pragma once

#include "geometry/shape.h"

typedef struct hit_outline_point {
    double distance;    // negative inside
    hit_point2 outward; // unit length
} hit_outline_point;

// Positive where the points run in order of growing atan2(z, x).
double hit_polygon_area(const hit_point2 *points, size_t count);

// A point on the outline may fall either way.
bool hit_polygon_holds(const hit_point2 *points, size_t count, hit_point2 point);

hit_outline_point hit_polygon_nearest(const hit_point2 *points, size_t count, hit_point2 point);

// An edge as a sweep sees it.
typedef struct hit_edge_span {
    double low, high;    // along the sweep
    double start, slope; // across it, from `low`
    size_t edge;
    bool forwards;
} hit_edge_span;

// Finds two edges that cross, each given as the index of its first point. Edges that only touch do not count,
// since they leave inside and outside clear. `scratch` has room for `count`.
bool hit_polygon_crossing(const hit_point2 *points, size_t count, hit_edge_span *scratch, size_t edges[2]);

// Finds a point that the outline goes round twice, or the wrong way: the sign of one that passes through itself at a
// corner, or along a shared stretch. No two edges may cross. `scratch` has room for `count`.
bool hit_polygon_tangle(const hit_point2 *points, size_t count, hit_edge_span *scratch, hit_point2 *point);
