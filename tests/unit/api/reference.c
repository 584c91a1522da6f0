#include "reference.h"

#include "api/call.h"
#include "match/bans.h"
#include "match/replication/journal.h"
#include "match/rules.h"
#include "protocol/json.h"
#include "world/grid/grid.h"
#include "world/visibility/visibility.h"

#include <float.h>

enum { MOST_MAPS = 32 };

// A page being written, and the named tables that it has linked to and so must describe.
typedef struct page {
    FILE *out;
    const hit_table *maps[MOST_MAPS];
    bool is_input[MOST_MAPS];
    size_t map_count;
} page;

static void link_to(page *self, const hit_table *table, bool is_input) {
    if (table == &hit_rules_table) {
        fputs("[rules](rules.md)", self->out);
        return;
    }
    size_t index = 0;
    while (index < self->map_count && self->maps[index] != table) index++;
    if (index == self->map_count && index < MOST_MAPS) {
        self->maps[index] = table;
        self->is_input[self->map_count++] = is_input;
    }
    fprintf(self->out, "[%s](#map-", table->name);
    for (const char *letter = table->name; *letter; letter++)
        if (*letter != '\'') fputc(*letter == ' ' ? '-' : *letter, self->out);
    fputc(')', self->out);
}

static void write_range(FILE *out, const hit_field *field) {
    hit_range range = field->range;
    if (range.low == 0 && range.high == 0) return;
    bool is_length = field->type == &hit_type_text || strcmp(field->type->name, "any") == 0;
    fputs(field->item ? " (" : ", ", out);
    if (range.high == DBL_MAX) {
        fputs(range.low > 0 ? "above 0" : "0 or more", out);
    } else if (range.low == HIT_TINY) {
        fprintf(out, "above 0, to %.10g", range.high);
    } else {
        fprintf(out, "%.10g to %.10g%s", range.low, range.high, is_length ? " bytes" : "");
    }
    if (field->item) fputs(")", out);
}

static void write_type(page *self, const hit_field *field, bool is_input) {
    const hit_field *inner = field->item ? field->item : field;
    if (field->item) fprintf(self->out, "%s of ", field->type->name);
    if (inner->table) {
        link_to(self, inner->table, is_input);
    } else if (inner->choices) {
        for (size_t i = 0; inner->choices[i]; i++)
            if (!(inner->excluded >> i & 1)) fprintf(self->out, "%s`\"%s\"`", i ? ", " : "", inner->choices[i]);
    } else {
        fprintf(self->out, inner->type->name[0] == '[' ? "`%s`" : "%s", inner->type->name);
    }
    if (is_input) write_range(self->out, field);
}

static void write_default(FILE *out, const hit_table *table, const hit_field *field) {
    static const max_align_t zeros[HIT_MAX_FIELDS_SIZE / sizeof(max_align_t)];
    if (field->required) fputs("required", out);
    if (field->required || field->optional || field->given || field->type == &hit_type_record) return;

    hit_buffer packed = {0}, text = {0};
    field->type->write(&packed, field, (const char *)(table->defaults ? table->defaults : zeros) + field->offset);
    hit_json_format_packed(&packed, &text);
    bool is_long = field->item && text.size > 2;
    if (is_long) {
        fputs("[see above](#defaults)", out);
    } else {
        fprintf(out, "`%.*s`", (int)text.size, text.bytes);
    }
    hit_buffer_free(&packed);
    hit_buffer_free(&text);
}

static void write_kinds(FILE *out, const hit_table *table, const hit_field *field) {
    const char *const *kinds = table->fields[0].choices;
    const char *before = "For ";
    for (size_t i = 0; field->kinds && kinds[i]; i++) {
        if (!(field->kinds >> i & 1)) continue;
        fprintf(out, "%s`%s`", before, kinds[i]);
        before = ", ";
    }
    if (field->kinds) fputs(". ", out);
}

static void write_table(page *self, const char *heading, const hit_table *table, bool is_input) {
    FILE *out = self->out;
    fprintf(out, is_input ? "| %s | Type | Default | |\n|---|---|---|---|\n" : "| %s | Type | |\n|---|---|---|\n",
            heading);
    for (const hit_field *field = table->fields; field->name; field++) {
        if (!field->doc) continue;
        fprintf(out, "| `%s%s` | ", field->name, !is_input && (field->optional || field->given) ? "?" : "");
        write_type(self, field, is_input);
        fputs(" | ", out);
        if (is_input) {
            write_default(out, table, field);
            fputs(" | ", out);
        }
        write_kinds(out, table, field);
        fprintf(out, "%s |\n", field->doc);
    }
    fputs("\n", out);
}

static void write_method(page *self, const hit_method *method) {
    static const char *const roles[] = {"players", "hosts", "spectators"};
    fprintf(self->out, "#### `%s`\n\n%s\n\n", method->name, method->doc);
    const char *before = "For ";
    for (size_t role = 0; role < 3; role++) {
        if (!(method->roles >> role & 1)) continue;
        fprintf(self->out, "%s%s", before, roles[role]);
        before = ", ";
    }
    fputs(method->traits & HIT_COSTLY && method->roles & HIT_FOR_PLAYERS ? "; counts towards a player's query limit."
                                                                         : ".",
          self->out);
    if (!method->result) {
        fputs(" Result: `{}`.", self->out);
    } else if (method->result->name) {
        fputs(" Result: ", self->out);
        link_to(self, method->result, false);
        fputs(".", self->out);
    }
    fputs("\n\n", self->out);
    if (method->fields) write_table(self, "Field", method->fields, true);
    if (method->result && !method->result->name) write_table(self, "Result", method->result, false);
}

static void write_methods(page *self) {
    for (const hit_method_group *group = hit_method_groups; group->methods; group++) {
        fprintf(self->out, "### %s\n\n", group->title);
        for (const hit_method *method = group->methods; method->name; method++) write_method(self, method);
    }
}

static void write_events(page *self) {
    for (const hit_event_kind *const *kind = hit_event_kinds; *kind; kind++) {
        fprintf(self->out, "### `%s`\n\n%s\n\n", (*kind)->name, (*kind)->doc);
        write_table(self, "Field", &(*kind)->table, false);
    }
}

static void write_maps(page *self) {
    for (size_t i = 0; i < self->map_count; i++) {
        fprintf(self->out, "### Map: %s\n\n", self->maps[i]->name);
        write_table(self, "Field", self->maps[i], self->is_input[i]);
    }
}

static void write_limits(FILE *out) {
    static const struct {
        const char *what;
        long most;
        const char *unit, *past_it;
    } limits[] = {
        {"Connections", HIT_MAX_CONNECTIONS, "", "refused"},
        {"Connections before `hello`", HIT_MAX_UNAUTHENTICATED, "", "refused"},
        {"Time to say `hello`", HIT_HELLO_SECONDS, " s", "closed"},
        {"A message before `hello`", HIT_MAX_UNAUTHENTICATED_MESSAGE >> 10, " KiB", "closed"},
        {"A player's message", HIT_MAX_PLAYER_MESSAGE >> 10, " KiB", "closed"},
        {"A host's or spectator's message", HIT_MAX_TRUSTED_MESSAGE >> 20, " MiB", "closed"},
        {"A message's nesting", HIT_MAX_DEPTH, "", "closed"},
        {"Unsent output to a player", HIT_MAX_PLAYER_OUTPUT >> 20, " MiB", "closed"},
        {"Unsent output to a host or spectator", HIT_MAX_TRUSTED_OUTPUT >> 20, " MiB", "closed"},
        {"A player's waiting input", HIT_MAX_PLAYER_INPUT >> 20, " MiB", "closed"},
        {"A host's or spectator's waiting input", HIT_MAX_TRUSTED_INPUT >> 20, " MiB", "closed"},
        {"A player's messages", HIT_PLAYER_MESSAGE_RATE, " a second", "429"},
        {"A player's queries", HIT_PLAYER_QUERY_RATE, " a second", "429"},
        {"Whole levels that a player may fetch at once", HIT_PLAYER_FREE_DOWNLOADS, "", "429"},
        {"A player's downloads after those", HIT_PLAYER_DOWNLOAD_RATE >> 10, " KiB a second", "429"},
        {"`error` events to a player", HIT_PLAYER_ERROR_RATE, " a second", "not sent"},
        {"The `radius` of a player's `raycast`", HIT_MAX_PLAYER_SWEEP, " m", "403"},
        {"Points in a `visibility` polygon", HIT_MAX_POLYGON_POINTS, "", "413"},
        {"Points in a player's polygon", HIT_MAX_PLAYER_POLYGON_POINTS, "", "413"},
        {"Steps in one `visibility`, roughly one for each obstacle or wall", HIT_MAX_POLYGON_STEPS, "", "413"},
        {"Steps in a player's `visibility`", HIT_MAX_PLAYER_POLYGON_STEPS, "", "413"},
        {"A player's `data`", HIT_MAX_PLAYER_DATA, " bytes", "413"},
        {"Nesting of `data` and `state`", HIT_MAX_DATA_DEPTH, "", "413"},
        {"Text, such as a name", HIT_MAX_NAME, " bytes", "400"},
        {"Rays in a batch", HIT_MAX_BATCH_RAYS, "", "413"},
        {"Ticks in a `world.step`", HIT_MAX_STEP_TICKS, "", "400"},
        {"Triangles in an inline level", HIT_MAX_INLINE_TRIANGLES, "", "413"},
        {"Triangles in a level file", HIT_MAX_FILE_TRIANGLES, "", "413"},
        {"Triangles in a hull", HIT_MAX_HULL_TRIANGLES, "", "refused"},
        {"Samples in a level's height fields", HIT_MAX_SAMPLES, "", "413"},
        {"`level.get` over ENet", HIT_MAX_ENET_LEVEL >> 20, " MiB", "413"},
        {"Cells in a level's grid", HIT_MAX_CELLS, "", "cells grow"},
        {"Worlds", HIT_MAX_WORLDS, "", "503"},
        {"History, of one world", HIT_MAX_WORLD_HISTORY_MIB, " MiB", "503"},
        {"History, of all worlds; the last eighth is for those that have under 8 MiB", HIT_MAX_HISTORY_MIB, " MiB",
         "503"},
        {"Players in a world", HIT_MAX_PLAYERS, "", "503"},
        {"Bans in force in a world", HIT_MAX_BANS, "", "503"},
        {"Bones in a model", HIT_MAX_BONES, "", "refused"},
        {"Clips in a model", HIT_MAX_CLIPS, "", "refused"},
        {"Keys in a model", HIT_MAX_KEYS, "", "refused"},
        {"Bones that carry an entity's hitboxes, with all above them", HIT_MAX_JOINTS, "", "413"},
        {"Bones in a pose", HIT_MAX_GIVEN_BONES, "", "413"},
        {"Models in a world", HIT_MAX_MODELS, "", "503"},
        {"Entities in a world", HIT_MAX_ENTITIES, "", "503"},
        {"Projectiles in a world", HIT_MAX_PROJECTILES, "", "503"},
        {"Events kept for `since`, by age", HIT_JOURNAL_SECONDS, " s", "409"},
        {"Events kept for `since`, in a world", HIT_MAX_JOURNAL >> 20, " MiB", "409"},
        {"Spent `jti` that have not expired", HIT_MAX_TOKEN_IDS, "", "503"},
        {"Steps that a late world takes at once", HIT_MAX_CATCH_UP, "", "its clock slips"},
    };
    fputs("| | Limit | Past it |\n|---|---|---|\n", out);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        fprintf(out, "| %s | %ld%s | %s |\n", limits[i].what, limits[i].most, limits[i].unit, limits[i].past_it);
    }
    fputs("\n", out);
}

bool reference_write(FILE *out, const char *section) {
    page self = {out};
    if (strcmp(section, "methods") == 0) {
        write_methods(&self);
        fputs("## Maps\n\n", out);
        write_maps(&self);
    } else if (strcmp(section, "events") == 0) {
        write_events(&self);
    } else if (strcmp(section, "limits") == 0) {
        write_limits(out);
    } else if (strcmp(section, "rules") == 0) {
        write_table(&self, "Rule", &hit_rules_table, true);
        write_maps(&self);
    } else {
        return false;
    }
    return true;
}
