#include "api/methods/world_create.h"
#include "api/methods/skeletons/model_load.h"
#include "api/turns/settle.h"
#include "base/array.h"
#include "base/container.h"

#include <stdio.h>

enum { MOST_ENTITIES_ON_LOOP = 1024 }; // of a level; more are spawned by a second job

typedef struct create_fields {
    const char *world, *level_of;
    hit_bytes level, rules;
    hit_list spawns;
    hit_room_settings settings;
} create_fields;

typedef struct create_result {
    const char *world;
    int64_t tick;
    hit_list warnings;
} create_result;

typedef struct creation {
    hit_job job;
    hit_level_job loading;
    hit_server *server;
    bool is_abandoned;
    hit_room_settings settings;
    hit_rules *rules;
    hit_model_load *model; // the players', once the level has come; or NULL
    hit_cached_level *level;
    hit_room *room;         // or NULL: made, and not yet open
    bool creates_room;      // the job is for that, and the level has come
    hit_cached_level *base; // or NULL: the file's level as it was last read, or the one that gets other spawns
    hit_bytes inline_map;   // in `loading.map`
    hit_buffer spawns;      // of hit_vec3
    char world[HIT_MAX_NAME + 1], file[HIT_MAX_NAME + 1];
} creation;

static creation *creation_of(hit_level_job *job) { return HIT_CONTAINER_OF(job, creation, loading); }

static void destroy(hit_job *job) {
    creation *self = (creation *)job;
    self->is_abandoned = true;
    hit_model_load_end(self->model);
    self->model = NULL;
    if (job->waits) return; // until the service hands it back
    hit_room_discard(self->room);
    hit_level_cache_release(&self->server->levels, self->level, self->server->now);
    hit_level_cache_release(&self->server->levels, self->base, self->server->now);
    hit_rules_destroy(self->rules);
    hit_buffer_free(&self->loading.map);
    hit_buffer_free(&self->loading.report);
    hit_buffer_free(&self->spawns);
    free(self);
}

static void create_room(creation *self) {
    self->room =
        hit_room_create(self->server, self->world, &self->settings, self->level, self->rules, &self->loading.error);
    if (self->room) self->rules = NULL;
}

static void build(hit_level_job *job) {
    creation *self = creation_of(job);
    hit_error *error = &job->error;
    if (self->creates_room) {
        create_room(self);
    } else if (job->file) {
        self->level = hit_cached_level_build(hit_buffer_bytes(&job->map), hit_buffer_bytes(&job->report),
                                             HIT_MAX_FILE_TRIANGLES, error);
        if (!self->level) hit_fail_within(error, "level: %s: ", job->file);
    } else if (self->base) {
        hit_list spawns = {self->spawns.bytes, HIT_COUNT(hit_vec3, self->spawns)};
        self->level = hit_cached_level_with_spawns(self->base, spawns, error);
    } else {
        self->level = hit_cached_level_build(self->inline_map, (hit_bytes){0}, HIT_MAX_INLINE_TRIANGLES, error);
        if (!self->level) hit_fail_below(error, "level");
    }
    hit_buffer_free(&job->map);
}

static void take_back(hit_level_job *job) {
    creation *self = creation_of(job);
    hit_server *server = self->server;
    self->job.waits = false;
    if (self->is_abandoned) {
        destroy(&self->job);
        return;
    }
    if (self->level && !self->creates_room) {
        hit_level_cache_add(&server->levels, self->level, job->file);
        if (job->file) hit_server_log_warnings(server, job->file, self->level->report.warnings);
    } else if (job->is_current) {
        self->level = self->base;
        self->base = NULL;
    }
    hit_job_wake(&self->job);
}

#define NEW_LEVEL_JOB ((hit_level_job){.run = build, .done = take_back})

static hit_room *open_room(creation *self, hit_call *call) {
    hit_room *room = self->room;
    self->room = NULL;
    if (!hit_room_open(room, call->error)) return NULL;
    hit_seat *seat = hit_seat_open(room, call->client);
    bool is_ready =
        seat && (!self->model || hit_room_add_model(room, self->model->model, call->error)) && hit_room_attach(seat);
    if (!is_ready) {
        hit_room_close(room);
        hit_fail_no_memory(call->error);
    }
    hit_room_settle(room);
    return is_ready ? room : NULL;
}

// It leaves the call unfinished while the players' model loads.
static bool prepare_model(creation *self, hit_call *call) {
    hit_player_rules *players = &self->rules->player;
    if (!players->model.file) return true;
    if (!self->model) {
        self->model = hit_model_load_create(call->server, &self->job, players->model.file);
        if (!self->model) return hit_fail_no_memory(call->error);
        hit_model_load_start(self->model);
        return call->unfinished = true;
    }
    if (self->model->model)
        return hit_player_model_bind(&players->model, self->model->model->model, players->standing.eye, call->error) ||
               hit_fail_within(call->error, "rules.");
    *call->error = self->model->loading.error;
    return hit_fail_within(call->error, "rules.player.");
}

static void start_room(creation *self, hit_call *call) {
    self->creates_room = true;
    if (hit_level_contents(self->level->level)->entity_count <= MOST_ENTITIES_ON_LOOP) {
        create_room(self);
        return;
    }
    hit_buffer_free(&self->loading.map);
    hit_buffer_free(&self->loading.report);
    self->loading = NEW_LEVEL_JOB;
    call->unfinished = self->job.waits = true;
    call->server->callbacks.load_level(call->server->callbacks.context, &self->loading);
}

static bool resume(hit_job *job, hit_call *call) {
    creation *self = (creation *)job;
    call->unfinished = job->waits;
    if (job->waits) return true;
    if (self->level && !self->creates_room) {
        if (!prepare_model(self, call)) return false;
        if (!call->unfinished) start_room(self, call);
        if (call->unfinished) return true;
    }
    if (!self->room) {
        *call->error = self->loading.error;
        return call->error->code ? false : hit_fail(call->error, HIT_FULL, "level: was not built");
    }
    uint64_t random = call->server->random;
    const hit_room *room = open_room(self, call);
    if (!room) {
        call->server->random = random;
        return false;
    }
    *(create_result *)call->result = (create_result){self->world, room->match.tick, hit_room_warnings(room)};
    return true;
}

static bool name_file(creation *self, hit_call *call, hit_reader *reader) {
    static const hit_field name = {.type = &hit_type_text, .range = {1, HIT_MAX_NAME}};
    const char *file;
    if (!name.type->read(reader, &name, &file)) return hit_fail_within(call->error, "level");
    snprintf(self->file, sizeof self->file, "%s", file);
    self->loading.file = self->file;
    self->base = hit_level_cache_take(&call->server->levels, file);
    self->loading.cached = self->base ? &self->base->report : NULL;
    self->job.waits = true;
    return true;
}

static bool share_level(creation *self, hit_call *call, const create_fields *given) {
    if (!hit_call_may_use(call, given->level_of)) return false;
    const hit_room *room = hit_room_find(call->server, given->level_of);
    if (!room) return hit_fail(call->error, HIT_UNKNOWN, "level_of: there is no world \"%s\"", given->level_of);
    room->level->refcount++;
    if (given->spawns.count == 0) {
        self->level = room->level;
        return true;
    }
    self->base = room->level;
    hit_buffer_append(&self->spawns, given->spawns.items, given->spawns.count * sizeof(hit_vec3));
    self->job.waits = !self->spawns.failed;
    return self->job.waits || hit_fail_no_memory(call->error);
}

// Finds the level, or else makes ready to load it.
static bool prepare_level(creation *self, hit_call *call, const create_fields *given) {
    if (given->level_of) return share_level(self, call, given);
    hit_bytes level = given->level;
    if (level.size == 0) {
        hit_buffer empty = {0};
        hit_level_map_write(&empty, &(hit_level_def){0});
        self->level =
            empty.failed ? NULL : hit_cached_level_build(hit_buffer_bytes(&empty), (hit_bytes){0}, 0, call->error);
        hit_buffer_free(&empty);
        if (self->level) hit_level_cache_add(&call->server->levels, self->level, NULL);
        return self->level || hit_fail_no_memory(call->error);
    }
    hit_reader reader = {level.bytes, level.bytes + level.size, call->scratch, call->error};
    if (hit_reader_peek(reader).kind == HIT_VALUE_STRING) return name_file(self, call, &reader);
    self->inline_map = level;
    self->job.waits = hit_call_keep(call, &self->inline_map, &self->loading.map);
    return self->job.waits;
}

bool hit_create_world(hit_call *call, void *fields) {
    const create_fields *given = fields;
    hit_server *server = call->server;
    if (!hit_call_may_use(call, given->world) || !hit_room_may_open(server, given->world, call->error)) return false;
    creation *self = calloc(1, sizeof *self);
    if (!self) return hit_fail_no_memory(call->error);
    *self = (creation){{resume, destroy}, NEW_LEVEL_JOB, .server = server, .settings = given->settings};
    snprintf(self->world, sizeof self->world, "%s", given->world);

    self->rules = hit_rules_create(given->rules, call->error);
    if (!self->rules) hit_fail_below(call->error, "rules");
    if (!self->rules || !prepare_level(self, call, given)) {
        destroy(&self->job);
        return false;
    }
    if (self->job.waits) server->callbacks.load_level(server->callbacks.context, &self->loading);
    return hit_call_start(call, &self->job);
}

static const char *const clocks[] = {"realtime", "manual", NULL};

#define SETTING(name, type) HIT_FIELD_AT(#name, create_fields, settings.name, type)
static const hit_field create_table[] = {
    {HIT_FIELD(create_fields, world, text), .required = true, .range = {1, HIT_MAX_NAME}, .doc = "409 if it is taken."},
    {HIT_FIELD(create_fields, level, any), .table = &hit_level_table, .optional = true,
     .doc = "Or a file's bare name in `--levels`. Without it the world is empty."},
    {HIT_FIELD(create_fields, level_of, text), .optional = true, .range = {1, HIT_MAX_NAME},
     .doc = "In place of `level`: a world whose level this one shares, whatever its size."},
    {HIT_FIELD(create_fields, spawns, list), HIT_LIST_OF(vector), .optional = true, .range = {1, HIT_MAX_SPAWNS},
     .doc = "With `level_of`: in place of that level's spawns."},
    {HIT_FIELD(create_fields, rules, any), .table = &hit_rules_table, .optional = true,
     .doc = "Omitted keys get the built-in defaults; `--rules` applies only to the world `default`."},
    {SETTING(tick_rate, amount), .range = {1, HIT_MAX_TICK_RATE}, .doc = "Ticks a second."},
    {SETTING(clock, choice), .choices = clocks, .doc = "A manual world moves only by `world.step`."},
    {SETTING(tick, integer), .range = {0, HIT_MAX_FIRST_TICK},
     .doc = "The number of its first tick, to count as the game does."},
    {SETTING(history, number), .range = {0, HIT_MAX_HISTORY_SECONDS}, .doc = "Seconds of the past that `at` can see."},
    {SETTING(idle_timeout, number), .range = {0, HIT_MAX_SECONDS},
     .doc = "Seconds with nobody attached after which the world ends; 0 means never."},
    {0},
};

static bool check_creation(void *record, hit_error *error) {
    const create_fields *fields = record;
    if (fields->level_of && fields->level.size > 0)
        return hit_fail(error, HIT_INVALID, ".level_of: cannot be given with level");
    return fields->level_of || fields->spawns.count == 0 ||
           hit_fail(error, HIT_INVALID, ".spawns: needs level_of; a level map has its own");
}

const hit_table hit_create_table = {NULL, create_table, sizeof(create_fields),
                                    &(const create_fields){.settings = HIT_DEFAULT_ROOM_SETTINGS}, check_creation};

static const hit_field created_table[] = {
    {HIT_FIELD(create_result, world, text), .doc = "Its name."},
    {HIT_FIELD(create_result, tick, integer), .doc = "Its first."},
    {HIT_FIELD(create_result, warnings, list), .item = &hit_warning_item,
     .doc = "What looks wrong in its level, for a person to read."},
    {0},
};
const hit_table hit_created_table = {NULL, created_table, sizeof(create_result)};
