// Where a line passes through the inside of a triangle. Nearly every ray ends so, which is why this is inline.
#pragma once

#include "geometry/entry.h"
#include "geometry/tolerance.h"

// The sine of an angle that is taken for none.
#define HIT_PARALLEL 1e-10

typedef enum hit_piercing {
    HIT_PLANE_MISSED, // the line starts within `blind` of the plane or past it, or runs along it
    HIT_PASSED_BY,    // well clear of the triangle
    HIT_GRAZED,       // just outside it, and perhaps within the skin of an edge: the entry has only a normal
    HIT_PIERCED,
} hit_piercing;

static inline hit_piercing hit_pierce(const hit_triangle *triangle, const hit_line *line, double blind,
                                      hit_entry *entry) {
    hit_vec3 to_b = hit_sub(triangle->b, triangle->a), to_c = hit_sub(triangle->c, triangle->a);
    hit_vec3 from = hit_sub(line->origin, triangle->a), turn = hit_cross(from, line->direction);
    double of_b = hit_dot(to_c, turn), of_c = hit_dot(to_b, turn);
    // Until the end everything is in units of the normal's length, so that the verdict waits for no square root.
    hit_vec3 normal = hit_cross(to_b, to_c);
    double scale_squared = hit_dot(normal, normal), side = -copysign(1, hit_dot(normal, line->direction));
    double height = side * hit_dot(from, normal), approach = fabs(hit_dot(normal, line->direction));
    if (height * fabs(height) < blind * blind * scale_squared ||
        approach * approach < HIT_PARALLEL * HIT_PARALLEL * scale_squared)
        return HIT_PLANE_MISSED;

    *entry = (hit_entry){height / approach, hit_scale(normal, side / sqrt(scale_squared))};
    of_b *= side;
    of_c *= -side;
    // Over an edge's length, this is no more than how far inside or outside that edge the line passes.
    double inside = hit_min(hit_min(of_b, of_c), approach - of_b - of_c);
    if (inside >= 0) return HIT_PIERCED;
    double longest_squared = 2 * (hit_dot(to_b, to_b) + hit_dot(to_c, to_c));
    return inside * inside > 4 * HIT_SKIN * HIT_SKIN * longest_squared ? HIT_PASSED_BY : HIT_GRAZED;
}
