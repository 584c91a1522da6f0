#include "api/methods/batch.h"

#include "api/methods/view.h"
#include "protocol/pack.h"

#include <endian.h>
#include <float.h>

enum { RAY_FLOATS = 7, RAY_SIZE = RAY_FLOATS * sizeof(float), COLUMNS = 3, CELL_SIZE = sizeof(uint32_t) };

typedef struct batch_fields {
    hit_bytes rays;
    hit_view_fields view;
} batch_fields;

typedef struct batch_result {
    hit_bytes distances, entities, colliders;
} batch_result;

static const hit_field batch_table[] = {
    {HIT_FIELD(batch_fields, rays, bytes), .required = true,
     .doc = "Seven little-endian float32 a ray: origin, direction and max distance."},
    HIT_VIEW_FIELDS(batch_fields, -1),
    {0},
};
const hit_table hit_batch_table = {NULL, batch_table, sizeof(batch_fields),
                                   &(const batch_fields){.view.mask = HIT_ALL_LAYERS}};

static const hit_field result_table[] = {
    {HIT_FIELD(batch_result, distances, bytes), .doc = "A float32 a ray; infinity for a miss."},
    {HIT_FIELD(batch_result, entities, bytes), .doc = "An int32 a ray; 0 for none."},
    {HIT_FIELD(batch_result, colliders, bytes), .doc = "An int32 a ray; -1 for none."},
    {0},
};
const hit_table hit_batch_result_table = {NULL, result_table, sizeof(batch_result)};

typedef union cell {
    uint32_t bits;
    int32_t integer;
    float real;
} cell;

static double load(const char *bytes, size_t index) {
    cell value;
    memcpy(&value, bytes + index * CELL_SIZE, CELL_SIZE);
    value.bits = le32toh(value.bits);
    return value.real;
}

static void store(char *column, size_t index, cell value) {
    value.bits = htole32(value.bits);
    memcpy(column + index * CELL_SIZE, &value, CELL_SIZE);
}

// What is wrong with the ray, or NULL. Each test is written so that NaN fails it.
static const char *read_ray(const char *bytes, hit_ray *ray) {
    hit_vec3 origin = hit_vec(load(bytes, 0), load(bytes, 1), load(bytes, 2));
    hit_vec3 direction = hit_vec(load(bytes, 3), load(bytes, 4), load(bytes, 5));
    double length = hit_length(direction);
    *ray = (hit_ray){origin, hit_vec(direction.x / length, direction.y / length, direction.z / length), load(bytes, 6)};
    if (!(fabs(origin.x) <= HIT_EXTENT && fabs(origin.y) <= HIT_EXTENT && fabs(origin.z) <= HIT_EXTENT)) {
        return "origin is out of range";
    }
    if (!(length > 0 && length <= DBL_MAX)) return "direction must be finite and not zero";
    return ray->max_distance >= 0 && ray->max_distance <= FLT_MAX ? NULL : "max distance must be finite and at least 0";
}

typedef struct casting {
    hit_job job;
    hit_bytes rays;
    size_t next, count;
    const hit_scene *scene;
    hit_filter filter;
    char *columns[COLUMNS];
    // What one that takes several turns holds, so that the rest outlasts the call.
    hit_scene *kept_scene;
    hit_buffer message, ignore;
    hit_blob *result;
} casting;

static bool cast_slice(casting *self, hit_call *call) {
    size_t end = hit_call_quota(call, self->next + HIT_SLICE);
    if (end > self->count || end < self->next) end = self->count;
    for (size_t i = self->next; i < end; i++) {
        hit_ray ray;
        const char *fault = read_ray(self->rays.bytes + i * RAY_SIZE, &ray);
        if (fault) return hit_fail(call->error, HIT_INVALID, "rays: in ray %zu, the %s", i, fault);
        hit_contact contact;
        bool struck = hit_raycast(self->scene, &ray, &self->filter, &contact);
        store(self->columns[0], i, (cell){.real = struck ? (float)contact.distance : INFINITY});
        store(self->columns[1], i, (cell){.integer = struck && contact.body ? contact.body->id : 0});
        store(self->columns[2], i, (cell){.integer = struck ? contact.collider : -1});
    }
    call->server->work += end - self->next;
    call->progress = self->next = end;
    return true;
}

static bool cast_at_once(casting *self, hit_call *call) {
    size_t size = self->count * CELL_SIZE;
    char *cells = hit_arena_take(call->scratch, COLUMNS, size);
    if (!cells) return hit_fail_no_memory(call->error);
    for (size_t i = 0; i < COLUMNS; i++) self->columns[i] = cells + i * size;
    *(batch_result *)call->result = (batch_result){{cells, size}, {cells + size, size}, {cells + 2 * size, size}};
    return cast_slice(self, call);
}

static bool resume(hit_job *job, hit_call *call) {
    casting *self = (casting *)job;
    if (!cast_slice(self, call)) return false;
    call->unfinished = self->next < self->count;
    call->packed = self->result;
    return true;
}

static void destroy(hit_job *job) {
    casting *self = (casting *)job;
    if (self->kept_scene) hit_scene_release(self->kept_scene);
    hit_buffer_free(&self->message);
    hit_buffer_free(&self->ignore);
    hit_blob_release(self->result);
    free(self);
}

// Packs the result with holes, which the rays then fill where they will be sent from.
static bool lay_out_result(casting *self) {
    enum { HEADERS_SIZE = 64 };
    size_t size = self->count * CELL_SIZE;
    self->result = hit_blob_create();
    if (!self->result || !hit_buffer_reserve(&self->result->bytes, HEADERS_SIZE + COLUMNS * size)) return false;
    hit_buffer *out = &self->result->bytes;
    hit_pack_map(out, COLUMNS);
    for (size_t i = 0; i < COLUMNS; i++) {
        hit_pack_text(out, result_table[i].name);
        msgpack_pack_bin(HIT_PACKER(out), size);
        self->columns[i] = out->bytes + out->size;
        out->size += size;
    }
    return true;
}

static bool cast_in_turns(const casting *begun, hit_call *call) {
    casting *self = malloc(sizeof *self);
    if (!self) return hit_fail_no_memory(call->error);
    *self = *begun;
    self->scene = self->kept_scene = hit_scene_keep(begun->scene);
    hit_buffer_append(&self->ignore, begun->filter.ignore, begun->filter.ignore_count * sizeof(int32_t));
    self->filter.ignore = (const int32_t *)self->ignore.bytes;
    if (self->scene && !self->ignore.failed && lay_out_result(self) &&
        hit_call_keep(call, &self->rays, &self->message)) {
        return hit_call_start(call, &self->job);
    }
    destroy(&self->job);
    return hit_fail_no_memory(call->error);
}

bool hit_cast_batch(hit_call *call, void *fields) {
    const batch_fields *given = fields;
    size_t count = given->rays.size / RAY_SIZE;
    if (given->rays.size % RAY_SIZE != 0) {
        return hit_fail(call->error, HIT_INVALID, "rays: %zu bytes are no whole number of rays, of %d each",
                        given->rays.size, RAY_SIZE);
    }
    if (count > HIT_MAX_BATCH_RAYS) {
        return hit_fail(call->error, HIT_TOO_LARGE, "rays: has %zu, and the limit is %d", count, HIT_MAX_BATCH_RAYS);
    }
    hit_view view;
    if (!hit_view_open(call, &given->view, &view)) return false;
    casting begun = {{resume, destroy}, given->rays, 0, count, &view.scene, view.filter};
    return count <= hit_call_quota(call, HIT_SLICE) ? cast_at_once(&begun, call) : cast_in_turns(&begun, call);
}
