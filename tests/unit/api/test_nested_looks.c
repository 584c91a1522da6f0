// A player's query has fog look for each enemy that it meets, in the midst of its own walk through the entities.
#include "rig.h"

#include <math.h>

enum { ENEMIES = 60 };

// Each spawn leaves the present's grid more out of date, and now and then the looks are what makes a new one due.
static void looks_do_not_disturb_the_query_that_causes_them(void **state) {
    rig_link *host = rig_connect(*state, "host", 0), *player = rig_connect(*state, "player", 0);
    assert_int_equal(rig_call(host, "world.create", "{'world': 'w', 'clock': 'manual'}"), 0);
    assert_int_equal(rig_call(player, "world.join", "{'world': 'w'}"), 0);
    for (int id = 1; id <= ENEMIES; id++) {
        assert_int_equal(rig_call(host, "entity.spawn",
                                  "{'id': %d, 'position': [%f, 1.6, %f],"
                                  "'hitboxes': [{'shape': 'sphere', 'radius': 0.3}]}",
                                  id, 9 * cos(id / 10.0), 9 * sin(id / 10.0)),
                         0);
        if (id % 4 != 3) continue;
        assert_int_equal(rig_call(player, "visibility", "{}"), 0);
        assert_int_equal(json_array_size(rig_result(player, "entities")), id);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {RIG_TEST(looks_do_not_disturb_the_query_that_causes_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
