// 20,000 spheres of 5 to 40 cm in radius, swept along eye-level rays on each map; the time is for one. Each starts
// clear of the level. The peer is Bullet's convexSweepTest, with the faster of its two kinds of tree. Bullet tests all
// that lies along a sweep, even past its first hit, so it runs for two lengths: a ray's 100 m, and a step's 2 m.
#include "peer_bullet.h"
#include "rows.h"

#include <stdio.h>

enum { SWEEPS = 20000, TREES = 2 };
// Bullet closes in on a contact, and stops within a millimetre of the surface: a glancing sweep is then well short.
static const double TOLERANCE = 0.02, MOST_DIFFERING = 0.002;

typedef struct sweep_work {
    const hit_ray *sweeps;
    const hit_scene *scene;
    peer_bullet *bullet;
    bench_answer answers[SWEEPS];
} sweep_work;

static const hit_filter anything = {HIT_ALL_LAYERS};

static double sweep_in_engine(void *context) {
    sweep_work *work = context;
    double start = bench_clock();
    for (size_t i = 0; i < SWEEPS; i++) work->answers[i] = bench_cast(work->scene, &work->sweeps[i], &anything);
    return (bench_clock() - start) / SWEEPS;
}

static double sweep_in_bullet(void *context) {
    sweep_work *work = context;
    double start = bench_clock();
    for (size_t i = 0; i < SWEEPS; i++) {
        const hit_ray *sweep = &work->sweeps[i];
        hit_vec3 end = hit_along(sweep->origin, sweep->direction, sweep->max_distance);
        float share = peer_bullet_sweep(work->bullet, &sweep->origin.x, &end.x, sweep->radius);
        work->answers[i] = (bench_answer){share * (float)sweep->max_distance};
    }
    return (bench_clock() - start) / SWEEPS;
}

// A sphere that is a little larger and goes nowhere touches the level just if this one starts too near it.
static bool starts_clear(const hit_scene *scene, hit_ray sweep) {
    sweep.radius += TOLERANCE;
    sweep.max_distance = 0;
    return isinf(bench_cast(scene, &sweep, &anything).distance);
}

static hit_ray *make_sweeps(const bench_map *map, const hit_scene *scene, double length) {
    hit_ray *sweeps = test_allocate(SWEEPS, sizeof *sweeps);
    test_random random = {1};
    for (size_t i = 0; i < SWEEPS; i += starts_clear(scene, sweeps[i])) {
        sweeps[i] = bench_eye_level_ray(map, &random);
        sweeps[i].radius = random_between(&random, 0.05, 0.4);
        sweeps[i].max_distance = length;
    }
    return sweeps;
}

static bench_result race_bullet(const bench_options *options, const bench_map *map, double length) {
    hit_world *world = bench_world(map, options->simd);
    hit_scene scene = hit_world_scene(world, HIT_PRESENT);
    hit_ray *sweeps = make_sweeps(map, &scene, length);
    sweep_work *ours = test_allocate(1 + TREES, sizeof *ours), *theirs = ours + 1;
    ours->sweeps = sweeps;
    ours->scene = &scene;
    bench_runner runners[1 + TREES] = {{sweep_in_engine, ours}}, *peers = runners + 1;
    const hit_mesh *mesh = map->mesh;
    for (int quantized = 0; quantized < TREES; quantized++) {
        theirs[quantized].sweeps = sweeps;
        theirs[quantized].bullet =
            peer_bullet_create(&mesh->vertices->x, mesh->indices, mesh->triangle_count, quantized);
        peers[quantized] = (bench_runner){sweep_in_bullet, &theirs[quantized]};
    }

    bench_race(options, runners, 1 + TREES);
    size_t fastest = bench_fastest(peers, TREES);
    double differing = bench_share_differing(ours->answers, theirs[fastest].answers, SWEEPS, TOLERANCE);
    if (differing > MOST_DIFFERING) bench_fail("%.2f%% of sweeps differ from the peer's", 100 * differing);
    bench_result result = {runners[0].seconds, peers[fastest].seconds,
                           bench_hash(0, ours->answers, sizeof ours->answers)};
    snprintf(result.note, sizeof result.note, "%.2f%% differ by over 2 cm", 100 * differing);

    for (size_t i = 0; i < TREES; i++) peer_bullet_destroy(theirs[i].bullet);
    free(ours);
    free(sweeps);
    hit_world_destroy(world);
    return result;
}

static bench_result measure_long(const bench_options *options, const bench_map *map) {
    return race_bullet(options, map, 100);
}

static bench_result measure_short(const bench_options *options, const bench_map *map) {
    return race_bullet(options, map, 2);
}

void bench_sweeps(const bench_options *options) {
    bench_each_map(options, "a sweep of 100 m", measure_long);
    bench_each_map(options, "a sweep of 2 m", measure_short);
}
