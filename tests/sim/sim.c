#include "sim.h"

#include "clients.h"
#include "machine.h"
#include "network.h"
#include "support/faults.h"
#include "support/memory.h"

#include <stdarg.h>

enum { STEPS = 300, MOST_CALM_STEPS = 3000 };
static const double LONGEST_STEP = 0.016; // seconds

const char *const sim_world_names[SIM_WORLDS] = {HIT_DEFAULT_WORLD, "live", "manual", "idle"};

void sim_fail(const sim *self, const char *format, ...) {
    fflush(stdout);
    fprintf(stderr, "at %.3f s: ", self->now);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

static void add_clients(sim *self, sim_kind kind, size_t fewest, size_t most) {
    for (size_t count = fewest + sim_below(self, most - fewest + 1); count > 0; count--)
        self->clients[self->client_count++] = (sim_client){kind, sim_below(self, SIM_IDLE_WORLD)};
}

// Each seed has troubles of its own kind, since a run that had them all at once would get nowhere.
static void set_the_scene(sim *self) {
    if (sim_chance(self, 0.6)) self->call_faults = random_scale(&self->random, 0.02, 0.6);
    if (sim_chance(self, 0.6)) self->tick_faults = random_scale(&self->random, 0.05, 0.8);
    self->wants_crowd = sim_chance(self, 0.01);
    static const char secret[] = "a secret of thirty-two bytes or more";
    if (sim_chance(self, 0.4)) hit_buffer_append(&self->secret, secret, sizeof secret - 1);
    stage_build(&self->stage, &self->random);
    add_clients(self, SIM_WITNESS, 1, 1);
    add_clients(self, SIM_HOST, 1, 2);
    add_clients(self, SIM_SPECTATOR, 0, 2);
    add_clients(self, SIM_PLAYER, 2, sim_chance(self, 0.1) ? 14 : 7);
    add_clients(self, SIM_CHEAT, 1, 3);
    add_clients(self, SIM_VANDAL, 0, 2);
}

static void step(sim *self) {
    self->now += sim_between(self, 0, LONGEST_STEP);
    if (!self->is_calm && sim_chance(self, 0.004)) {
        self->now += random_scale(&self->random, 0.05, 20);
        sim_note(self, SIM_STALLS);
    }
    for (sim_client *client = self->clients; client < self->clients + self->client_count; client++) {
        if (!self->is_calm) client_act(self, client);
        network_deliver(self, client);
        network_read(self, client);
    }
    hit_server_end_turn(self->server);
    machine_turn(self);
}

static const sim_client *find_unanswered(const sim *self) {
    for (const sim_client *client = self->clients; client < self->clients + self->client_count; client++) {
        if (client->link.unanswered_count > 0 && !client->link.garbled) return client;
    }
    return NULL;
}

// Once nothing more goes wrong, every request must be answered, or its connection ended.
static void calm_down(sim *self) {
    self->is_calm = true;
    for (int i = 0; i < MOST_CALM_STEPS && find_unanswered(self); i++) step(self);
    const sim_client *client = find_unanswered(self);
    if (client)
        sim_fail(self, "order: client %td never got an answer to %s", client - self->clients,
                 client->link.unanswered->method);
}

uint64_t sim_run(sim_options options, sim_tally *tally) {
    faults_set_garbage(options.is_repeat ? 0xff : 0x55);
    sim *self = test_allocate(1, sizeof *self);
    int64_t blocks = faults_live_blocks();
    *self = (sim){options, tally, {options.seed}};
    if (!msgpack_zone_init(&self->zone, MSGPACK_ZONE_CHUNK_SIZE)) abort();
    set_the_scene(self);
    machine_start(self);
    for (int i = 0; i < STEPS; i++) step(self);
    // The rest stop short, with calls and jobs under way.
    if (sim_chance(self, 0.7)) calm_down(self);
    machine_stop(self);

    stage_free(&self->stage);
    hit_buffer_free(&self->secret);
    hit_buffer_free(&self->fields.pairs);
    msgpack_zone_destroy(&self->zone);
    if (faults_live_blocks() != blocks)
        sim_fail(self, "memory: %lld blocks leaked", (long long)(faults_live_blocks() - blocks));
    uint64_t hash = self->hash;
    free(self);
    return hash;
}
