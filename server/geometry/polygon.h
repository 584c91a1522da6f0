// Polygons in the XZ plane: the outlines of prisms.
#pragma once

#include "geometry/shape.h"

typedef struct hit_outline_point {
    double distance;    // negative inside
    hit_point2 outward; // unit length
} hit_outline_point;

// Positive where the points run in order of growing atan2(z, x).
double hit_polygon_area(const hit_point2 *points, size_t count);

// How often the outline goes round the point, with the sign of the area. A point on the outline may fall either way.
int hit_polygon_winding(const hit_point2 *points, size_t count, hit_point2 point);
bool hit_polygon_holds(const hit_point2 *points, size_t count, hit_point2 point);

hit_outline_point hit_polygon_nearest(const hit_point2 *points, size_t count, hit_point2 point);
