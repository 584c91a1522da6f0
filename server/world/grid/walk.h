// Walks through grids, and the table of them that each instruction set has.
#pragma once

#include "geometry/entry.h"
#include "world/broadphase/cylinders.h"
#include "world/grid/grid.h"
#include "world/query/query.h"

// A box that moves along a line; with no size it is a ray, and with no reach a region.
typedef struct hit_probe {
    hit_line line;
    hit_vec3 half;
    double reach; // a visit may shorten it, or end the walk by making it negative
    bool is_ball; // only the ball inside the box counts, so fewer triangles are near it
} hit_probe;

static inline hit_probe hit_ball_probe(hit_line line, double radius, double reach) {
    return (hit_probe){line, hit_splat(radius), reach, true};
}

// Called for everything that the probe may touch, roughly nearest first, and perhaps more than once.
typedef void hit_visit(hit_probe *probe, uint32_t id);
// The same for a triangle, by its place in a grid.
typedef void hit_triangle_visit(hit_probe *probe, const hit_grid *grid, uint32_t place);

enum { HIT_MOST_CANDIDATES = 14 };

// Slots, of which some may come twice.
typedef struct hit_candidate_slots {
    uint32_t count; // above HIT_MOST_CANDIDATES if they were too many to list
    uint32_t slots[HIT_MOST_CANDIDATES + 1];
} hit_candidate_slots;

struct hit_bundle;
struct hit_occluder;

struct hit_simd {
    const char *name;
    void (*walk_boxes)(const hit_grid *grid, hit_probe *probe, hit_visit *visit);
    void (*walk_triangles)(const hit_grid *grid, hit_probe *probe, hit_triangle_visit *visit);
    void (*walk_cylinders)(const hit_cylinders *cylinders, hit_probe *probe, hit_visit *visit);
    // Adds the cylinders that a ball may touch on a short way, in no order. It is quicker than a walk.
    void (*list_cylinders)(const hit_cylinders *cylinders, hit_quad from, hit_quad to, float radius,
                           hit_candidate_slots *list);
    // hit_raycast for a ray of no radius, which is most of what a server does, in one piece.
    bool (*cast_ray)(const hit_scene *scene, const hit_ray *ray, const hit_filter *filter, hit_contact *contact);
    void (*cast_packet)(const hit_scene *scene, const hit_ray *rays, size_t count, const hit_filter *filter,
                        hit_contact *contacts);
    int (*cast_shadow)(struct hit_bundle *bundle, const struct hit_occluder *occluder);
};

extern const hit_simd hit_simd_scalar, hit_simd_sse2, hit_simd_avx2, hit_simd_avx512, hit_simd_neon;
