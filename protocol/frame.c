#include "protocol/frame.h"

#include <stdbool.h>

enum { FIRST_TAG = 0xc0, RESERVED_TAG = 0xc1, FLOAT64_TAG = 0xcb, FIRST_NEGATIVE_TAG = 0xe0 };

typedef enum kind { SCALAR, ARRAY, MAP } kind;

// What follows a tag from 0xc0 to 0xdf: a big-endian length of `width` bytes, then `fixed` bytes.
static const struct layout {
    uint8_t width, fixed, kind;
} layouts[FIRST_NEGATIVE_TAG - FIRST_TAG] = {
    [0x04] = {1},           {2},           {4},                     // bin
    [0x07] = {1, 1},        {2, 1},        {4, 1},                  // ext
    [0x0a] = {0, 4},        {0, 8},                                 // float
    [0x0c] = {0, 1},        {0, 2},        {0, 4}, {0, 8},          // uint
    [0x10] = {0, 1},        {0, 2},        {0, 4}, {0, 8},          // int
    [0x14] = {0, 2},        {0, 3},        {0, 5}, {0, 9}, {0, 17}, // fixext
    [0x19] = {1},           {2},           {4},                     // str
    [0x1c] = {2, 0, ARRAY}, {4, 0, ARRAY},                          // array
    [0x1e] = {2, 0, MAP},   {4, 0, MAP},                            // map
};

typedef struct header {
    kind kind;
    uint64_t size;   // a scalar's whole size; an array's or map's without the values in it
    uint64_t values; // directly inside it
} header;

// False if the header is not all there yet.
static bool read_header(const unsigned char *bytes, size_t size, header *out) {
    unsigned tag = bytes[0];
    if (tag == FLOAT64_TAG) { // the commonest; on a branch of its own, the next value need not wait for a table
        *out = (header){SCALAR, 1 + sizeof(double)};
    } else if (tag < 0x80 || tag >= FIRST_NEGATIVE_TAG) {
        *out = (header){SCALAR, 1};
    } else if (tag < 0x90) {
        *out = (header){MAP, 1, 2 * (uint64_t)(tag & 0x0f)};
    } else if (tag < 0xa0) {
        *out = (header){ARRAY, 1, tag & 0x0f};
    } else if (tag < FIRST_TAG) {
        *out = (header){SCALAR, 1 + (tag & 0x1f)};
    } else {
        struct layout layout = layouts[tag - FIRST_TAG];
        if (size <= layout.width) return false;
        uint64_t length = 0;
        for (int i = 1; i <= layout.width; i++) length = length << 8 | bytes[i];
        *out = (header){layout.kind, 1 + layout.width + layout.fixed};
        if (layout.kind == SCALAR) out->size += length;
        if (layout.kind != SCALAR) out->values = layout.kind == MAP ? 2 * length : length;
    }
    return true;
}

// Only the depth of an array or map matters, so those that have ended are forgotten when the next begins. `owed` is
// what will be owed once this one has ended.
static bool nest(hit_frame *frame, size_t owed) {
    while (frame->depth > 0 && frame->owed_after[frame->depth - 1] > owed) frame->depth--;
    if (frame->depth == HIT_MAX_DEPTH) return false;
    frame->owed_after[frame->depth++] = (uint32_t)owed;
    return true;
}

// A copy of the frame's, which can stay in registers.
typedef struct counts {
    size_t size, values, owed;
} counts;

static hit_frame_status scan(hit_frame *frame, counts *at, const unsigned char *bytes, size_t size, size_t limit) {
    for (; at->owed > 0; at->values++) {
        if (at->size >= size) return HIT_FRAME_PARTIAL;
        if (bytes[at->size] == RESERVED_TAG) return HIT_FRAME_MALFORMED;
        header value;
        if (!read_header(bytes + at->size, size - at->size, &value)) return HIT_FRAME_PARTIAL;
        uint64_t owed = at->owed - 1 + value.values;
        // Every value that is owed takes a byte at least.
        if (at->size + value.size + owed > limit || owed > UINT32_MAX) return HIT_FRAME_TOO_LARGE;
        if (at->values == 0 && (value.kind != ARRAY || value.values < 3 || value.values > 4))
            return HIT_FRAME_MALFORMED;
        if (value.kind != SCALAR && !nest(frame, at->owed - 1)) return HIT_FRAME_TOO_DEEP;
        at->size += value.size;
        at->owed = owed;
    }
    return at->size <= size ? HIT_FRAME_WHOLE : HIT_FRAME_PARTIAL;
}

hit_frame_status hit_frame_scan(hit_frame *frame, const char *bytes, size_t size, size_t limit) {
    counts at = {frame->size, frame->values, frame->values == 0 ? 1 : frame->owed};
    hit_frame_status status = scan(frame, &at, (const unsigned char *)bytes, size, limit);
    frame->size = at.size;
    frame->values = at.values;
    frame->owed = at.owed;
    return status;
}
