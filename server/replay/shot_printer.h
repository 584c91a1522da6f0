// Prints a replay's shots, in order, each once all is known of it.
#pragma once

#include "match/match.h"

// With `only` 0 it lists them all.
typedef struct hit_shot_printer {
    int64_t only; // the one to explain
    bool as_json, with_level;
    int64_t printed; // the latest that it has dealt with
} hit_shot_printer;

// Call it after each record, and with `is_last` after all. It fails only for want of memory.
bool hit_shots_print(hit_shot_printer *printer, const hit_match *match, bool is_last, hit_error *error);
