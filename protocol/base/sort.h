// Sorting for queries. The C library's qsort allocates for any list past a kilobyte.
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef int hit_comparison(const void *left, const void *right);

// As qsort, with the room that it needs taken from `scratch`. It sorts even if that fails.
void hit_sort(void *items, size_t count, size_t item_size, hit_comparison *compare, hit_arena *scratch);

void hit_sort_ids(int32_t *ids, size_t count);
