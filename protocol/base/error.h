// Errors are values: a code, the subject that is wrong, and what is wrong with it.
#pragma once

#include "base/attributes.h"

#include <stdbool.h>

enum {
    HIT_INVALID = 400,
    HIT_UNAUTHORIZED = 401,
    HIT_FORBIDDEN = 403,
    HIT_UNKNOWN = 404,
    HIT_CONFLICT = 409,
    HIT_TOO_LARGE = 413,
    HIT_TOO_OFTEN = 429,
    HIT_FULL = 503,
};

enum { HIT_ERROR_TEXT_SIZE = 508 };

typedef struct hit_error {
    int code;                       // 0 while nothing has failed
    char text[HIT_ERROR_TEXT_SIZE]; // "subject: what is wrong"; always valid UTF-8 with no control characters
    bool is_no_memory;
} hit_error;

// Fills in `error` and returns false, so that a check reads `return hit_fail(error, HIT_INVALID, "radius: ...")`.
HIT_FAILS_WITH_FORMAT(3) bool hit_fail(hit_error *error, int code, const char *format, ...);

// Puts text before what `error` says, as a failure travels outwards ("hitboxes[1]." before "radius: ...").
// Returns false.
HIT_FAILS_WITH_FORMAT(2) bool hit_fail_within(hit_error *error, const char *format, ...);

#define HIT_NO_MEMORY "memory: the server has run out"

static inline bool hit_fail_no_memory(hit_error *error) {
    hit_fail(error, HIT_FULL, HIT_NO_MEMORY);
    error->is_no_memory = true;
    return false;
}
