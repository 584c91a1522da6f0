// Whether the outcomes of a replayed input are those that were recorded: ids, counts and names exactly, places to
// 1 mm, and times to 0.001 tick.
#pragma once

#include "protocol/reader.h"

typedef struct hit_comparison {
    double tick_rate;
    bool allows_new_fields; // another release made the recording, and this one may tell more
} hit_comparison;

// It fails with the first difference, such as `event "hit": point[0]: recorded 1.5, replayed 1.75`.
bool hit_outcomes_match(const hit_comparison *how, hit_bytes recorded, hit_bytes replayed, hit_error *difference);
