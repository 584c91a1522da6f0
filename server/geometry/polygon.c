#include "geometry/polygon.h"

#include "geometry/point2.h"
#include "geometry/tolerance.h"

double hit_polygon_area(const hit_point2 *points, size_t count) {
    double twice = 0;
    for (size_t i = 2; i < count; i++)
        twice += hit_cross2(hit_sub2(points[i - 1], points[0]), hit_sub2(points[i], points[0]));
    return twice / 2;
}

int hit_polygon_winding(const hit_point2 *points, size_t count, hit_point2 point) {
    int winding = 0;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        hit_point2 a = hit_sub2(points[before], point), b = hit_sub2(points[i], point);
        if ((a.z > 0) != (b.z > 0) && (hit_cross2(a, b) > 0) == (b.z > 0)) winding += b.z > 0 ? 1 : -1;
    }
    return winding;
}

bool hit_polygon_holds(const hit_point2 *points, size_t count, hit_point2 point) {
    return hit_polygon_winding(points, count, point) % 2 != 0;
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
