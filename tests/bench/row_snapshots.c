// One tick's snapshots for 128 moving players of one team, who all know each other, in a real match. The time runs
// until each client's bytes are in a buffer of its own. The peer packs the snapshot once, with msgpack-c, from an
// array of ready floats, and copies it to each buffer; it never asks who knows whom. The bytes must be the same.
#include "crowd.h"
#include "match/replication/snapshot.h"
#include "protocol/pack.h"
#include "rows.h"
#include "support/lobby.h"

enum { PLAYERS = 128, TICKS = 200, POSE_FLOATS = 7 };

typedef struct client {
    hit_peer peer;
    hit_member *member;
    hit_buffer ours, theirs;
} client;

typedef struct snapshot_work {
    hit_match match;
    bench_crowd crowd;
    client clients[PLAYERS];
    hit_buffer shared; // the peer's one message
} snapshot_work;

typedef struct pose_row {
    int32_t id;
    float pose[POSE_FLOATS];
} pose_row;

static void keep_snapshot(hit_peer *peer, hit_bytes message, size_t part) {
    (void)part;
    hit_buffer *output = &((client *)peer)->ours;
    output->size = 0;
    hit_buffer_append(output, message.bytes, message.size);
}

static const hit_message_sink sink = {test_drop_event, keep_snapshot, test_is_never_behind};

static double send_from_match(void *context) {
    snapshot_work *work = context;
    double seconds = 0;
    for (size_t tick = 0; tick < TICKS; tick++) {
        bench_crowd_move(&work->crowd, work->match.world, tick);
        double start = bench_clock();
        hit_snapshots_send(&work->match);
        seconds += bench_clock() - start;
    }
    return seconds / TICKS;
}

static void pack_snapshot(hit_buffer *output, int64_t tick, const pose_row *rows) {
    output->size = 0;
    hit_pack_notification(output, "snapshot");
    hit_pack_map(output, 2);
    hit_pack_text(output, "tick");
    hit_pack_int(output, tick);
    hit_pack_text(output, "entities");
    msgpack_packer *packer = HIT_PACKER(output);
    msgpack_pack_array(packer, PLAYERS);
    for (const pose_row *row = rows; row < rows + PLAYERS; row++) {
        msgpack_pack_array(packer, 1 + POSE_FLOATS);
        msgpack_pack_int32(packer, row->id);
        for (size_t i = 0; i < POSE_FLOATS; i++) msgpack_pack_float(packer, row->pose[i]);
    }
}

static double pack_once_and_copy(void *context) {
    snapshot_work *work = context;
    double seconds = 0;
    for (size_t tick = 0; tick < TICKS; tick++) {
        bench_crowd_move(&work->crowd, work->match.world, tick);
        pose_row rows[PLAYERS];
        for (size_t i = 0; i < PLAYERS; i++) {
            hit_entity entity = hit_entity_in(work->match.world, work->crowd.slots[i]);
            hit_vec3 at = entity.pose.position;
            hit_quat turn = entity.pose.rotation;
            rows[i] = (pose_row){
                entity.body->id,
                {(float)at.x, (float)at.y, (float)at.z, (float)turn.x, (float)turn.y, (float)turn.z, (float)turn.w}};
        }
        double start = bench_clock();
        pack_snapshot(&work->shared, work->match.tick, rows);
        for (client *each = work->clients; each < work->clients + PLAYERS; each++) {
            each->theirs.size = 0;
            hit_buffer_append(&each->theirs, work->shared.bytes, work->shared.size);
        }
        seconds += bench_clock() - start;
    }
    return seconds / TICKS;
}

static void start_match(snapshot_work *work, const hit_simd *simd) {
    hit_world *pattern = bench_world(NULL, simd);
    test_match_start(&work->match, hit_world_settings(pattern), &sink);
    hit_world_destroy(pattern);
    for (size_t i = 0; i < PLAYERS; i++) {
        client *each = &work->clients[i];
        each->member = test_match_join(&work->match, &each->peer, i + 1, &(hit_player_def){.team = {1, true}});
        work->crowd.slots[i] = each->member->player->slot;
    }
    // By then everyone has been introduced.
    for (int tick = 0; tick < BENCH_TICK_RATE; tick++) hit_match_step(&work->match);
}

void bench_snapshots(const bench_options *options) {
    snapshot_work *work = test_allocate(1, sizeof *work);
    work->crowd = bench_crowd_on_plain(PLAYERS, TICKS, &(test_random){1});
    start_match(work, options->simd);
    bench_runner runners[] = {{send_from_match, work}, {pack_once_and_copy, work}};
    bench_race(options, runners, 2);

    bench_result result = {runners[0].seconds, runners[1].seconds, .note = "the same bytes"};
    for (client *each = work->clients; each < work->clients + PLAYERS; each++) {
        if (each->ours.size != each->theirs.size || memcmp(each->ours.bytes, each->theirs.bytes, each->ours.size) != 0)
            bench_fail("snapshots: the bytes differ from the peer's");
        result.hash = bench_hash(result.hash, each->ours.bytes, each->ours.size);
        hit_match_detach(each->member);
        hit_buffer_free(&each->ours);
        hit_buffer_free(&each->theirs);
    }
    bench_print(&result, "snapshots for %d players", PLAYERS);
    hit_buffer_free(&work->shared);
    hit_match_free(&work->match);
    bench_crowd_free(&work->crowd);
    free(work);
}
