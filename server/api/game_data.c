#include "api/game_data.h"

#include "api/bounds.h"
#include "base/utf8.h"

#include <math.h>

static const char *fault_in(hit_value value, bool is_bin, bool is_key) {
    bool is_text = value.kind == HIT_VALUE_STRING && !is_bin;
    if (is_key && !is_text) return "its keys must be text";
    if (is_key && hit_value_is(value, "__proto__"))
        return "no key may be __proto__"; // JavaScript's libraries throw at it
    if (is_text && !hit_utf8_valid(value.bytes, value.size)) return "its text must be UTF-8; send other bytes as bin";
    if (value.kind == HIT_VALUE_REAL && !isfinite(value.real)) return "its numbers must be finite";
    return value.kind == HIT_VALUE_EXTENSION ? "may hold no msgpack extension" : NULL;
}

static bool read_data(hit_reader *reader, const hit_field *field, void *value) {
    if (!hit_type_any.read(reader, field, value)) return false;
    const hit_bytes *data = value;
    hit_reader inside = {data->bytes, data->bytes + data->size};
    struct {
        size_t left;
        bool is_map;
    } open[HIT_MAX_DATA_DEPTH + 1] = {{1}};
    for (int depth = 0; inside.at < inside.end;) {
        while (depth > 0 && open[depth].left == 0) depth--;
        bool is_key = open[depth].is_map && open[depth].left % 2 == 0;
        open[depth].left--;
        bool is_bin = hit_reader_at_bin(&inside);
        hit_value next = hit_reader_next(&inside);
        const char *fault = fault_in(next, is_bin, is_key);
        if (fault) return hit_fail(reader->error, HIT_INVALID, ": %s", fault);
        if (next.kind != HIT_VALUE_ARRAY && next.kind != HIT_VALUE_MAP) continue;
        if (depth == HIT_MAX_DATA_DEPTH) {
            return hit_fail(reader->error, HIT_TOO_LARGE, ": nests past the limit of %d", HIT_MAX_DATA_DEPTH);
        }
        open[++depth].is_map = next.kind == HIT_VALUE_MAP;
        open[depth].left = (size_t)next.size << open[depth].is_map;
    }
    return true;
}

const hit_type hit_type_data = {"any", sizeof(hit_bytes), read_data};
