#include "levels/tiled/walls.h"

#include "world/level/validation.h"

#include <stdlib.h>

static const double wall_bottom = -1, wall_top = 3; // metres

typedef struct rectangle {
    double low[2], high[2];
    hit_surface surface;
} rectangle;

static int compare_surfaces(const rectangle *first, const rectangle *second) {
    const hit_surface *a = &first->surface, *b = &second->surface;
    if (a->layers != b->layers) return a->layers < b->layers ? -1 : 1;
    return hit_compare_materials(a->material, b->material);
}

// Stretches `first` over `second`, if that goes on from it along `axis`.
static bool absorb(rectangle *first, const rectangle *second, int axis) {
    if (compare_surfaces(first, second) != 0 || first->low[!axis] != second->low[!axis] ||
        first->high[!axis] != second->high[!axis] || second->low[axis] < first->low[axis] ||
        second->low[axis] > first->high[axis])
        return false;
    first->high[axis] = hit_max(first->high[axis], second->high[axis]);
    return true;
}

void hit_walls_add_rectangle(hit_walls *walls, hit_point2 low, hit_point2 high, hit_surface surface) {
    rectangle added = {{low.x, low.z}, {high.x, high.z}, surface};
    hit_buffer *list = &walls->rectangles;
    if (list->size == 0 || !absorb((rectangle *)(list->bytes + list->size) - 1, &added, 0))
        hit_buffer_append(list, &added, sizeof added);
}

static int compare_along(const rectangle *a, const rectangle *b, int axis) {
    int order = compare_surfaces(a, b);
    if (order != 0) return order;
    const double keys[][2] = {
        {a->low[!axis], b->low[!axis]}, {a->high[!axis], b->high[!axis]}, {a->low[axis], b->low[axis]}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int compare_in_rows(const void *a, const void *b) { return compare_along(a, b, 0); }
static int compare_in_columns(const void *a, const void *b) { return compare_along(a, b, 1); }

static size_t join_along(rectangle *items, size_t count, int axis) {
    if (count > 0) qsort(items, count, sizeof *items, axis == 0 ? compare_in_rows : compare_in_columns);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || !absorb(&items[kept - 1], &items[i], axis)) items[kept++] = items[i];
    return kept;
}

static bool add_wall(hit_builder *builder, hit_shape shape, const char *name, hit_surface surface) {
    return hit_builder_keep_name(builder, surface.material, &surface.material) &&
           hit_builder_add(builder, shape, name, surface);
}

// `along` and `across` are its edges from `corner`, at right angles.
static bool add_box(hit_builder *builder, hit_vec3 corner, hit_vec3 along, hit_vec3 across, const char *name,
                    hit_surface surface) {
    hit_box box = {hit_along(corner, hit_add(along, across), 0.5), hit_abs(hit_add(along, across)), HIT_NO_ROTATION};
    if (along.x != 0 && along.z != 0) {
        double yaw = -atan(along.z / along.x);
        box.rotation = (hit_quat){0, sin(yaw / 2), 0, cos(yaw / 2)};
        box.size = hit_vec(hit_length(along), 0, hit_length(across));
    }
    box.center.y = (wall_bottom + wall_top) / 2;
    box.size.y = wall_top - wall_bottom;
    return box.size.x == 0 || box.size.z == 0 || add_wall(builder, (hit_shape){HIT_BOX, .box = box}, name, surface);
}

bool hit_walls_merge(hit_walls *walls, const char *name) {
    if (walls->rectangles.failed) return hit_fail_no_memory(walls->builder->error);
    rectangle *items = (rectangle *)walls->rectangles.bytes;
    size_t count = join_along(items, join_along(items, walls->rectangles.size / sizeof *items, 0), 1);
    walls->rectangles.size = 0;
    for (size_t i = 0; i < count; i++) {
        hit_vec3 low = hit_affine_point(&walls->to_world, hit_vec(items[i].low[0], 0, items[i].low[1]));
        hit_vec3 high = hit_affine_point(&walls->to_world, hit_vec(items[i].high[0], 0, items[i].high[1]));
        hit_vec3 size = hit_sub(hit_snap_point(high), hit_snap_point(low));
        if (!add_box(walls->builder, hit_snap_point(low), hit_vec(size.x, 0, 0), hit_vec(0, 0, size.z), name,
                     items[i].surface))
            return false;
    }
    return true;
}

static bool add_sheet(hit_builder *builder, const hit_vec3 *corners, size_t count, bool closed, const char *name,
                      hit_surface surface) {
    size_t panels = closed ? count : count - 1;
    hit_vec3 *vertices = hit_builder_take(builder, 2 * count, sizeof *vertices);
    uint32_t *indices = hit_builder_take(builder, 6 * panels, sizeof *indices);
    if (!vertices || !indices) return false;
    static const uint32_t panel[] = {0, 1, 2, 2, 1, 3};
    for (size_t i = 0; i < 2 * count; i++)
        vertices[i] = hit_vec(corners[i / 2].x, i % 2 ? wall_top : wall_bottom, corners[i / 2].z);
    for (size_t i = 0; i < 6 * panels; i++) indices[i] = (uint32_t)((i / 6 * 2 + panel[i % 6]) % (2 * count));
    return add_wall(builder, (hit_shape){HIT_MESH, .mesh = {vertices, indices, 2 * count, 2 * panels}}, name, surface);
}

static bool add_prism(hit_builder *builder, const hit_vec3 *corners, size_t count, const char *name,
                      hit_surface surface) {
    hit_point2 *points = hit_builder_take(builder, count, sizeof *points);
    if (!points) return false;
    for (size_t i = 0; i < count; i++) points[i] = (hit_point2){corners[i].x, corners[i].z};
    hit_shape prism = {HIT_PRISM, .prism = {points, count, wall_bottom, wall_top}};
    hit_error fault;
    if (hit_shape_is_valid(&prism, &fault)) return add_wall(builder, prism, name, surface);
    hit_builder_note(builder, HIT_WARNING,
                     "\"%s\": a polygon crosses itself or has no area, so only its outline is solid", name);
    return add_sheet(builder, corners, count, true, name, surface);
}

// Moves the corners and drops those that then coincide. Returns how many are left.
static size_t move_corners(hit_vec3 *corners, size_t count, const hit_affine *by, bool closed) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        corners[kept] = hit_snap_point(hit_affine_point(by, corners[i]));
        if (kept == 0 || hit_distance(corners[kept], corners[kept - 1]) > 2e-6) kept++;
    }
    return closed && kept > 1 && hit_distance(corners[0], corners[kept - 1]) <= 2e-6 ? kept - 1 : kept;
}

static bool is_upright_rectangle(const hit_vec3 *c, size_t count) {
    return count == 4 && ((c[0].x == c[1].x && c[1].z == c[2].z && c[2].x == c[3].x && c[3].z == c[0].z) ||
                          (c[0].z == c[1].z && c[1].x == c[2].x && c[2].z == c[3].z && c[3].x == c[0].x));
}

bool hit_walls_add(hit_walls *walls, const hit_outline *outline, hit_affine to_layer, const char *name,
                   hit_surface surface) {
    to_layer = hit_affine_multiply(to_layer, outline->place);
    hit_affine to_world = hit_affine_multiply(walls->to_world, to_layer);
    hit_outline_trace(outline, hit_max(hit_length(to_world.x), hit_length(to_world.z)), &walls->corners);
    if (walls->corners.failed) return hit_fail_no_memory(walls->builder->error);
    hit_vec3 *corners = (hit_vec3 *)walls->corners.bytes;
    bool closed = outline->kind != HIT_OUTLINE_POLYLINE;
    size_t count = move_corners(corners, walls->corners.size / sizeof *corners, &to_layer, closed);
    if (walls->merging && closed && is_upright_rectangle(corners, count)) {
        hit_bounds span = hit_bounds_between(corners[0], corners[2]);
        hit_walls_add_rectangle(walls, (hit_point2){span.low.x, span.low.z}, (hit_point2){span.high.x, span.high.z},
                                surface);
        return true;
    }

    count = move_corners(corners, count, &walls->to_world, closed);
    if (count < 2) return true;
    if (!closed || count == 2) return add_sheet(walls->builder, corners, count, false, name, surface);
    // A turned rectangle is no longer one where the map's tiles are not square.
    bool square = fabs(hit_dot(to_world.x, to_world.z)) < 1e-9 * hit_length(to_world.x) * hit_length(to_world.z);
    if (outline->kind == HIT_OUTLINE_RECTANGLE && count == 4 && square)
        return add_box(walls->builder, corners[0], hit_sub(corners[1], corners[0]), hit_sub(corners[3], corners[0]),
                       name, surface);
    return add_prism(walls->builder, corners, count, name, surface);
}

void hit_walls_free(hit_walls *walls) {
    hit_buffer_free(&walls->rectangles);
    hit_buffer_free(&walls->corners);
}
