// `stats`: the load on the whole server.
#include "api/call.h"

#include "api/operation.h"

typedef struct bucket {
    double bound;
    int64_t count;
} bucket;

typedef struct durations {
    double p50, p99, max;
    hit_list buckets;
} durations;

typedef struct stats_result {
    double uptime;
    int64_t connections, worlds, players, ticks, late_ticks, slipped_ticks, bytes_in, bytes_out;
    durations tick_ms, delay_ms;
    hit_list slowest;
    hit_usage usage;
    hit_match_counts play;
} stats_result;

static bool summarize(const hit_histogram *times, hit_arena *scratch, durations *summary) {
    bucket *buckets = hit_arena_take(scratch, HIT_BUCKETS, sizeof *buckets);
    if (!buckets) return false;
    size_t count = 0;
    for (int i = 0; i < HIT_BUCKETS; i++)
        if (times->buckets[i]) buckets[count++] = (bucket){hit_histogram_bound(i), (int64_t)times->buckets[i]};
    *summary = (durations){
        hit_histogram_quantile(times, 0.5), hit_histogram_quantile(times, 0.99), times->max, {buckets, count}};
    return true;
}

static bool stats(hit_call *call, void *fields) {
    (void)fields;
    if (call->client->identity.world[0])
        return hit_fail(call->error, HIT_FORBIDDEN, "stats: are of every world, and the token is for one");
    hit_server *server = call->server;
    const hit_counters *counters = &server->counters;
    hit_stats now = hit_server_stats(server);
    stats_result *result = call->result;
    *result = (stats_result){
        .uptime = server->now - counters->started_at,
        .connections = now.connections,
        .worlds = now.worlds,
        .players = now.players,
        .ticks = (int64_t)counters->tick_ms.count,
        .late_ticks = counters->late_ticks,
        .slipped_ticks = counters->slipped_ticks,
        .bytes_in = counters->bytes_in,
        .bytes_out = counters->bytes_out,
        .usage = server->callbacks.usage ? server->callbacks.usage(server->callbacks.context) : (hit_usage){0},
        .play = now.play,
    };
    server->work += server->rooms.count + HIT_BUCKETS;
    void *slowest = hit_arena_take(call->scratch, 1, sizeof now.slowest);
    if (slowest) result->slowest = (hit_list){memcpy(slowest, now.slowest, sizeof now.slowest), now.slowest_count};
    bool allocated = slowest && summarize(&counters->tick_ms, call->scratch, &result->tick_ms) &&
                     summarize(&counters->delay_ms, call->scratch, &result->delay_ms);
    return allocated || hit_fail_no_memory(call->error);
}

static const hit_field bucket_fields[] = {
    {HIT_FIELD(bucket, bound, number), .doc = "The longest time in it. Each is about 2% above the one before."},
    {HIT_FIELD(bucket, count, integer), .doc = "How many fell in it."},
    {0},
};
static const hit_table bucket_table = {"bucket", bucket_fields, sizeof(bucket)};

static const hit_field durations_fields[] = {
    {HIT_FIELD(durations, p50, number), .doc = "The median, in milliseconds."},
    {HIT_FIELD(durations, p99, number), .doc = "The 99th percentile."},
    {HIT_FIELD(durations, max, number), .doc = "The longest."},
    {HIT_FIELD(durations, buckets, list), HIT_LIST_OF(record, .table = &bucket_table),
     .doc = "Those that are not empty. Subtract two readings to get the time between them."},
    {0},
};
static const hit_table durations_table = {"durations", durations_fields, sizeof(durations)};

static const hit_field load_fields[] = {
    {HIT_FIELD(hit_world_load, world, text), .doc = "Its name."},
    {HIT_FIELD(hit_world_load, load, number), .doc = "The share of a core that it took over the last few seconds."},
    {HIT_FIELD(hit_world_load, tick_ms, number), .doc = "How long its latest step took."},
    {0},
};
static const hit_table load_table = {"load", load_fields, sizeof(hit_world_load)};

#define STAT(member, type) HIT_FIELD(stats_result, member, type)
#define USAGE(member, type) HIT_FIELD_AT(#member, stats_result, usage.member, type)
#define PLAY(member, type) HIT_FIELD_AT(#member, stats_result, play.member, type)
static const hit_field stats_fields[] = {
    {STAT(uptime, number), .doc = "Seconds. Totals count from the start."},
    {STAT(connections, integer), .doc = "Open now."},
    {STAT(worlds, integer), .doc = "There now."},
    {STAT(players, integer), .doc = "In all worlds; those who linger too."},
    {STAT(ticks, integer), .doc = "Steps of real-time worlds."},
    {STAT(late_ticks, integer), .doc = "Those begun more than a tick after their deadline."},
    {STAT(slipped_ticks, integer), .doc = "Those left out by worlds that could not catch up."},
    {STAT(slowest, list), HIT_LIST_OF(record, .table = &load_table), .doc = "The five worlds with the highest `load`."},
    {STAT(tick_ms, record), .table = &durations_table, .doc = "How long each took, less the writing to sockets."},
    {STAT(delay_ms, record), .table = &durations_table, .doc = "How long after its deadline each began."},
    {USAGE(cpu_seconds, number), .doc = "Of the whole process, user and system."},
    {USAGE(memory, integer), .doc = "Bytes resident now."},
    {STAT(bytes_in, integer), .doc = "Of messages, without the transports' own."},
    {STAT(bytes_out, integer), .doc = "The same."},
    {PLAY(shots, integer), .doc = "That players fired."},
    {PLAY(clamps, integer), .doc = "Shots that asked to rewind further than allowed."},
    {PLAY(corrections, integer), .doc = "Moves that failed, for speed or a wall."},
    {0},
};

const hit_method hit_stats_methods[] = {
    {"stats", HIT_FOR_TRUSTED, 0, stats, NULL, HIT_TABLE(stats_fields, stats_result),
     "The load on the whole server. It is 403 with a token for one world."},
    {0},
};
