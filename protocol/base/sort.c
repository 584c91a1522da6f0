#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

// Joins each two neighbouring runs of `from` into one of `to`.
static void merge_runs(const char **from, const char **to, size_t count, size_t run, hit_comparison *compare) {
    for (size_t at = 0; at < count;) {
        size_t middle = at + run < count ? at + run : count, end = middle + run < count ? middle + run : count;
        for (size_t left = at, right = middle; at < end; at++) {
            bool takes_left = right == end || (left < middle && compare(from[left], from[right]) <= 0);
            to[at] = from[takes_left ? left++ : right++];
        }
    }
}

// It is pointers that are merged, since items may be large.
void hit_sort(void *items, size_t count, size_t item_size, hit_comparison *compare, hit_arena *scratch) {
    if (count < 2) return;
    char *copy = hit_arena_take(scratch, count, item_size);
    const char **order = hit_arena_take(scratch, 2 * count, sizeof *order);
    if (!copy || !order) {
        qsort(items, count, item_size, compare);
        return;
    }
    memcpy(copy, items, count * item_size);
    for (size_t i = 0; i < count; i++) order[i] = copy + i * item_size;
    const char **spare = order + count;
    for (size_t run = 1; run < count; run *= 2) {
        const char **merged = spare;
        merge_runs(order, merged, count, run, compare);
        spare = order;
        order = merged;
    }
    for (size_t i = 0; i < count; i++) memcpy((char *)items + i * item_size, order[i], item_size);
}

static int compare_ids(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

void hit_sort_ids(int32_t *ids, size_t count) {
    if (count > 1) qsort(ids, count, sizeof *ids, compare_ids);
}
