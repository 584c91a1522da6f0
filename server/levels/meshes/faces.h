// Runs of faces, which point into a reader's buffers. An object has a list of them.
#pragma once

#include "levels/builder.h"

// Items that lie `stride` bytes apart, at any alignment.
typedef struct hit_strided {
    const char *bytes;
    size_t stride, count;
} hit_strided;

typedef struct hit_face_run {
    hit_strided vertices; // three floats each, or three doubles
    bool has_doubles;
    size_t count;
    hit_strided indices; // integers as wide as the stride; with no bytes, the vertices in order
    // NULL for triangles. Else where each face starts in the indices, which are aligned uint32_t, and the last ends.
    const uint32_t *starts;
    const char *material;            // of its first face, as hit_surface has one
    const hit_material_run *changes; // from later faces on, ascending
    size_t change_count;
    const struct hit_face_run *next;
} hit_face_run;

typedef struct hit_polygon_face {
    const uint32_t *corners;
    size_t count;
} hit_polygon_face;

static inline hit_vec3 hit_strided_vector(const hit_strided *floats, size_t index) {
    float parts[3];
    memcpy(parts, floats->bytes + index * floats->stride, sizeof parts);
    return hit_vec(parts[0], parts[1], parts[2]);
}

// With no bytes, it is `at` itself.
static inline uint32_t hit_strided_index(const hit_strided *integers, size_t at) {
    uint16_t narrow;
    uint32_t wide;
    switch (integers->stride) {
    case 0: return (uint32_t)at;
    case 1: return (unsigned char)integers->bytes[at];
    case 2: memcpy(&narrow, integers->bytes + at * sizeof narrow, sizeof narrow); return narrow;
    default: memcpy(&wide, integers->bytes + at * sizeof wide, sizeof wide); return wide;
    }
}

static inline hit_vec3 hit_face_run_vertex(const hit_face_run *run, size_t index) {
    if (!run->has_doubles) return hit_strided_vector(&run->vertices, index);
    hit_vec3 vertex;
    memcpy(&vertex, run->vertices.bytes + index * run->vertices.stride, sizeof vertex);
    return vertex;
}

// A triangle's corners are copied into `triangle`.
static inline hit_polygon_face hit_face_run_face(const hit_face_run *run, size_t index, uint32_t triangle[3]) {
    const uint32_t *starts = run->starts;
    if (starts)
        return (hit_polygon_face){(const uint32_t *)run->indices.bytes + starts[index],
                                  starts[index + 1] - starts[index]};
    for (size_t i = 0; i < 3; i++) triangle[i] = hit_strided_index(&run->indices, 3 * index + i);
    return (hit_polygon_face){triangle, 3};
}

// Whether each of its corners is one of the run's vertices.
static inline bool hit_face_is_whole(hit_polygon_face face, const hit_face_run *run) {
    for (size_t i = 0; i < face.count; i++)
        if (face.corners[i] >= run->vertices.count) return false;
    return true;
}

// The degenerate ones count too. Every face has three corners or more.
static inline size_t hit_face_run_triangle_count(const hit_face_run *run) {
    return run->starts ? run->starts[run->count] - run->starts[0] - 2 * run->count : run->count;
}

// That of the most faces in a row, which stands for all where a solid can have only one.
const char *hit_main_material(const hit_face_run *list);

// Puts a run before `*list`, unless it has no faces.
bool hit_face_run_add(hit_builder *builder, const hit_face_run **list, hit_face_run run);
