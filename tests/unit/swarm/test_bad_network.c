// The client library against the whole server, in simulated time, through a bad network.
#include "api/server.h"
#include "protocol/json.h"
#include "swarm/players/aim.h"
#include "swarm/players/bot.h"

#include <stdlib.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { PLAYERS = 6, SECONDS = 60, FRAME_MS = 16, FRAMES_TO_A_SHOT = 31 };
enum { DATAGRAM_SIZE = 200 }; // so small that snapshots come in parts
static const double ROUND_TRIP = 0.09, JITTER = 0.025, LOSS = 0.03, SPEED = 7, EYE_HEIGHT = 1.6;

static const char level_json[] = "{\"colliders\": [], \"spawns\": [[0, 0, 0], [9, 0, 0], [0, 0, 9], [9, 2, 9]]}";
// The arm makes yaw matter, and the dead return so soon that a pair of snapshots can span the jump.
static const char rules_json[] = "{\"player\": {\"respawn\": 0.02, \"hitboxes\": ["
                                 "{\"shape\": \"capsule\", \"a\": [0, 0.3, 0], \"b\": [0, 1.1, 0], \"radius\": 0.3},"
                                 "{\"shape\": \"sphere\", \"center\": [0, 1.6, 0], \"radius\": 0.2},"
                                 "{\"shape\": \"box\", \"center\": [0.3, 1.2, 0.5], \"size\": [0.1, 0.1, 0.8]}]}}";
static const hit_hitbox hitboxes[] = {
    {{HIT_CAPSULE, .capsule = {{0, 0.3, 0}, {0, 1.1, 0}, 0.3}}},
    {{HIT_SPHERE, .sphere = {{0, 1.6, 0}, 0.2}}},
    {{HIT_BOX, .box = {{0.3, 1.2, 0.5}, {0.1, 0.1, 0.8}, {0, 0, 0, 1}}}},
};

typedef struct packet {
    struct packet *next;
    double due;
    size_t size;
    char bytes[];
} packet;

typedef struct lane {
    packet *queue; // by `due`
    double last_reliable;
} lane;

typedef struct player {
    struct simulation *all;
    hitd_client *client;
    hit_client *peer;
    lane up, down;
    int32_t entity;
    walker walker;
    int placings, wakes, shots_heard;
    bool woken;
} player;

typedef struct simulation {
    double now;
    dice dice;
    terrain terrain;
    hit_server *server;
    player players[PLAYERS];
    int shots, unchanged, hits, reordered;
} simulation;

typedef struct shot {
    player *shooter;
    int placings;
    double at[3];
    hit_ray ray;
    picture drawn;
    figure figures[PLAYERS];
} shot;

// What is reliable is resent until it gets through, and keeps its order. The rest may be lost, or overtaken.
static void sink(simulation *all, lane *way, const void *bytes, size_t size, bool reliable) {
    double due = all->now + ROUND_TRIP / 2 + dice_between(&all->dice, -JITTER, JITTER);
    while (dice_chance(&all->dice, LOSS)) {
        if (!reliable) return;
        due += ROUND_TRIP + 2 * JITTER;
    }
    if (reliable) due = way->last_reliable = fmax(due, way->last_reliable);
    packet *added = test_malloc(sizeof *added + size), **place = &way->queue;
    while (*place && (*place)->due <= due) place = &(*place)->next;
    *added = (packet){*place, due, size};
    memcpy(added->bytes, bytes, size);
    all->reordered += *place != NULL;
    *place = added;
}

static packet *take_due(lane *way, double now) {
    packet *first = way->queue;
    if (!first || first->due > now) return NULL;
    way->queue = first->next;
    return first;
}

static double read_clock(void *context) { return ((player *)context)->all->now; }

static void send_up(void *context, const void *bytes, size_t size, bool reliable) {
    player *self = context;
    sink(self->all, &self->up, bytes, size, reliable);
}

static void take_event(void *context, const char *event, const hitd_value *fields) {
    player *self = context;
    self->shots_heard += strcmp(event, "fired") == 0;
    if (strcmp(event, "correction") != 0) return;
    assert_string_equal(hitd_as_text(hitd_get(fields, "reason"), ""), "placed");
    assert_true(hitd_as_numbers(hitd_get(fields, "position"), HIT_XYZ(self->walker.feet), 3));
    self->placings++;
}

static void take_join(void *context, const hitd_value *result, const hitd_error *error) {
    assert_null(error);
    ((player *)context)->entity = (int32_t)hitd_as_integer(hitd_get(result, "entity"), 0);
}

static void check_verdict(const shot *fired, const hitd_value *result) {
    simulation *all = fired->shooter->all;
    double at[3];
    assert_true(hitd_as_numbers(hitd_get(result, "at"), at, 3));
    all->shots++;
    if (at[0] != fired->at[0] || at[1] != fired->at[1] || at[2] != fired->at[2]) return;
    hitd_hit hit = hitd_as_hit(hitd_item(hitd_get(result, "hits"), 0));
    all->unchanged++;
    all->hits += hit.found;
    if (!judge_allows(&fired->drawn, &all->terrain, &fired->ray, (verdict){hit.entity, hit.found ? hit.hitbox : 0}))
        fail_msg("at %g s, a shot at [%g, %g, %g] did not get the verdict that was drawn", all->now, at[0], at[1],
                 at[2]);
}

static void take_verdict(void *context, const hitd_value *result, const hitd_error *error) {
    shot *fired = context;
    if (result) {
        check_verdict(fired, result);
    } else if (error->code >= HIT_INVALID && strcmp(error->subject, "dead") != 0) {
        assert_string_equal(error->subject, "placed");
        assert_true(fired->shooter->placings > fired->placings);
    }
    test_free(fired);
}

static void fire(player *self, hitd_view view) {
    shot *fired = test_malloc(sizeof *fired);
    *fired = (shot){self, self->placings, {view.at[0], view.at[1], view.at[2]}};
    fired->drawn.figures = fired->figures;
    for (const hitd_pose *pose = view.poses; pose < view.poses + view.count; pose++)
        if (pose->id != self->entity)
            fired->figures[fired->drawn.count++] =
                (figure){pose->id, pose_of(pose), hitboxes, sizeof hitboxes / sizeof *hitboxes};
    hit_vec3 eye = hit_add(self->walker.feet, hit_vec(0, EYE_HEIGHT, 0));
    fired->ray =
        (hit_ray){eye, aim_at_someone(&fired->drawn, NULL, &self->all->terrain, eye, &self->all->dice).direction, 200};
    hitd_value fields = HITD_MAP(
        {"weapon", hitd_text("rifle")}, {"position", hitd_numbers(HIT_XYZ(self->walker.feet), 3)},
        {"origin", hitd_numbers(HIT_XYZ(eye), 3)}, {"direction", hitd_numbers(HIT_XYZ(fired->ray.direction), 3)});
    assert_true(hitd_request(self->client, "fire", fields, take_verdict, fired, NULL));
}

static void play_frame(player *self, int frame) {
    hitd_view view = hitd_draw(self->client);
    if (!self->entity || view.count == 0) return;
    walker *body = &self->walker;
    body->yaw += dice_between(&self->all->dice, -0.1, 0.2);
    body->feet = hit_along(body->feet, heading_of(body->yaw), SPEED * FRAME_MS / 1000);
    assert_true(
        hitd_move(self->client, HIT_XYZ(body->feet), (double[]){0, sin(body->yaw / 2), 0, cos(body->yaw / 2)}, NULL));
    if (frame % FRAMES_TO_A_SHOT == 0) fire(self, view);
}

static void carry(player *self) {
    simulation *all = self->all;
    for (packet *next; (next = take_due(&self->up, all->now)); test_free(next))
        hit_client_receive_packet(self->peer, next->bytes, next->size, all->now);
    self->wakes += self->woken;
    while (self->woken) {
        hit_output out = hit_client_output(self->peer);
        self->woken = out.size > 0;
        if (!self->woken) break;
        sink(all, &self->down, out.bytes, out.size, !out.unreliable);
        hit_client_sent(self->peer, out.size);
    }
    for (packet *next; (next = take_due(&self->down, all->now)); test_free(next))
        assert_true(hitd_receive(self->client, next->bytes, next->size, NULL));
    assert_true(hitd_update(self->client, 0, NULL));
}

static void wake(void *context, void *link) {
    (void)context;
    ((player *)link)->woken = true;
}

static void ignore_log(void *context, const char *line) { (void)context, (void)line; }

static void start(simulation *all) {
    hit_buffer level = {0}, rules = {0};
    hit_error error;
    assert_true(hit_json_pack(level_json, strlen(level_json), &level, &error));
    assert_true(hit_json_pack(rules_json, strlen(rules_json), &rules, &error));
    hit_server_def def = {{.wake = wake, .log = ignore_log},
                          .level = &level,
                          .level_name = "level",
                          .rules = &rules,
                          .rules_name = "rules"};
    all->server = hit_server_create(&def, 0, &error);
    assert_non_null(all->server);
    hit_buffer_free(&level);
    hit_buffer_free(&rules);
    hitd_value empty = HITD_MAP({"colliders", hitd_array(NULL, 0)});
    assert_true(terrain_open(&all->terrain, &empty, NULL));
    for (player *each = all->players; each < all->players + PLAYERS; each++) {
        each->all = all;
        each->peer = hit_client_open(all->server, &(hit_client_def){each, "simulated", DATAGRAM_SIZE}, 0, &error);
        hit_client_set_round_trip(each->peer, ROUND_TRIP);
        each->client = hitd_open(&(hitd_options){.on_event = take_event, read_clock, send_up, each}, NULL);
        assert_true(hitd_request(each->client, "world.join", hitd_nil(), take_join, each, NULL));
    }
}

static void stop(simulation *all) {
    for (player *each = all->players; each < all->players + PLAYERS; each++) {
        hitd_close(each->client);
        hit_client_close(each->peer, all->now);
        while (each->up.queue) test_free(take_due(&each->up, INFINITY));
        while (each->down.queue) test_free(take_due(&each->down, INFINITY));
    }
    hit_server_destroy(all->server);
    terrain_close(&all->terrain);
}

static void shots_get_the_verdicts_that_their_clients_drew(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        simulation all = {.dice = {seed}};
        start(&all);
        for (int ms = 0; ms < 1000 * SECONDS; ms++) {
            all.now = ms / 1000.0;
            if (hit_server_deadline(all.server) <= all.now) hit_server_advance(all.server, all.now);
            for (int i = 0; i < PLAYERS; i++) {
                carry(&all.players[i]);
                if (ms % FRAME_MS == i) play_frame(&all.players[i], ms / FRAME_MS + 5 * i);
            }
        }
        print_message("seed %d: %d shots, %d unchanged, of which %d hit\n", (int)seed, all.shots, all.unchanged,
                      all.hits);
        assert_true(all.shots > 500 && all.unchanged >= 0.9 * all.shots);
        assert_true(all.hits > all.unchanged / 2 && all.hits < all.unchanged && all.reordered > 1000);
        // Others' shots are heard, yet cost no packet: 20 a second are for snapshots, and a few for its own news.
        assert_true(all.players[0].shots_heard > 0.9 * all.shots && all.players[0].wakes < 27 * SECONDS);
        stop(&all);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shots_get_the_verdicts_that_their_clients_drew)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
