#include "api/connection/outbox.h"

#include <assert.h>

enum { MOST_SNAPSHOTS = 4096, KEPT_SHARE = 32 }; // an empty outbox keeps room for 1 / KEPT_SHARE of its limit

typedef struct mark {
    size_t start;   // in the stream
    size_t left;    // bytes of the snapshot or blob that are unsent
    hit_blob *blob; // NULL for a snapshot
    bool shared;    // the blob does not count
    bool begun;     // the snapshot is partly sent, so it stays
} mark;

static mark *marks_of(const hit_outbox *outbox) { return (mark *)outbox->marks.bytes; }
static size_t mark_count(const hit_outbox *outbox) { return outbox->marks.size / sizeof(mark); }

// Closes up the stream over what has been sent and, if asked, over the snapshots that have not been begun.
static void compact(hit_outbox *outbox, bool drops_snapshots) {
    char *bytes = outbox->stream.bytes;
    mark *marks = marks_of(outbox);
    size_t from = outbox->sent, to = 0, kept = 0;
    for (size_t i = 0; i < mark_count(outbox); i++) {
        mark next = marks[i];
        assert(next.start >= from); // marks are in order, and none lies in what was sent
        memmove(bytes + to, bytes + from, next.start - from);
        to += next.start - from;
        from = next.start;
        if (drops_snapshots && !next.blob && !next.begun) {
            from += next.left;
            outbox->snapshot_bytes -= next.left;
        } else {
            next.start = to;
            marks[kept++] = next;
        }
    }
    memmove(bytes + to, bytes + from, outbox->stream.size - from);
    outbox->stream.size = to + outbox->stream.size - from;
    outbox->marks.size = kept * sizeof(mark);
    outbox->sent = 0;
}

void hit_outbox_snapshot(hit_outbox *outbox, hit_bytes message) {
    if (outbox->snapshot_bytes > outbox->limit / 4 || mark_count(outbox) >= MOST_SNAPSHOTS) compact(outbox, true);
    mark snapshot = {outbox->stream.size, message.size};
    if (!hit_buffer_reserve(&outbox->marks, sizeof snapshot) || !hit_buffer_reserve(&outbox->stream, message.size))
        return;
    hit_buffer_append(&outbox->marks, &snapshot, sizeof snapshot);
    hit_buffer_append(&outbox->stream, message.bytes, message.size);
    outbox->snapshot_bytes += message.size;
}

typedef struct datagram_head {
    uint32_t size, is_later_part;
} datagram_head;

void hit_outbox_datagram(hit_outbox *outbox, hit_bytes message, bool starts_snapshot) {
    hit_buffer *datagrams = &outbox->datagrams;
    if (starts_snapshot && datagrams->size > outbox->limit / KEPT_SHARE) datagrams->size = outbox->datagrams_sent = 0;
    datagram_head head = {(uint32_t)message.size, !starts_snapshot};
    if (!hit_buffer_reserve(datagrams, sizeof head + message.size)) return;
    hit_buffer_append(datagrams, &head, sizeof head);
    hit_buffer_append(datagrams, message.bytes, message.size);
}

void hit_outbox_attach(hit_outbox *outbox, hit_blob *blob, bool shared) {
    if (!hit_buffer_reserve(&outbox->marks, sizeof(mark))) return;
    mark attachment = {outbox->stream.size, blob->bytes.size, hit_blob_hold(blob), shared};
    hit_buffer_append(&outbox->marks, &attachment, sizeof attachment);
    if (shared) {
        outbox->shared_blobs++;
    } else {
        outbox->blob_bytes += attachment.left;
    }
}

static bool datagram_is_next(const hit_outbox *outbox) { return outbox->datagrams_sent < outbox->datagrams.size; }

static const mark *next_blob(const hit_outbox *outbox) {
    if (outbox->blob_bytes == 0 && outbox->shared_blobs == 0) return NULL;
    const mark *next = marks_of(outbox);
    while (!next->blob) next++;
    return next;
}

hit_output hit_outbox_next(const hit_outbox *outbox) {
    if (datagram_is_next(outbox)) {
        const char *next = outbox->datagrams.bytes + outbox->datagrams_sent;
        datagram_head head;
        memcpy(&head, next, sizeof head);
        return (hit_output){next + sizeof head, head.size, .unreliable = true, .unordered = head.is_later_part};
    }
    const mark *attached = next_blob(outbox);
    if (attached && attached->start == outbox->sent) {
        const hit_buffer *blob = &attached->blob->bytes;
        return (hit_output){blob->bytes + blob->size - attached->left, attached->left};
    }
    size_t end = attached ? attached->start : outbox->stream.size;
    if (end == outbox->sent) return (hit_output){0};
    return (hit_output){outbox->stream.bytes + outbox->sent, end - outbox->sent, .rest = attached ? attached->left : 0};
}

static void pass_blob(hit_outbox *outbox, mark *attached, size_t size) {
    attached->left -= size;
    if (!attached->shared) outbox->blob_bytes -= size;
    if (attached->left > 0) return;
    outbox->shared_blobs -= attached->shared;
    hit_blob_release(attached->blob);
    hit_buffer_consume(&outbox->marks, sizeof(mark));
}

static void pass_stream(hit_outbox *outbox, size_t size) {
    outbox->sent += size;
    size_t passed = 0;
    for (mark *marks = marks_of(outbox); passed < mark_count(outbox) && marks[passed].start < outbox->sent; passed++) {
        mark *snapshot = &marks[passed];
        assert(!snapshot->blob); // output stops where a blob goes in
        size_t gone = outbox->sent - snapshot->start < snapshot->left ? outbox->sent - snapshot->start : snapshot->left;
        outbox->snapshot_bytes -= gone;
        *snapshot = (mark){outbox->sent, snapshot->left - gone, .begun = true};
        if (snapshot->left > 0) break;
    }
    hit_buffer_consume(&outbox->marks, passed * sizeof(mark));
}

static void empty(hit_buffer *buffer, size_t kept_capacity) {
    if (buffer->capacity > kept_capacity && !buffer->failed) hit_buffer_free(buffer);
    buffer->size = 0;
}

void hit_outbox_sent(hit_outbox *outbox, size_t size) {
    if (size == 0) return;
    size_t kept_capacity = outbox->limit / KEPT_SHARE;
    hit_output output = hit_outbox_next(outbox);
    assert(output.unreliable ? size == output.size : size <= output.size);
    if (output.unreliable) {
        outbox->datagrams_sent += sizeof(datagram_head) + output.size;
        if (outbox->datagrams_sent < outbox->datagrams.size) return;
        empty(&outbox->datagrams, kept_capacity);
        outbox->datagrams_sent = 0;
        return;
    }

    mark *first = mark_count(outbox) > 0 ? marks_of(outbox) : NULL;
    if (first && first->blob && first->start == outbox->sent) {
        pass_blob(outbox, first, size);
    } else {
        pass_stream(outbox, size);
    }
    if (outbox->sent == outbox->stream.size && mark_count(outbox) == 0) {
        empty(&outbox->stream, kept_capacity);
        empty(&outbox->marks, kept_capacity / 8);
        outbox->sent = 0;
    } else if (outbox->sent > kept_capacity && outbox->sent > outbox->stream.size / 2) {
        compact(outbox, false);
    }
}

void hit_outbox_free(hit_outbox *outbox) {
    for (size_t i = 0; i < mark_count(outbox); i++) hit_blob_release(marks_of(outbox)[i].blob);
    hit_buffer_free(&outbox->stream);
    hit_buffer_free(&outbox->marks);
    hit_buffer_free(&outbox->datagrams);
    *outbox = (hit_outbox){outbox->limit};
}
