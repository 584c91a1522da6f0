#include "match/triggers.h"

#include "base/sort.h"
#include "match/replication/events.h"
#include "world/query/trigger_contacts.h"

enum { MOST_VISITS = 1 << 20 };

// A body in a trigger. Serials tell apart the entities that have had an id.
typedef struct visit {
    uint64_t trigger_serial, body_serial;
    int32_t trigger, body;
    bool stays;
} visit;

static int by_pair(const void *left, const void *right) {
    const visit *a = left, *b = right;
    if (a->trigger_serial != b->trigger_serial) return a->trigger_serial < b->trigger_serial ? -1 : 1;
    return (a->body_serial > b->body_serial) - (a->body_serial < b->body_serial);
}

static void note(void *context, const hit_body *trigger, const hit_body *body, bool stays) {
    hit_buffer *visits = context;
    if (HIT_COUNT(visit, *visits) < MOST_VISITS)
        hit_buffer_append(visits, &(visit){trigger->serial, body->serial, trigger->id, body->id, stays}, sizeof(visit));
}

static void tell(hit_match *match, const hit_event_kind *kind, const visit *pair) {
    hit_trigger_event event = {hit_event_now(match), pair->trigger, pair->body};
    hit_tell_hosts(match, kind, &event.head);
}

// Both lists are in order. `now` is left with one entry for each body that stays.
static void compare(hit_match *match, const hit_buffer *before, hit_buffer *now) {
    const visit *old = HIT_ITEMS(visit, *before);
    visit *found = HIT_ITEMS(visit, *now);
    size_t kept = 0, next = 0, old_count = HIT_COUNT(visit, *before);
    for (size_t i = 0, count = HIT_COUNT(visit, *now); i < count;) {
        visit pair = found[i];
        for (; i < count && by_pair(&found[i], &pair) == 0; i++) pair.stays |= found[i].stays;
        for (; next < old_count && by_pair(&old[next], &pair) < 0; next++) tell(match, &hit_on_exited, &old[next]);
        bool was_in = next < old_count && by_pair(&old[next], &pair) == 0;
        next += was_in;
        if (!was_in) tell(match, &hit_on_entered, &pair);
        if (!pair.stays) tell(match, &hit_on_exited, &pair);
        if (pair.stays) found[kept++] = pair;
    }
    for (; next < old_count; next++) tell(match, &hit_on_exited, &old[next]);
    now->size = kept * sizeof(visit);
}

size_t hit_triggers_step(hit_match *match) {
    hit_triggers *triggers = &match->triggers;
    size_t count = HIT_COUNT(int32_t, triggers->slots);
    if (count == 0 && triggers->visits.size == 0) return 0;
    hit_buffer now = triggers->spare;
    hit_buffer_clear(&now);
    hit_visit_trigger_contacts(match->world, HIT_ITEMS(int32_t, triggers->slots), count, note, &now);
    triggers->spare = now;
    match->out_of_memory |= now.failed;
    if (now.failed) return count;
    size_t work = count + HIT_COUNT(visit, now);
    hit_sort(now.bytes, HIT_COUNT(visit, now), sizeof(visit), by_pair, &match->scratch);
    hit_arena_reset(&match->scratch);
    compare(match, &triggers->visits, &now);
    triggers->spare = triggers->visits;
    triggers->visits = now;
    return work;
}

void hit_triggers_free(hit_match *match) {
    hit_buffer_free(&match->triggers.slots);
    hit_buffer_free(&match->triggers.visits);
    hit_buffer_free(&match->triggers.spare);
}
