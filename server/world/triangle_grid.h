// A grid of triangles, each listed only in the cells that it really overlaps.
#pragma once

#include "world/grid.h"

typedef struct hit_face {
    uint32_t corners[3];
    int32_t collider;
} hit_face;

// Every triangle of a level: its meshes', its hulls' and the sides of its prisms.
typedef struct hit_faces {
    hit_vec3 *vertices;
    hit_face *items;
    size_t vertex_count, count;
} hit_faces;

static inline hit_triangle hit_face_triangle(const hit_faces *faces, uint32_t id) {
    const uint32_t *corners = faces->items[id].corners;
    return (hit_triangle){faces->vertices[corners[0]], faces->vertices[corners[1]], faces->vertices[corners[2]]};
}

// There may be HIT_TAG_ID_MASK faces at most. False for want of memory.
bool hit_triangle_grid_build(hit_grid *grid, const hit_faces *faces);
