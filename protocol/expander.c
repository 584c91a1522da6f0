#include "protocol/expander.h"

#include "base/array.h"
#include "protocol/pack.h"

#include <math.h>

enum { MOST_PARTS = 1 << 16, MOST_EXTRAS = 16, LARGEST_EXTRAS = 1 << 10 }; // items and bytes, of one row

typedef struct kept_row {
    hit_row row;
    uint32_t extras_at, extras_size;
} kept_row;

typedef struct part {
    int64_t seq, base, part, parts;
    hit_bytes tick, world; // as msgpack
    hit_bytes delta;
} part;

// False if it is no compact snapshot. A number that is none reads as -1.
static bool read_part(hit_bytes message, part *read) {
    hit_reader reader = hit_reader_of(message);
    int64_t kind;
    if (hit_reader_next(&reader).size != 3 || !hit_value_integer(hit_reader_next(&reader), &kind) ||
        kind != HIT_NOTIFICATION || !hit_value_is(hit_reader_next(&reader), "snapshot") ||
        hit_reader_next(&reader).kind != HIT_VALUE_ARRAY)
        return false;
    hit_value fields = hit_reader_next(&reader);
    *read = (part){.parts = 1};
    for (size_t i = 0; fields.kind == HIT_VALUE_MAP && i < fields.size; i++) {
        hit_value key = hit_reader_next(&reader), value = hit_reader_peek(reader);
        if (key.kind != HIT_VALUE_STRING || hit_value_is(key, "entities")) return false;
        hit_bytes packed = {reader.at};
        hit_reader_skip(&reader);
        packed.size = (size_t)(reader.at - packed.bytes);
        int64_t number;
        if (!hit_value_integer(value, &number)) number = -1;
        if (hit_value_is(key, "seq")) read->seq = number;
        if (hit_value_is(key, "base")) read->base = number;
        if (hit_value_is(key, "part")) read->part = number;
        if (hit_value_is(key, "parts")) read->parts = number;
        if (hit_value_is(key, "tick")) read->tick = packed;
        if (hit_value_is(key, "world")) read->world = packed;
        if (hit_value_is(key, "delta") && value.kind == HIT_VALUE_STRING)
            read->delta = (hit_bytes){value.bytes, value.size};
    }
    return read->delta.bytes != NULL;
}

static hit_bytes extras_of(const hit_expanded *snapshot, const kept_row *kept) {
    return kept->extras_size ? (hit_bytes){snapshot->extras.bytes + kept->extras_at, kept->extras_size}
                             : (hit_bytes){0};
}

static void set_extras(hit_expanded *snapshot, kept_row *kept, hit_bytes extras) {
    kept->extras_at = (uint32_t)snapshot->extras.size;
    hit_buffer_append(&snapshot->extras, extras.bytes, extras.size);
    kept->extras_size = (uint32_t)snapshot->extras.size - kept->extras_at;
}

// Starts a snapshot as a copy of its base, if that is at hand.
static bool begin(hit_expander *self, hit_expanded *snapshot, const part *first) {
    static const hit_expanded none = {0};
    const hit_expanded *base = first->base > 0 ? &self->ring[first->base % HIT_DELTA_WINDOW] : &none;
    if (base == snapshot || base->seq != first->base || base->parts_missing > 0) return false;
    snapshot->seq = first->seq;
    snapshot->parts_missing = (size_t)first->parts;
    snapshot->parts.size = snapshot->rows.size = snapshot->extras.size = 0;
    hit_array_reach(&snapshot->parts, snapshot->parts_missing - 1, 1);
    hit_buffer_append(&snapshot->rows, base->rows.bytes, base->rows.size);
    kept_row *rows = HIT_ITEMS(kept_row, snapshot->rows);
    for (size_t i = 0; base->extras.size > 0 && i < HIT_COUNT(kept_row, snapshot->rows); i++)
        set_extras(snapshot, &rows[i], extras_of(base, &rows[i]));
    return true;
}

// They go into the plain snapshot as they are, so they must be just what they claim.
static bool are_extras(hit_bytes extras) {
    if (extras.size == 0) return true;
    hit_reader reader = hit_reader_of(extras);
    hit_value list = hit_reader_next(&reader);
    if (list.kind != HIT_VALUE_ARRAY || list.size == 0 || list.size > MOST_EXTRAS || extras.size > LARGEST_EXTRAS)
        return false;
    for (size_t i = 0; i < list.size; i++) {
        hit_value_kind kind = hit_reader_next(&reader).kind;
        if (kind == HIT_VALUE_BROKEN || kind == HIT_VALUE_ARRAY || kind == HIT_VALUE_MAP || kind == HIT_VALUE_EXTENSION)
            return false;
    }
    return reader.at == reader.end;
}

static bool apply(hit_expanded *snapshot, hit_bytes delta) {
    for (size_t number = 0; delta.size > 0; number++) {
        hit_change change;
        if (!hit_change_read_gap(&delta, &change) || (number += change.gap) >= HIT_DELTA_ROWS) return false;
        kept_row *kept = hit_array_reach(&snapshot->rows, number, sizeof *kept);
        if (!kept) return false;
        change.from = kept->row;
        if (!hit_change_read(&delta, &change) || !are_extras(change.extras) ||
            snapshot->extras.size > (size_t)2 * HIT_DELTA_ROWS * LARGEST_EXTRAS)
            return false;
        kept->row = change.to;
        if (change.has_extras) set_extras(snapshot, kept, change.extras);
    }
    return true;
}

// A row's extras: the tick of a recent jump or 0, and then what follows the pitch in a row of `animations`.
typedef struct extras {
    int64_t jumped;
    size_t count;
    hit_bytes animation;
} extras;

static extras read_extras(hit_bytes bytes) {
    if (bytes.size == 0) return (extras){0};
    hit_reader reader = hit_reader_of(bytes);
    extras read = {.count = hit_reader_next(&reader).size - 1};
    if (!hit_value_integer(hit_reader_next(&reader), &read.jumped)) read.jumped = 0;
    read.animation = (hit_bytes){reader.at, (size_t)(reader.end - reader.at)};
    return read;
}

static void pack_entity(hit_buffer *out, const int32_t *values, int64_t jumped) {
    const double rotation[] = {values[HIT_ROW_QX], values[HIT_ROW_QY], values[HIT_ROW_QZ], values[HIT_ROW_QW]};
    double square = 0;
    for (int i = 0; i < 4; i++) square += rotation[i] * rotation[i];
    hit_pack_array(out, jumped > 0 ? 9 : 8);
    hit_pack_int(out, values[HIT_ROW_ID]);
    for (int i = HIT_ROW_X; i <= HIT_ROW_Z; i++) hit_pack_double(out, (double)values[i] / HIT_STEPS_A_METRE);
    for (int i = 0; i < 4; i++) hit_pack_double(out, square > 0 ? rotation[i] / sqrt(square) : i == 3);
    if (jumped > 0) hit_pack_int(out, jumped);
}

static bool is_animated(const hit_expanded *snapshot, const kept_row *kept) {
    const int32_t *values = kept->row.values;
    return values[HIT_ROW_ID] != 0 && (values[HIT_ROW_PITCH] != 0 || read_extras(extras_of(snapshot, kept)).count > 0);
}

static void pack_animation(hit_buffer *out, const int32_t *values, extras more) {
    hit_pack_array(out, 2 + (more.count > 0 ? more.count : 1));
    hit_pack_int(out, values[HIT_ROW_ID]);
    hit_pack_double(out, (double)values[HIT_ROW_PITCH] / HIT_STEPS_A_RADIAN);
    if (more.count == 0) hit_pack_nil(out);
    hit_buffer_append(out, more.animation.bytes, more.animation.size);
}

static void pack_field(hit_buffer *out, const char *name, hit_bytes packed) {
    hit_pack_text(out, name);
    hit_buffer_append(out, packed.bytes, packed.size);
}

static void pack_plain(hit_buffer *out, const hit_expanded *snapshot, const part *last) {
    const kept_row *rows = HIT_ITEMS(kept_row, snapshot->rows);
    size_t count = HIT_COUNT(kept_row, snapshot->rows), entities = 0, animations = 0;
    for (size_t i = 0; i < count; i++) {
        entities += rows[i].row.values[HIT_ROW_ID] != 0;
        animations += is_animated(snapshot, &rows[i]);
    }
    hit_buffer_clear(out);
    hit_pack_notification(out, "snapshot");
    hit_pack_map(out, 2 + (last->world.size > 0) + (animations > 0));
    pack_field(out, "tick", last->tick);
    if (last->world.size > 0) pack_field(out, "world", last->world);
    if (animations > 0) {
        hit_pack_text(out, "animations");
        hit_pack_array(out, animations);
    }
    for (size_t i = 0; animations > 0 && i < count; i++)
        if (is_animated(snapshot, &rows[i]))
            pack_animation(out, rows[i].row.values, read_extras(extras_of(snapshot, &rows[i])));
    hit_pack_text(out, "entities");
    hit_pack_array(out, entities);
    for (size_t i = 0; i < count; i++)
        if (rows[i].row.values[HIT_ROW_ID] != 0)
            pack_entity(out, rows[i].row.values, read_extras(extras_of(snapshot, &rows[i])).jumped);
}

static bool has_failed(const hit_expanded *snapshot) {
    return snapshot->parts.failed || snapshot->rows.failed || snapshot->extras.failed;
}

hit_expansion hit_expand(hit_expander *expander, hit_bytes message) {
    part given;
    if (!read_part(message, &given)) return HIT_NOT_COMPACT;
    if (given.seq <= expander->floor || given.seq <= 0 || given.tick.size == 0 || given.part < 0 ||
        given.part >= given.parts || given.parts > MOST_PARTS)
        return HIT_NOT_YET;
    hit_expanded *snapshot = &expander->ring[given.seq % HIT_DELTA_WINDOW];
    if (snapshot->seq > given.seq || (snapshot->seq < given.seq && !begin(expander, snapshot, &given)))
        return HIT_NOT_YET;
    if (has_failed(snapshot)) return HIT_EXPANSION_FAILED;
    if (snapshot->parts.size != (size_t)given.parts || snapshot->parts.bytes[given.part]) return HIT_NOT_YET;
    snapshot->parts.bytes[given.part] = 1;
    // After a part that makes no sense, the snapshot is never whole.
    snapshot->parts_missing -= apply(snapshot, given.delta);
    if (has_failed(snapshot)) return HIT_EXPANSION_FAILED;
    if (snapshot->parts_missing > 0) return HIT_NOT_YET;
    expander->seq = given.seq;
    pack_plain(&expander->plain, snapshot, &given);
    return expander->plain.failed ? HIT_EXPANSION_FAILED : HIT_EXPANDED;
}

void hit_expander_free(hit_expander *expander) {
    for (size_t i = 0; i < HIT_DELTA_WINDOW; i++) {
        hit_buffer_free(&expander->ring[i].parts);
        hit_buffer_free(&expander->ring[i].rows);
        hit_buffer_free(&expander->ring[i].extras);
    }
    hit_buffer_free(&expander->plain);
    *expander = (hit_expander){0};
}
