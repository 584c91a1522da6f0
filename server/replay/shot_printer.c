#include "replay/shot_printer.h"

#include "base/utf8.h"
#include "protocol/json.h"
#include "protocol/pack.h"

#include <stdio.h>

// The map gains `diverged` and `level`, if they are not NULL.
static void format_json(const hit_table *table, const void *record, const char *diverged, const hit_level_def *level,
                        hit_buffer *out) {
    hit_buffer fields = {0}, packed = {0};
    hit_write_fields(&fields, table, record);
    if (!fields.failed) {
        hit_reader pairs = hit_reader_of(hit_buffer_bytes(&fields));
        hit_pack_map(&packed, hit_reader_next(&pairs).size + (diverged != NULL) + (level != NULL));
        hit_buffer_append(&packed, pairs.at, (size_t)(pairs.end - pairs.at));
    }
    if (diverged) {
        hit_pack_text(&packed, "diverged");
        hit_pack_text(&packed, diverged);
    }
    if (level) {
        hit_pack_text(&packed, "level");
        hit_level_map_write(&packed, level);
    }
    packed.failed |= fields.failed;
    hit_json_format_packed(&packed, out);
    hit_buffer_free(&fields);
    hit_buffer_free(&packed);
}

// Names are the players' own, and must not steer a terminal.
static void add_plainly(hit_buffer *out, char separator, const char *text) {
    char printable[HIT_EXPLANATION_TEXT_SIZE];
    snprintf(printable, sizeof printable, "%s", text);
    hit_make_printable(printable);
    hit_buffer_append(out, &separator, 1);
    hit_buffer_append(out, printable, strlen(printable));
}

static void format_line(const hit_explanation *shot, hit_buffer *out) {
    const hit_shot_summary *summary = &shot->summary;
    char numbers[64];
    snprintf(numbers, sizeof numbers, "%lld\ttick %lld\t%d", (long long)summary->shot, (long long)summary->tick,
             summary->shooter);
    hit_buffer_append(out, numbers, strlen(numbers));
    if (summary->shooter_name) add_plainly(out, ' ', summary->shooter_name);
    add_plainly(out, '\t', summary->weapon);
    add_plainly(out, '\t', shot->text);
}

void hit_shot_format(const hit_shot_printer *printer, const hit_explanation *shot, const char *difference,
                     const hit_level_def *level, hit_buffer *out) {
    if (printer->only) {
        format_json(&hit_explanation_table, shot, difference, printer->with_level ? level : NULL, out);
    } else if (printer->as_json) {
        format_json(&hit_shot_summary_table, &shot->summary, NULL, NULL, out);
    } else {
        format_line(shot, out);
    }
    hit_buffer_append(out, "\n", 1);
}
