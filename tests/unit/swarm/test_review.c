// The judge must not explain away a wrong verdict.
#include "common/value_json.h"
#include "swarm/review.h"

#include <stdlib.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { SHOOTER = 1, TARGET = 2, STRANGER = 3 };

static const hit_hitbox ball = {{HIT_SPHERE, .sphere = {.radius = 0.5}}};
static const weapon rifle = {.range = 100, .max_rewind = 0.25};
static const hitd_pose poses[] = {{SHOOTER, {0}, {0, 0, 0, 1}}, {TARGET, {0, 0, 10}, {0, 0, 0, 1}}};
static const char miss[] = "{\"at\": [60, 63, 0.5], \"hits\": []}";

typedef struct stage {
    swarm swarm;
    bot shooter;
} stage;

static hitd_value parse(stage *self, const char *json) {
    hitd_value value;
    assert_true(value_from_json(json, strlen(json), "", &self->swarm.arena, &value, NULL));
    return value;
}

static int set_up(void **state) {
    stage *self = *state = test_calloc(1, sizeof *self);
    self->swarm.game = (game){.tick_rate = 60, .snapshot_interval = 3, .fog = true};
    self->shooter.swarm = &self->swarm;
    hitd_value level =
        parse(self, "{\"colliders\": [{\"shape\": \"sphere\", \"center\": [0.3, 0, 5], \"radius\": 0.1}]}");
    return terrain_open(&self->swarm.terrain, &level, NULL) ? 0 : -1;
}

static int tear_down(void **state) {
    stage *self = *state;
    terrain_close(&self->swarm.terrain);
    hit_arena_free(&self->swarm.arena);
    hit_buffer_free(&self->shooter.acquaintances);
    test_free(self);
    return 0;
}

// A shot along Z from `x`, drawn at tick 61.5, whose reply came at the server's tick `now`. CAUSES if they agreed.
static cause outcome(stage *self, double x, const char *reply, double now) {
    shot fired = {&self->shooter, &rifle, .at = {60, 63, 0.5}, .ray = {hit_vec(x, 0, 0), hit_vec(0, 0, 1), rifle.range},
                  .drawn = {poses, 2, SHOOTER, &ball, 1}};
    hitd_value result = parse(self, reply);
    review found = review_shot(&fired, &result, now / 60);
    return found.agreed ? CAUSES : found.cause;
}

static void tell(stage *self, acquaintance news) {
    self->shooter.acquaintances.size = 0;
    hit_buffer_append(&self->shooter.acquaintances, &news, sizeof news);
}

static void only_a_millimetre_is_a_graze(void **state) {
    static const char hit[] = "{\"at\": [60, 63, 0.5], \"hits\": [{\"entity\": 2, \"hitbox\": 0}]}";
    assert_int_equal(outcome(*state, 0, hit, 70), CAUSES);
    assert_int_equal(outcome(*state, 0.6, miss, 70), CAUSES);
    assert_int_equal(outcome(*state, 0.4995, miss, 70), GRAZED);
    assert_int_equal(outcome(*state, 0.5005, hit, 70), GRAZED);
    assert_int_equal(outcome(*state, 0.498, miss, 70), UNEXPLAINED);
    assert_int_equal(outcome(*state, 0.502, hit, 70), UNEXPLAINED);
    assert_int_equal(outcome(*state, 0.3, miss, 70), CAUSES); // the level is in the way
    assert_int_equal(outcome(*state, 0.3, hit, 70), UNEXPLAINED);
}

static void a_clamp_explains_only_if_it_was_due(void **state) {
    static const char clamped[] = "{\"at\": [65, 66, 0], \"hits\": []}";
    assert_int_equal(outcome(*state, 0, clamped, 80), CLAMPED);
    assert_int_equal(outcome(*state, 0, clamped, 75), UNEXPLAINED);
    ((stage *)*state)->swarm.settings.transport = HITD_UDP; // where the round trip bounds it too
    assert_int_equal(outcome(*state, 0, clamped, 75), CLAMPED);
    assert_int_equal(outcome(*state, 0, clamped, 70), UNEXPLAINED);
}

static void events_explain_only_what_they_are_about(void **state) {
    stage *self = *state;
    tell(self, (acquaintance){TARGET, true, 64, -1});
    assert_int_equal(outcome(self, 0, miss, 70), TARGET_DEAD);
    tell(self, (acquaintance){TARGET, false, 30, 30});
    assert_int_equal(outcome(self, 0, miss, 70), UNEXPLAINED);
    tell(self, (acquaintance){STRANGER, true, 64, 66});
    assert_int_equal(outcome(self, 0, miss, 70), UNEXPLAINED);
    static const char stranger[] = "{\"at\": [60, 63, 0.5], \"hits\": [{\"entity\": 3}]}";
    assert_int_equal(outcome(self, 0, stranger, 70), FOGGED);
    tell(self, (acquaintance){STRANGER, true, 30, -1});
    assert_int_equal(outcome(self, 0, stranger, 70), UNEXPLAINED);
    tell(self, (acquaintance){TARGET, false, -1, 63});
    assert_int_equal(outcome(self, 0, miss, 70), FOGGED);
    self->swarm.game.fog = false;
    assert_int_equal(outcome(self, 0, miss, 70), UNEXPLAINED);
}

static void each_pellet_is_judged_along_its_own_ray(void **state) {
#define PELLETS "{\"at\": [60, 63, 0.5], \"directions\": [[1, 0, 0], [0, 0, 1]], \"hits\": "
    assert_int_equal(
        outcome(*state, 0, PELLETS "[{\"entity\": 2, \"hitbox\": 0, \"distance\": 9.5, \"point\": [0, 0, 9.5]}]}", 70),
        CAUSES);
    assert_int_equal(outcome(*state, 0, PELLETS "[]}", 70), UNEXPLAINED);
}

static void distances_are_right_for_every_shape(void **state) {
    (void)state;
    hit_ray ray = {hit_vec(0, 0, 0), hit_vec(0, 0, 1), 100};
    hit_shape capsule = {HIT_CAPSULE, .capsule = {hit_vec(0.3, -1, 5), hit_vec(0.3, 1, 5), 0.5}};
    hit_shape box = {HIT_BOX, .box = {hit_vec(0, 0, 5), hit_splat(2), {0, sin(M_PI / 8), 0, cos(M_PI / 8)}}};
    assert_float_equal(judge_distance(&capsule, &ray, 0), 4.6, 1e-5);
    assert_float_equal(judge_distance(&box, &ray, 0), (5 - sqrt(2)), 1e-5);
    ray.max_distance = 4.5;
    assert_true(isinf(judge_distance(&capsule, &ray, 0)));
    ray.origin.z = 5;
    assert_true(judge_distance(&box, &ray, 0) == 0);
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(only_a_millimetre_is_a_graze),
        STAGED(a_clamp_explains_only_if_it_was_due),
        STAGED(events_explain_only_what_they_are_about),
        STAGED(each_pellet_is_judged_along_its_own_ray),
        cmocka_unit_test(distances_are_right_for_every_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
