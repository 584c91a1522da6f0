// The types of single values. Maps and lists are in fields.c.
#include "protocol/fields.h"

#include "base/utf8.h"
#include "protocol/pack.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static bool is_bounded(hit_range range) { return range.low != 0 || range.high != 0; }
static hit_range range_or(hit_range range, hit_range fallback) { return is_bounded(range) ? range : fallback; }

static bool check_range(double number, hit_range range, hit_error *error) {
    if (!is_bounded(range) || (number >= range.low && number <= range.high)) return true;
    if (number > range.high) return hit_fail(error, HIT_INVALID, ": must be at most %.15g", range.high);
    if (range.low > 0 && range.low <= HIT_TINY) return hit_fail(error, HIT_INVALID, ": must be more than 0");
    return hit_fail(error, HIT_INVALID, ": must be at least %.15g", range.low);
}

bool hit_read_number(hit_reader *reader, hit_range range, double *number) {
    *number = hit_reader_number(reader);
    if (!isfinite(*number)) return hit_fail(reader->error, HIT_INVALID, ": must be a finite number");
    return check_range(*number, range, reader->error);
}

bool hit_read_integer(hit_reader *reader, hit_range range, int64_t *integer) {
    *integer = 0;
    if (!hit_value_integer(hit_reader_next(reader), integer)) {
        return hit_fail(reader->error, HIT_INVALID, ": must be an integer that fits 64 bits with its sign");
    }
    return check_range((double)*integer, range, reader->error);
}

bool hit_read_components(hit_reader *reader, size_t count, double bound, double *components) {
    for (size_t i = 0; i < count; i++) {
        components[i] = hit_reader_number(reader);
        if (fabs(components[i]) <= bound) continue;
        if (isfinite(components[i])) {
            hit_fail(reader->error, HIT_INVALID, ": %.9g is not within ±%.0f", components[i], bound);
        } else {
            hit_fail(reader->error, HIT_INVALID, ": must hold only finite numbers");
        }
        return false;
    }
    return true;
}

bool hit_read_unit(hit_reader *reader, size_t count, double *components) {
    if (!hit_read_components(reader, count, DBL_MAX, components)) return false;
    double largest = 0, squares = 0;
    for (size_t i = 0; i < count; i++) largest = fabs(components[i]) > largest ? fabs(components[i]) : largest;
    if (largest == 0) return hit_fail(reader->error, HIT_INVALID, ": must not be zero");

    bool squares_are_safe = largest > 1e-100 && largest < 1e100;
    for (size_t i = 0; i < count; i++) {
        if (!squares_are_safe) components[i] /= largest;
        squares += components[i] * components[i];
    }
    double length = sqrt(squares);
    for (size_t i = 0; i < count; i++) components[i] /= length;
    return true;
}

static bool read_bool(hit_reader *reader, const hit_field *field, void *value) {
    (void)field;
    hit_value found = hit_reader_next(reader);
    if (found.kind != HIT_VALUE_BOOL) return hit_fail(reader->error, HIT_INVALID, ": must be true or false");
    *(bool *)value = found.boolean;
    return true;
}

static void write_bool(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    hit_pack_bool(out, *(const bool *)value);
}

static bool read_number(hit_reader *reader, const hit_field *field, void *value) {
    return hit_read_number(reader, field->range, value);
}

static void write_number(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    hit_pack_double(out, *(const double *)value);
}

static void write_amount(hit_buffer *out, const hit_field *field, const void *value) {
    int64_t whole;
    if (hit_value_integer((hit_value){HIT_VALUE_REAL, .real = *(const double *)value}, &whole)) {
        hit_pack_int(out, whole);
    } else {
        write_number(out, field, value);
    }
}

static bool read_integer(hit_reader *reader, const hit_field *field, void *value) {
    return hit_read_integer(reader, field->range, value);
}

static void write_integer(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    hit_pack_int(out, *(const int64_t *)value);
}

static bool read_id(hit_reader *reader, const hit_field *field, void *value) {
    int64_t id;
    if (!hit_read_integer(reader, range_or(field->range, (hit_range){1, INT32_MAX}), &id)) return false;
    *(int32_t *)value = (int32_t)id;
    return true;
}

static void write_id(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    hit_pack_int(out, *(const int32_t *)value);
}

static bool read_layers(hit_reader *reader, const hit_field *field, void *value) {
    (void)field;
    int64_t bits;
    if (!hit_read_integer(reader, (hit_range){INT32_MIN, UINT32_MAX}, &bits)) return false;
    *(uint32_t *)value = (uint32_t)bits;
    return true;
}

static void write_layers(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    hit_pack_int(out, *(const uint32_t *)value);
}

static bool read_choice(hit_reader *reader, const hit_field *field, void *value) {
    hit_value found = hit_reader_next(reader);
    for (int i = 0; field->choices[i]; i++) {
        if (field->excluded >> i & 1 || !hit_value_is(found, field->choices[i])) continue;
        *(int *)value = i;
        return true;
    }
    char choices[HIT_ERROR_TEXT_SIZE] = "";
    for (size_t i = 0, size = 0; field->choices[i] && size < sizeof choices; i++) {
        if (field->excluded >> i & 1) continue;
        size +=
            (size_t)snprintf(choices + size, sizeof choices - size, "%s\"%s\"", size ? ", " : "", field->choices[i]);
    }
    return hit_fail(reader->error, HIT_INVALID, ": must be one of %s", choices);
}

static void write_choice(hit_buffer *out, const hit_field *field, const void *value) {
    hit_pack_text(out, field->choices[*(const int *)value]);
}

static bool read_text(hit_reader *reader, const hit_field *field, void *value) {
    hit_value found = hit_reader_next(reader);
    hit_range range = range_or(field->range, (hit_range){0, HIT_MAX_NAME});
    if (found.kind != HIT_VALUE_STRING) return hit_fail(reader->error, HIT_INVALID, ": must be text");
    if (found.size < range.low || found.size > range.high) {
        return hit_fail(reader->error, HIT_INVALID, ": must be from %.0f to %.0f bytes long", range.low, range.high);
    }
    if (memchr(found.bytes, 0, found.size) || !hit_utf8_valid(found.bytes, found.size)) {
        return hit_fail(reader->error, HIT_INVALID, ": must be UTF-8, with no NUL");
    }
    char *text = hit_read_room(reader, found.size + 1, 1);
    if (!text) return false;
    memcpy(text, found.bytes, found.size);
    text[found.size] = '\0';
    *(const char **)value = text;
    return true;
}

static void write_text(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    hit_pack_text(out, *(const char *const *)value);
}

static bool keep_bytes(hit_reader *reader, const hit_field *field, hit_bytes bytes, void *value) {
    if (is_bounded(field->range) && (double)bytes.size > field->range.high) {
        return hit_fail(reader->error, HIT_TOO_LARGE, ": takes %zu bytes, and the limit is %.0f", bytes.size,
                        field->range.high);
    }
    *(hit_bytes *)value = bytes;
    return true;
}

static bool read_bytes(hit_reader *reader, const hit_field *field, void *value) {
    hit_value found = hit_reader_next(reader);
    if (found.kind != HIT_VALUE_STRING) return hit_fail(reader->error, HIT_INVALID, ": must be bin");
    return keep_bytes(reader, field, (hit_bytes){found.bytes, found.size}, value);
}

static void write_bytes(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    const hit_bytes *bytes = value;
    hit_pack_bin(out, bytes->bytes, bytes->size);
}

static bool read_any(hit_reader *reader, const hit_field *field, void *value) {
    const char *start = reader->at;
    if (!hit_reader_skip(reader)) return hit_fail(reader->error, HIT_INVALID, ": is not msgpack");
    return keep_bytes(reader, field, (hit_bytes){start, (size_t)(reader->at - start)}, value);
}

static void write_any(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    const hit_bytes *bytes = value;
    hit_buffer_append(out, bytes->bytes, bytes->size);
}

static bool read_tuple_start(hit_reader *reader, const hit_field *field, size_t count) {
    hit_value array = hit_reader_next(reader);
    if (array.kind == HIT_VALUE_ARRAY && array.size == count) return true;
    return hit_fail(reader->error, HIT_INVALID, ": must be a %s, [x, y, z%s]", field->type->name,
                    count == 4 ? ", w" : "");
}

static bool read_vector(hit_reader *reader, const hit_field *field, void *value) {
    return read_tuple_start(reader, field, 3) && hit_read_components(reader, 3, HIT_EXTENT, value);
}

static bool read_unit_tuple(hit_reader *reader, const hit_field *field, void *value) {
    size_t count = field->type->size / sizeof(double);
    return read_tuple_start(reader, field, count) && hit_read_unit(reader, count, value);
}

static void write_tuple(hit_buffer *out, const hit_field *field, const void *value) {
    hit_pack_doubles(out, value, field->type->size / sizeof(double));
}

const hit_type hit_type_flag = {"bool", sizeof(bool), read_bool, write_bool};
const hit_type hit_type_number = {"number", sizeof(double), read_number, write_number};
const hit_type hit_type_amount = {"number", sizeof(double), read_number, write_amount};
const hit_type hit_type_integer = {"integer", sizeof(int64_t), read_integer, write_integer};
const hit_type hit_type_id = {"id", sizeof(int32_t), read_id, write_id};
const hit_type hit_type_layers = {"layers", sizeof(uint32_t), read_layers, write_layers};
const hit_type hit_type_choice = {"text", sizeof(int), read_choice, write_choice};
const hit_type hit_type_text = {"text", sizeof(const char *), read_text, write_text};
const hit_type hit_type_bytes = {"bin", sizeof(hit_bytes), read_bytes, write_bytes};
const hit_type hit_type_any = {"any", sizeof(hit_bytes), read_any, write_any};
const hit_type hit_type_vector = {"vector", sizeof(double[3]), read_vector, write_tuple};
const hit_type hit_type_direction = {"direction", sizeof(double[3]), read_unit_tuple, write_tuple};
const hit_type hit_type_rotation = {"rotation", sizeof(double[4]), read_unit_tuple, write_tuple};
