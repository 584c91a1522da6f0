// Removing a hidden enemy does not make its last place known.
#include "rig.h"

enum { HIDDEN = 1, IN_SIGHT = 2 };

// A player at the origin, with smoke to the north. One enemy is behind that, and one to the south.
static rig_link *set_the_scene(rig *self) {
    rig_link *host = rig_connect(self, "host", 0), *player = rig_connect(self, "player", 0);
    assert_int_equal(rig_call(host, "world.create",
                              "{'world': 'w', 'clock': 'manual', 'level': {'colliders': ["
                              "{'shape': 'box', 'center': [0, 0, 10], 'size': [99, 99, 1], 'layers': 1}]}}"),
                     0);
    assert_int_equal(rig_call(player, "world.join", "{'world': 'w'}"), 0);
    for (int id = HIDDEN; id <= IN_SIGHT; id++) {
        assert_int_equal(
            rig_call(host, "entity.spawn",
                     "{'id': %d, 'position': [0, 1.6, %d], 'hitboxes': [{'shape': 'sphere', 'radius': 1}]}", id,
                     id == HIDDEN ? 20 : -20),
            0);
    }
    assert_int_equal(rig_call(host, "world.step", "{'ticks': 5}"), 0);
    return player;
}

static void a_rewound_hit_is_told_only_where_it_is_seen(void **state) {
    rig_link *player = set_the_scene(*state), *host = &player->rig->links[0];
    for (int id = HIDDEN; id <= IN_SIGHT; id++) {
        assert_int_equal(rig_call(host, "entity.remove", "{'id': %d}", id), 0);
        assert_int_equal(
            rig_call(player, "fire", "{'weapon': 'rifle', 'direction': [0, 0, %d], 'at': 3}", id == HIDDEN ? 1 : -1),
            0);
        assert_int_equal(rig_count(host, "hit"), id);
        assert_int_equal(rig_count(player, "hit"), id == IN_SIGHT);
        assert_int_equal(json_array_size(rig_result(player, "hits")), id == IN_SIGHT);
    }
}

static void a_lock_is_seen_to_expire_only_where_that_is_in_sight(void **state) {
    rig_link *player = set_the_scene(*state), *host = &player->rig->links[0];
    for (int id = HIDDEN; id <= IN_SIGHT; id++) {
        assert_int_equal(rig_call(host, "projectile.launch", "{'from': [2, 1, 0], 'target': %d, 'duration': 0.5}", id),
                         0);
        assert_int_equal(rig_call(host, "entity.remove", "{'id': %d}", id), 0);
        assert_int_equal(rig_call(host, "world.step", "{'ticks': 40}"), 0);
        assert_int_equal(rig_count(host, "expired"), id);
        assert_int_equal(rig_count(player, "launched"), id == IN_SIGHT);
        assert_int_equal(rig_count(player, "expired"), id == IN_SIGHT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_rewound_hit_is_told_only_where_it_is_seen),
        RIG_TEST(a_lock_is_seen_to_expire_only_where_that_is_in_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
