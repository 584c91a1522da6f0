#include "crowd.h"

const hit_hitbox bench_hitbox = {{HIT_CAPSULE, .capsule = {{0, 0.3, 0}, {0, 1.5, 0.1}, 0.3}}, .multiplier = 1};
const hit_body_def bench_body = {.hitboxes = &bench_hitbox, .hitbox_count = 1, .layers = HIT_LAYER_BODY};

static const double AREA_PER_BODY = 100, FASTEST_TURN = 3; // square metres; radians a second

// It changes its mind twice a second, and turns back when it is more than `roam` from home.
static void walk(bench_crowd *crowd, size_t body, hit_vec3 home, double roam, test_random *random) {
    hit_vec3 position = home;
    double speed = random_between(random, 2, 7), yaw = random_between(random, -M_PI, M_PI), turn = 0;
    for (size_t tick = 0; tick < crowd->ticks; tick++) {
        crowd->poses[tick * crowd->count + body] = (hit_pose){position, {0, sin(yaw / 2), 0, cos(yaw / 2)}};
        hit_vec3 facing = hit_vec(sin(yaw), 0, cos(yaw)), homeward = hit_sub(home, position);
        if (hit_length(homeward) > roam)
            turn = copysign(FASTEST_TURN, hit_cross(facing, homeward).y);
        else if (tick == 0 || random_chance(random, 2.0 / BENCH_TICK_RATE))
            turn = random_between(random, -FASTEST_TURN, FASTEST_TURN);
        position = hit_along(position, facing, speed / BENCH_TICK_RATE);
        yaw += turn / BENCH_TICK_RATE;
    }
}

static bench_crowd empty_crowd(size_t count, size_t ticks) {
    return (bench_crowd){count, ticks, test_allocate(count * ticks, sizeof(hit_pose)),
                         test_allocate(count, sizeof(int32_t))};
}

bench_crowd bench_crowd_on_plain(size_t count, size_t ticks, test_random *random) {
    bench_crowd crowd = empty_crowd(count, ticks);
    double half = sqrt(AREA_PER_BODY * (double)count) / 2;
    for (size_t i = 0; i < count; i++)
        walk(&crowd, i, random_in_box(random, hit_splat(0), hit_vec(half, 0, half)), 10, random);
    return crowd;
}

bench_crowd bench_crowd_on_map(const bench_map *map, size_t count, size_t ticks, test_random *random) {
    bench_crowd crowd = empty_crowd(count, ticks);
    hit_vec3 *eyes = bench_open_points(map, count, random);
    for (size_t i = 0; i < count; i++) walk(&crowd, i, hit_sub(eyes[i], hit_vec(0, BENCH_EYE_HEIGHT, 0)), 1, random);
    free(eyes);
    return crowd;
}

void bench_crowd_free(bench_crowd *crowd) {
    free(crowd->poses);
    free(crowd->slots);
}

void bench_crowd_spawn(bench_crowd *crowd, hit_world *world, const hit_body_def *body) {
    hit_error error = {0};
    for (size_t i = 0; i < crowd->count; i++) {
        crowd->slots[i] = hit_entity_spawn(world, (int32_t)i + 1, body, &crowd->poses[i], &error);
        bench_require(crowd->slots[i] != HIT_NO_SLOT, &error);
    }
}

void bench_crowd_move(const bench_crowd *crowd, hit_world *world, size_t tick) {
    const hit_pose *poses = bench_crowd_poses(crowd, tick);
    for (size_t i = 0; i < crowd->count; i++)
        hit_entity_move(world, crowd->slots[i], poses[i].position, &poses[i].rotation);
}

bench_shot bench_crowd_shot(const bench_crowd *crowd, size_t now, double rewind, test_random *random) {
    double tick = (double)now - random_between(random, 1e-6, rewind);
    hit_vec3 feet = bench_crowd_poses(crowd, (size_t)tick)[random_below(random, crowd->count)].position;
    double bearing = random_between(random, 0, 2 * M_PI), range = random_between(random, 5, 50);
    hit_vec3 origin = hit_add(feet, hit_vec(range * sin(bearing), BENCH_EYE_HEIGHT, range * cos(bearing)));
    hit_vec3 direction = random_level_direction(random);
    if (random_chance(random, 0.5)) {
        hit_vec3 aim = random_in_ball(random, hit_add(feet, hit_vec(0, 1.1, 0)), 0.6);
        direction = hit_unit_or(hit_sub(aim, origin), direction);
    }
    return (bench_shot){{origin, direction, .max_distance = 100}, tick};
}
