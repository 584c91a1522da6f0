#include "geometry/polygon.h"

#include "geometry/point2.h"
#include "geometry/tolerance.h"

#include <stdlib.h>

double hit_polygon_area(const hit_point2 *points, size_t count) {
    double twice = 0;
    for (size_t i = 2; i < count; i++)
        twice += hit_cross2(hit_sub2(points[i - 1], points[0]), hit_sub2(points[i], points[0]));
    return twice / 2;
}

bool hit_polygon_holds(const hit_point2 *points, size_t count, hit_point2 point) {
    bool inside = false;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        hit_point2 a = hit_sub2(points[before], point), b = hit_sub2(points[i], point);
        if ((a.z > 0) != (b.z > 0) && (hit_cross2(a, b) > 0) == (b.z > 0)) inside = !inside;
    }
    return inside;
}

hit_outline_point hit_polygon_nearest(const hit_point2 *points, size_t count, hit_point2 point) {
    hit_point2 offset = {INFINITY, 0}, nearest_edge = {1, 0};
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        hit_point2 edge = hit_sub2(points[i], points[before]), from = hit_sub2(point, points[before]);
        if (hit_dot2(edge, edge) == 0) continue;
        double along = hit_clamp(hit_dot2(from, edge) / hit_dot2(edge, edge), 0, 1);
        hit_point2 off = {from.x - along * edge.x, from.z - along * edge.z};
        if (hit_dot2(off, off) < hit_dot2(offset, offset)) {
            offset = off;
            nearest_edge = edge;
        }
    }
    double distance = sqrt(hit_dot2(offset, offset));
    if (hit_polygon_holds(points, count, point)) distance = -distance;
    if (fabs(distance) > HIT_SKIN) return (hit_outline_point){distance, {offset.x / distance, offset.z / distance}};
    double length = copysign(sqrt(hit_dot2(nearest_edge, nearest_edge)), hit_polygon_area(points, count));
    return (hit_outline_point){distance, {nearest_edge.z / length, -nearest_edge.x / length}};
}

// Whether `c` and `d` lie clearly on opposite sides of the line through `a` and `b`.
static bool parts(hit_point2 a, hit_point2 b, hit_point2 c, hit_point2 d) {
    hit_point2 edge = hit_sub2(b, a);
    double side_c = hit_cross2(edge, hit_sub2(c, a)), side_d = hit_cross2(edge, hit_sub2(d, a));
    return side_c * side_d < 0 &&
           hit_min(side_c * side_c, side_d * side_d) > HIT_SKIN * HIT_SKIN * hit_dot2(edge, edge);
}

static int by_low_end(const void *left, const void *right) {
    const hit_edge_span *a = left, *b = right;
    if (a->low != b->low) return a->low < b->low ? -1 : 1;
    return a->edge < b->edge ? -1 : 1;
}

bool hit_polygon_crossing(const hit_point2 *points, size_t count, hit_edge_span *scratch, size_t edges[2]) {
    // Sweep along the axis on which the edges overlap least.
    double travel_x = 0, travel_z = 0;
    for (size_t i = 0; i < count; i++) {
        hit_point2 edge = hit_sub2(points[(i + 1) % count], points[i]);
        travel_x += fabs(edge.x);
        travel_z += fabs(edge.z);
    }
    for (size_t i = 0; i < count; i++) {
        hit_point2 a = points[i], b = points[(i + 1) % count];
        scratch[i] = travel_x < travel_z ? (hit_edge_span){hit_min(a.x, b.x), hit_max(a.x, b.x), i}
                                         : (hit_edge_span){hit_min(a.z, b.z), hit_max(a.z, b.z), i};
    }
    qsort(scratch, count, sizeof *scratch, by_low_end);

    for (size_t i = 0; i < count; i++) {
        size_t first = scratch[i].edge;
        hit_point2 a = points[first], b = points[(first + 1) % count];
        for (size_t j = i + 1; j < count && scratch[j].low < scratch[i].high; j++) {
            size_t second = scratch[j].edge;
            hit_point2 c = points[second], d = points[(second + 1) % count];
            if (!parts(a, b, c, d) || !parts(c, d, a, b)) continue;
            edges[0] = first < second ? first : second;
            edges[1] = first < second ? second : first;
            return true;
        }
    }
    return false;
}
