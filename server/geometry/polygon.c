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

// Sorts the edges along the axis on which they overlap least. True if that is X.
static bool sort_edges(const hit_point2 *points, size_t count, hit_edge_span *spans) {
    double travel_x = 0, travel_z = 0;
    for (size_t i = 0; i < count; i++) {
        hit_point2 edge = hit_sub2(points[(i + 1) % count], points[i]);
        travel_x += fabs(edge.x);
        travel_z += fabs(edge.z);
    }
    bool along_x = travel_x < travel_z;
    for (size_t i = 0; i < count; i++) {
        hit_point2 a = points[i], b = points[(i + 1) % count];
        if (!along_x) a = hit_turn2(a), b = hit_turn2(b);
        hit_point2 low = a.x < b.x ? a : b, high = a.x < b.x ? b : a;
        double slope = low.x < high.x ? (high.z - low.z) / (high.x - low.x) : 0;
        spans[i] = (hit_edge_span){low.x, high.x, low.z, slope, i, a.x < b.x};
    }
    qsort(spans, count, sizeof *spans, by_low_end);
    return along_x;
}

bool hit_polygon_crossing(const hit_point2 *points, size_t count, hit_edge_span *scratch, size_t edges[2]) {
    sort_edges(points, count, scratch);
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

static double height_at(const hit_edge_span *span, double place) {
    return span->start + span->slope * (place - span->low);
}

// By insertion, since edges that do not cross keep their order from one strip to the next.
static void sort_strip(hit_edge_span *spans, size_t count, double place) {
    for (size_t i = 1; i < count; i++) {
        hit_edge_span moved = spans[i];
        size_t to = i;
        for (; to > 0 && height_at(&spans[to - 1], place) > height_at(&moved, place) + HIT_SKIN; to--)
            spans[to] = spans[to - 1];
        spans[to] = moved;
    }
}

// Finds a gap between the edges of a strip round which the outline winds neither once nor never.
static bool strip_is_tangled(hit_edge_span *spans, size_t count, double place, bool positive, double *height) {
    sort_strip(spans, count, place);
    int winding = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        winding += spans[i].forwards == positive ? 1 : -1;
        if (winding == 0 || winding == 1) continue;
        double below = height_at(&spans[i], place), above = height_at(&spans[i + 1], place);
        *height = (below + above) / 2;
        if (above - below > HIT_SKIN * (2 + fabs(spans[i].slope) + fabs(spans[i + 1].slope))) return true;
    }
    return false;
}

bool hit_polygon_tangle(const hit_point2 *points, size_t count, hit_edge_span *scratch, hit_point2 *point) {
    bool along_x = sort_edges(points, count, scratch), positive = hit_polygon_area(points, count) > 0;
    // A strip lies between two corners. The edges that span it are kept at the front of `scratch`.
    size_t spanning = 0, next = 0;
    for (double from = scratch[0].low;;) {
        while (next < count && scratch[next].low <= from) scratch[spanning++] = scratch[next++];
        double to = next < count ? scratch[next].low : INFINITY;
        size_t kept = 0;
        for (size_t i = 0; i < spanning; i++) {
            if (scratch[i].high <= from) continue;
            to = hit_min(to, scratch[i].high);
            scratch[kept++] = scratch[i];
        }
        spanning = kept;
        if (to == INFINITY) return false;
        double middle = (from + to) / 2, height;
        if (to - from > 2 * HIT_SKIN && strip_is_tangled(scratch, spanning, middle, positive, &height)) {
            *point = along_x ? (hit_point2){middle, height} : (hit_point2){height, -middle};
            return true;
        }
        from = to;
    }
}
