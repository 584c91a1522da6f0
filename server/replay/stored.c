#include "replay/stored.h"

static hit_reader nothing(void) {
    static const char none[1];
    return (hit_reader){none, none};
}

hit_reader hit_stored_item(hit_reader array, size_t index) {
    hit_value head = hit_reader_next(&array);
    if (head.kind != HIT_VALUE_ARRAY || index >= head.size) return nothing();
    while (index-- > 0) hit_reader_skip(&array);
    return array;
}

bool hit_stored_is(hit_reader value, const char *text) { return hit_value_is(hit_reader_peek(value), text); }

hit_reader hit_stored_field(hit_reader map, const char *name) {
    hit_value head = hit_reader_next(&map);
    for (uint32_t i = 0; head.kind == HIT_VALUE_MAP && i < head.size; i++) {
        bool is_it = hit_stored_is(map, name);
        if (!hit_reader_skip(&map)) break;
        if (is_it) return map;
        if (!hit_reader_skip(&map)) break;
    }
    return nothing();
}

static hit_value value_of(hit_reader map, const char *name) { return hit_reader_peek(hit_stored_field(map, name)); }

bool hit_stored_has(hit_reader map, const char *name) { return value_of(map, name).kind > HIT_VALUE_NIL; }

bool hit_stored_flag(hit_reader map, const char *name) {
    hit_value value = value_of(map, name);
    return value.kind == HIT_VALUE_BOOL && value.boolean;
}

static double number_at(hit_reader value) {
    double number = hit_reader_number(&value);
    return isfinite(number) ? number : 0;
}

double hit_stored_number(hit_reader map, const char *name) { return number_at(hit_stored_field(map, name)); }

int64_t hit_stored_integer(hit_reader map, const char *name) {
    int64_t integer;
    return hit_value_integer(value_of(map, name), &integer) ? integer : 0;
}

int32_t hit_stored_id(hit_reader map, const char *name) {
    int64_t id = hit_stored_integer(map, name);
    return id > 0 && id <= INT32_MAX ? (int32_t)id : 0;
}

hit_vec3 hit_stored_vector(hit_reader value) {
    return hit_vec(number_at(hit_stored_item(value, 0)), number_at(hit_stored_item(value, 1)),
                   number_at(hit_stored_item(value, 2)));
}

const char *hit_stored_text(hit_reader map, const char *name, hit_arena *arena) {
    hit_reader value = hit_stored_field(map, name);
    hit_error ignored;
    const char *text = NULL;
    value.arena = arena;
    value.error = &ignored;
    bool is_text = hit_reader_peek(value).kind == HIT_VALUE_STRING;
    return is_text && hit_type_text.read(&value, &(hit_field){0}, (void *)&text) ? text : NULL;
}

// Takes the next outcome. False after the last.
static bool take_outcome(hit_reader *rest, hit_reader *outcome, double *kind) {
    *outcome = *rest;
    if (rest->at == rest->end || !hit_reader_skip(rest)) return false;
    outcome->end = rest->at;
    *kind = hit_value_number(hit_reader_peek(hit_stored_item(*outcome, 0)));
    return true;
}

hit_stored_call hit_stored_call_of(const hit_played *played) {
    enum { METHOD = 4, PARAMS };
    const hit_stored_call none = {nothing(), nothing(), nothing()};
    if (played->kind != HIT_INPUT_CALL) return none;
    hit_reader input = hit_reader_of(played->input), rest = hit_reader_of(played->recorded), outcome;
    hit_stored_call call = {hit_stored_item(input, METHOD), hit_stored_item(hit_stored_item(input, PARAMS), 0),
                            nothing()};
    for (double kind; take_outcome(&rest, &outcome, &kind);) {
        if (kind == HIT_OUTCOME_REFUSAL) return none;
        if (kind == HIT_OUTCOME_RESULT) call.result = hit_stored_item(outcome, 1);
    }
    return call;
}

hit_stored_events hit_stored_events_of(const hit_played *played, uint32_t version) {
    return (hit_stored_events){hit_reader_of(played->recorded), version};
}

// Version 1 has no mark. A copy there has `world` or `tag`, or else repeats the broadcast for its later listeners.
// Two pellets can make the same bytes too, but then the same listeners come again.
static bool is_unmarked_broadcast(hit_stored_events *events, hit_reader outcome) {
    if (hit_stored_has(events->fields, "world") || hit_stored_has(events->fields, "tag")) return false;
    hit_reader listeners = hit_stored_item(outcome, 2);
    hit_reader start = hit_stored_item(outcome, 1), end = start;
    hit_reader_skip(&end);
    hit_bytes message = {start.at, (size_t)(end.at - start.at)}, last = events->last_broadcast;
    double listener = number_at(hit_stored_item(listeners, 0));
    if (listener != 0 && listener != events->first_listener && last.size > 0 && message.size == last.size &&
        memcmp(message.bytes, last.bytes, last.size) == 0) {
        return false;
    }
    events->last_broadcast = message;
    events->first_listener = listener;
    return true;
}

bool hit_stored_next_event(hit_stored_events *events) {
    hit_reader outcome;
    for (double kind; take_outcome(&events->rest, &outcome, &kind);) {
        if (kind != HIT_OUTCOME_EVENT) continue;
        hit_reader message = hit_stored_item(outcome, 1);
        events->name = hit_stored_item(message, 1);
        events->fields = hit_stored_item(hit_stored_item(message, 2), 0);
        events->is_broadcast = events->version == 1
                                   ? is_unmarked_broadcast(events, outcome)
                                   : hit_reader_peek(hit_stored_item(outcome, 3)).kind == HIT_VALUE_BOOL;
        return true;
    }
    return false;
}
