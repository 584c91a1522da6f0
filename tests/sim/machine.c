#include "machine.h"

#include "audit.h"
#include "network.h"
#include "support/faults.h"

static void wake(void *context, void *link) { (void)context, (void)link; }

static void log_line(void *context, const char *line) {
    sim *self = context;
    sim_mix_bytes(&self->hash, line, strlen(line));
    if (self->options.traces) printf("%.3f log: %s\n", self->now, line);
}

static void queue_job(sim *self, sim_job job) {
    if (self->job_count == SIM_MOST_JOBS) sim_fail(self, "more jobs are out than there have been connections");
    bool is_late = !self->is_calm && sim_chance(self, 0.15);
    if (is_late && job.level) sim_note(self, SIM_LATE_LEVELS);
    job.due = self->now + (is_late ? sim_between(self, 0.1, 1) : 0);
    self->jobs[self->job_count++] = job;
}

static void load_level(void *context, hit_level_job *job) { queue_job(context, (sim_job){.level = job}); }
static void cast_rays(void *context, hit_ray_job *job) { queue_job(context, (sim_job){.rays = job}); }

// Worlds run in any order, and input goes on coming while they are away.
static void run_turn(void *context, hit_turn *turn) {
    sim *self = context;
    if (self->job_count == SIM_MOST_JOBS) sim_fail(self, "more turns are out than there have been worlds");
    bool is_late = !self->is_calm && sim_chance(self, 0.03);
    if (is_late) sim_note(self, SIM_LATE_TURNS);
    size_t place = sim_below(self, ++self->job_count);
    self->jobs[self->job_count - 1] = self->jobs[place];
    self->jobs[place] = (sim_job){.turn = turn, self->now + (is_late ? random_scale(&self->random, 0.005, 0.5) : 0)};
}

static double read_clock(void *context) { return ((const sim *)context)->now; }

static hit_record_queue *open_recording(void *context, const char *world) {
    (void)world;
    sim *self = context;
    hit_record_queue **queues = realloc(self->queues, (self->queue_count + 1) * sizeof(hit_record_queue *));
    if (!queues) return NULL;
    self->queues = queues;
    hit_record_queue *queue = malloc(sizeof *queue);
    if (!queue) return NULL;
    *queue = (hit_record_queue){.backlog = &self->backlog};
    return queues[self->queue_count++] = queue;
}

// Most entries allocate little, so the early allocations are the likeliest to fail.
static void enter(sim *self, double fault_chance) {
    self->entries++;
    if (self->is_calm || !sim_chance(self, fault_chance)) return;
    int64_t first = (int64_t)random_scale(&self->random, 1, sim_chance(self, 0.5) ? 8 : 128);
    faults_arm(first, sim_chance(self, 0.3));
}

static void count_faults(sim *self, sim_count kind) {
    int64_t failed = faults_disarm();
    self->tally->counts[kind] += failed;
    if (failed && self->options.traces) printf("%.3f %lld allocations failed\n", self->now, (long long)failed);
}

// The witness hears first, since the other audits rely on what it has.
static void leave(sim *self, sim_count kind) {
    count_faults(self, kind);
    self->news = self->refusals = 0;
    size_t open = 0;
    for (size_t i = 0; i < self->client_count; i++) open += self->clients[i].link.client != NULL;
    self->has_ghosts &= self->server->client_count > open;
    network_read(self, &self->clients[0]);
    watches_update(self);
    for (size_t i = 1; i < self->client_count; i++) network_read(self, &self->clients[i]);
}

void machine_start(sim *self) {
    hit_server_def def = {{self, load_level, wake, log_line, read_clock},
                          self->options.is_repeat ? hit_simd_at(0) : hit_simd_best(),
                          random_bits(&self->random),
                          .level = &self->stage.level,
                          .level_name = "yard",
                          .rules = &self->stage.rules,
                          .model = &self->stage.model,
                          .rules_name = "rules",
                          .secret = self->secret.size > 0 ? &self->secret : NULL};
    if (sim_chance(self, 0.5)) def.callbacks.open_recording = open_recording;
    if (sim_chance(self, 0.5)) def.callbacks.cast_rays = cast_rays;
    if (sim_chance(self, 0.6)) def.callbacks.run_turn = run_turn;
    self->backlog.limit = sim_chance(self, 0.2) ? 60000 : SIZE_MAX;
    while (!self->server) {
        hit_error error;
        enter(self, self->call_faults > 0 ? 0.7 : 0);
        self->server = hit_server_create(&def, self->now, &error);
        count_faults(self, SIM_CALL_FAULTS);
        if (!self->server && error.code != HIT_FULL) sim_fail(self, "the server did not start: %s", error.text);
    }
}

void machine_connect(sim *self, sim_client *client) {
    hit_error error;
    enter(self, client->kind == SIM_WITNESS ? 0 : self->call_faults);
    client->link.client =
        hit_client_open(self->server, &(hit_client_def){client, "sim", client->link.datagram_size}, self->now, &error);
    if (client->link.client && sim_chance(self, 0.7))
        hit_client_set_round_trip(client->link.client, 2 * client->link.latency);
    leave(self, SIM_CALL_FAULTS);
}

void machine_disconnect(sim *self, sim_client *client) {
    self->has_ghosts |= client->link.client->busy_seats > 0 || client->link.client->inbox.buffer.size > 0;
    if (client->kind == SIM_WITNESS || self->has_ghosts) watches_end(self);
    enter(self, self->call_faults);
    hit_client_close(client->link.client, self->now);
    network_forget(&client->link);
    leave(self, SIM_CALL_FAULTS);
}

static void forget_served(sim_link *link) {
    if (!link->client || !hit_client_is_served(link->client)) return;
    link->unserved = 0;
    link->unserved_moves = false;
}

void machine_deliver(sim *self, sim_client *client, const sim_parcel *parcel) {
    sim_link *link = &client->link;
    link->unserved += parcel->messages;
    link->unserved_moves |= parcel->carries_move;
    sim_suspicion suspicion = refusals_suspect(self, client);
    enter(self, client->kind == SIM_WITNESS ? 0 : self->call_faults);
    (link->datagram_size ? hit_client_receive_packet : hit_client_receive)(link->client, parcel->bytes.bytes,
                                                                           parcel->bytes.size, self->now);
    leave(self, SIM_CALL_FAULTS);
    refusals_judge(self, suspicion);
    forget_served(link);
}

// The only client that the server has work for, if no tick or timeout is due either; else NULL.
static sim_client *sole_worker(sim *self) {
    sim_client *worker = NULL;
    for (sim_client *client = self->clients; client < self->clients + self->client_count; client++) {
        if (client->link.unserved == 0 && !client->link.garbled) continue;
        if (worker) return NULL;
        worker = client;
    }
    return self->server->next_due > self->now ? worker : NULL;
}

static void advance(sim *self) {
    sim_suspicion suspicion = refusals_suspect(self, sole_worker(self));
    enter(self, self->tick_faults);
    hit_server_advance(self->server, self->now);
    leave(self, SIM_TICK_FAULTS);
    refusals_judge(self, suspicion);
    for (size_t i = 0; i < self->client_count; i++) forget_served(&self->clients[i].link);
}

static void finish_level(sim *self, hit_level_job *job) {
    const hit_buffer *level = job->is_model ? &self->stage.model : &self->stage.level;
    if (job->file && strcmp(job->file, "missing") == 0) {
        hit_fail(&job->error, HIT_UNKNOWN, "level: there is no such file");
    } else if (job->cached && sim_chance(self, 0.8)) {
        job->is_current = true;
    } else if (job->file) {
        hit_buffer_append(&job->map, level->bytes, strcmp(job->file, "torn") == 0 ? level->size / 2 : level->size);
    }
    enter(self, self->call_faults > 0 ? 0.3 : 0);
    hit_level_job_run(job);
    if (job->error.code) sim_note(self, SIM_FAILED_LEVELS);
    hit_server_level_done(self->server, job, self->now);
    leave(self, SIM_TICK_FAULTS);
}

static void finish_rays(sim *self, hit_ray_job *job) {
    enter(self, self->tick_faults);
    while (hit_ray_job_run(job)) continue;
    hit_server_rays_done(self->server, job, self->now);
    leave(self, SIM_TICK_FAULTS);
}

static void finish_turn(sim *self, hit_turn *turn) {
    enter(self, self->tick_faults);
    hit_turn_run(turn);
    hit_server_turn_done(self->server, turn, self->now);
    leave(self, SIM_TICK_FAULTS);
}

static void finish_jobs(sim *self, double until) {
    for (size_t i = self->job_count; i-- > 0;) {
        sim_job job = self->jobs[i];
        if (job.due > until) continue;
        self->jobs[i] = self->jobs[--self->job_count];
        if (job.level) {
            finish_level(self, job.level);
        } else if (job.turn) {
            finish_turn(self, job.turn);
        } else {
            finish_rays(self, job.rays);
        }
    }
}

void machine_turn(sim *self) {
    finish_jobs(self, self->now);
    for (size_t turns = 1 + sim_below(self, 4); turns > 0 && hit_server_deadline(self->server) <= self->now; turns--) {
        advance(self);
        if (sim_chance(self, 0.7)) finish_jobs(self, self->now);
    }
    for (sim_client *client = self->clients; client < self->clients + self->client_count; client++) {
        const char *reason = client->link.client ? hit_client_closing(client->link.client) : NULL;
        if (!reason) continue;
        log_line(self, reason);
        sim_note(self, SIM_ENDED);
        machine_disconnect(self, client);
    }
}

void machine_stop(sim *self) {
    for (size_t i = self->client_count; i-- > 0;) {
        if (self->clients[i].link.client) machine_disconnect(self, &self->clients[i]);
    }
    while (self->job_count > 0) finish_jobs(self, INFINITY);
    hit_server_destroy(self->server);
    for (size_t i = 0; i < self->queue_count; i++) {
        hit_record_queue *queue = self->queues[i];
        if (!self->options.is_repeat) replay_judge(self, queue);
        sim_mix_bytes(&self->hash, queue->records.bytes, queue->records.size);
        hit_blob_release(queue->level);
        hit_buffer_free(&queue->records);
        free(queue);
    }
    free(self->queues);
}
