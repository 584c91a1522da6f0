// Looks into the JSON of an editor's file, where `owner` may be anything, or NULL.
#pragma once

#include <jansson.h>
#include <math.h>

// NaN if it is there but is no number.
static inline double hit_json_number(const json_t *owner, const char *key, double fallback) {
    const json_t *value = json_object_get(owner, key);
    return !value ? fallback : json_is_number(value) ? json_number_value(value) : NAN;
}

// "" if it is not there.
static inline const char *hit_json_text(const json_t *owner, const char *key) {
    const char *text = json_string_value(json_object_get(owner, key));
    return text ? text : "";
}
