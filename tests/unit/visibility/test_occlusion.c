#include "stage.h"

#include "support/fog_judge.h"
#include "world/occlusion/figure.h"

#define ORIGIN hit_vec(0, 0, 0)

static bool sees(stage *set, hit_vec3 eye, int32_t slot, hit_occluder_memory *occluders, size_t *rays) {
    hit_scene scene = hit_world_scene(set->world, HIT_PRESENT);
    hit_entity entity = hit_entity_in(set->world, slot);
    hit_figure figure = hit_figure_of(&entity);
    hit_occlusion_query look;
    hit_occlusion_start(&look, &scene, NULL, eye, occluders);
    bool seen = hit_figure_shows(&look, eye, &figure);
    hit_occlusion_remember(&look, occluders);
    if (rays) *rays += look.rays;
    return seen;
}

// A wall across Z, with a square hole; or a slit, if `length` is long.
static void add_pierced_wall(stage *set, hit_pose pose, double width, double length) {
    double x = width / 2, y = length / 2, far = 90;
    const hit_shape parts[] = {box_between(hit_vec(-far, -far, 0), hit_vec(-x, far, 0.01)),
                               box_between(hit_vec(x, -far, 0), hit_vec(far, far, 0.01)),
                               box_between(hit_vec(-x, -far, 0), hit_vec(x, -y, 0.01)),
                               box_between(hit_vec(-x, y, 0), hit_vec(x, far, 0.01))};
    for (int i = 0; i < 4; i++) stage_add(set, hit_shape_place(&parts[i], &pose));
}

static void any_part_shows_through_a_gap_of_20_cm(void **state) {
    stage *set = *state;
    for (uint64_t seed = 0; seed < 600; seed++) {
        test_random random = {seed};
        double size = random_scale(&random, 0.2, 12), roll = random_between(&random, 0, M_PI);
        hit_vec3 center = hit_vec(0, 0, 40), eye = random_in_ball(&random, ORIGIN, 3);
        hit_vec3 part = hit_along(center, random_direction(&random), size / 2 * random_between(&random, 0.8, 1));
        hit_pose hole = {hit_lerp(eye, part, random_between(&random, 0.02, 1 - (size + 0.5) / 37)),
                         {0, 0, sin(roll), cos(roll)}};
        add_pierced_wall(set, hole, 0.205, seed % 2 ? 0.205 : 50);
        stage_open(set);
        int32_t slot = stage_spawn(set, 1, ball_at(ORIGIN, size / 2), center, HIT_LAYER_BODY);
        hit_occluder_memory occluders = {0};
        if (!sees(set, eye, slot, &occluders, NULL)) fail_msg("seed %d", (int)seed);
        stage_strike(set);
    }
}

static void every_centre_shows_through_a_pinhole(void **state) {
    stage *set = *state;
    add_pierced_wall(set, (hit_pose){hit_vec(0.11, 0.33, 10), HIT_NO_ROTATION}, 0.004, 0.004);
    stage_open(set);
    int32_t slot = stage_spawn(set, 1, ball_at(ORIGIN, 0.3), hit_vec(0, 0, 20), HIT_LAYER_BODY);
    hit_occluder_memory occluders = {0};
    assert_false(sees(set, ORIGIN, slot, &occluders, NULL));
    const hit_hitbox hitboxes[] = {{ball_at(ORIGIN, 0.3)}, {ball_at(hit_vec(0.22, 0.66, 0), 0.2)}};
    assert_true(hit_entity_update(set->world, slot, &(hit_body_def){NULL, hitboxes, 2, 2}, &(hit_error){0}));
    assert_true(sees(set, ORIGIN, slot, &occluders, NULL));
    stage_strike(set);
}

static void a_wall_that_hid_it_before_hides_it_with_no_ray(void **state) {
    stage *set = *state;
    stage_add_sheet(set, (hit_point2){-9, 5}, (hit_point2){9, 5}, -5, 5);
    stage_open(set);
    int32_t slot = stage_spawn(set, 1, ball_at(ORIGIN, 1), hit_vec(0, 0, 20), HIT_LAYER_BODY);
    hit_occluder_memory occluders = {0};
    size_t rays = 0;
    for (int i = 0; i < 2; i++) {
        assert_false(sees(set, ORIGIN, slot, &occluders, &rays));
        assert_int_equal(rays, 1);
    }
    stage_strike(set);
}

// Rooms of 12 m with doorways, and things of every shape in them.
static void build_rooms(stage *set, test_random *random) {
    stage_add(set, box_between(hit_vec(0, -1, 0), hit_vec(60, 0, 60)));
    for (int line = 0; line <= 60; line += 12) {
        for (int from = 0; from < 60; from += 12) {
            double to = from + (line % 60 ? random_between(random, 7, 11.7) : 12);
            stage_add_sheet(set, (hit_point2){line, from}, (hit_point2){line, to}, 0, 6);
            stage_add(set, box_between(hit_vec(from, 0, line - 0.2),
                                       hit_vec(to, random_between(random, 1.5, 9), line + 0.2)));
        }
    }
    for (int i = 0; i < 80; i++)
        stage_add_anything(set, random, random_in_box(random, hit_vec(30, 1, 30), hit_vec(29, 1, 29)), 2.5);
    stage_open(set);
}

static void hold_to_both_promises(stage *set, uint64_t seed, size_t players, double share) {
    test_random random = {seed};
    build_rooms(set, &random);
    hit_vec3 places[64];
    for (size_t i = 0; i < players; i++) places[i] = random_in_box(&random, hit_vec(30, 0.5, 30), hit_vec(28, 0, 28));
    test_runners *runners = test_runners_create(hit_world_settings(set->world), places, players, seed % 2 ? 8 : 2);
    test_fog_judge judge = test_fog_judge_start(runners, share);
    for (int tick = 1; tick <= 300; tick++) {
        test_runners_run(runners);
        hit_match_step(&runners->match);
        test_fog_judge_step(&judge);
    }
    test_fog_verdict verdict = test_fog_judge_finish(&judge);
    assert_true(verdict.sightings > 5 && verdict.judged > 50);
    assert_in_range(verdict.late, 0, players > 8 ? verdict.sightings / 100 : 0); // a crowd's looks are coarser
    assert_int_equal(verdict.unexplained, 0);
    assert_in_range(100 * verdict.withheld / verdict.pairs, 25, 97);
    test_runners_destroy(runners);
    stage_strike(set);
}

static void fog_is_safe_both_ways(void **state) {
    for (uint64_t seed = 0; seed < 2; seed++) hold_to_both_promises(*state, seed, 8 + 6 * seed, 0.1);
}

static void so_is_a_crowds(void **state) { hold_to_both_promises(*state, 2, 40, 0.005); }

int main(void) {
    static stage set;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(any_part_shows_through_a_gap_of_20_cm, &set),
        cmocka_unit_test_prestate(every_centre_shows_through_a_pinhole, &set),
        cmocka_unit_test_prestate(a_wall_that_hid_it_before_hides_it_with_no_ray, &set),
        cmocka_unit_test_prestate(fog_is_safe_both_ways, &set),
        cmocka_unit_test_prestate(so_is_a_crowds, &set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
