#include "api/server.h"

#include "api/connection/scheduler.h"
#include "api/turns/clock.h"
#include "api/turns/settle.h"
#include "api/turns/turn.h"

#include <stdio.h>

static hit_bytes bytes_of(const hit_buffer *buffer) {
    return buffer ? (hit_bytes){buffer->bytes, buffer->size} : (hit_bytes){0};
}

bool hit_model_of_rules(const hit_buffer *rules, char *name, size_t size) {
    hit_rules *read = hit_rules_of_file(bytes_of(rules), &(hit_error){0});
    bool has_model = read && read->player.model.file;
    if (has_model) snprintf(name, size, "%s", read->player.model.file);
    hit_rules_destroy(read);
    return has_model;
}

static bool add_player_model(hit_server *server, hit_room *room, const hit_server_def *def, hit_error *error) {
    const char *name = room->match.rules->player.model.file;
    if (!name) return true;
    hit_cached_model *model = hit_cached_model_build(name, bytes_of(def->model), (hit_bytes){0}, error);
    bool added = model && hit_room_add_model(room, model, error);
    hit_model_cache_release(&server->models, model);
    return added || hit_fail_within(error, "%s: ", def->rules_name);
}

static bool open_default_world(hit_server *server, const hit_server_def *def, hit_error *error) {
    hit_rules *rules = hit_rules_of_file(bytes_of(def->rules), error);
    if (!rules) return hit_fail_within(error, "%s: ", def->rules ? def->rules_name : "rules");
    hit_cached_level *level =
        hit_cached_level_build(bytes_of(def->level), bytes_of(def->level_report), HIT_MAX_FILE_TRIANGLES, error);
    hit_room *room = NULL;
    if (level) {
        hit_level_cache_add(&server->levels, level, NULL);
        if (def->level_report) hit_server_log_warnings(server, def->level_name, level->report.warnings);
        hit_room_settings settings = HIT_DEFAULT_ROOM_SETTINGS;
        settings.history = hit_max(settings.history, hit_rules_longest_rewind(rules));
        room = hit_room_create(server, HIT_DEFAULT_WORLD, &settings, level, rules, error);
        if (room) rules = NULL;
        if (room && !hit_room_open(room, error)) room = NULL;
        hit_level_cache_release(&server->levels, level, server->now);
    } else {
        hit_fail_within(error, "%s: ", def->level_name);
    }
    hit_rules_destroy(rules);
    if (!room || !add_player_model(server, room, def, error)) return false;
    hit_room_settle(room);
    return true;
}

hit_server *hit_server_create(const hit_server_def *def, double now, hit_error *error) {
    hit_server *server = calloc(1, sizeof *server);
    if (!server) {
        hit_fail_no_memory(error);
        return NULL;
    }
    server->callbacks = def->callbacks;
    server->simd = def->simd;
    server->audience = def->audience;
    server->random = def->seed;
    server->unix_epoch = def->unix_epoch;
    server->now = server->counters.started_at = now;
    server->next_due = INFINITY;
    server->levels = (hit_level_cache){.keep = def->level_keep, .next_due = INFINITY};
    server->history.limit = (size_t)HIT_MAX_HISTORY_MIB << 20;
    server->history.world_limit = (size_t)HIT_MAX_WORLD_HISTORY_MIB << 20;
    TAILQ_INIT(&server->ready_rooms);
    hit_methods_index(server);
    if (def->secret) hit_buffer_append(&server->secret, def->secret->bytes, def->secret->size);

    bool allocated = !server->secret.failed &&
                     hit_pointers_reserve(&server->unauthenticated, HIT_MAX_UNAUTHENTICATED) &&
                     hit_pointers_reserve(&server->busy, HIT_MAX_CONNECTIONS) &&
                     hit_pointers_reserve(&server->wait_queue, HIT_MAX_CONNECTIONS);
    if (allocated ? open_default_world(server, def, error) : hit_fail_no_memory(error)) return server;
    hit_server_destroy(server);
    return NULL;
}

static void end_room(hit_room *room) {
    hit_seat *seat;
    TAILQ_FOREACH(seat, &room->seats, in_room) seat->ending = "the server has stopped";
    if (!room->is_closed) hit_room_close(room);
    hit_room_settle(room);
}

// Closed clients whose last calls were still to be served.
static void retire_clients(hit_pointers *queue) {
    while (queue->count > 0) {
        hit_client_end(queue->items[0], "the server has stopped");
        hit_client_retire(queue->items[0]);
    }
}

// False if a turn is still out.
static bool end_rooms(hit_server *server) {
    for (size_t i = server->rooms.count; i-- > 0;) {
        hit_room *room = server->rooms.items[i];
        if (!room->is_running) end_room(room);
    }
    for (hit_room *room = LIST_FIRST(&server->closed_rooms), *next; room; room = next) {
        next = LIST_NEXT(room, among_closed);
        if (!room->is_running) end_room(room);
    }
    retire_clients(&server->busy);
    retire_clients(&server->wait_queue);
    return server->rooms.count == 0 && LIST_EMPTY(&server->closed_rooms);
}

void hit_server_destroy(hit_server *server) {
    if (!server || !end_rooms(server)) return;
    hit_pointers_free(&server->rooms);
    hit_level_cache_expire(&server->levels, INFINITY);
    hit_pointers_free(&server->levels.levels);
    hit_pointers_free(&server->models);
    hit_pointers_free(&server->unauthenticated);
    hit_pointers_free(&server->busy);
    hit_pointers_free(&server->wait_queue);
    hit_spent_tokens_free(&server->spent_tokens);
    hit_buffer_free(&server->secret);
    hit_buffer_free(&server->previous_secret);
    hit_arena_free(&server->scratch);
    free(server);
}

static void time_out_unauthenticated(hit_server *server) {
    for (size_t i = 0; i < server->unauthenticated.count; i++) {
        hit_client *client = server->unauthenticated.items[i];
        double deadline = client->opened_at + HIT_HELLO_SECONDS + server->grace.seconds;
        if (deadline > server->now) {
            hit_server_expect(server, deadline);
            return;
        }
        hit_client_end(client, "no hello within the limit of %d s", HIT_HELLO_SECONDS);
    }
}

void hit_server_advance(hit_server *server, double now) {
    hit_server_observe(server, now);
    server->work = 0;
    if (server->next_due <= server->now) {
        server->next_due = INFINITY;
        for (size_t i = 0; i < server->rooms.count; i++) {
            hit_room *room = server->rooms.items[i];
            double due = room->is_running ? INFINITY : hit_room_due(room);
            if (due <= server->now) {
                hit_room_request_turn(room);
            } else {
                hit_server_expect(server, due);
            }
        }
        time_out_unauthenticated(server);
    }
    hit_server_start_turns(server);
    hit_level_cache_expire(&server->levels, server->now);
    hit_server_give_turns(server, server->work);
}

double hit_server_deadline(const hit_server *server) {
    double due = hit_min(server->next_due, server->levels.next_due);
    bool has_work = server->busy.count + server->wait_queue.count > 0 || !TAILQ_EMPTY(&server->ready_rooms);
    return has_work ? hit_min(server->now, due) : due;
}

void hit_level_job_run(hit_level_job *job) {
    if (!job->error.code && !job->is_current) job->run(job);
}

void hit_server_level_done(hit_server *server, hit_level_job *job, double now) {
    hit_server_observe(server, now);
    job->done(job);
}

void hit_server_set_unix_epoch(hit_server *server, double unix_epoch) { server->unix_epoch = unix_epoch; }
