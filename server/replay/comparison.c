#include "replay/comparison.h"

#include "api/record/format.h"
#include "protocol/frame.h"

#include <math.h>
#include <stdio.h>

static const double TOLERANCE = 0.001; // metres, or ticks
enum { LONGEST_QUOTE = 80, MOST_LEVELS = HIT_MAX_DEPTH };

typedef struct phrase {
    char text[LONGEST_QUOTE + 32];
} phrase;

// Two readers, each before the same part of an outcome.
typedef struct pair {
    hit_reader recorded, replayed;
    const hit_comparison *how;
    hit_error *difference;
} pair;

static int quoted_size(hit_value text) { return text.size < LONGEST_QUOTE ? (int)text.size : LONGEST_QUOTE; }

static phrase describe(hit_value value) {
    phrase out = {"nothing"};
    size_t room = sizeof out.text;
    if (value.kind == HIT_VALUE_BOOL) snprintf(out.text, room, "%s", value.boolean ? "true" : "false");
    if (value.kind == HIT_VALUE_INTEGER) snprintf(out.text, room, "%lld", (long long)value.integer);
    if (value.kind == HIT_VALUE_REAL) snprintf(out.text, room, "%.10g", value.real);
    if (value.kind == HIT_VALUE_STRING) snprintf(out.text, room, "\"%.*s\"", quoted_size(value), value.bytes);
    if (value.kind == HIT_VALUE_ARRAY) snprintf(out.text, room, "a list of %u", value.size);
    if (value.kind == HIT_VALUE_MAP) snprintf(out.text, room, "a map");
    return out;
}

static bool differ(const pair *at, hit_value recorded, hit_value replayed) {
    return hit_fail(at->difference, HIT_CONFLICT, ": recorded %s, replayed %s", describe(recorded).text,
                    describe(replayed).text);
}

static bool is_same_text(hit_value a, hit_value b) {
    return a.kind == HIT_VALUE_STRING && b.kind == a.kind && a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static bool is_same_scalar(hit_value a, hit_value b, double tolerance) {
    if (a.kind == HIT_VALUE_INTEGER && b.kind == a.kind) return a.integer == b.integer;
    double x = hit_value_number(a), y = hit_value_number(b);
    if (!isnan(x) || !isnan(y)) return x == y || fabs(x - y) <= tolerance;
    if (a.kind != b.kind || a.kind == HIT_VALUE_BROKEN) return false;
    return a.kind == HIT_VALUE_STRING ? is_same_text(a, b) : a.kind != HIT_VALUE_BOOL || a.boolean == b.boolean;
}

// A reader of the value that a map has for `key`, or of nothing. `pairs` is at its first key.
static hit_reader look_up(hit_reader pairs, uint32_t count, hit_value key) {
    for (uint32_t i = 0; i < count; i++) {
        if (is_same_text(hit_reader_next(&pairs), key)) return pairs;
        hit_reader_skip(&pairs);
    }
    return (hit_reader){pairs.end, pairs.end};
}

static double tolerance_of(const pair *field, hit_value key) {
    if (hit_value_is(key, "duration") || hit_value_is(key, "time") || hit_value_is(key, "wait"))
        return TOLERANCE / field->how->tick_rate;
    hit_reader moment = field->recorded;
    if (!hit_value_is(key, "at") || hit_reader_next(&moment).kind != HIT_VALUE_ARRAY) return TOLERANCE;
    double earlier = hit_value_number(hit_reader_next(&moment));
    return TOLERANCE / fmax(hit_value_number(hit_reader_next(&moment)) - earlier, 1);
}

static bool compare(pair at, double tolerance, int depth);

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool compare_field(pair field, hit_value key, int depth) {
    return compare(field, tolerance_of(&field, key), depth) ||
           hit_fail_within(field.difference, ".%.*s", quoted_size(key), key.bytes);
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool compare_maps(pair at, uint32_t recorded_count, uint32_t replayed_count, int depth) {
    hit_reader keys = at.recorded;
    for (uint32_t i = 0; i < recorded_count; i++, hit_reader_skip(&keys)) {
        hit_value key = hit_reader_next(&keys);
        if (key.kind != HIT_VALUE_STRING) return hit_fail(at.difference, HIT_CONFLICT, ": a recorded key is not text");
        pair field = {keys, look_up(at.replayed, replayed_count, key), at.how, at.difference};
        if (!compare_field(field, key, depth)) return false;
    }
    keys = at.replayed;
    for (uint32_t i = 0; i < replayed_count && !at.how->allows_new_fields; i++, hit_reader_skip(&keys)) {
        hit_value key = hit_reader_next(&keys);
        pair field = {look_up(at.recorded, recorded_count, key), keys, at.how, at.difference};
        if (field.recorded.at == field.recorded.end) return compare_field(field, key, depth);
    }
    return true;
}

static void skip(pair *at) {
    hit_reader_skip(&at->recorded);
    hit_reader_skip(&at->replayed);
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool compare(pair at, double tolerance, int depth) {
    if (depth > MOST_LEVELS) return hit_fail(at.difference, HIT_CONFLICT, ": is nested too deep");
    hit_value a = hit_reader_next(&at.recorded), b = hit_reader_next(&at.replayed);
    if (a.kind == HIT_VALUE_MAP && b.kind == a.kind) return compare_maps(at, a.size, b.size, depth + 1);
    if (a.kind != HIT_VALUE_ARRAY || b.kind != a.kind) return is_same_scalar(a, b, tolerance) || differ(&at, a, b);
    if (a.size != b.size) return differ(&at, a, b);
    for (uint32_t i = 0; i < a.size; i++, skip(&at)) {
        if (!compare(at, tolerance, depth + 1)) return hit_fail_within(at.difference, "[%u]", i);
    }
    return true;
}

static bool compare_part(pair *at, const char *name) {
    bool same = compare(*at, TOLERANCE, 0) || hit_fail_within(at->difference, "%s", name);
    skip(at);
    return same;
}

static void enter(pair *at) {
    hit_reader_next(&at->recorded);
    hit_reader_next(&at->replayed);
}

static bool compare_events(pair at) {
    pair fields = at;
    for (int i = 0; i < 4; i++) enter(&fields); // the message, its type, its name, and its params
    skip(&at);
    return compare_part(&fields, "") && compare_part(&at, ", who heard it");
}

static bool compare_entities(pair at) {
    if (!compare_part(&at, ", their number")) return false;
    uint32_t count = hit_reader_peek(at.replayed).size;
    for (enter(&at); count-- > 0; skip(&at)) {
        pair row = at;
        bool is_there = hit_reader_peek(row.replayed).size > 1;
        enter(&row);
        phrase id = describe(hit_reader_peek(row.replayed));
        skip(&row);
        if (!is_there) return hit_fail(at.difference, HIT_CONFLICT, ", id %s: is not there in the replay", id.text);
        if (!compare_part(&row, "position") || !compare_part(&row, "rotation") || !compare_part(&row, "health"))
            return hit_fail_within(at.difference, ", id %s, ", id.text);
    }
    return true;
}

// Reads an outcome up to its parts, and says what it is. Two that are told the same way are of one kind.
static phrase identify(hit_reader *outcome, int64_t *kind) {
    static const char *const names[] = {"event", "result", "refusal", "entities", "a job's pause", "a slow client"};
    phrase out = {"nothing more"};
    *kind = -1;
    if (outcome->at == outcome->end) return out;
    if (hit_reader_next(outcome).kind != HIT_VALUE_ARRAY || !hit_value_integer(hit_reader_next(outcome), kind) ||
        *kind < 0 || *kind > HIT_OUTCOME_BEHIND) {
        return (phrase){"an unknown outcome"};
    }
    hit_reader parts = *outcome;
    hit_value first = hit_reader_next(&parts), second = hit_reader_next(&parts), text = {0};
    if (*kind == HIT_OUTCOME_EVENT) text = hit_reader_next(&parts);
    // The wording of a refusal may change, and so may the limit that a full server names.
    if (*kind == HIT_OUTCOME_REFUSAL && second.kind == HIT_VALUE_STRING && hit_value_number(first) != HIT_FULL) {
        const char *colon = memchr(second.bytes, ':', second.size);
        text = second;
        if (colon) text.size = (uint32_t)(colon - text.bytes);
    }
    int size = snprintf(out.text, sizeof out.text, *kind == HIT_OUTCOME_REFUSAL ? "%s %.3g" : "%s", names[*kind],
                        hit_value_number(first));
    if (text.kind == HIT_VALUE_STRING)
        snprintf(out.text + size, sizeof out.text - (size_t)size, " \"%.*s\"", quoted_size(text), text.bytes);
    return out;
}

static bool compare_outcomes(pair at) {
    int64_t kind;
    phrase recorded = identify(&at.recorded, &kind), replayed = identify(&at.replayed, &kind);
    if (strcmp(recorded.text, replayed.text) != 0)
        return hit_fail(at.difference, HIT_CONFLICT, "recorded %s, replayed %s", recorded.text, replayed.text);
    bool same = kind == HIT_OUTCOME_REFUSAL || (kind == HIT_OUTCOME_EVENT      ? compare_events(at)
                                                : kind == HIT_OUTCOME_ENTITIES ? compare_entities(at)
                                                                               : compare_part(&at, ""));
    return same || hit_fail_within(at.difference, "%s", recorded.text);
}

bool hit_outcomes_match(const hit_comparison *how, hit_bytes recorded, hit_bytes replayed, hit_error *difference) {
    if (recorded.size == replayed.size && memcmp(recorded.bytes, replayed.bytes, recorded.size) == 0) return true;
    pair at = {{recorded.bytes, recorded.bytes + recorded.size},
               {replayed.bytes, replayed.bytes + replayed.size},
               how,
               difference};
    while (at.recorded.at < at.recorded.end || at.replayed.at < at.replayed.end) {
        if (!compare_outcomes(at)) return false;
        if (!hit_reader_skip(&at.recorded)) return hit_fail(difference, HIT_CONFLICT, "a recorded outcome is broken");
        hit_reader_skip(&at.replayed);
    }
    return true;
}
