// What a client has yet to be sent. Snapshots cannot pile up in it: when they start to, the stale ones go.
#pragma once

#include "api/blob.h"
#include "api/server.h"
#include "protocol/reader.h"

// Zeroed but for `limit`, it is empty.
typedef struct hit_outbox {
    size_t limit;
    hit_buffer stream; // append whole messages here
    size_t sent;       // bytes of the stream
    hit_buffer marks;  // where the stream has a snapshot, or a blob goes into it
    size_t snapshot_bytes, blob_bytes, shared_blobs;
    hit_buffer datagrams; // each after a head with its size
    size_t datagrams_sent;
} hit_outbox;

void hit_outbox_snapshot(hit_outbox *outbox, hit_bytes message);
void hit_outbox_datagram(hit_outbox *outbox, hit_bytes message, bool starts_snapshot);

// Ends the message that the stream has begun with a blob, which it holds. One that others hold too costs this
// client nothing, and does not count.
void hit_outbox_attach(hit_outbox *outbox, hit_blob *blob, bool shared);

// The bytes that count against the limit: those that cannot be dropped.
static inline size_t hit_outbox_owed(const hit_outbox *outbox) {
    return outbox->stream.size - outbox->sent - outbox->snapshot_bytes + outbox->blob_bytes;
}

// Whether the client should be asked for no more work until it has read some of this.
static inline bool hit_outbox_is_behind(const hit_outbox *outbox) {
    return hit_outbox_owed(outbox) > outbox->limit / 4 || outbox->shared_blobs > 1;
}

// Whether something that had to be sent was lost for want of memory.
static inline bool hit_outbox_failed(const hit_outbox *outbox) { return outbox->stream.failed || outbox->marks.failed; }

hit_output hit_outbox_next(const hit_outbox *outbox);
void hit_outbox_sent(hit_outbox *outbox, size_t size);

// It is then empty.
void hit_outbox_free(hit_outbox *outbox);
