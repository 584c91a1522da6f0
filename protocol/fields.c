// Maps and lists: the walk over a table. The types of single values are in field_types.c.
#include "protocol/fields.h"

#include "protocol/pack.h"

#include <stdlib.h>

enum { LONGEST_QUOTED_KEY = 80 };

static const hit_field *find_field(const hit_field *fields, hit_value key) {
    for (const hit_field *field = fields; field->name; field++) {
        if (field->name_size == key.size && memcmp(field->name, key.bytes, key.size) == 0) return field;
    }
    return NULL;
}

static int quoted_size(hit_value key) { return key.size < LONGEST_QUOTED_KEY ? (int)key.size : LONGEST_QUOTED_KEY; }

// Some languages cannot tell an empty map from an empty array.
static bool read_pair_count(hit_reader *reader, size_t *count) {
    hit_value map = hit_reader_next(reader);
    *count = map.size;
    if (map.kind == HIT_VALUE_MAP || (map.kind == HIT_VALUE_ARRAY && map.size == 0)) return true;
    return hit_fail(reader->error, HIT_INVALID, ": must be a map");
}

static bool take_nil(hit_reader *reader) {
    bool is_nil = reader->at < reader->end && (unsigned char)*reader->at == 0xc0;
    reader->at += is_nil;
    return is_nil;
}

static bool read_field(hit_reader *reader, const hit_field *field, char *record) {
    if (!field->type->read(reader, field, record + field->offset)) {
        return hit_fail_within(reader->error, ".%s", field->name);
    }
    if (field->given) *(bool *)(record + field->given - 1) = true;
    return true;
}

static int kind_of(const hit_table *table, const char *record) {
    return *(const int *)(record + table->fields[0].offset);
}

static bool belongs(const hit_field *field, const hit_table *table, const char *record) {
    return !field->kinds || (field->kinds >> kind_of(table, record) & 1);
}

static bool check_presence(const hit_table *table, const char *record, uint64_t seen, hit_error *error) {
    for (const hit_field *field = table->fields; field->name; field++, seen >>= 1) {
        if (belongs(field, table, record)) {
            if (field->required && !(seen & 1)) return hit_fail(error, HIT_INVALID, ".%s: is required", field->name);
        } else if (seen & 1) {
            return hit_fail(error, HIT_INVALID, ".%s: unknown field where %s is \"%s\"", field->name,
                            table->fields[0].name, table->fields[0].choices[kind_of(table, record)]);
        }
    }
    return true;
}

static bool read_record_with(hit_reader *reader, const hit_table *table, void *record, const hit_field *extra,
                             void *extra_record) {
    size_t count;
    if (!read_pair_count(reader, &count)) return false;
    if (table->defaults) {
        memcpy(record, table->defaults, table->size);
    } else {
        memset(record, 0, table->size);
    }

    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        hit_value key = hit_reader_next(reader);
        if (key.kind != HIT_VALUE_STRING) return hit_fail(reader->error, HIT_INVALID, ": its keys must be text");
        const hit_field *field = find_field(table->fields, key);
        if ((field || !reader->is_file) && take_nil(reader)) continue;
        if (field) {
            uint64_t bit = UINT64_C(1) << (field - table->fields);
            if (seen & bit) return hit_fail(reader->error, HIT_INVALID, ".%s: is given twice", field->name);
            seen |= bit;
            if (!read_field(reader, field, record)) return false;
        } else if (extra && extra->name_size == key.size && memcmp(extra->name, key.bytes, key.size) == 0) {
            if (!read_field(reader, extra, extra_record)) return false;
            extra = NULL;
        } else {
            return hit_fail(reader->error, HIT_INVALID, ".%.*s: unknown field", quoted_size(key), key.bytes);
        }
    }
    return check_presence(table, record, seen, reader->error) && (!table->check || table->check(record, reader->error));
}

bool hit_read_record(hit_reader *reader, const hit_table *table, void *record) {
    return read_record_with(reader, table, record, NULL, NULL);
}

// Completes an error's path, at the outermost map.
static bool fail_at_root(hit_error *error, const hit_table *table) {
    if (error->text[0] != '.') return hit_fail_within(error, "%s", table->name ? table->name : "fields");
    memmove(error->text, error->text + 1, strlen(error->text));
    return false;
}

bool hit_read_fields_with(hit_reader *reader, const hit_table *table, void *record, const hit_field *extra,
                          void *extra_record) {
    return read_record_with(reader, table, record, extra, extra_record) || fail_at_root(reader->error, table);
}

bool hit_read_fields(hit_reader *reader, const hit_table *table, void *record) {
    return hit_read_fields_with(reader, table, record, NULL, NULL);
}

bool hit_read_document(hit_reader *reader, const hit_table *table, void *record) {
    if (!hit_read_fields(reader, table, record)) return false;
    if (reader->at == reader->end) return true;
    hit_fail(reader->error, HIT_INVALID, ": something follows its end");
    return fail_at_root(reader->error, table);
}

bool hit_fail_below(hit_error *error, const char *name) {
    size_t size = strlen(name);
    bool is_about_whole = strncmp(error->text, name, size) == 0 && error->text[size] == ':';
    return is_about_whole ? false : hit_fail_within(error, "%s.", name);
}

static bool is_zero(const char *bytes, size_t size) {
    uint32_t word;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word) return false;
    }
    while (at < size && !bytes[at]) at++;
    return at == size;
}

static size_t value_size(const hit_field *field) {
    return field->type == &hit_type_record ? field->table->size : field->type->size;
}

static bool is_present(const hit_field *field, const hit_table *table, const char *record) {
    if (!belongs(field, table, record)) return false;
    if (field->given) return *(const bool *)(record + field->given - 1);
    return !field->optional || !is_zero(record + field->offset, value_size(field));
}

void hit_write_fields(hit_buffer *out, const hit_table *table, const void *record) {
    uint64_t present = 0;
    size_t count = 0;
    for (size_t i = 0; table->fields[i].name; i++) {
        if (!is_present(&table->fields[i], table, record)) continue;
        present |= UINT64_C(1) << i;
        count++;
    }
    hit_pack_map(out, count);
    for (; present; present &= present - 1) {
        const hit_field *field = &table->fields[__builtin_ctzll(present)];
        hit_pack_str(out, field->name, field->name_size);
        field->type->write(out, field, (const char *)record + field->offset);
    }
}

static bool read_record(hit_reader *reader, const hit_field *field, void *value) {
    return hit_read_record(reader, field->table, value);
}

static void write_record(hit_buffer *out, const hit_field *field, const void *value) {
    hit_write_fields(out, field->table, value);
}

static bool check_count(size_t count, hit_range range, hit_error *error) {
    if (range.high > 0 && (double)count > range.high) {
        return hit_fail(error, HIT_TOO_LARGE, ": has %zu items, and the limit is %.0f", count, range.high);
    }
    return (double)count >= range.low || hit_fail(error, HIT_INVALID, ": must have at least %.0f", range.low);
}

bool hit_read_count(hit_reader *reader, hit_range range, size_t *count) {
    hit_value array = hit_reader_next(reader);
    *count = array.size;
    if (array.kind != HIT_VALUE_ARRAY) return hit_fail(reader->error, HIT_INVALID, ": must be an array");
    return check_count(*count, range, reader->error);
}

void *hit_read_room(hit_reader *reader, size_t count, size_t item_size) {
    void *room = hit_arena_take(reader->arena, count, item_size);
    if (room) return room;
    hit_fail(reader->error, HIT_FULL, ": there is no memory for it");
    reader->error->is_no_memory = true;
    return NULL;
}

static char *take_items(hit_reader *reader, const hit_field *field, size_t count) {
    return hit_read_room(reader, count, value_size(field->item));
}

static bool read_list(hit_reader *reader, const hit_field *field, void *value) {
    size_t count;
    char *items = hit_read_count(reader, field->range, &count) ? take_items(reader, field, count) : NULL;
    if (!items) return false;
    for (size_t i = 0, size = value_size(field->item); i < count; i++) {
        if (!field->item->type->read(reader, field->item, items + i * size)) {
            return hit_fail_within(reader->error, "[%zu]", i);
        }
    }
    *(hit_list *)value = (hit_list){items, count};
    return true;
}

static void write_list(hit_buffer *out, const hit_field *field, const void *value) {
    const hit_list *list = value;
    hit_pack_array(out, list->count);
    for (size_t i = 0, size = value_size(field->item); i < list->count; i++) {
        field->item->type->write(out, field->item, (const char *)list->items + i * size);
    }
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool check_keys(hit_reader *reader, const char *items, size_t count, size_t size) {
    const char **keys = hit_read_room(reader, count, sizeof *keys);
    if (!keys) return false;
    for (size_t i = 0; i < count; i++) keys[i] = *(const char *const *)(items + i * size);
    qsort((void *)keys, count, sizeof *keys, by_text);
    for (size_t i = 1; i < count; i++)
        if (strcmp(keys[i - 1], keys[i]) == 0)
            return hit_fail(reader->error, HIT_INVALID, ".%s: is given twice", keys[i]);
    return true;
}

static bool read_dictionary(hit_reader *reader, const hit_field *field, void *value) {
    static const hit_field key = {.type = &hit_type_text, .range = {1, HIT_MAX_NAME}};
    size_t pairs;
    bool counted = read_pair_count(reader, &pairs) && check_count(pairs, field->range, reader->error);
    char *items = counted ? take_items(reader, field, pairs) : NULL;
    if (!items) return false;

    size_t count = 0, size = value_size(field->item);
    for (size_t i = 0; i < pairs; i++) {
        const char *name;
        if (!key.type->read(reader, &key, &name)) return hit_fail_within(reader->error, ": a key");
        if (take_nil(reader)) continue;
        char *item = items + count++ * size;
        if (!field->item->type->read(reader, field->item, item)) return hit_fail_within(reader->error, ".%s", name);
        *(const char **)item = name;
    }
    *(hit_list *)value = (hit_list){items, count};
    return check_keys(reader, items, count, size);
}

static void write_dictionary(hit_buffer *out, const hit_field *field, const void *value) {
    const hit_list *list = value;
    hit_pack_map(out, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const void *item = (const char *)list->items + i * value_size(field->item);
        hit_pack_text(out, *(const char *const *)item);
        field->item->type->write(out, field->item, item);
    }
}

const hit_type hit_type_record = {"map", 0, read_record, write_record};
const hit_type hit_type_list = {"array", sizeof(hit_list), read_list, write_list};
const hit_type hit_type_dictionary = {"map by name", sizeof(hit_list), read_dictionary, write_dictionary};
