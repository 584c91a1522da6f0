#include "api/methods/skeletons/models.h"

#include "api/methods/skeletons/model_load.h"
#include "api/record/recorder.h"

static bool fail_unknown(hit_call *call, const char *name) {
    return hit_fail(call->error, HIT_UNKNOWN, "model: the world uses none named \"%s\"", name);
}

static bool spawn_with(hit_call *call, hit_actor_def *def, const hit_cached_model *model) {
    hit_record_call(call);
    def->model = model ? model->model : NULL;
    def->model_name = model ? model->name : NULL;
    int32_t slot = hit_actor_spawn(call->match, def, call->error);
    if (slot == HIT_NO_SLOT) return false;
    *(int32_t *)call->result = hit_entity_in(call->match->world, slot).body->id;
    return true;
}

typedef struct spawning {
    hit_job job;
    hit_model_load *load;
    hit_buffer params;
} spawning;

static void destroy(hit_job *job) {
    spawning *self = (spawning *)job;
    hit_model_load_end(self->load);
    hit_buffer_free(&self->params);
    free(self);
}

static void launch(hit_job *job) { hit_model_load_start(((spawning *)job)->load); }

static bool read_again(const spawning *self, hit_call *call, hit_actor_def *def) {
    const char *ignored;
    call->params = (hit_bytes){self->params.bytes, self->params.size};
    hit_reader reader = {call->params.bytes, call->params.bytes + call->params.size, call->scratch, call->error};
    hit_reader_next(&reader);
    return hit_read_fields_with(&reader, call->ticket.method->fields, def, &hit_world_field, (void *)&ignored);
}

static bool resume(hit_job *job, hit_call *call) {
    spawning *self = (spawning *)job;
    hit_actor_def def;
    call->unfinished = job->waits;
    if (job->waits) return true;
    if (!hit_call_has_world(call) || !read_again(self, call, &def)) return false;
    hit_room *room = call->room;
    hit_cached_model *model = hit_room_model(room, def.model_name); // Another host may have been quicker.
    if (model) return spawn_with(call, &def, model);
    model = self->load->model;
    if (!model) {
        *call->error = self->load->loading.error;
        return false;
    }
    if (room->models.count >= HIT_MAX_MODELS)
        return hit_fail(call->error, HIT_FULL, "model: the world is at its limit of %d models", HIT_MAX_MODELS);
    if (!hit_room_add_model(room, model, call->error)) return false;
    if (spawn_with(call, &def, model)) return true;
    hit_room_drop_model(room, model); // So a file that is mended is read again.
    return false;
}

bool hit_spawn_entity(hit_call *call, void *fields) {
    hit_actor_def *def = fields;
    const hit_cached_model *model = def->model_name ? hit_room_model(call->room, def->model_name) : NULL;
    if (model || !def->model_name) return spawn_with(call, def, model);
    if (call->server->replay) return fail_unknown(call, def->model_name);
    spawning *self = calloc(1, sizeof *self);
    if (!self) return hit_fail_no_memory(call->error);
    self->job = (hit_job){resume, destroy, launch};
    hit_buffer_append(&self->params, call->params.bytes, call->params.size);
    self->load = self->params.failed ? NULL : hit_model_load_create(call->server, &self->job, def->model_name);
    if (self->load) return hit_call_start(call, &self->job);
    destroy(&self->job);
    return hit_fail_no_memory(call->error);
}

typedef struct get_fields {
    const char *model;
} get_fields;

static const hit_field get_table[] = {
    {HIT_FIELD(get_fields, model, text), .required = true,
     .doc = "As in `appeared`. 404 if the world has not used it."},
    {0},
};
const hit_table hit_get_model_table = {NULL, get_table, sizeof(get_fields)};

bool hit_get_model(hit_call *call, void *fields) {
    const char *name = ((const get_fields *)fields)->model;
    const hit_cached_model *model = hit_room_model(call->room, name);
    if (!model) return fail_unknown(call, name);
    call->packed = hit_blob_hold(model->map);
    call->is_shared = true;
    return true;
}
