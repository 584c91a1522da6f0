#include "protocol/frame.h"

#include <stdbool.h>

enum { FIRST_TAG = 0xc0, RESERVED_TAG = 0xc1, FIRST_NEGATIVE_TAG = 0xe0 };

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
    if (tag < 0x80 || tag >= FIRST_NEGATIVE_TAG) {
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

static hit_frame_status take_value(hit_frame *frame, header value, size_t limit) {
    size_t owed = frame->owed > 0 ? frame->owed - 1 : 0;
    // Every value that is owed takes a byte at least.
    if (frame->size + value.size + owed + value.values > limit || value.values > UINT32_MAX) return HIT_FRAME_TOO_LARGE;
    if (frame->values == 0 && (value.kind != ARRAY || value.values < 3 || value.values > 4)) return HIT_FRAME_MALFORMED;
    if (value.kind != SCALAR && frame->depth == HIT_MAX_DEPTH) return HIT_FRAME_TOO_DEEP;

    frame->size += value.size;
    frame->owed = owed + value.values;
    frame->values++;
    if (frame->depth > 0) frame->open[frame->depth - 1]--;
    if (value.values > 0) frame->open[frame->depth++] = (uint32_t)value.values;
    while (frame->depth > 0 && frame->open[frame->depth - 1] == 0) frame->depth--;
    return HIT_FRAME_PARTIAL;
}

hit_frame_status hit_frame_scan(hit_frame *frame, const char *bytes, size_t size, size_t limit) {
    while (frame->values == 0 || frame->owed > 0) {
        if (frame->size >= size) return HIT_FRAME_PARTIAL;
        const unsigned char *next = (const unsigned char *)bytes + frame->size;
        if (*next == RESERVED_TAG) return HIT_FRAME_MALFORMED;
        header value;
        if (!read_header(next, size - frame->size, &value)) return HIT_FRAME_PARTIAL;
        hit_frame_status status = take_value(frame, value, limit);
        if (status != HIT_FRAME_PARTIAL) return status;
    }
    return frame->size <= size ? HIT_FRAME_WHOLE : HIT_FRAME_PARTIAL;
}
