#include "levels/meshes/solids.h"
#include "levels/meshes/triangulate.h"
#include "world/level/validation.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 8, MOST_CORNERS = 2 * MOST_COLUMNS + 2 };

static hit_pose random_pose(unsigned short seed[3], double reach) {
    hit_quat q = {erand48(seed) - 0.5, erand48(seed) - 0.5, erand48(seed) - 0.5, erand48(seed) - 0.5};
    return (hit_pose){hit_scale(hit_vec(erand48(seed), erand48(seed), erand48(seed)), reach), hit_quat_normalize(q)};
}

// As a file would hold it.
static hit_vec3 narrow(hit_vec3 v) { return hit_vec((float)v.x, (float)v.y, (float)v.z); }

static double covered_area(hit_corner *corners, size_t count) {
    uint32_t cuts[3 * MOST_CORNERS];
    assert_true(hit_triangulate(corners, count, cuts));
    double area = 0;
    for (const uint32_t *cut = cuts; cut < cuts + 3 * (count - 2); cut += 3) {
        hit_vec3 a = corners[cut[0]].point;
        area += hit_length(hit_cross(hit_sub(corners[cut[1]].point, a), hit_sub(corners[cut[2]].point, a))) / 2;
    }
    return area;
}

// Skylines on a grid, which are full of corners that repeat, or lie on edges and diagonals.
static void triangles_cover_a_concave_face_and_no_more(void **state) {
    (void)state;
    unsigned short seed[3] = {1};
    for (int trial = 0; trial < 20000; trial++) {
        int columns = 2 + trial % (MOST_COLUMNS - 1), area = 0;
        hit_vec3 outline[MOST_CORNERS] = {hit_vec(0, 0, 0), hit_vec(columns, 0, 0)};
        size_t count = 2;
        for (int x = columns; x > 0; x--) {
            int height = 1 + (int)(4 * erand48(seed));
            outline[count++] = hit_vec(x, 0, height);
            outline[count++] = hit_vec(x - 1, 0, height);
            area += height;
        }
        hit_pose pose = trial % 2 ? random_pose(seed, 100) : (hit_pose){.rotation = HIT_NO_ROTATION};
        size_t first = (size_t)nrand48(seed);
        hit_corner corners[MOST_CORNERS];
        for (size_t i = 0; i < count; i++) corners[i].point = narrow(hit_to_world(&pose, outline[(first + i) % count]));
        assert_float_equal(covered_area(corners, count), area, 1e-3);
    }
}

static void a_face_keeps_its_hole(void **state) {
    (void)state;
    static const double outline[][2] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    enum { COUNT = sizeof outline / sizeof *outline };
    for (size_t first = 0; first < COUNT; first++) {
        hit_corner corners[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            corners[i].point = hit_vec(outline[(first + i) % COUNT][0], outline[(first + i) % COUNT][1], 0);
        assert_float_equal(covered_area(corners, COUNT), 8, 1e-6);
    }
}

static void a_box_is_found_at_any_angle(void **state) {
    (void)state;
    unsigned short seed[3] = {2};
    for (int trial = 0; trial < 500; trial++) {
        hit_pose pose = random_pose(seed, 200);
        hit_vec3 half = hit_vec(0.01 + 30 * erand48(seed), 0.01 + erand48(seed), 0.01 + 5 * erand48(seed)), corners[8];
        for (int i = 0; i < 8; i++)
            corners[i] = narrow(hit_to_world(
                &pose, hit_vec(i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z)));
        hit_shape shape;
        assert_true(hit_fit_box(&(hit_mesh){.vertices = corners, .vertex_count = 8}, &shape));
        for (int i = 0; i < 8; i++) {
            hit_vec3 local = hit_to_local(&(hit_pose){shape.box.center, shape.box.rotation}, corners[i]);
            assert_true(hit_distance(hit_abs(local), hit_scale(shape.box.size, 0.5)) < 1e-3);
        }
        corners[3] = hit_add(corners[3], hit_splat(0.01));
        assert_false(hit_fit_box(&(hit_mesh){.vertices = corners, .vertex_count = 8}, &shape));
    }
}

static size_t build_sound_hull(const hit_vec3 *points, size_t count) {
    hit_error error = {0};
    hit_builder *builder = test_calloc(1, sizeof *builder);
    builder->error = &error;
    hit_shape shape = {HIT_MESH, .mesh = {.vertices = points, .vertex_count = count}};
    if (!hit_build_hull(builder, "", &shape) || !hit_shape_is_valid(&shape, &error)) fail_msg("%s", error.text);
    assert_int_equal(shape.kind, HIT_HULL);
    size_t warnings = builder->notes[HIT_WARNING].count;
    hit_arena_free(&builder->arena);
    test_free(builder);
    return warnings;
}

// Points that are all but in one plane or line are what troubles a hull.
static void the_engine_takes_the_hull_of_a_lattice(void **state) {
    (void)state;
    unsigned short seed[3] = {3};
    for (int trial = 0; trial < 200; trial++) {
        hit_pose pose = trial > 0 ? random_pose(seed, 2000) : (hit_pose){.rotation = HIT_NO_ROTATION};
        hit_vec3 points[64];
        for (int i = 0; i < 64; i++)
            points[i] = hit_snap_point(narrow(hit_to_world(&pose, hit_vec(i & 3, (i >> 2 & 3) * 0.1, (i >> 4) * 9))));
        assert_int_equal(build_sound_hull(points, 64), 0);
    }
}

static void a_hull_past_the_limit_is_simplified(void **state) {
    (void)state;
    enum { COUNT = HIT_MAX_HULL_TRIANGLES * 3 / 4 };
    unsigned short seed[3] = {4};
    hit_vec3 *points = test_malloc(COUNT * sizeof *points);
    for (int i = 0; i < COUNT; i++) points[i] = hit_rotate(random_pose(seed, 0).rotation, hit_vec(5, 0, 0));
    assert_int_equal(build_sound_hull(points, COUNT), 1);
    test_free(points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_cover_a_concave_face_and_no_more),
        cmocka_unit_test(a_face_keeps_its_hole),
        cmocka_unit_test(a_box_is_found_at_any_angle),
        cmocka_unit_test(the_engine_takes_the_hull_of_a_lattice),
        cmocka_unit_test(a_hull_past_the_limit_is_simplified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
