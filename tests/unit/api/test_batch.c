// A large batch that the host casts off the loop. The test plays the threads' part, so it chooses what happens when.
#include "rig.h"

#include "api/state.h"

enum { RAYS = 3 * HIT_SLICE + 5 };

static void hold_rays(void *context, hit_ray_job *job) { ((rig *)context)->context = job; }

static rig_link *host_before_a_ball(rig *self) {
    rig_link *host = rig_connect(self, "host", 0);
    assert_int_equal(rig_call(host, "world.create", "{'world': 'w', 'clock': 'manual'}"), 0);
    rig_call(host, "entity.spawn", "{'id': 7, 'position': [0, 0, 5], 'hitboxes': [{'shape': 'sphere', 'radius': 1}]}");
    json_array_clear(host->responses);
    return host;
}

// Every ray points at the ball. Returns the job, as the host is given it.
static hit_ray_job *send_batch(rig_link *host) {
    rig *self = host->rig;
    self->server->callbacks.cast_rays = hold_rays;
    rig_send_batch(host, RAYS);
    assert_non_null(self->context);
    return self->context;
}

static void finish(rig *self, hit_ray_job *job) {
    while (hit_ray_job_run(job)) continue;
    hit_server_rays_done(self->server, job, self->now);
    rig_settle(self);
}

static void it_keeps_its_poses_and_outlasts_its_world(void **state) {
    rig_link *host = host_before_a_ball(*state), *other = rig_connect(*state, "host", 0);
    hit_ray_job *job = send_batch(host);
    assert_true(hit_ray_job_run(job));
    assert_int_equal(rig_call(other, "entity.move", "{'world': 'w', 'poses': [[7, 50, 0, 0]]}"), 0);
    assert_true(hit_ray_job_run(job));
    assert_int_equal(rig_call(other, "world.destroy", "{'world': 'w'}"), 0);
    finish(*state, job);
    const json_t *bytes = rig_result(host, "entities");
    assert_int_equal(json_array_size(bytes), 4 * RAYS);
    for (size_t i = 0; i < RAYS; i++) assert_int_equal(json_integer_value(json_array_get(bytes, 4 * i)), 7);
}

static void later_requests_wait_for_it_and_the_loop_sleeps(void **state) {
    rig *self = *state;
    rig_link *host = host_before_a_ball(self);
    hit_ray_job *job = send_batch(host);
    rig_send(host, "ping", "{}");
    rig_settle(self);
    assert_int_equal(json_array_size(host->responses), 0);
    finish(self, job);
    assert_int_equal(json_array_size(host->responses), 2);
    assert_non_null(rig_result(host, "tick"));
}

static void it_stops_when_its_client_goes(void **state) {
    rig_link *host = host_before_a_ball(*state);
    hit_ray_job *job = send_batch(host);
    assert_true(hit_ray_job_run(job));
    rig_close(host);
    assert_false(hit_ray_job_run(job));
    finish(*state, job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(it_keeps_its_poses_and_outlasts_its_world),
        RIG_TEST(later_requests_wait_for_it_and_the_loop_sleeps),
        RIG_TEST(it_stops_when_its_client_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
