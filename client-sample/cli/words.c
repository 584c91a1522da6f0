#include "words.h"

#include "client/failure.h"
#include "common/value_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Numbers with commas between them. Unlike JSON, it takes ".5" and "+1".
static bool read_numbers(const char *text, hit_arena *arena, hitd_value *value) {
    if (text[strspn(text, "0123456789+-.eE, ")]) return false;
    hitd_value *items = NULL;
    size_t count = 0;
    for (const char *at = text; *at;) {
        char *end;
        double number = strtod(at, &end);
        items = hit_arena_extend(arena, items, count, sizeof *items);
        if (end == at || (*end && *end != ',') || !isfinite(number) || !items) return false;
        items[count++] = hitd_number(number);
        at = end + (*end == ',');
    }
    if (count == 0) return false;
    *value = strchr(text, ',') ? hitd_array(items, count) : items[0];
    return true;
}

static bool read_value(const char *name, const char *text, hit_arena *arena, hitd_value *value, hitd_error *error) {
    if (text[0] == '@') return value_from_json_file(text + 1, arena, value, error);
    if (value_from_json(text, strlen(text), name, arena, value, error)) return true;
    if (text[0] && strchr("[{\"", text[0])) return false;
    if (!read_numbers(text, arena, value)) *value = hitd_text(text);
    return !arena->failed || hitd_fail_no_memory(error);
}

// The field of that name, added as nil if it is new. NULL for want of memory.
static hitd_value *field_in(hitd_value *map, const char *name, hit_arena *arena) {
    hitd_field *fields = hit_arena_take(arena, map->count + 1, sizeof *fields);
    if (!fields) return NULL;
    size_t found = map->count;
    for (size_t i = 0; i < map->count; i++) {
        fields[i] = map->fields[i];
        if (strcmp(fields[i].name, name) == 0) found = i;
    }
    if (found == map->count) fields[map->count++] = (hitd_field){name};
    *map = hitd_map(fields, map->count);
    return &fields[found].value;
}

bool words_set(hitd_value *map, const char *name, hitd_value value, hit_arena *arena, hitd_error *error) {
    hitd_value *field = field_in(map, name, arena);
    if (!field) return hitd_fail_no_memory(error);
    *field = value;
    return true;
}

static bool read_word(const char *word, hit_arena *arena, hitd_value *fields, hitd_error *error) {
    size_t length = strcspn(word, "=");
    if (length == 0 || !word[length]) return hitd_fail(error, HITD_ERROR_USAGE, "%s: is not NAME=VALUE", word);
    char *path = hit_arena_take(arena, length + 1, 1);
    if (!path) return hitd_fail_no_memory(error);
    snprintf(path, length + 1, "%s", word);
    hitd_value value;
    if (!read_value(path, word + length + 1, arena, &value, error)) return false;

    hitd_value *place = fields;
    while (path) {
        if (place->type != HITD_TYPE_NIL && place->type != HITD_TYPE_MAP) break;
        place = field_in(place, strsep(&path, "."), arena);
        if (!place) return hitd_fail_no_memory(error);
    }
    if (place->type != HITD_TYPE_NIL)
        return hitd_fail(error, HITD_ERROR_USAGE, "%.*s: is given twice", (int)length, word);
    *place = value;
    return true;
}

bool words_read(char *const *words, size_t count, hit_arena *arena, hitd_value *fields, hitd_error *error) {
    *fields = hitd_map(NULL, 0);
    for (size_t i = 0; i < count; i++)
        if (!read_word(words[i], arena, fields, error)) return false;
    return true;
}
