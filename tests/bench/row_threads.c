// One `raycast.batch` of 1,000,000 eye-level rays on each map, to a real server over TCP, by the wall clock from its
// first byte to the last of its answer. A server with two threads for batches runs beside one with one, and their
// answers must be the same, and a sample of them the engine's own. It needs two idle cores.
#include "raw_client.h"
#include "rows.h"

#include <limits.h>
#include <stdio.h>

enum { RAYS = 1000000, SAMPLE = 20000 };

typedef struct threaded {
    bench_server server;
    raw_client client;
    const hit_buffer *request;
} threaded;

static double cast(void *context) {
    threaded *work = context;
    raw_client_clear(&work->client);
    double start = bench_wall_clock();
    raw_client_write(&work->client, work->request->bytes, work->request->size);
    while (raw_client_read(&work->client) == 0) continue;
    return (bench_wall_clock() - start) / RAYS;
}

static threaded start(const bench_options *options, const bench_map *map, const hit_buffer *request,
                      const char *threads) {
    char level[PATH_MAX];
    snprintf(level, sizeof level, "--level=%s", map->path);
    bench_server server = bench_server_start(options, level, threads);
    return (threaded){server, raw_client_join(&server), request};
}

static void stop(threaded *work) {
    raw_client_close(&work->client);
    bench_server_stop(&work->server);
}

static hit_buffer pack_request(const hit_ray *rays) {
    bench_packed_ray *packed = test_allocate(RAYS, sizeof *packed);
    bench_pack_rays(rays, RAYS, packed);
    hit_buffer request = {0};
    raw_client_pack(&request, 0, "raycast.batch", HITD_MAP({"rays", hitd_bytes(packed, RAYS * sizeof *packed)}));
    free(packed);
    return request;
}

static bench_answer *read_answers(const raw_client *client) {
    bench_answer *answers = test_allocate(RAYS, sizeof *answers);
    hit_arena arena = {0};
    bench_unpack_answers(raw_client_result(client, &(size_t){0}, 0, &arena), RAYS, answers);
    hit_arena_free(&arena);
    return answers;
}

static bench_result measure(const bench_options *options, const bench_map *map) {
    hit_ray *rays = bench_eye_level_rays(map, RAYS);
    hit_buffer request = pack_request(rays);
    threaded two = start(options, map, &request, "--batch-threads=2");
    threaded one = start(options, map, &request, "--batch-threads=1");
    bench_runner runners[] = {{cast, &two}, {cast, &one}};
    bench_race(options, runners, 2);

    const hit_buffer *ours = &two.client.replies, *theirs = &one.client.replies;
    if (ours->size != theirs->size || memcmp(ours->bytes, theirs->bytes, ours->size) != 0)
        bench_fail("threads: two threads and one give different bytes");
    bench_answer *answers = read_answers(&two.client);
    bench_check_by_engine(options, map, rays + RAYS - SAMPLE, answers + RAYS - SAMPLE, SAMPLE);
    bench_result result = {runners[0].seconds, runners[1].seconds, bench_hash(0, answers, RAYS * sizeof *answers),
                           "by the wall clock, beside one thread"};
    stop(&two);
    stop(&one);
    hit_buffer_free(&request);
    free(answers);
    free(rays);
    return result;
}

void bench_threads(const bench_options *options) { bench_each_map(options, "a ray on two threads", measure); }
