// Reads msgpack value by value, where it lies. It is safe on any bytes.
// msgpack-c can only build a tree, at 24 bytes a value: 1.5 GiB for a message at the size limit.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct hit_bytes {
    const char *bytes;
    size_t size;
} hit_bytes;

typedef enum hit_value_kind {
    HIT_VALUE_BROKEN, // the bytes ran out, or are not msgpack
    HIT_VALUE_NIL,
    HIT_VALUE_BOOL,
    HIT_VALUE_INTEGER,
    HIT_VALUE_REAL,   // also an integer too large for 63 bits
    HIT_VALUE_STRING, // str or bin
    HIT_VALUE_ARRAY,
    HIT_VALUE_MAP,
    HIT_VALUE_EXTENSION,
} hit_value_kind;

typedef struct hit_value {
    hit_value_kind kind;
    uint32_t size; // a string's bytes, an array's items or a map's pairs; never more than the bytes that are left
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *bytes;
    };
} hit_value;

typedef struct hit_reader {
    const char *at, *end;
    hit_arena *arena; // for the text and lists that field tables read
    hit_error *error;
    void *context; // for a type that keeps count across values
    bool is_file;  // an unknown field is then refused even if it is nil, which on the wire makes it absent
} hit_reader;

static inline hit_bytes hit_buffer_bytes(const hit_buffer *buffer) { return (hit_bytes){buffer->bytes, buffer->size}; }

// One that field tables use needs an arena and an error too.
static inline hit_reader hit_reader_of(hit_bytes bytes) {
    return (hit_reader){bytes.bytes, bytes.size > 0 ? bytes.bytes + bytes.size : bytes.bytes};
}

// The next value. The items of an array or map follow it.
hit_value hit_reader_next(hit_reader *reader);

// What hit_reader_next would give, without moving on.
static inline hit_value hit_reader_peek(hit_reader reader) { return hit_reader_next(&reader); }

// Whether the next value is bin, which reads as a string just as str does.
static inline bool hit_reader_at_bin(const hit_reader *reader) {
    return reader->at < reader->end && (unsigned char)*reader->at >= 0xc4 && (unsigned char)*reader->at <= 0xc6;
}

// Passes one value with all that it holds. False if it is broken.
bool hit_reader_skip(hit_reader *reader);

static inline bool hit_value_is(hit_value value, const char *text) {
    return value.kind == HIT_VALUE_STRING && value.size == strlen(text) && memcmp(value.bytes, text, value.size) == 0;
}

// The value as a number, or NaN if it is none.
static inline double hit_value_number(hit_value value) {
    if (value.kind == HIT_VALUE_REAL) return value.real;
    return value.kind == HIT_VALUE_INTEGER ? (double)value.integer : NAN;
}

// Eight bytes, the most significant first. Compilers make this one load and a swap.
static inline uint64_t hit_big_endian(const char *bytes) {
    const unsigned char *b = (const unsigned char *)bytes;
    return (uint64_t)b[0] << 56 | (uint64_t)b[1] << 48 | (uint64_t)b[2] << 40 | (uint64_t)b[3] << 32 |
           (uint64_t)b[4] << 24 | (uint64_t)b[5] << 16 | (uint64_t)b[6] << 8 | b[7];
}

// The next value as a number, or NaN. Most of what clients send is float64, which is read here with no call.
static inline double hit_reader_number(hit_reader *reader) {
    enum { FLOAT64 = 0xcb, SIZE = 1 + sizeof(double) };
    const char *at = reader->at;
    if (reader->end - at < SIZE || (unsigned char)*at != FLOAT64) return hit_value_number(hit_reader_next(reader));
    union {
        uint64_t bits;
        double real;
    } number = {hit_big_endian(at + 1)};
    reader->at = at + SIZE;
    return number.real;
}

// The value as an integer, which 3.0 is too. False if it is none.
bool hit_value_integer(hit_value value, int64_t *whole);
