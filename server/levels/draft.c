#include "levels/draft.h"

#include "protocol/text_file.h"
#include "protocol/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

void *hit_draft_take(hit_draft *draft, size_t count, size_t item_size) {
    void *items = hit_arena_take(&draft->arena, count, item_size);
    if (!items) hit_fail_no_memory(draft->error);
    return items;
}

void *hit_draft_extend(hit_draft *draft, void *items, size_t count, size_t item_size) {
    items = hit_arena_extend(&draft->arena, items, count, item_size);
    if (!items) hit_fail_no_memory(draft->error);
    return items;
}

// Copies a name as the protocol wants it: UTF-8, and not too long.
static const char *keep_name(hit_draft *draft, const char *name) {
    hit_buffer decoded = {0};
    if (!hit_utf8_valid(name, strlen(name))) {
        hit_buffer_append(&decoded, name, strlen(name));
        name = hit_text_decode(&decoded, draft->error) ? decoded.bytes : NULL;
    }
    size_t size = name ? strnlen(name, HIT_MAX_NAME) : 0;
    char *kept = name ? hit_draft_take(draft, size + 1, 1) : NULL;
    if (kept) {
        while (!hit_utf8_valid(name, size)) size--;
        memcpy(kept, name, size);
        kept[size] = '\0';
    }
    hit_buffer_free(&decoded);
    return kept;
}

static bool check_reach(hit_draft *draft, hit_bounds bounds, const char *name) {
    if (hit_bounds_hold(hit_bounds_around(hit_splat(0), hit_splat(HIT_EXTENT)), bounds)) return true;
    return hit_fail(draft->error, HIT_TOO_LARGE,
                    "\"%s\": reaches %g m from the origin, past the limit of %d m (if its units are not metres, "
                    "convert it with hitd-level --scale)",
                    name ? name : "", hit_max(hit_largest(hit_abs(bounds.low)), hit_largest(hit_abs(bounds.high))),
                    HIT_EXTENT);
}

bool hit_draft_check_triangles(hit_draft *draft, size_t more) {
    return more <= HIT_MAX_FILE_TRIANGLES - draft->triangle_count ||
           hit_fail(draft->error, HIT_TOO_LARGE, "has more than the limit of %d triangles", HIT_MAX_FILE_TRIANGLES);
}

bool hit_draft_add(hit_draft *draft, hit_shape shape, const char *name, uint32_t layers) {
    size_t triangles = shape.kind == HIT_MESH || shape.kind == HIT_HULL ? shape.mesh.triangle_count : 0;
    if (draft->collider_count == HIT_MAX_COLLIDERS)
        return hit_fail(draft->error, HIT_TOO_LARGE, "has more than the limit of %d colliders", HIT_MAX_COLLIDERS);
    if (!hit_draft_check_triangles(draft, triangles) || !check_reach(draft, hit_shape_bounds(&shape), name))
        return false;

    bool named = name && *name;
    hit_collider collider = {shape, named ? keep_name(draft, name) : NULL, layers};
    if (named && !collider.name) return false;
    draft->colliders = hit_draft_extend(draft, draft->colliders, draft->collider_count, sizeof collider);
    if (!draft->colliders) return false;
    draft->colliders[draft->collider_count++] = collider;
    draft->triangle_count += triangles;
    return true;
}

bool hit_draft_add_spawn(hit_draft *draft, hit_vec3 position, const char *name) {
    if (draft->spawn_count == HIT_MAX_SPAWNS)
        return hit_fail(draft->error, HIT_TOO_LARGE, "has more than the limit of %d spawns", HIT_MAX_SPAWNS);
    if (!check_reach(draft, (hit_bounds){position, position}, name)) return false;
    draft->spawns = hit_draft_extend(draft, draft->spawns, draft->spawn_count, sizeof position);
    if (!draft->spawns) return false;
    draft->spawns[draft->spawn_count++] = hit_snap_point(position);
    return true;
}

void hit_draft_note(hit_draft *draft, hit_note_kind kind, const char *format, ...) {
    hit_note note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    hit_make_printable(note.text);

    hit_notes *notes = &draft->notes[kind];
    for (size_t i = 0; i < notes->count && i < HIT_MAX_KEPT_NOTES; i++)
        if (strcmp(notes->kept[i].text, note.text) == 0) return;
    if (notes->count < HIT_MAX_KEPT_NOTES) notes->kept[notes->count] = note;
    notes->count++;
}

void hit_draft_progress(const hit_draft *draft, const char *stage, size_t done, size_t total) {
    bool new_percent = done == 0 || done * 100 / total != (done - 1) * 100 / total;
    if (draft->options->progress && new_percent)
        draft->options->progress(stage, done ? (double)done / (double)total : 0);
}

hit_level_def hit_draft_level(const hit_draft *draft) {
    return (hit_level_def){draft->colliders, draft->spawns, draft->collider_count, draft->spawn_count};
}

hit_level *hit_draft_build(const hit_draft *draft) {
    hit_draft_progress(draft, "building the level", 0, 1);
    hit_level_def def = hit_draft_level(draft);
    return hit_level_create(&def, draft->error);
}

bool hit_draft_check(hit_draft *draft) {
    hit_level *level = hit_draft_build(draft);
    if (level) hit_level_release(level);
    return level != NULL;
}

hit_bounds hit_draft_bounds(const hit_draft *draft) {
    hit_bounds bounds = HIT_EMPTY_BOUNDS;
    for (size_t i = 0; i < draft->collider_count; i++)
        bounds = hit_bounds_join(bounds, hit_shape_bounds(&draft->colliders[i].shape));
    return bounds;
}

bool hit_is_spawn_name(const char *name) { return strncasecmp(name, "spawn", strlen("spawn")) == 0; }

bool hit_layers_from_number(double number, uint32_t *layers, hit_error *error) {
    if (number != floor(number) || number < INT32_MIN || number > UINT32_MAX)
        return hit_fail(error, HIT_INVALID, "layers must be a whole number of 32 bits, such as 13");
    *layers = (uint32_t)(int64_t)number;
    return true;
}

bool hit_layers_from_text(const char *text, uint32_t *layers, hit_error *error) {
    char *end;
    double number = strtod(text, &end);
    return hit_layers_from_number(end > text && end[strspn(end, " ")] == '\0' ? number : NAN, layers, error);
}
