#include "support/three_rays.h"

#include "geometry/point2.h"
#include "support/memory.h"

#include <stdlib.h>

// Radians to either side of a corner; and how far past its ends a wall counts, as a share of its length.
#define ASIDE 1e-7
#define OVERHANG 1e-11

void test_box_walls(const hit_box *box, test_wall walls[4]) {
    static const double signs[][2] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    hit_pose pose = {box->center, box->rotation};
    for (int i = 0; i < 4; i++) {
        hit_vec3 corner = hit_vec(signs[i][0] * box->size.x / 2, 0, signs[i][1] * box->size.z / 2);
        walls[i].a = walls[(i + 3) % 4].b = hit_flatten(hit_to_world(&pose, corner));
    }
}

// How many times `way` it is from `from` to the wall; infinity for a miss.
static double way_to(const test_wall *wall, hit_point2 from, hit_point2 way) {
    hit_point2 edge = hit_sub2(wall->b, wall->a), start = hit_sub2(wall->a, from);
    double inverse = 1 / hit_cross2(way, edge);
    double along = hit_cross2(start, way) * inverse, times = hit_cross2(start, edge) * inverse;
    return along >= -OVERHANG && along <= 1 + OVERHANG && times >= 0 ? times : INFINITY;
}

static int by_x_then_z(const void *left, const void *right) {
    const hit_point2 *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->z > b->z) - (a->z < b->z);
}

hit_point2 *test_wall_corners(const test_wall *walls, size_t wall_count, size_t *corner_count) {
    hit_point2 *corners = test_allocate((wall_count + 2) * (wall_count + 2), sizeof *corners);
    size_t count = 0;
    for (size_t i = 0; i < wall_count; i++) {
        corners[count++] = walls[i].a;
        corners[count++] = walls[i].b;
        hit_point2 edge = hit_sub2(walls[i].b, walls[i].a);
        for (size_t j = 0; j < i; j++) {
            double times = way_to(&walls[j], walls[i].a, edge);
            if (times > OVERHANG && times < 1 - OVERHANG) corners[count++] = hit_along2(walls[i].a, edge, times);
        }
    }
    qsort(corners, count, sizeof *corners, by_x_then_z);
    *corner_count = count > 0;
    for (size_t i = 1; i < count; i++)
        if (by_x_then_z(&corners[i], &corners[*corner_count - 1]) != 0) corners[(*corner_count)++] = corners[i];
    return corners;
}

void test_three_rays(const test_wall *walls, size_t wall_count, const hit_point2 *corners, size_t corner_count,
                     hit_point2 eye, hit_point2 *polygon) {
    // The angles are sorted in the polygon's own room.
    for (size_t i = 0; i < corner_count; i++) {
        double angle = atan2(corners[i].z - eye.z, corners[i].x - eye.x);
        for (int side = 0; side < 3; side++) polygon[3 * i + side] = (hit_point2){angle + (side - 1) * ASIDE};
    }
    qsort(polygon, 3 * corner_count, sizeof *polygon, by_x_then_z);
    for (size_t i = 0; i < 3 * corner_count; i++) {
        hit_point2 way = {cos(polygon[i].x), sin(polygon[i].x)};
        double nearest = INFINITY;
        for (size_t j = 0; j < wall_count; j++) nearest = hit_min(nearest, way_to(&walls[j], eye, way));
        polygon[i] = hit_along2(eye, way, nearest);
    }
}
