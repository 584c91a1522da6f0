// Messages that wait to be served.
#pragma once

#include "base/buffer.h"
#include "protocol/reader.h"

// Zeroed, it is empty.
typedef struct hit_inbox {
    hit_buffer buffer;
    size_t served; // bytes at its start
} hit_inbox;

static inline hit_bytes hit_inbox_unserved(const hit_inbox *inbox) {
    const hit_buffer *buffer = &inbox->buffer;
    return buffer->size ? (hit_bytes){buffer->bytes + inbox->served, buffer->size - inbox->served} : (hit_bytes){0};
}

// Makes a part of the message that was last taken last as long as `keeper`, which must be empty. It copies that or the
// rest of the inbox, whichever is less, so `part` may move. False for want of memory.
bool hit_inbox_keep(hit_inbox *inbox, hit_bytes *part, hit_buffer *keeper);

// Drops what has been served, once that is worth the copy. Empty, it keeps no more than `kept_capacity`.
void hit_inbox_compact(hit_inbox *inbox, size_t kept_capacity);

void hit_inbox_free(hit_inbox *inbox);
