#include "protocol/json.h"

#include "protocol/pack.h"
#include "protocol/text_file.h"
#include "protocol/utf8.h"

#include <limits.h>
#include <math.h>

enum { FORMAT_FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

json_t *hit_json_parse(const char *text, size_t size, hit_error *error) {
    json_error_t fault;
    json_t *json = json_loadb(size > 0 ? text : "", size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    if (json) return json;
    if (json_error_code(&fault) == json_error_out_of_memory) {
        hit_fail_no_memory(error);
    } else {
        bool truncated = json_error_code(&fault) == json_error_premature_end_of_input;
        const char *hint = !truncated ? "" : size > 0 ? " (is it truncated?)" : " (it is empty)";
        hit_fail(error, HIT_INVALID, "line %d, column %d: %s%s", fault.line, fault.column, fault.text, hint);
    }
    return NULL;
}

static bool copy_text(const char *text, size_t size, msgpack_zone *zone, msgpack_object *object) {
    char *copy = msgpack_zone_malloc(zone, size + 1);
    if (!copy) return false;
    memcpy(copy, text, size + 1);
    *object = (msgpack_object){MSGPACK_OBJECT_STR, {.str = {(uint32_t)size, copy}}};
    return true;
}

static msgpack_object copy_scalar(const json_t *json) {
    if (json_is_real(json)) return (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = json_real_value(json)}};
    if (json_is_boolean(json)) return (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = json_is_true(json)}};
    if (json_is_null(json)) return (msgpack_object){MSGPACK_OBJECT_NIL};
    int64_t value = json_integer_value(json);
    return (msgpack_object){value < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER,
                            {.i64 = value}};
}

// NOLINTNEXTLINE(misc-no-recursion): Jansson bounds the depth
static bool copy_value(const json_t *json, msgpack_zone *zone, msgpack_object *object) {
    if (json_is_string(json)) return copy_text(json_string_value(json), json_string_length(json), zone, object);
    if (json_is_array(json)) {
        size_t count = json_array_size(json);
        msgpack_object *items = msgpack_zone_malloc(zone, (count + 1) * sizeof *items);
        if (!items) return false;
        *object = (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {(uint32_t)count, items}}};
        for (size_t i = 0; i < count; i++)
            if (!copy_value(json_array_get(json, i), zone, &items[i])) return false;
    } else if (json_is_object(json)) {
        size_t count = json_object_size(json);
        msgpack_object_kv *pair = msgpack_zone_malloc(zone, (count + 1) * sizeof *pair);
        if (!pair) return false;
        *object = (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {(uint32_t)count, pair}}};
        const char *key;
        json_t *value;
        json_object_foreach((json_t *)json, key, value) {
            if (!copy_text(key, strlen(key), zone, &pair->key) || !copy_value(value, zone, &pair->val)) return false;
            pair++;
        }
    } else {
        *object = copy_scalar(json);
    }
    return true;
}

bool hit_json_to_object(const json_t *json, msgpack_zone *zone, msgpack_object *object, hit_error *error) {
    return copy_value(json, zone, object) || hit_fail_no_memory(error);
}

bool hit_json_unpack(const char *text, size_t size, msgpack_zone *zone, msgpack_object *object, hit_error *error) {
    json_t *json = hit_json_parse(text, size, error);
    bool unpacked = json && hit_json_to_object(json, zone, object, error);
    json_decref(json);
    return unpacked;
}

bool hit_json_unpack_file(const char *path, size_t limit, msgpack_zone *zone, msgpack_object *object,
                          hit_error *error) {
    hit_buffer text = {0};
    bool unpacked =
        hit_text_file_read(path, limit, &text, error) && hit_json_unpack(text.bytes, text.size, zone, object, error);
    hit_buffer_free(&text);
    return unpacked;
}

bool hit_json_pack_value(const json_t *json, hit_buffer *packed, hit_error *error) {
    msgpack_zone zone;
    if (!msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE)) return hit_fail_no_memory(error);
    msgpack_object object;
    bool copied = copy_value(json, &zone, &object);
    if (copied) msgpack_pack_object(HIT_PACKER(packed), object);
    msgpack_zone_destroy(&zone);
    return (copied && !packed->failed) || hit_fail_no_memory(error);
}

bool hit_json_pack(const char *text, size_t size, hit_buffer *packed, hit_error *error) {
    json_t *json = hit_json_parse(text, size, error);
    bool done = json && hit_json_pack_value(json, packed, error);
    json_decref(json);
    return done;
}

static json_t *abandon(json_t *json) {
    json_decref(json);
    return NULL;
}

static json_t *from_bytes(const char *bytes, size_t size) {
    json_t *array = json_array();
    for (size_t i = 0; i < size; i++)
        if (json_array_append_new(array, json_integer((unsigned char)bytes[i])) != 0) return abandon(array);
    return array;
}

static json_t *from_text(msgpack_object_str text) {
    if (!hit_utf8_valid(text.ptr, text.size)) return from_bytes(text.ptr, text.size);
    return json_stringn_nocheck(text.size > 0 ? text.ptr : "", text.size);
}

// Takes over `key` and `value`, either of which may be NULL.
static bool set_member(json_t *map, json_t *key, json_t *value) {
    char *spelt = json_is_string(key) ? NULL : json_dumps(key, FORMAT_FLAGS);
    bool set = json_object_set_new(map, spelt ? spelt : json_string_value(key), value) == 0;
    free(spelt);
    json_decref(key);
    return set;
}

// NOLINTNEXTLINE(misc-no-recursion): whatever unpacked the object has bounded its depth
json_t *hit_json_from_object(const msgpack_object *object) {
    const msgpack_object_union *via = &object->via;
    json_t *json = NULL;
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN: return json_boolean(via->boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return via->u64 <= LLONG_MAX ? json_integer(via->i64) : json_real((double)via->u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return json_integer(via->i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return isfinite(via->f64) ? json_real(via->f64) : json_null();
    case MSGPACK_OBJECT_STR: return from_text(via->str);
    case MSGPACK_OBJECT_BIN: return from_bytes(via->bin.ptr, via->bin.size);
    case MSGPACK_OBJECT_ARRAY:
        json = json_array();
        for (size_t i = 0; i < via->array.size; i++)
            if (json_array_append_new(json, hit_json_from_object(&via->array.ptr[i])) != 0) return abandon(json);
        return json;
    case MSGPACK_OBJECT_MAP:
        json = json_object();
        for (size_t i = 0; i < via->map.size; i++) {
            const msgpack_object_kv *pair = &via->map.ptr[i];
            if (!set_member(json, hit_json_from_object(&pair->key), hit_json_from_object(&pair->val)))
                return abandon(json);
        }
        return json;
    default: return json_null();
    }
}

static int append_piece(const char *piece, size_t size, void *buffer) { return hit_packer_write(buffer, piece, size); }

void hit_json_format(const msgpack_object *object, hit_buffer *text) {
    json_t *json = hit_json_from_object(object);
    if (json_dump_callback(json, append_piece, text, FORMAT_FLAGS) != 0) text->failed = true;
    json_decref(json);
}
