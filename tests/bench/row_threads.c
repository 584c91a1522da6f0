// One `raycast.batch` of 1,000,000 eye-level rays on each map, to a real server over TCP, by the wall clock from its
// first byte to the last of its answer. A server with two threads for batches runs beside one with one, and their
// answers must be the same, and agree with the engine's own. It needs two idle cores.
#include "rows.h"
#include "server.h"

#include <limits.h>
#include <stdio.h>

enum { RAYS = 1000000, SAMPLE = 20000 };

typedef struct threaded {
    bench_server server;
    const bench_packed_ray *rays;
    bench_answer *answers;
} threaded;

static double cast(void *context) {
    threaded *work = context;
    double start = bench_wall_clock();
    const hitd_value *result = bench_server_call(&work->server, "raycast.batch",
                                                 HITD_MAP({"rays", hitd_bytes(work->rays, RAYS * sizeof *work->rays)}));
    double seconds = bench_wall_clock() - start;
    bench_unpack_answers(result, RAYS, work->answers);
    return seconds / RAYS;
}

static threaded start(const bench_options *options, const bench_map *map, const bench_packed_ray *rays,
                      const char *threads) {
    char level[PATH_MAX];
    snprintf(level, sizeof level, "--level=%s", map->path);
    threaded work = {bench_server_start(options, level, threads), rays, test_allocate(RAYS, sizeof *work.answers)};
    bench_server_call(&work.server, "world.join", hitd_nil());
    return work;
}

static bench_result measure(const bench_options *options, const bench_map *map) {
    hit_ray *rays = bench_eye_level_rays(map, RAYS);
    bench_packed_ray *packed = test_allocate(RAYS, sizeof *packed);
    bench_pack_rays(rays, RAYS, packed);
    threaded two = start(options, map, packed, "--batch-threads=2"),
             one = start(options, map, packed, "--batch-threads=1");
    bench_runner runners[] = {{cast, &two}, {cast, &one}};
    bench_race(options, runners, 2);
    bench_result result = {runners[0].seconds, runners[1].seconds,
                           bench_hash(0, two.answers, RAYS * sizeof *two.answers),
                           "by the wall clock, beside one thread"};
    if (result.hash != bench_hash(0, one.answers, RAYS * sizeof *one.answers))
        bench_fail("threads: two threads and one give different answers");
    bench_check_by_engine(options, map, rays + RAYS - SAMPLE, two.answers + RAYS - SAMPLE, SAMPLE);

    bench_server_stop(&two.server);
    bench_server_stop(&one.server);
    free(two.answers);
    free(one.answers);
    free(packed);
    free(rays);
    return result;
}

void bench_threads(const bench_options *options) { bench_each_map(options, "a ray on two threads", measure); }
