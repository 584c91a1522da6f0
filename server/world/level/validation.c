#include "world/level/validation.h"

#include "base/extent.h"
#include "geometry/polygon.h"
#include "geometry/simplicity.h"
#include "geometry/tolerance.h"

#include <stdlib.h>

static bool prism_is_valid(const hit_prism *prism, hit_error *error) {
    size_t count = prism->point_count;
    if (count < 3) return hit_fail(error, HIT_INVALID, "points: a prism needs three at least");
    if (count > HIT_MAX_PRISM_POINTS)
        return hit_fail(error, HIT_TOO_LARGE, "points: %zu is past the limit of %d points in a prism", count,
                        HIT_MAX_PRISM_POINTS);
    if (prism->top <= prism->bottom) return hit_fail(error, HIT_INVALID, "top: must be above bottom");

    hit_flaw flaw;
    if (!hit_polygon_flaw(prism->points, count, &flaw)) return hit_fail_no_memory(error);
    if (flaw.kind == HIT_TANGLED)
        return hit_fail(error, HIT_INVALID,
                        "points: not a simple polygon, since it crosses itself to go round [%g, %g] twice or backwards",
                        flaw.place.x, flaw.place.z);
    if (flaw.kind == HIT_CROSSED)
        return hit_fail(error, HIT_INVALID,
                        "points: not a simple polygon, since the edges from points %zu and %zu cross", flaw.edges[0],
                        flaw.edges[1]);
    if (fabs(hit_polygon_area(prism->points, count)) < HIT_SKIN * HIT_SKIN)
        return hit_fail(error, HIT_INVALID, "points: the polygon has no area");
    return true;
}

static bool mesh_is_valid(const hit_mesh *mesh, hit_error *error) {
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return hit_fail(error, HIT_INVALID, "indices[%zu]: there is no vertex %u among %zu", i, mesh->indices[i],
                            mesh->vertex_count);
    return true;
}

hit_vec3 hit_hull_middle(const hit_mesh *hull) {
    hit_vec3 sum = hit_splat(0);
    for (size_t i = 0; i < 3 * hull->triangle_count; i++) sum = hit_add(sum, hull->vertices[hull->indices[i]]);
    return hit_scale(sum, 1 / (3 * (double)hull->triangle_count));
}

// By its ends' places, not their indices, since exporters repeat a vertex for each face.
typedef struct edge {
    hit_vec3 ends[2];
} edge;

static int compare_points(hit_vec3 a, hit_vec3 b) {
    for (int i = 0; i < 3; i++)
        if (hit_axis(a, i) != hit_axis(b, i)) return hit_axis(a, i) < hit_axis(b, i) ? -1 : 1;
    return 0;
}

static int compare_edges(const void *left, const void *right) {
    const edge *a = left, *b = right;
    int order = compare_points(a->ends[0], b->ends[0]);
    return order ? order : compare_points(a->ends[1], b->ends[1]);
}

static bool hull_is_closed(const hit_mesh *hull, hit_error *error) {
    edge *edges = malloc(3 * hull->triangle_count * sizeof *edges);
    if (!edges) return hit_fail_no_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < 3 * hull->triangle_count; i++) {
        hit_vec3 a = hull->vertices[hull->indices[i]], b = hull->vertices[hull->indices[i % 3 == 2 ? i - 2 : i + 1]];
        int order = compare_points(a, b);
        if (order != 0) edges[count++] = order < 0 ? (edge){{a, b}} : (edge){{b, a}};
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    size_t paired = 0;
    while (paired + 1 < count && compare_edges(&edges[paired], &edges[paired + 1]) == 0) paired += 2;
    if (paired < count) {
        const hit_vec3 *ends = edges[paired].ends;
        hit_fail(error, HIT_INVALID, "indices: the hull is not closed at the edge from [%g, %g, %g] to [%g, %g, %g]",
                 ends[0].x, ends[0].y, ends[0].z, ends[1].x, ends[1].y, ends[1].z);
    }
    free(edges);
    return paired == count;
}

static bool hull_is_convex(const hit_mesh *hull, hit_error *error) {
    hit_vec3 middle = hit_hull_middle(hull);
    bool has_volume = false;
    for (size_t i = 0; i < hull->triangle_count; i++) {
        hit_triangle face = hit_mesh_triangle(hull, i);
        if (hit_triangle_is_sliver(&face)) continue;
        hit_vec3 normal = hit_unit_or(hit_triangle_normal(&face), hit_splat(0));
        double height = hit_dot(hit_sub(face.a, middle), normal);
        has_volume |= fabs(height) > HIT_SKIN;
        if (height < 0) normal = hit_negate(normal);
        for (size_t corner = 0; corner < 3 * hull->triangle_count; corner++) {
            uint32_t vertex = hull->indices[corner];
            double outside = hit_dot(hit_sub(hull->vertices[vertex], face.a), normal);
            if (outside > HIT_SLACK)
                return hit_fail(error, HIT_INVALID,
                                "vertices: the hull is not convex, since vertex %u lies %.3g m outside face %zu",
                                vertex, outside, i);
        }
    }
    return has_volume || hit_fail(error, HIT_INVALID, "vertices: the hull is flat");
}

static bool hull_is_valid(const hit_mesh *hull, hit_error *error) {
    if (hull->triangle_count < 4)
        return hit_fail(error, HIT_INVALID, "indices: a closed hull has four triangles at least");
    if (hull->triangle_count > HIT_MAX_HULL_TRIANGLES)
        return hit_fail(error, HIT_TOO_LARGE, "indices: %zu is past the limit of %d triangles in a hull",
                        hull->triangle_count, HIT_MAX_HULL_TRIANGLES);
    return mesh_is_valid(hull, error) && hull_is_closed(hull, error) && hull_is_convex(hull, error);
}

static bool field_is_valid(const hit_shape *shape, hit_error *error) {
    hit_bounds bounds = hit_shape_bounds(shape);
    return hit_largest(bounds.high) <= 2 * HIT_EXTENT ||
           hit_fail(error, HIT_INVALID, "spacing: makes the field larger than the world");
}

bool hit_shape_is_valid(const hit_shape *shape, hit_error *error) {
    switch (shape->kind) {
    case HIT_PRISM: return prism_is_valid(&shape->prism, error);
    case HIT_MESH: return mesh_is_valid(&shape->mesh, error);
    case HIT_HULL: return hull_is_valid(&shape->mesh, error);
    case HIT_HEIGHTFIELD: return field_is_valid(shape, error);
    case HIT_INSTANCE:
    case HIT_SPHERE:
    case HIT_CAPSULE:
    case HIT_BOX: break;
    }
    return true;
}

static bool can_be_shared(const hit_shape *shape, hit_error *error) {
    if (shape->kind >= HIT_INSTANCE)
        return hit_fail(error, HIT_INVALID, "shape: a shared shape cannot be an instance or a height field");
    if (shape->kind == HIT_MESH && shape->mesh.triangle_count == 0)
        return hit_fail(error, HIT_INVALID, "indices: a shared mesh needs a triangle");
    return hit_shape_is_valid(shape, error);
}

bool hit_level_is_valid(const hit_level_def *def, hit_error *error) {
    for (size_t i = 0; i < def->shape_count; i++)
        if (!can_be_shared(&def->shapes[i].collider.shape, error))
            return hit_fail_within(error, "shapes.%s.", def->shapes[i].name);
    for (size_t i = 0; i < def->collider_count; i++)
        if (!hit_shape_is_valid(&def->colliders[i].shape, error)) return hit_fail_within(error, "colliders[%zu].", i);
    return true;
}
