#include "api/connection/inbox.h"

#include <stdint.h>

bool hit_inbox_keep(hit_inbox *inbox, hit_bytes *part, hit_buffer *keeper) {
    hit_bytes rest = hit_inbox_unserved(inbox);
    uintptr_t offset = (uintptr_t)part->bytes - (uintptr_t)inbox->buffer.bytes;
    bool takes_inbox = offset < inbox->buffer.size && part->size > rest.size;
    hit_bytes copied = takes_inbox ? rest : *part;
    hit_buffer copy = {0};
    hit_buffer_append(&copy, copied.bytes, copied.size);
    if (copy.failed) return false;
    if (takes_inbox) {
        *keeper = inbox->buffer;
        *inbox = (hit_inbox){copy};
    } else {
        *keeper = copy;
        part->bytes = copy.bytes;
    }
    return true;
}

void hit_inbox_compact(hit_inbox *inbox, size_t kept_capacity) {
    hit_buffer *buffer = &inbox->buffer;
    if (inbox->served > 0 && inbox->served >= buffer->size / 2) {
        hit_buffer_consume(buffer, inbox->served);
        inbox->served = 0;
    }
    if (buffer->size == 0 && buffer->capacity > kept_capacity) hit_buffer_free(buffer);
}

void hit_inbox_free(hit_inbox *inbox) {
    hit_buffer_free(&inbox->buffer);
    inbox->served = 0;
}
