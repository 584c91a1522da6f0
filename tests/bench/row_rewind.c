// 128, 1,000 and 10,000 moving bodies, and as many rays a tick, each at its own moment of the last quarter second.
// The time is for one tick: moving every body, recording it, and casting the rays. Each side keeps a second of
// history, and has filled it before the clock starts.
//
// The first peer is a ring of Embree scenes, one a tick, kept up in whichever way proves fastest. Its bodies are user
// geometry, bounded over the tick and placed when a ray reaches them. The second peer is a loop over every body, with
// a bounding-sphere test first; it is timed on fewer ticks.
#include "peer_embree.h"
#include "rows.h"

#include <stdio.h>

enum {
    RING = BENCH_TICK_RATE + 1,
    WARM_TICKS = RING + 1,
    REWIND_TICKS = BENCH_TICK_RATE / 4,
    SHOTS = 300000,
    LOOP_TESTS = 50000000,
};

typedef struct rewind_work {
    bench_crowd crowd;
    bench_shot *shots; // `crowd.count` for each tick after the warm ones
    const hit_simd *simd;
    RTCDevice device;
} rewind_work;

typedef struct side {
    rewind_work *work;
    size_t ticks;               // that are timed
    const peer_embree_way *way; // for a ring
    bench_answer *answers;
} side;

static double rewind_in_engine(void *context) {
    side *self = context;
    bench_crowd *crowd = &self->work->crowd;
    hit_world *world = bench_world(NULL, self->work->simd);
    bench_crowd_spawn(crowd, world, &bench_body);
    hit_filter filter = {HIT_ALL_LAYERS};
    double start = 0;
    for (size_t tick = 1, shot = 0; tick < WARM_TICKS + self->ticks; tick++) {
        if (tick == WARM_TICKS) start = bench_clock();
        bench_crowd_move(crowd, world, tick);
        hit_world_record(world);
        for (size_t i = 0; tick >= WARM_TICKS && i < crowd->count; i++, shot++) {
            hit_scene scene = bench_scene_at(world, self->work->shots[shot].tick);
            self->answers[shot] = bench_cast(&scene, &self->work->shots[shot].ray, &filter);
        }
    }
    double seconds = bench_clock() - start;
    hit_world_destroy(world);
    return seconds / (double)self->ticks;
}

static bench_answer loop_over_bodies(const peer_span *span, size_t count, const hit_ray *ray, double fraction) {
    const hit_capsule *shape = &bench_hitbox.shape.capsule;
    double reach = hit_distance(shape->a, shape->b) + shape->radius, nearest = ray->max_distance;
    bench_answer answer = {INFINITY};
    for (size_t i = 0; i < count; i++) {
        hit_vec3 offset = hit_sub(peer_lerp(span->earlier[i].a, span->later[i].a, fraction), ray->origin);
        double along = hit_dot(offset, ray->direction);
        if (hit_dot(offset, offset) - along * along > reach * reach) continue;
        double distance = peer_ray_body(ray, span, i, fraction);
        if (distance >= nearest) continue;
        nearest = distance;
        answer = (bench_answer){(float)distance, (int32_t)i + 1};
    }
    return answer;
}

static double rewind_in_peer(void *context) {
    side *self = context;
    const bench_crowd *crowd = &self->work->crowd;
    peer_capsule *capsules = test_allocate(RING * crowd->count, sizeof *capsules);
    peer_span spans[RING];
    RTCScene scenes[RING];
    for (size_t i = 0; i < RING; i++) {
        spans[i] = (peer_span){capsules + i * crowd->count, capsules + (i + 1) % RING * crowd->count};
        scenes[i] = self->way ? peer_embree_bodies(self->work->device, self->way, &spans[i], crowd->count) : NULL;
    }
    peer_place_capsules(capsules, crowd, 0);
    double start = 0;
    for (size_t tick = 1, shot = 0; tick < WARM_TICKS + self->ticks; tick++) {
        if (tick == WARM_TICKS) start = bench_clock();
        peer_place_capsules(capsules + tick % RING * crowd->count, crowd, tick);
        if (self->way) peer_embree_update(scenes[(tick - 1) % RING]);
        for (size_t i = 0; tick >= WARM_TICKS && i < crowd->count; i++, shot++) {
            const bench_shot *next = &self->work->shots[shot];
            size_t earlier = (size_t)next->tick;
            double fraction = next->tick - (double)earlier;
            self->answers[shot] = self->way
                                      ? peer_embree_cast(scenes[earlier % RING], &next->ray, fraction)
                                      : loop_over_bodies(&spans[earlier % RING], crowd->count, &next->ray, fraction);
        }
    }
    double seconds = bench_clock() - start;
    for (size_t i = 0; self->way && i < RING; i++) rtcReleaseScene(scenes[i]);
    free(capsules);
    return seconds / (double)self->ticks;
}

static void print_beside(const bench_runner *engine, const bench_runner *peer) {
    const side *ours = engine->context, *theirs = peer->context;
    size_t bodies = ours->work->crowd.count, shots = bodies * ours->ticks;
    bench_result result = {engine->seconds, peer->seconds, bench_hash(0, ours->answers, shots * sizeof(bench_answer))};
    snprintf(result.note, sizeof result.note, "%s; %.0f%% hit; %.4f%% differ",
             theirs->way ? theirs->way->name : "no tree", 100 * bench_share_on_entities(ours->answers, shots),
             100 * bench_check_answers(ours->answers, theirs->answers, bodies * theirs->ticks));
    bench_print(&result, "a rewound tick of %zu, %s", bodies, theirs->way ? "Embree ring" : "loop");
}

static void measure(const bench_options *options, size_t bodies) {
    size_t ticks = SHOTS / bodies;
    test_random random = {bodies};
    rewind_work work = {bench_crowd_on_plain(bodies, WARM_TICKS + ticks, &random),
                        test_allocate(SHOTS, sizeof(bench_shot)), options->simd, peer_embree_device()};
    for (size_t i = 0; i < ticks * bodies; i++)
        work.shots[i] = bench_crowd_shot(&work.crowd, WARM_TICKS + i / bodies, REWIND_TICKS, &random);

    enum { ENGINE, LOOP, RINGS, SIDES = RINGS + PEER_EMBREE_WAYS };
    side sides[SIDES];
    bench_runner runners[SIDES];
    for (size_t i = 0; i < SIDES; i++) {
        sides[i] = (side){&work, ticks, i < RINGS ? NULL : &peer_embree_ways[i - RINGS],
                          test_allocate(SHOTS, sizeof(bench_answer))};
        runners[i] = (bench_runner){i == ENGINE ? rewind_in_engine : rewind_in_peer, &sides[i]};
    }
    size_t loop_ticks = 1 + LOOP_TESTS / (bodies * bodies);
    if (loop_ticks < ticks) sides[LOOP].ticks = loop_ticks;
    bench_race(options, runners, SIDES);
    print_beside(&runners[ENGINE], &runners[RINGS + bench_fastest(runners + RINGS, PEER_EMBREE_WAYS)]);
    print_beside(&runners[ENGINE], &runners[LOOP]);

    for (size_t i = 0; i < SIDES; i++) free(sides[i].answers);
    rtcReleaseDevice(work.device);
    free(work.shots);
    bench_crowd_free(&work.crowd);
}

void bench_rewind(const bench_options *options) {
    measure(options, 128);
    measure(options, 1000);
    measure(options, 10000);
}
