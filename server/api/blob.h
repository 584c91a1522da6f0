// Packed bytes that several holders share, and that are sent without being copied.
#pragma once

#include "protocol/buffer.h"

#include <stdlib.h>

typedef struct hit_blob {
    hit_buffer bytes;
    size_t holders;
} hit_blob;

// It is empty, and has one holder. NULL for want of memory.
static inline hit_blob *hit_blob_create(void) {
    hit_blob *blob = calloc(1, sizeof *blob);
    if (blob) blob->holders = 1;
    return blob;
}

static inline hit_blob *hit_blob_hold(hit_blob *blob) {
    blob->holders++;
    return blob;
}

static inline void hit_blob_release(hit_blob *blob) {
    if (!blob || --blob->holders > 0) return;
    hit_buffer_free(&blob->bytes);
    free(blob);
}
