// Field tables. One table reads a msgpack map into a struct and checks it, names the field at fault, writes the
// struct back as a map, and documents both.
#pragma once

#include "base/buffer.h"
#include "base/extent.h"
#include "protocol/reader.h"

enum { HIT_MAX_NAME = 255 }; // bytes

typedef struct hit_field hit_field;

typedef struct hit_type {
    const char *name; // for the reference
    size_t size;      // of the value in a struct
    // It fails with the part of the path that lies within the value, which is none in ": must be a number".
    bool (*read)(hit_reader *reader, const hit_field *field, void *value);
    void (*write)(hit_buffer *out, const hit_field *field, const void *value);
} hit_type;

typedef struct hit_table {
    const char *name;        // for the reference, if it is the type of a field
    const hit_field *fields; // at most 64; ends with a zeroed one
    size_t size;             // of the struct
    const void *defaults;    // the struct before anything is read into it; NULL for all zeros
    // Or NULL. For what no one field can tell; it fails as a type's `read` does, with ".field: ...".
    bool (*check)(void *record, hit_error *error);
} hit_table;

typedef struct hit_range {
    double low, high;
} hit_range;

struct hit_field {
    const char *name;
    size_t name_size, offset;
    const hit_type *type;
    hit_range range; // of a number, or of the length of a text or list; zeroed, there is no bound
    bool required;
    bool optional;  // all zeros (NULL, id 0) stand for its absence, so they are no default and are not written
    unsigned kinds; // if not 0, it belongs only where the table's first field, a choice, has the bit of one of these
    size_t given;   // from HIT_GIVEN, where zero means something: a bool that says whether the field is there
    const char *const *choices; // of a choice; ends with NULL
    unsigned excluded;          // a bit for each of those that this field does not take
    const hit_table *table;     // of a record; or for the reference, of what the value holds
    const hit_field *item;      // of a list or dictionary; has no name
    const char *doc;
};

// These start a field: {HIT_FIELD(hit_ray, radius, number), .range = {0, 1}, .doc = "Metres."}
#define HIT_FIELD_AT(name, record, member, type) name, sizeof(name) - 1, offsetof(record, member), &hit_type_##type
#define HIT_FIELD(record, member, type) HIT_FIELD_AT(#member, record, member, type)
#define HIT_GIVEN(record, flag) .given = (offsetof(record, flag) + 1)
#define HIT_LIST_OF(type_name, ...) .item = (&(const hit_field){.type = &hit_type_##type_name, __VA_ARGS__})

// The least that is more than zero, for ranges.
#define HIT_TINY 1e-9

typedef struct hit_list {
    const void *items;
    size_t count;
} hit_list;

extern const hit_type hit_type_flag;      // bool
extern const hit_type hit_type_number;    // double, finite; written as float64
extern const hit_type hit_type_amount;    // the same, but written as an integer where it is whole
extern const hit_type hit_type_integer;   // int64_t
extern const hit_type hit_type_id;        // int32_t, from 1 unless it has a range
extern const hit_type hit_type_layers;    // uint32_t; -1 is all
extern const hit_type hit_type_choice;    // int, an index into `choices`
extern const hit_type hit_type_text;      // const char *: UTF-8 with no NUL, up to HIT_MAX_NAME unless it has a range
extern const hit_type hit_type_bytes;     // hit_bytes, borrowed from the message
extern const hit_type hit_type_any;       // hit_bytes: any one value as msgpack, borrowed from the message
extern const hit_type hit_type_vector;    // double[3], within HIT_EXTENT
extern const hit_type hit_type_direction; // double[3], made unit length
extern const hit_type hit_type_rotation;  // double[4], made unit length
extern const hit_type hit_type_record;    // the struct of `table`
extern const hit_type hit_type_list;      // hit_list of `item`
// A map from names to records, as a hit_list of `item`, whose struct starts with a `const char *` for the name.
extern const hit_type hit_type_dictionary;

// Reads the next value, a map, into `record`. Text and lists go into the reader's arena. A failure is
// "path.to[3].field: what is wrong", with code 400, or 413 for a list that is too long.
bool hit_read_fields(hit_reader *reader, const hit_table *table, void *record);
// The same, where the map may also hold the field `extra`, which goes into `extra_record`.
bool hit_read_fields_with(hit_reader *reader, const hit_table *table, void *record, const hit_field *extra,
                          void *extra_record);
// The same for a whole document, such as a file: nothing may follow the map.
bool hit_read_document(hit_reader *reader, const hit_table *table, void *record);

// Makes the failure of a document, whose table has that name, one of the field that it came in. Returns false.
bool hit_fail_below(hit_error *error, const char *name);

void hit_write_fields(hit_buffer *out, const hit_table *table, const void *record);

// For types defined elsewhere. They fail as a type's `read` does.
bool hit_read_record(hit_reader *reader, const hit_table *table, void *record);
bool hit_read_number(hit_reader *reader, hit_range range, double *number);
bool hit_read_integer(hit_reader *reader, hit_range range, int64_t *integer);
// Room in the reader's arena, or NULL.
void *hit_read_room(hit_reader *reader, size_t count, size_t item_size);
// An array's header, whose count must be in `range`.
bool hit_read_count(hit_reader *reader, hit_range range, size_t *count);
// The next `count` values, each within `bound` of 0.
bool hit_read_components(hit_reader *reader, size_t count, double bound, double *components);
// The next `count` values, scaled to unit length.
bool hit_read_unit(hit_reader *reader, size_t count, double *components);
