// Takes instances and height fields apart, so that a query meets only solids and triangles in the world's space.
#include "world/query/pieces.h"

#include "geometry/inlining.h"
#include "geometry/tolerance.h"
#include "world/grid/height_grid.h"
#include "world/level/level_parts.h"
#include "world/query/search.h"

// Below this scale, the margins of a shared shape's grid no longer cover the world's tolerances.
static const double SMALL_SCALE = 0.25;

typedef struct instance_walk {
    hit_probe probe; // in the instance's space
    hit_search *search;
    const hit_instance *instance;
} instance_walk;

static void visit_shared_face(hit_probe *probe, const hit_grid *grid, uint32_t place) {
    const instance_walk *walk = (instance_walk *)probe;
    const hit_instance *instance = walk->instance;
    hit_triangle own = hit_listed_triangle(grid, &instance->shared->level->faces, place);
    hit_triangle placed = {hit_instance_to_world(instance, own.a), hit_instance_to_world(instance, own.b),
                           hit_instance_to_world(instance, own.c)};
    walk->search->thing.face = hit_listed_face(grid, place) + 1;
    walk->search->triangle(walk->search, &placed);
    probe->reach = walk->search->probe.reach / instance->scale;
}

HIT_SELDOM static void search_instance(hit_search *search, const hit_shape *shape) {
    const hit_instance *instance = &shape->instance;
    const hit_shared_shape *shared = instance->shared;
    if (shared->shape.kind < HIT_PRISM) {
        hit_shape solid = hit_instance_primitive(instance);
        search->solid(search, &solid);
        return;
    }
    if (shared->shape.kind != HIT_MESH) search->solid(search, shape);
    if (!search->triangle || hit_search_stopped(search)) return;
    search->owner = shared->shape.kind == HIT_MESH ? &shared->shape : shape;
    hit_vec3 half = search->probe.half;
    if (instance->scale < SMALL_SCALE) half = hit_add(half, hit_splat(3 * HIT_ON_SURFACE));
    hit_quat turn = instance->pose.rotation;
    if (hit_largest(half) > 0 && !search->probe.is_ball)
        half =
            hit_bounds_rotate(hit_bounds_around(hit_splat(0), half), (hit_quat){turn.x, turn.y, turn.z, -turn.w}).high;
    instance_walk walk = {{hit_instance_line(instance, &search->probe.line), hit_scale(half, 1 / instance->scale),
                           search->probe.reach / instance->scale, search->probe.is_ball},
                          search,
                          instance};
    search->scene->simd->walk_triangles(&shared->level->triangle_grid, &walk.probe, visit_shared_face);
}

static void visit_field_triangle(hit_probe *probe, uint32_t index, const hit_triangle *triangle) {
    hit_search *search = (hit_search *)probe;
    search->thing.face = index + 1;
    search->triangle(search, triangle);
}

void hit_search_shape(hit_search *search, const hit_shape *shape) {
    static const hit_shape any_mesh = {HIT_MESH};
    search->thing.face = 0;
    search->shape = shape;
    if (shape->kind < HIT_INSTANCE) {
        search->solid(search, shape);
    } else if (shape->kind == HIT_INSTANCE) {
        search_instance(search, shape);
    } else if (search->triangle) {
        search->owner = &any_mesh;
        hit_walk_heights(&shape->field, &search->probe, visit_field_triangle);
    }
}

typedef struct cast_search {
    hit_search search;
    const hit_cast *cast;
    hit_touch *first;
    bool found;
} cast_search;

static inline void offer_touch(cast_search *self, hit_touch touch) {
    touch.face = self->search.thing.face;
    // At an edge the normal would otherwise depend on the order of the walk.
    if (self->found && !hit_touch_precedes(&touch, self->first) &&
        (hit_touch_precedes(self->first, &touch) || touch.face >= self->first->face))
        return;
    *self->first = touch;
    self->found = true;
    self->search.probe.reach = hit_min(self->search.probe.reach, touch.distance);
}

static void cast_at_solid(hit_search *search, const hit_shape *solid) {
    hit_touch touch;
    if (hit_cast_solid(((cast_search *)search)->cast, solid, &touch)) offer_touch((cast_search *)search, touch);
}

HIT_FLATTEN static void cast_at_triangle(hit_search *search, const hit_triangle *triangle) {
    hit_touch touch;
    if (hit_cast_triangle(((cast_search *)search)->cast, search->owner, triangle, &touch))
        offer_touch((cast_search *)search, touch);
}

bool hit_cast_pieces(const hit_simd *simd, const hit_cast *cast, double within, const hit_shape *shape,
                     hit_touch *touch) {
    hit_scene scene = {.simd = simd};
    cast_search self = {
        {hit_ball_probe(cast->line, cast->radius, within), &scene, NULL, cast_at_solid, cast_at_triangle}, cast, touch};
    hit_search_shape(&self.search, shape);
    return self.found;
}

typedef struct nearest_search {
    hit_search search;
    hit_nearest nearest;
} nearest_search;

static void offer_nearest(hit_search *search, hit_nearest nearest) {
    nearest_search *self = (nearest_search *)search;
    if (nearest.distance < self->nearest.distance) self->nearest = nearest;
}

static void measure_solid(hit_search *search, const hit_shape *solid) {
    offer_nearest(search, hit_solid_nearest(solid, search->probe.line.origin, INFINITY));
}

static void measure_triangle(hit_search *search, const hit_triangle *triangle) {
    offer_nearest(search, hit_triangle_nearest(triangle, search->probe.line.origin));
}

// A mesh is searched in ever wider cubes, from the first that reaches its bounds.
HIT_SELDOM static hit_nearest nearest_piece(const hit_simd *simd, const hit_shape *shape, hit_vec3 point,
                                            double limit) {
    hit_shape box = hit_instance_box(&shape->instance);
    hit_nearest outside = hit_solid_nearest(&box, point, INFINITY);
    if (outside.distance > limit) return outside;
    bool is_mesh = hit_shape_original(shape)->kind == HIT_MESH;
    hit_scene scene = {.simd = simd};
    nearest_search self = {{.scene = &scene, .solid = measure_solid, is_mesh ? measure_triangle : NULL},
                           {INFINITY, outside.normal}};
    double farthest = hit_min(limit, hit_shape_reach(shape, point));
    for (double more = hit_largest(box.box.size) / 16 + HIT_SLACK;; more *= 2) {
        double range = hit_min(hit_max(outside.distance, 0) + more, self.nearest.distance);
        self.search.probe = hit_region_probe(point, hit_splat(range));
        hit_search_shape(&self.search, shape);
        if (!is_mesh || self.nearest.distance <= range || range >= farthest) return self.nearest;
    }
}

hit_nearest hit_hitbox_nearest(const hit_simd *simd, const hit_shape *shape, hit_vec3 point, double limit) {
    return shape->kind == HIT_INSTANCE ? nearest_piece(simd, shape, point, limit)
                                       : hit_solid_nearest(shape, point, limit);
}
