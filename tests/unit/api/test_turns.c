// Worlds that are away on their turns. The test plays the threads' part, so it chooses what happens meanwhile.
#include "rig.h"

#include "api/turns/seat.h"

#define BALL "'position': [0, 0, 0], 'hitboxes': [{'shape': 'sphere', 'radius': 0.5}]"

static void leave_out(void *context, hit_turn *turn) { (void)context, (void)turn; }

static hit_room *room_named(const rig *self, const char *name) { return hit_room_find(self->server, name); }

// From now on, worlds run only when the test says so.
static void use_threads(rig *self) { self->server->callbacks.run_turn = leave_out; }

static void run(rig *self, hit_room *room, double cpu_seconds) {
    rig_settle(self);
    assert_true(room->is_running);
    hit_turn_run(&room->turn);
    room->turn.cpu_seconds = cpu_seconds;
    hit_server_turn_done(self->server, &room->turn, self->now);
    rig_settle(self);
}

static int tear_down(void **state) {
    rig *self = *state;
    self->server->callbacks.run_turn = NULL;
    for (size_t i = self->server->rooms.count; i-- > 0;) {
        hit_room *room = self->server->rooms.items[i];
        if (room->is_running) run(self, room, 0);
    }
    return rig_tear_down(state);
}

static rig_link *host_of_two(rig *self) {
    rig_link *host = rig_connect(self, "host", 0);
    rig_call(host, "world.create", "{'world': 'a', 'clock': 'manual'}");
    rig_call(host, "world.create", "{'world': 'b', 'clock': 'manual'}");
    json_array_clear(host->responses);
    return host;
}

static void a_brief_call_needs_no_turn_but_never_overtakes_one(void **state) {
    rig *self = *state;
    rig_link *host = host_of_two(self), *other = rig_connect(self, "host", 0);
    use_threads(self);
    assert_int_equal(rig_call(other, "ping", "{'world': 'a'}"), 0);
    json_array_clear(other->responses);
    rig_send(host, "entity.spawn", "{'world': 'a', 'id': 7, " BALL "}");
    rig_send(other, "entity.get", "{'world': 'a', 'id': 7}");
    rig_settle(self);
    assert_int_equal(json_array_size(other->responses), 0);
    run(self, room_named(self, "a"), 0);
    assert_int_equal(rig_code(other), 0);
}

static void a_wide_sweep_is_not_brief(void **state) {
    rig *self = *state;
    rig_link *host = host_of_two(self);
    use_threads(self);
    rig_send(host, "raycast", "{'world': 'a', 'origin': [0, 0, 0], 'direction': [1, 0, 0], 'radius': 100}");
    rig_settle(self);
    assert_int_equal(json_array_size(host->responses), 0);
    run(self, room_named(self, "a"), 0);
    assert_int_equal(rig_code(host), 0);
}

static void calls_that_wait_for_a_world_that_ends_are_refused(void **state) {
    rig *self = *state;
    rig_link *host = host_of_two(self), *other = rig_connect(self, "host", 0);
    hit_room *room = room_named(self, "a");
    use_threads(self);
    rig_send(host, "world.destroy", "{'world': 'a'}");
    rig_settle(self);
    rig_send(other, "ping", "{'world': 'a'}");
    run(self, room, 0);
    assert_null(room_named(self, "a"));
    run(self, room, 0);
    assert_int_equal(rig_code(host), 0);
    assert_int_equal(rig_code(other), 404);
    assert_true(LIST_EMPTY(&self->server->closed_rooms));
}

static void a_client_that_closes_is_served_and_then_freed(void **state) {
    rig *self = *state;
    rig_link *host = host_of_two(self);
    use_threads(self);
    rig_send(host, "entity.spawn", "{'world': 'a', " BALL "}");
    rig_send(host, "world.destroy", "{'world': 'b'}");
    rig_close(host);
    run(self, room_named(self, "a"), 0);
    assert_int_equal(hit_entity_slots(room_named(self, "a")->match.world), 1);
    run(self, room_named(self, "b"), 0);
    assert_null(room_named(self, "b"));
    assert_int_equal(self->server->client_count, 0);
}

static void a_player_joins_another_world_while_its_own_is_away(void **state) {
    rig *self = *state;
    rig_link *host = host_of_two(self), *player = rig_connect(self, "player", 0);
    hit_room *former = room_named(self, "a");
    rig_call(player, "world.join", "{'world': 'a'}");
    use_threads(self);
    rig_send(host, "world.step", "{'world': 'a', 'ticks': 30}");
    rig_send(player, "world.join", "{'world': 'b'}");
    run(self, room_named(self, "b"), 0);
    assert_int_equal(rig_call(player, "ping", "{}"), 0);
    json_array_clear(player->events);
    run(self, former, 0);
    assert_int_equal(json_array_size(player->events), 0);
    assert_int_equal(former->match.members.count, 1);
}

static void a_join_does_not_overtake_a_request_to_the_former_world(void **state) {
    rig *self = *state;
    static const char join[] = "\x93\x02\xaaworld.join\x91\x81\xa5world\xa1"
                               "b";
    host_of_two(self);
    rig_link *player = rig_connect(self, "player", 0);
    rig_call(player, "world.join", "{'world': 'a'}");
    json_array_clear(player->responses);
    use_threads(self);
    rig_send(player, "level.get", "{}");
    hit_client_receive(player->client, join, sizeof join - 1, self->now);
    rig_settle(self);
    assert_false(room_named(self, "b")->is_running);
    run(self, room_named(self, "a"), 0);
    run(self, room_named(self, "b"), 0);
    assert_int_equal(json_array_size(player->responses), 1);
}

static void a_reader_that_catches_up_during_a_turn_misses_nothing(void **state) {
    enum { MESSAGES = 700 }; // of which two turns' worth are over a player's limit
    rig *self = *state;
    rig_link *host = host_of_two(self), *player = rig_connect(self, "player", 0);
    hit_room *room = room_named(self, "a");
    rig_call(player, "world.join", "{'world': 'a'}");
    player->stalled = true;
    for (int i = 0; i < MESSAGES; i++) rig_call(host, "send", "{'world': 'a', 'data': '%0900d'}", i);
    use_threads(self);
    room->step_work = (size_t)4 * HIT_SLICE; // so that one turn serves them all
    for (int i = 0; i < MESSAGES; i++) rig_send(host, "send", "{'world': 'a', 'data': '%0900d'}", i);
    rig_settle(self);
    player->stalled = false;
    run(self, room, 0);
    assert_int_equal(rig_count(player, "message"), 2 * MESSAGES);
}

static void a_call_that_names_a_world_passes_the_end_of_another(void **state) {
    rig *self = *state;
    static const char destroy[] = "\x93\x02\xadworld.destroy\x91\x81\xa5world\xa1"
                                  "a";
    rig_link *host = host_of_two(self);
    use_threads(self);
    hit_client_receive(host->client, destroy, sizeof destroy - 1, self->now);
    assert_int_equal(rig_call(host, "ping", "{'world': 'b'}"), 0);
    rig_send(host, "world.create", "{'world': 'a'}");
    run(self, room_named(self, "a"), 0);
    assert_int_equal(json_array_size(host->responses), 2);
    assert_int_equal(rig_code(host), 0);
}

static void long_steps_make_a_world_slow_and_short_ones_prompt_again(void **state) {
    rig *self = *state;
    rig_link *host = host_of_two(self);
    hit_room *room = room_named(self, "a");
    use_threads(self);
    static const struct {
        double seconds;
        bool is_slow;
    } steps[] = {{0.001, false}, {0.05, false}, {0.001, true}, {0.001, false}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        rig_send(host, "world.step", "{'world': 'a'}");
        rig_settle(self);
        assert_int_equal(room->turn.is_slow, steps[i].is_slow);
        run(self, room, steps[i].seconds);
    }
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_brief_call_needs_no_turn_but_never_overtakes_one),
        TEST(a_wide_sweep_is_not_brief),
        TEST(calls_that_wait_for_a_world_that_ends_are_refused),
        TEST(a_client_that_closes_is_served_and_then_freed),
        TEST(a_player_joins_another_world_while_its_own_is_away),
        TEST(a_join_does_not_overtake_a_request_to_the_former_world),
        TEST(a_reader_that_catches_up_during_a_turn_misses_nothing),
        TEST(a_call_that_names_a_world_passes_the_end_of_another),
        TEST(long_steps_make_a_world_slow_and_short_ones_prompt_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
