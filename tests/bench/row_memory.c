// The real server's peak resident memory, as the kernel counts it, shared libraries included.
//
// With a map: it loads the map and answers 500,000 rays, 50,000 to a batch. The line is for the map that takes most.
// With a crowd: a host moves 10,000 bodies for two seconds in a world with a second of history. After every tick it
// casts a batch at a past moment, and at the end one into every tick of the history, so every grid has been built.
// For a player: what 128 teammates who take their snapshots for a second add to the peak, over 128, on each transport.
#include "crowd.h"
#include "rows.h"
#include "server.h"

enum { RAYS = 500000, BODIES = 10000, TICKS = 2 * BENCH_TICK_RATE, SHOTS = 1000, PLAYERS = 128 };

static double peak_with_map(const bench_options *options, const bench_map *map) {
    hit_ray *rays = bench_eye_level_rays(map, RAYS);
    bench_answer *answers = test_allocate(RAYS, sizeof *answers);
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
    if (bench_share_on_entities(answers, SHOTS) < 0.2) bench_fail("memory: too few rewound rays hit");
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

static void keep_up(hitd_client **players, size_t count) {
    hitd_error error;
    for (size_t i = 0; i < count; i++)
        if (!hitd_update(players[i], i == 0 ? 0.002 : 0, &error)) bench_fail("%s", error.message);
}

static double cost_of_player(const bench_options *options, bench_transport transport) {
    bench_server server = bench_server_start(options, NULL, NULL);
    double before = bench_server_memory(&server);
    hitd_client *players[PLAYERS];
    hitd_error error;
    for (size_t i = 0; i < PLAYERS; i++) {
        players[i] = bench_server_connect(&server, transport, "player");
        if (!hitd_call(players[i], "world.join", HITD_MAP({"team", hitd_integer(1)}), &error))
            bench_fail("%s", error.message);
        keep_up(players, i + 1);
    }
    for (double end = bench_wall_clock() + 1; bench_wall_clock() < end;) keep_up(players, PLAYERS);
    double cost = (bench_server_peak_memory(&server) - before) / PLAYERS;
    if (hitd_draw(players[0]).count != PLAYERS) bench_fail("memory: a player does not see its team");
    for (size_t i = 0; i < PLAYERS; i++) hitd_close(players[i]);
    bench_server_stop(&server);
    return cost;
}

void bench_memory(const bench_options *options) {
    const bench_map *largest = options->maps;
    double most = 0;
    for (size_t i = 0; i < options->map_count; i++) {
        double peak = peak_with_map(options, &options->maps[i]);
        if (peak > most) largest = &options->maps[i];
        most = fmax(most, peak);
    }
    bench_print_size(most, 32 * BENCH_MEBIBYTE, "the server's peak with a map, %s", largest->name);
    bench_print_size(peak_with_crowd(options), 64 * BENCH_MEBIBYTE, "the server's peak with %d bodies", BODIES);
    static const char *const names[BENCH_TRANSPORTS] = {"TCP", "UDP", "WebSocket"};
    for (bench_transport transport = 0; transport < BENCH_TRANSPORTS; transport++)
        bench_print_size(cost_of_player(options, transport), 128 * 1024, "a player on %s", names[transport]);
}
