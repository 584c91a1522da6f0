#include "replay/roster.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

static int by_id(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static hit_roster_entry *find(void *const *tree, int64_t id) {
    hit_roster_entry *const *found = tfind(&id, tree, by_id);
    return found ? *found : NULL;
}

// Blank, in place of any that had this id. NULL for want of memory.
static hit_roster_entry *add(void **tree, int64_t id, int64_t tick) {
    hit_roster_entry *known = find(tree, id), *entry = known ? known : malloc(sizeof *entry);
    if (!entry) return NULL;
    *entry = (hit_roster_entry){id, .born = (double)tick};
    if (known || tsearch(entry, tree, by_id)) return entry;
    free(entry);
    return NULL;
}

const hit_roster_entry *hit_roster_find(const hit_roster *roster, int32_t id) {
    static const hit_roster_entry blank;
    const hit_roster_entry *entry = find(&roster->entities, id);
    return entry ? entry : &blank;
}

// Changes what `fields` has. False without an entry, or for want of memory.
static bool describe(hit_roster *roster, hit_roster_entry *entry, hit_reader fields) {
    hit_arena_reset(&roster->scratch);
    if (!entry) return false;
    const char *name = hit_stored_text(fields, "name", &roster->scratch);
    if (name) snprintf(entry->name, sizeof entry->name, "%s", name);
    if (hit_stored_has(fields, "team")) entry->team = (hit_team){hit_stored_integer(fields, "team"), true};
    if (hit_stored_has(fields, "layers")) entry->is_scenery = !(hit_stored_integer(fields, "layers") & HIT_LAYER_BODY);
    return !roster->scratch.failed;
}

// A player's `joined` is stored only if somebody heard it, so this goes by its client.
static bool note_join(hit_roster *roster, int64_t serial, const hit_stored_call *call, int64_t tick) {
    int32_t id = hit_stored_id(call->result, "entity");
    const hit_roster_entry *client = find(&roster->clients, serial), *known = find(&roster->entities, id);
    if (!id || !client || (known && !known->is_removed)) return true;
    hit_roster_entry *entry = add(&roster->entities, id, tick);
    if (!describe(roster, entry, call->params)) return false;
    memcpy(entry->name, client->name, sizeof entry->name);
    if (client->team.given) entry->team = client->team;
    return true;
}

static bool note_call(hit_roster *roster, int64_t serial, const hit_stored_call *call, int64_t tick) {
    if (hit_stored_is(call->method, "world.join")) return note_join(roster, serial, call, tick);
    if (hit_stored_is(call->method, "entity.spawn"))
        return describe(roster, add(&roster->entities, hit_stored_id(call->result, "id"), tick), call->params);
    bool updates = hit_stored_is(call->method, "entity.update"), removes = hit_stored_is(call->method, "entity.remove");
    hit_roster_entry *entry = updates || removes ? find(&roster->entities, hit_stored_id(call->params, "id")) : NULL;
    if (entry) entry->is_removed = removes;
    return !entry || describe(roster, entry, call->params);
}

static bool note_event(hit_roster *roster, const hit_stored_events *event, int64_t tick) {
    bool joined = hit_stored_is(event->name, "joined"), left = hit_stored_is(event->name, "left");
    if (!joined && !left && !hit_stored_is(event->name, "respawned")) return true;
    int32_t id = hit_stored_id(event->fields, "entity");
    hit_roster_entry *entry = find(&roster->entities, id);
    if (joined) {
        if (!entry || entry->is_removed) entry = add(&roster->entities, id, tick);
        return describe(roster, entry, event->fields);
    }
    if (entry && left) entry->is_removed = true;
    if (entry && !left) entry->born = (double)tick;
    return true;
}

// A level's entities get a world's first ids.
static bool note_level(hit_roster *roster, hit_reader level, int64_t tick) {
    hit_reader entities = hit_stored_field(level, "entities");
    hit_value list = hit_reader_next(&entities);
    for (uint32_t i = 0; list.kind == HIT_VALUE_ARRAY && i < list.size; i++) {
        if (!describe(roster, add(&roster->entities, HIT_FIRST_SERVER_ID + (int64_t)i, tick), entities)) return false;
        hit_reader_skip(&entities);
    }
    return true;
}

bool hit_roster_note(hit_roster *roster, const hit_played *played, const hit_stored_call *call, uint32_t version,
                     int64_t tick) {
    hit_reader input = hit_reader_of(played->input);
    if (played->kind == HIT_INPUT_LEVEL) return note_level(roster, hit_stored_item(input, 2), tick);
    if (played->kind == HIT_INPUT_CLIENT)
        return describe(roster, add(&roster->clients, played->client, tick), hit_stored_item(input, 3));
    hit_roster_entry *gone = played->kind == HIT_INPUT_GONE ? find(&roster->clients, played->client) : NULL;
    if (gone) tdelete(gone, &roster->clients, by_id);
    free(gone);
    for (hit_stored_events events = hit_stored_events_of(played, version); hit_stored_next_event(&events);) {
        if (!note_event(roster, &events, tick)) return false;
    }
    return note_call(roster, played->client, call, tick);
}

void hit_roster_free(hit_roster *roster) {
    tdestroy(roster->entities, free);
    tdestroy(roster->clients, free);
    hit_arena_free(&roster->scratch);
}
