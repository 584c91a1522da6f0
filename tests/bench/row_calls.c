// Single `raycast` requests for eye-level rays on each map, to a real server over TCP, with 1,024 in flight. The time
// is the server's user and system time for one. The peer is a bare libuv server that is sent the same bytes in the same
// way, and only echoes them. hitd's answers are held to the engine's own, and the echo's to what was sent.
//
// What the peer costs is all in its system calls, so the row runs two clients. One writes each request by itself, as a
// game that calls wherever it needs an answer does. The other writes all that it has room for at once.
#include "client/codec.h"
#include "peer_echo.h"
#include "protocol/frame.h"
#include "protocol/pack.h"
#include "rows.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum { IN_FLIGHT = 1024, READ_SIZE = 256 << 10 };

typedef struct requests {
    size_t count;
    size_t a_write; // at most
    hit_buffer bytes;
    size_t *starts; // one more than `count`
} requests;

typedef struct caller {
    const requests *requests;
    int socket;
    clockid_t clock;
    hit_buffer replies;
} caller;

static void pack_call(hit_buffer *out, size_t id, const char *method, hitd_value fields) {
    hit_pack_request(out, (int64_t)id, method);
    hitd_encode(&fields, out);
}

static void pack_requests(requests *self, const hit_ray *rays) {
    self->starts = test_allocate(self->count + 1, sizeof *self->starts);
    for (size_t i = 0; i < self->count; i++) {
        pack_call(&self->bytes, i, "raycast",
                  HITD_MAP({"origin", bench_vector(rays[i].origin)}, {"direction", bench_vector(rays[i].direction)},
                           {"max_distance", hitd_number(rays[i].max_distance)}));
        self->starts[i + 1] = self->bytes.size;
    }
}

static void write_bytes(const caller *self, const char *bytes, size_t size) {
    if (send(self->socket, bytes, size, MSG_NOSIGNAL) != (ssize_t)size) bench_fail("calls: cannot write");
}

// Waits for more bytes. Returns how many further messages are then whole, and moves `scanned` past them.
static size_t read_replies(caller *self, size_t *scanned) {
    hit_buffer *replies = &self->replies;
    ssize_t size = -1;
    if (hit_buffer_reserve(replies, READ_SIZE)) size = read(self->socket, replies->bytes + replies->size, READ_SIZE);
    if (size <= 0) bench_fail("calls: cannot read");
    replies->size += (size_t)size;
    for (size_t count = 0;; count++) {
        hit_frame frame = {0};
        if (hit_frame_scan(&frame, replies->bytes + *scanned, replies->size - *scanned, READ_SIZE) != HIT_FRAME_WHOLE)
            return count;
        *scanned += frame.size;
    }
}

static double make_calls(void *context) {
    caller *self = context;
    const requests *all = self->requests;
    hit_buffer_clear(&self->replies);
    double start = bench_read_clock(self->clock);
    for (size_t sent = 0, answered = 0, scanned = 0; answered < all->count; answered += read_replies(self, &scanned)) {
        for (size_t end = MIN(answered + IN_FLIGHT, all->count); sent < end;) {
            size_t next = MIN(sent + all->a_write, end);
            write_bytes(self, all->bytes.bytes + all->starts[sent], all->starts[next] - all->starts[sent]);
            sent = next;
        }
    }
    return (bench_read_clock(self->clock) - start) / (double)all->count;
}

static void join(caller *self) {
    hit_buffer calls = {0};
    pack_call(&calls, 0, "hello",
              HITD_MAP({"protocol", hitd_integer(HIT_PROTOCOL)}, {"role", hitd_text("host")},
                       {"events", hitd_boolean(false)}));
    pack_call(&calls, 0, "world.join", hitd_nil());
    write_bytes(self, calls.bytes, calls.size);
    for (size_t answered = 0, scanned = 0; answered < 2;) answered += read_replies(self, &scanned);
    hit_buffer_free(&calls);
}

static void read_answers(const hit_buffer *replies, size_t count, bench_answer *answers) {
    hit_arena arena = {0};
    for (size_t i = 0, at = 0; i < count; i++) {
        hit_frame frame = {0};
        hit_frame_scan(&frame, replies->bytes + at, replies->size - at, READ_SIZE);
        hitd_value reply;
        if (!hitd_decode(replies->bytes + at, frame.size, &arena, &reply)) bench_fail("calls: a reply is broken");
        const hitd_value *hits = hitd_get(hitd_item(&reply, 3), "hits");
        if (!hits || hitd_as_integer(hitd_item(&reply, 1), -1) != (int64_t)i)
            bench_fail("calls: request %zu was not answered in its turn", i);
        hitd_hit hit = hitd_as_hit(hitd_item(hits, 0));
        answers[i] = (bench_answer){hit.found ? (float)hit.distance : INFINITY, hit.entity};
        at += frame.size;
        hit_arena_reset(&arena);
    }
    hit_arena_free(&arena);
}

static bench_result measure(const bench_options *options, const bench_map *map, requests all) {
    hit_ray *rays = bench_eye_level_rays(map, all.count);
    pack_requests(&all, rays);
    peer_echo echo = peer_echo_start();
    bench_server server = bench_server_start(options, "--level", map->path);
    caller ours = {&all, bench_dial(bench_server_port(&server, BENCH_TCP)), server.clock};
    caller theirs = {&all, echo.socket, echo.clock};
    join(&ours);
    bench_runner runners[] = {{make_calls, &ours}, {make_calls, &theirs}};
    bench_race(options, runners, 2);

    bench_answer *answers = test_allocate(all.count, sizeof *answers);
    read_answers(&ours.replies, all.count, answers);
    bench_check_by_engine(options, map, rays, answers, all.count);
    if (theirs.replies.size != all.bytes.size || memcmp(theirs.replies.bytes, all.bytes.bytes, all.bytes.size) != 0)
        bench_fail("calls: the echo changed the bytes");
    bench_result result = {runners[0].seconds, runners[1].seconds, bench_hash(0, answers, all.count * sizeof *answers)};
    snprintf(result.note, sizeof result.note, "%zu bytes in, %zu out", all.bytes.size / all.count,
             ours.replies.size / all.count);

    close(ours.socket);
    bench_server_stop(&server);
    peer_echo_stop(&echo);
    hit_buffer_free(&ours.replies);
    hit_buffer_free(&theirs.replies);
    hit_buffer_free(&all.bytes);
    free(all.starts);
    free(answers);
    free(rays);
    return result;
}

static bench_result write_each(const bench_options *options, const bench_map *map) {
    return measure(options, map, (requests){.count = 30000, .a_write = 1});
}

static bench_result write_together(const bench_options *options, const bench_map *map) {
    return measure(options, map, (requests){.count = 200000, .a_write = IN_FLIGHT});
}

void bench_calls(const bench_options *options) {
    bench_each_map(options, "a call, written alone", write_each);
    bench_each_map(options, "a call, written with others", write_together);
}
