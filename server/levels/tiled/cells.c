#include "levels/tiled/cells.h"

#include "levels/source_file.h"

#include <stdlib.h>
#include <zstd.h>

#define SEPARATORS ", \t\n"

bool hit_cell_from_number(double number, uint32_t *cell, hit_error *error) {
    if (!(number >= 0 && number <= UINT32_MAX && number == floor(number)))
        return hit_fail(error, HIT_INVALID, "a tile's id must be a whole number of 32 bits");
    *cell = (uint32_t)number;
    return true;
}

static bool append_cell(double number, hit_buffer *cells, hit_error *error) {
    uint32_t cell = 0;
    if (!hit_cell_from_number(number, &cell, error))
        return hit_fail_within(error, "cell %zu: ", cells->size / sizeof cell);
    hit_buffer_append(cells, &cell, sizeof cell);
    return true;
}

static bool read_list(const json_t *list, hit_buffer *cells, hit_error *error) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!append_cell(json_is_number(item) ? json_number_value(item) : NAN, cells, error)) return false;
    }
    return true;
}

static bool read_csv(const char *text, hit_buffer *cells, hit_error *error) {
    for (text += strspn(text, SEPARATORS); *text;) {
        char *end;
        double number = (double)strtoll(text, &end, 10);
        if (!append_cell(end > text ? number : NAN, cells, error)) return false;
        text = end + strspn(end, SEPARATORS);
    }
    return true;
}

static bool decompress(const char *method, hit_bytes packed, size_t size, hit_buffer *cells, hit_error *error) {
    if (strcmp(method, "zlib") == 0 || strcmp(method, "gzip") == 0) return hit_inflate(packed, size, cells, error);
    if (strcmp(method, "zstd") != 0) return hit_fail(error, HIT_INVALID, "unknown compression \"%s\"", method);
    if (!hit_buffer_reserve(cells, size)) return hit_fail_no_memory(error);
    size_t result = ZSTD_decompress(cells->bytes, size, packed.bytes, packed.size);
    if (ZSTD_isError(result))
        return hit_fail(error, HIT_INVALID, "the compressed data is truncated or damaged: %s",
                        ZSTD_getErrorName(result));
    cells->size = result;
    return true;
}

static bool read_base64(const char *text, const char *compression, size_t size, hit_buffer *cells, hit_error *error) {
    hit_buffer packed = {0};
    bool read = hit_base64_decode(text, *compression ? &packed : cells, error) &&
                (!*compression || decompress(compression, (hit_bytes){packed.bytes, packed.size}, size, cells, error));
    hit_buffer_free(&packed);
    for (size_t at = 0; read && at + sizeof(uint32_t) <= cells->size; at += sizeof(uint32_t)) {
        unsigned char *bytes = (unsigned char *)cells->bytes + at;
        uint32_t cell = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
        memcpy(bytes, &cell, sizeof cell);
    }
    return read;
}

bool hit_read_cells(const json_t *layer, const json_t *chunk, size_t count, hit_buffer *cells, hit_error *error) {
    const json_t *data = json_object_get(chunk, "data");
    const char *encoding = hit_json_text(layer, "encoding"), *text = hit_json_text(chunk, "data");
    size_t size = count * sizeof(uint32_t);
    bool read;
    if (json_is_array(data))
        read = read_list(data, cells, error);
    else if (strcmp(encoding, "base64") == 0)
        read = read_base64(text, hit_json_text(layer, "compression"), size, cells, error);
    else if (strcmp(encoding, "csv") == 0 || !*encoding)
        read = read_csv(text, cells, error);
    else
        read = hit_fail(error, HIT_INVALID, "unknown encoding \"%s\"", encoding);
    if (!read) return false;
    if (cells->failed) return hit_fail_no_memory(error);
    return cells->size == size ||
           hit_fail(error, HIT_INVALID, "%shas %zu tiles, but its width and height make %zu",
                    cells->size < size ? "truncated: it " : "", cells->size / sizeof(uint32_t), count);
}
