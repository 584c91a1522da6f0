// Writes the fields of a call, and reads those of a result or event.
#pragma once

#include "geometry/vector.h"
#include "protocol/pack.h"
#include "protocol/reader.h"

// Zeroed, it has none.
typedef struct sim_fields {
    hit_buffer pairs;
    size_t count;
} sim_fields;

// Writes the name. The caller packs one value into what it returns.
hit_buffer *put(sim_fields *fields, const char *name);
void put_number(sim_fields *fields, const char *name, double number);
void put_text(sim_fields *fields, const char *name, const char *text);
void put_flag(sim_fields *fields, const char *name, bool flag);
void put_vector(sim_fields *fields, const char *name, hit_vec3 vector);
void put_rotation(sim_fields *fields, hit_quat rotation);

// Packs JSON that has ' for ".
__attribute__((format(printf, 2, 3))) void pack_json(hit_buffer *out, const char *format, ...);

// Prints each packed value as a line of JSON.
void print_values(hit_bytes values);

// Nil if it is absent.
const msgpack_object *get(const msgpack_object *map, const char *name);
// NaN if it is no number.
double number_of(const msgpack_object *value);
bool is_text(const msgpack_object *value, const char *text);
// Of the three numbers from `first` on.
hit_vec3 vector_at(const msgpack_object *array, size_t first);

static inline double get_number(const msgpack_object *map, const char *name) { return number_of(get(map, name)); }
static inline bool has(const msgpack_object *map, const char *name) {
    return get(map, name)->type != MSGPACK_OBJECT_NIL;
}

// 0 if it is absent.
static inline int32_t get_id(const msgpack_object *map, const char *name) {
    return has(map, name) ? (int32_t)get_number(map, name) : 0;
}

// Empty if it is absent.
static inline msgpack_object_array get_list(const msgpack_object *map, const char *name) {
    const msgpack_object *list = get(map, name);
    return list->type == MSGPACK_OBJECT_ARRAY ? list->via.array : (msgpack_object_array){0};
}
