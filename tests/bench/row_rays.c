// 500,000 eye-level rays on each map, one at a time; the time is for one ray. The peer is Embree's rtcIntersect1, in
// robust mode, on a tree of high quality. Neither side's build is counted.
//
// The land row does the same on a level of 1,000,000 triangles that is made to order.
//
// The batch row sends the same rays to a real server over TCP, 50,000 to a `raycast.batch`, and counts that server's
// user and system time.
#include "land.h"
#include "peer_embree.h"
#include "rows.h"
#include "server.h"

#include <stdio.h>

enum { RAYS = 500000 };

typedef struct ray_work {
    hit_ray *rays;
    bench_answer *ours, *theirs;
    hit_world *world;
    bench_server server;
    RTCScene tree;
} ray_work;

static double cast_in_engine(void *context) {
    ray_work *work = context;
    double start = bench_clock();
    hit_scene scene = hit_world_scene(work->world, HIT_PRESENT);
    hit_filter filter = {HIT_ALL_LAYERS};
    for (size_t i = 0; i < RAYS; i++) work->ours[i] = bench_cast(&scene, &work->rays[i], &filter);
    return (bench_clock() - start) / RAYS;
}

static double cast_in_server(void *context) {
    ray_work *work = context;
    double start = bench_read_clock(work->server.clock);
    bench_server_cast(&work->server, work->rays, RAYS, hitd_nil(), work->ours);
    return (bench_read_clock(work->server.clock) - start) / RAYS;
}

static double cast_in_embree(void *context) {
    ray_work *work = context;
    double start = bench_clock();
    for (size_t i = 0; i < RAYS; i++) work->theirs[i] = peer_embree_cast(work->tree, &work->rays[i], 0);
    return (bench_clock() - start) / RAYS;
}

static bench_result race_embree(const bench_options *options, const bench_map *map, ray_work *work,
                                double (*cast_ours)(void *context)) {
    work->rays = bench_eye_level_rays(map, RAYS);
    work->ours = test_allocate(RAYS, sizeof *work->ours);
    work->theirs = test_allocate(RAYS, sizeof *work->theirs);
    RTCDevice device = peer_embree_device();
    work->tree = peer_embree_map(device, map->mesh);

    bench_runner runners[] = {{cast_ours, work}, {cast_in_embree, work}};
    bench_race(options, runners, 2);
    bench_result result = {runners[0].seconds, runners[1].seconds,
                           bench_hash(0, work->ours, RAYS * sizeof *work->ours)};
    snprintf(result.note, sizeof result.note, "%zu triangles; %.4f%% differ", map->mesh->triangle_count,
             100 * bench_check_answers(work->ours, work->theirs, RAYS));

    rtcReleaseScene(work->tree);
    rtcReleaseDevice(device);
    free(work->rays);
    free(work->ours);
    free(work->theirs);
    return result;
}

static bench_result measure_in_process(const bench_options *options, const bench_map *map) {
    ray_work work = {.world = bench_world(map, options->simd)};
    bench_result result = race_embree(options, map, &work, cast_in_engine);
    hit_world_destroy(work.world);
    return result;
}

void bench_rays(const bench_options *options) { bench_each_map(options, "a ray", measure_in_process); }

void bench_land_rays(const bench_options *options) {
    bench_map *land = bench_land(100);
    bench_result result = measure_in_process(options, land);
    bench_print(&result, "a ray, fine props on wide terrain");
    bench_maps_free(land, 1);
}

static bench_result measure_over_socket(const bench_options *options, const bench_map *map) {
    ray_work work = {.server = bench_server_start(options, "--level", map->path)};
    bench_server_call(&work.server, "world.join", hitd_nil());
    bench_result result = race_embree(options, map, &work, cast_in_server);
    bench_server_stop(&work.server);
    return result;
}

void bench_batch(const bench_options *options) { bench_each_map(options, "a ray of a batch", measure_over_socket); }
