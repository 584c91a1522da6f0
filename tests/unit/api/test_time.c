// What depends on the clock, which only a test that owns the clock can pin down.
#include "rig.h"

#include <math.h>
#include <string.h>

static rig_link *join_player(rig *self) {
    rig_link *player = rig_connect(self, "player", 0);
    assert_int_equal(rig_call(player, "world.join", "{}"), 0);
    json_array_clear(player->events);
    return player;
}

static void ticks_keep_to_the_clock_without_drift(void **state) {
    rig *self = *state;
    rig_link *host = rig_connect(self, "host", 0);
    rig_wait(self, 100.01);
    rig_call(host, "ping", "{'world': 'default'}");
    assert_float_equal(rig_number(host, "tick"), 6000.6, 1e-3);
}

static void a_late_world_takes_four_steps_and_then_slips(void **state) {
    rig *self = *state;
    rig_link *host = rig_connect(self, "host", 0);
    self->now = 2;
    rig_send(host, "ping", "{'world': 'default'}");
    rig_settle(self);
    assert_true(rig_number(host, "tick") < 1); // so that it is a valid `at`
    rig_wait(self, 1.005);
    rig_call(host, "ping", "{'world': 'default'}");
    assert_float_equal(rig_number(host, "tick"), 64.3, 1e-3);
}

static void worlds_that_step_apart_still_do_after_a_stall(void **state) {
    rig *self = *state;
    rig_link *host = rig_connect(self, "host", 0);
    rig_wait(self, 0.25 / 60);
    assert_int_equal(rig_call(host, "world.create", "{'world': 'later'}"), 0);
    self->now = 2;
    rig_wait(self, 1.01);
    rig_call(host, "ping", "{'world': 'default'}");
    assert_float_equal(rig_number(host, "tick"), 64.6, 1e-3);
    rig_call(host, "ping", "{'world': 'later'}");
    assert_float_equal(rig_number(host, "tick"), 64.35, 1e-3);
}

static void hello_must_come_in_time(void **state) {
    rig *self = *state;
    rig_link *silent = rig_connect(self, NULL, 0), *slow = rig_connect(self, NULL, 0);
    rig_wait(self, 9.9);
    assert_null(hit_client_closing(silent->client));
    assert_int_equal(rig_call(slow, "hello", "{'protocol': 1}"), 0);
    rig_wait(self, 0.2);
    assert_non_null(strstr(hit_client_closing(silent->client), "10 s"));
    assert_null(hit_client_closing(slow->client));
}

static void a_world_ends_once_it_has_been_idle_for_long_enough(void **state) {
    rig *self = *state;
    rig_link *host = rig_connect(self, "host", 0);
    rig_call(host, "world.destroy", "{'world': 'default'}"); // so that no tick wakes the server
    rig_call(host, "world.create", "{'world': 'kept', 'clock': 'manual', 'idle_timeout': 0}");
    rig_call(host, "world.leave", "{}");
    rig_call(host, "world.create", "{'world': 'idle', 'clock': 'manual', 'idle_timeout': 5}");
    rig_wait(self, 60);
    assert_int_equal(rig_call(host, "world.leave", "{}"), 0);
    rig_wait(self, 4.9);
    assert_int_equal(rig_call(host, "ping", "{'world': 'idle'}"), 0);
    rig_wait(self, 0.2);
    assert_int_equal(rig_call(host, "ping", "{'world': 'idle'}"), 404);
    assert_int_equal(rig_call(host, "ping", "{'world': 'kept'}"), 0);
}

// One frame of an honest player: flat out at 60 moves and 10 shots a second.
static void play_frame(rig_link *player, int frame) {
    rig_send(player, "move", "{'position': [%.9f, 0, 0]}", frame * 8.0 / 60);
    if (frame % 6 == 0) rig_send(player, "fire", "{'weapon': 'rifle', 'direction': [0, 0, 1]}");
}

static size_t refusals(const rig_link *link) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(link->responses); i++) {
        count += !json_is_null(json_array_get(json_array_get(link->responses, i), 2));
    }
    return count;
}

// Plays for a second, has ten seconds' frames arrive at once, and plays on.
static void play_through_a_gap(rig *self, rig_link *player, bool is_servers) {
    for (int frame = 1; frame <= 900; frame++) {
        bool in_gap = frame > 60 && frame <= 660;
        if (!in_gap) rig_wait(self, 1.0 / 60);
        if (frame == 61 && is_servers) self->now += 10;
        if (frame == 61 && !is_servers) rig_wait(self, 10);
        play_frame(player, frame);
    }
    rig_settle(self);
}

static void a_stall_of_the_servers_costs_an_honest_player_nothing(void **state) {
    rig_link *player = join_player(*state);
    play_through_a_gap(*state, player, true);
    assert_int_equal(rig_count(player, "correction"), 0);
    assert_int_equal(refusals(player), 0);

    rig_wait(*state, 20);
    rig_call(player, "move", "{'position': [124.1, 0, 0]}");
    assert_int_equal(rig_count(player, "correction"), 1);
}

static void a_silence_of_the_players_own_earns_it_nothing(void **state) {
    rig_link *player = join_player(*state);
    play_through_a_gap(*state, player, false);
    assert_true(rig_count(player, "correction") > 0);
    assert_true(refusals(player) > 90);
}

static double ticks_rewound(rig_link *player) {
    rig_wait(player->rig, 2);
    rig_call(player, "ping", "{}");
    double latest = floor(rig_number(player, "tick"));
    assert_int_equal(rig_call(player, "fire", "{'weapon': 'rifle', 'direction': [0, 0, 1], 'at': 0}"), 0);
    int earlier, later;
    double fraction;
    assert_int_equal(json_unpack(rig_result(player, "at"), "[iif]", &earlier, &later, &fraction), 0);
    return latest - (earlier + fraction * (later - earlier));
}

static void a_measured_round_trip_bounds_the_rewind(void **state) {
    rig_link *player = join_player(*state);
    assert_float_equal(ticks_rewound(player), 15, 1e-6);
    hit_client_set_round_trip(player->client, 0.02);
    assert_float_equal(ticks_rewound(player), (0.02 + 0.1 + 0.05) * 60, 1e-5);
    hit_client_set_round_trip(player->client, 3);
    assert_float_equal(ticks_rewound(player), 15, 1e-6);
}

static size_t taken_of(rig_link *player, int count, const char *method, const char *fields) {
    json_array_clear(player->responses);
    for (int i = 0; i < count; i++) rig_send(player, method, "%s", fields);
    rig_settle(player->rig);
    return (size_t)count - refusals(player);
}

static void a_player_has_a_rate_of_messages_and_of_queries(void **state) {
    rig_link *player = join_player(*state);
    rig_wait(*state, 5);
    assert_int_equal(taken_of(player, 600, "ping", "{}"), 500);
    assert_int_equal(rig_code(player), 429);
    rig_wait(*state, 0.101);
    assert_int_equal(taken_of(player, 600, "ping", "{}"), 50);
    rig_wait(*state, 1);
    assert_int_equal(taken_of(player, 200, "raycast", "{'direction': [0, 0, 1]}"), 120);
    assert_string_equal(rig_message(player), "rate: the limit is 120 queries a second");
    assert_int_equal(rig_call(player, "ping", "{}"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(ticks_keep_to_the_clock_without_drift),
        RIG_TEST(a_late_world_takes_four_steps_and_then_slips),
        RIG_TEST(worlds_that_step_apart_still_do_after_a_stall),
        RIG_TEST(hello_must_come_in_time),
        RIG_TEST(a_world_ends_once_it_has_been_idle_for_long_enough),
        RIG_TEST(a_stall_of_the_servers_costs_an_honest_player_nothing),
        RIG_TEST(a_silence_of_the_players_own_earns_it_nothing),
        RIG_TEST(a_measured_round_trip_bounds_the_rewind),
        RIG_TEST(a_player_has_a_rate_of_messages_and_of_queries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
