#include "api/queries/batch.h"

#include "api/queries/packed_rays.h"
#include "api/queries/view.h"
#include "api/turns/settle.h"
#include "base/container.h"
#include "base/pages.h"
#include "protocol/pack.h"

#include <stdatomic.h>

enum { PART = 1024 }; // the rays that a thread takes at a time: few, so that all threads finish together

typedef struct batch_fields {
    hit_bytes rays, at_each, ignore_each;
    hit_view_fields view;
    bool details;
} batch_fields;

typedef struct batch_result {
    hit_bytes columns[HIT_COLUMNS];
} batch_result;

static const hit_field batch_table[] = {
    {HIT_FIELD(batch_fields, rays, bytes), .required = true,
     .doc = "Seven little-endian float32 a ray: origin, direction and max distance."},
    HIT_VIEW_FIELDS(batch_fields, -1),
    {HIT_FIELD(batch_fields, at_each, bytes), .optional = true,
     .doc = "In place of `at`: three little-endian float64 a ray, as `[a, b, f]`."},
    {HIT_FIELD(batch_fields, ignore_each, bytes), .optional = true,
     .doc = "An int32 a ray: one more entity that does not count for it, or 0."},
    {HIT_FIELD(batch_fields, details, flag), .doc = "Adds `normals` and `hitboxes`."},
    {0},
};
const hit_table hit_batch_table = {NULL, batch_table, sizeof(batch_fields),
                                   &(const batch_fields){.view.mask = HIT_ALL_LAYERS}};

#define COLUMN(name, index) HIT_FIELD_AT(name, batch_result, columns[index], bytes)
static const hit_field result_table[] = {
    {COLUMN("distances", HIT_DISTANCES), .doc = "A float32 a ray; infinity for a miss."},
    {COLUMN("entities", HIT_ENTITIES), .doc = "An int32 a ray; 0 for none."},
    {COLUMN("colliders", HIT_COLLIDERS), .doc = "An int32 a ray; -1 for none."},
    {COLUMN("normals", HIT_NORMALS), .optional = true, .doc = "Three float32 a ray; zero for a miss."},
    {COLUMN("hitboxes", HIT_HITBOX_INDICES), .optional = true, .doc = "An int32 a ray; -1 for none."},
    {0},
};
const hit_table hit_batch_result_table = {NULL, result_table, sizeof(batch_result)};

static bool refuse_ray(hit_call *call, const hit_packed_rays *batch, size_t index) {
    return hit_fail(call->error, HIT_INVALID, "rays: in ray %zu, the %s", index, hit_packed_ray_fault(batch, index));
}

static bool cast_in_turn(hit_call *call, const hit_packed_rays *batch, size_t first, size_t end) {
    size_t reached = hit_packed_rays_cast(batch, first, end);
    *call->work += reached - first;
    return reached == end || refuse_ray(call, batch, reached);
}

static bool cast_at_once(hit_call *call, hit_packed_rays *batch, size_t count) {
    for (size_t i = 0; i < batch->column_count; i++) {
        size_t size = hit_column_size(i, count);
        if (!(batch->columns[i] = hit_arena_take(call->scratch, size, 1))) return hit_fail_no_memory(call->error);
        ((batch_result *)call->result)->columns[i] = (hit_bytes){batch->columns[i], size};
    }
    return cast_in_turn(call, batch, 0, count);
}

// A batch that outlasts its call. It holds all that it reads, so its world changes nothing under its threads.
typedef struct casting {
    hit_job job;
    hit_ray_job shared;
    hit_packed_rays batch;
    size_t count;
    atomic_size_t next; // the first ray that nobody has taken
    atomic_size_t end;  // `count`; or less, once that ray is found at fault or the client has gone
    hit_scene *scene;
    hit_buffer message, ignore, ignore_each;
    hit_blob *result;
} casting;

static casting *casting_of(hit_ray_job *job) { return HIT_CONTAINER_OF(job, casting, shared); }

static void destroy(hit_job *job) {
    casting *self = (casting *)job;
    hit_scene_release(self->scene);
    hit_buffer_free(&self->message);
    hit_buffer_free(&self->ignore);
    hit_buffer_free(&self->ignore_each);
    hit_ray_moments_destroy(self->batch.moments);
    hit_blob_release(self->result);
    free(self);
}

static bool resume_in_turns(hit_job *job, hit_call *call) {
    casting *self = (casting *)job;
    size_t first = self->next, end = self->count - first < HIT_SLICE ? self->count : first + HIT_SLICE;
    self->next = end;
    call->unfinished = end < self->count;
    call->packed = hit_blob_hold(self->result);
    return cast_in_turn(call, &self->batch, first, end);
}

// Parts are taken in order, so the ray that is refused is the first at fault, as it is on one thread.
bool hit_ray_job_run(hit_ray_job *job) {
    casting *self = casting_of(job);
    size_t first = atomic_fetch_add(&self->next, PART), end = self->end;
    if (first >= end) return false;
    size_t part_end = end - first < PART ? end : first + PART;
    size_t reached = hit_packed_rays_cast(&self->batch, first, part_end);
    if (reached == part_end) return true;
    while (reached < end && !atomic_compare_exchange_weak(&self->end, &end, reached)) continue;
    return false;
}

static void launch(hit_job *job) {
    const hit_server_callbacks *callbacks = &job->client->server->callbacks;
    callbacks->cast_rays(callbacks->context, &((casting *)job)->shared);
}

static void cancel(hit_job *job) { ((casting *)job)->end = 0; }

void hit_server_rays_done(hit_server *server, hit_ray_job *job, double now) {
    hit_server_observe(server, now);
    hit_job_wake(&casting_of(job)->job);
}

static bool resume_on_workers(hit_job *job, hit_call *call) {
    casting *self = (casting *)job;
    call->unfinished = job->waits;
    call->packed = hit_blob_hold(self->result);
    return job->waits || self->end == self->count || refuse_ray(call, &self->batch, self->end);
}

// Packs the result with holes, which the rays then fill where they will be sent from.
static bool lay_out_result(casting *self) {
    enum { HEADER_SIZE = 32 };
    size_t total = 0, column_count = self->batch.column_count;
    for (size_t i = 0; i < column_count; i++) total += HEADER_SIZE + hit_column_size(i, self->count);
    self->result = hit_blob_create();
    if (!self->result || !hit_buffer_reserve(&self->result->bytes, total)) return false;
    hit_buffer *out = &self->result->bytes;
    hit_prefer_huge_pages(out->bytes, out->capacity);
    hit_pack_map(out, column_count);
    for (size_t i = 0; i < column_count; i++) {
        size_t size = hit_column_size(i, self->count);
        hit_pack_text(out, result_table[i].name);
        msgpack_pack_bin(HIT_PACKER(out), size);
        self->batch.columns[i] = out->bytes + out->size;
        out->size += size;
    }
    return true;
}

// Takes its own of all that the batch borrows from the call.
static bool keep(casting *self, hit_call *call) {
    hit_packed_rays *batch = &self->batch;
    batch->scene = self->scene = hit_scene_keep(batch->scene);
    hit_buffer_append(&self->ignore, batch->filter.ignore, batch->filter.ignore_count * sizeof(int32_t));
    batch->filter.ignore = (const int32_t *)self->ignore.bytes;
    if (batch->ignore_each) hit_buffer_append(&self->ignore_each, batch->ignore_each, self->count * HIT_CELL_SIZE);
    batch->ignore_each = self->ignore_each.bytes;
    hit_bytes rays = {batch->rays, self->count * HIT_PACKED_RAY_SIZE};
    if (!self->scene || self->ignore.failed || self->ignore_each.failed || !lay_out_result(self) ||
        !hit_call_keep(call, &rays, &self->message))
        return false;
    batch->rays = rays.bytes;
    return true;
}

// It takes the batch's moments.
static bool cast_as_job(hit_call *call, hit_packed_rays *batch, size_t count) {
    static const hit_job on_workers = {resume_on_workers, destroy, launch, cancel, .waits = true},
                         in_turns = {resume_in_turns, destroy};
    if (batch->moments && !hit_ray_moments_keep(batch->moments, call->error)) return false;
    casting *self = malloc(sizeof *self);
    if (!self) return hit_fail_no_memory(call->error);
    *self = (casting){call->server->callbacks.cast_rays ? on_workers : in_turns, .batch = *batch, .count = count,
                      .end = count};
    batch->moments = NULL;
    if (!keep(self, call)) {
        destroy(&self->job);
        return hit_fail_no_memory(call->error);
    }
    return hit_call_start(call, &self->job);
}

static bool check_each(hit_bytes bin, const char *name, size_t size, size_t count, hit_error *error) {
    if (!bin.bytes || bin.size == count * size) return true;
    size_t whole = bin.size / size;
    return hit_fail(error, HIT_INVALID, "%s: has %zu bytes, and %zu rays take %zu each: %s ray %zu", name, bin.size,
                    count, size, whole < count ? "it ends before that of" : "there is no",
                    whole < count ? whole : count);
}

bool hit_cast_batch(hit_call *call, void *fields) {
    const batch_fields *given = fields;
    size_t count = given->rays.size / HIT_PACKED_RAY_SIZE;
    if (given->rays.size % HIT_PACKED_RAY_SIZE != 0) {
        return hit_fail(call->error, HIT_INVALID, "rays: %zu bytes are no whole number of rays, of %d each",
                        given->rays.size, HIT_PACKED_RAY_SIZE);
    }
    if (count > HIT_MAX_BATCH_RAYS) {
        return hit_fail(call->error, HIT_TOO_LARGE, "rays: has %zu, and the limit is %d", count, HIT_MAX_BATCH_RAYS);
    }
    if (given->at_each.bytes && given->view.at.given)
        return hit_fail(call->error, HIT_INVALID, "at_each: cannot go with at");
    hit_view view;
    if (!check_each(given->at_each, "at_each", HIT_PACKED_MOMENT_SIZE, count, call->error) ||
        !check_each(given->ignore_each, "ignore_each", HIT_CELL_SIZE, count, call->error) ||
        !hit_view_open(call, &given->view, &view)) {
        return false;
    }
    hit_packed_rays batch = {given->rays.bytes,        &view.scene, view.filter,
                             given->ignore_each.bytes, NULL,        given->details ? HIT_COLUMNS : HIT_NORMALS};
    if (given->at_each.bytes &&
        !(batch.moments = hit_ray_moments_read(call->match->world, given->at_each, call->error)))
        return false;
    bool is_small = count <= HIT_SLICE;
    bool is_cast = is_small ? cast_at_once(call, &batch, count) : cast_as_job(call, &batch, count);
    hit_ray_moments_destroy(batch.moments);
    return is_cast;
}
