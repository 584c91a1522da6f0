// Memory for tests and benchmarks, which have nothing better to do when it runs out than to stop.
#pragma once

#include <stdlib.h>

// Zeroed, and never NULL.
static inline void *test_allocate(size_t count, size_t item_size) {
    void *items = calloc(count ? count : 1, item_size);
    if (!items) abort();
    return items;
}

// Makes room for one more item in a list of `count` that only this function has grown.
static inline void *test_extend(void *items, size_t count, size_t item_size) {
    if (count & (count - 1)) return items;
    void *grown = realloc(items, (count ? 2 * count : 1) * item_size);
    if (!grown) abort();
    return grown;
}
