// The real server's peak resident memory, as the kernel counts it, shared libraries included.
//
// With a map: it loads the map and answers 500,000 rays, 50,000 to a batch. The line is for the map that takes most.
// With a crowd: a host moves 10,000 bodies for two seconds in a world with a second of history. After every tick it
// casts a batch at a past moment, and at the end one into every tick of the history, so every grid has been built.
#include "crowd.h"
#include "rows.h"
#include "server.h"

enum { RAYS = 500000, BODIES = 10000, TICKS = 2 * BENCH_TICK_RATE, SHOTS = 1000, MEBIBYTE = 1 << 20 };

static double peak_with_map(const bench_options *options, const bench_map *map) {
    hit_ray *rays = test_allocate(RAYS, sizeof *rays);
    bench_answer *answers = test_allocate(RAYS, sizeof *answers);
    test_random random = {1};
    for (size_t i = 0; i < RAYS; i++) rays[i] = bench_eye_level_ray(map, &random);
    bench_server server = bench_server_start(options, "--level", map->path);
    bench_server_call(&server, "world.join", hitd_nil());
    bench_server_cast(&server, rays, RAYS, hitd_nil(), answers);
    double peak = bench_server_peak_memory(&server);
    bench_server_stop(&server);
    free(rays);
    free(answers);
    return peak;
}

static void spawn_crowd(bench_server *server, const bench_crowd *crowd) {
    const hit_capsule *shape = &bench_hitbox.shape.capsule;
    hitd_value hitboxes = HITD_ARRAY(HITD_MAP({"shape", hitd_text("capsule")}, {"a", bench_vector(shape->a)},
                                              {"b", bench_vector(shape->b)}, {"radius", hitd_number(shape->radius)}));
    for (int32_t i = 0; i < BODIES; i++)
        bench_server_call(server, "entity.spawn",
                          HITD_MAP({"id", hitd_integer(i + 1)}, {"position", bench_vector(crowd->poses[i].position)},
                                   {"hitboxes", hitboxes}));
}

static void step_crowd(bench_server *server, const bench_crowd *crowd, size_t tick) {
    hitd_pose *poses = test_allocate(BODIES, sizeof *poses);
    for (int32_t i = 0; i < BODIES; i++) {
        hit_vec3 place = bench_crowd_poses(crowd, tick)[i].position;
        hit_quat facing = bench_crowd_poses(crowd, tick)[i].rotation;
        poses[i] = (hitd_pose){i + 1, {place.x, place.y, place.z}, {facing.x, facing.y, facing.z, facing.w}};
    }
    hitd_error error;
    if (!hitd_move_entities(server->host, poses, BODIES, &error)) bench_fail("%s", error.message);
    bench_server_call(server, "world.step", hitd_nil());
    free(poses);
}

// Into the tick that ends at `tick`.
static void shoot_at_crowd(bench_server *server, const bench_crowd *crowd, size_t tick, test_random *random) {
    hit_ray rays[SHOTS];
    bench_answer answers[SHOTS];
    for (size_t i = 0; i < SHOTS; i++) rays[i] = bench_crowd_shot(crowd, tick, 1, random).ray;
    bench_server_cast(server, rays, SHOTS, hitd_number((double)tick - 0.5), answers);
    size_t hits = 0;
    for (size_t i = 0; i < SHOTS; i++) hits += answers[i].entity != 0;
    if (hits < SHOTS / 5) bench_fail("memory: only %zu of %d rewound rays hit", hits, SHOTS);
}

static double peak_with_crowd(const bench_options *options) {
    test_random random = {1};
    bench_crowd crowd = bench_crowd_on_plain(BODIES, TICKS + 1, &random);
    bench_server server = bench_server_start(options, NULL, NULL);
    bench_server_call(&server, "world.create", HITD_MAP({"world", hitd_text("crowd")}, {"clock", hitd_text("manual")}));
    spawn_crowd(&server, &crowd);
    for (size_t tick = 1; tick <= TICKS; tick++) {
        step_crowd(&server, &crowd, tick);
        if (tick > 1) shoot_at_crowd(&server, &crowd, tick, &random);
    }
    for (size_t back = 0; back < BENCH_TICK_RATE; back++) shoot_at_crowd(&server, &crowd, TICKS - back, &random);
    double peak = bench_server_peak_memory(&server);
    bench_server_stop(&server);
    bench_crowd_free(&crowd);
    return peak;
}

void bench_memory(const bench_options *options) {
    const bench_map *largest = options->maps;
    double most = 0;
    for (size_t i = 0; i < options->map_count; i++) {
        double peak = peak_with_map(options, &options->maps[i]);
        if (peak > most) largest = &options->maps[i];
        most = fmax(most, peak);
    }
    bench_print_size(most, 32.0 * MEBIBYTE, "the server's peak with a map, %s", largest->name);
    bench_print_size(peak_with_crowd(options), 64.0 * MEBIBYTE, "the server's peak with %d bodies", BODIES);
}
