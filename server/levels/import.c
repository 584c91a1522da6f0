#include "levels/import.h"

#include "levels/meshes/formats.h"
#include "levels/source_file.h"
#include "levels/tiled/map.h"
#include "protocol/json.h"
#include "protocol/text_file.h"

#include <fnmatch.h>

static bool refuse_flag(hit_draft *draft, bool given, const char *flag, const char *format) {
    return !given || hit_fail(draft->error, HIT_INVALID, "%s does not apply to %s", flag, format);
}

static bool read_tiled(hit_draft *draft, json_t *map) {
    return map && refuse_flag(draft, hit_length(draft->options->up) > 0, "--up", "a Tiled map") &&
           hit_import_tiled(draft, map);
}

static bool read_tmx(hit_draft *draft, hit_buffer *file) {
    json_t *map = hit_tiled_parse(file, draft->error);
    bool read = read_tiled(draft, map);
    json_decref(map);
    return read;
}

static void count_triangles(hit_draft *draft, const hit_mesh *mesh) {
    draft->triangle_count += mesh->triangle_count;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        draft->degenerate_count += hit_is_degenerate(hit_mesh_triangle(mesh, i));
}

static bool adopt_level_map(hit_draft *draft, hit_bytes map) {
    hit_level_def def;
    if (!hit_level_map_read(map, HIT_MAX_FILE_TRIANGLES, &draft->arena, &def, draft->error)) return false;
    // Both lists lie in the draft's own arena.
    draft->colliders = (hit_collider *)def.colliders;
    draft->collider_count = def.collider_count;
    draft->spawns = (hit_vec3 *)def.spawns;
    draft->spawn_count = def.spawn_count;
    if (!hit_draft_check(draft)) return false;

    bool only_meshes = true;
    for (size_t i = 0; i < def.collider_count; i++) {
        const hit_shape *shape = &def.colliders[i].shape;
        if (shape->kind == HIT_MESH || shape->kind == HIT_HULL) count_triangles(draft, &shape->mesh);
        only_meshes &= shape->kind == HIT_MESH;
    }
    if (only_meshes && draft->degenerate_count == draft->triangle_count) draft->collider_count = 0;
    draft->triangle_count -= draft->degenerate_count;
    hit_draft_note(draft, HIT_FORMAT, "JSON level");
    hit_draft_note(draft, HIT_RULE, "every collider that the file lists");
    return true;
}

static bool read_level_map(hit_draft *draft, const json_t *json) {
    const hit_import_options *options = draft->options;
    hit_buffer packed = {0};
    bool read = refuse_flag(draft, options->scale > 0, "--scale", "a JSON level") &&
                refuse_flag(draft, hit_length(options->up) > 0, "--up", "a JSON level") &&
                refuse_flag(draft, options->solid_layer_count > 0, "--solid", "a JSON level") &&
                hit_json_pack_value(json, &packed, draft->error) &&
                adopt_level_map(draft, (hit_bytes){packed.bytes, packed.size});
    hit_buffer_free(&packed);
    return read;
}

static bool read_json(hit_draft *draft, hit_buffer *file) {
    json_t *json = hit_text_decode(file, draft->error) ? hit_json_parse(file->bytes, file->size, draft->error) : NULL;
    if (!json) return false;
    // Tiled saves maps as .json too.
    bool read = json_object_get(json, "tilewidth") ? read_tiled(draft, json) : read_level_map(draft, json);
    json_decref(json);
    return read;
}

typedef struct format {
    const char *extension;
    bool (*read)(hit_draft *draft, hit_buffer *file);
    bool meshes;
} format;

static const format formats[] = {
    {".json", read_json},
    {".gltf", hit_import_gltf, true},
    {".glb", hit_import_gltf, true},
    {".obj", hit_import_obj, true},
    {".fbx", hit_import_fbx, true},
    {".tmx", read_tmx},
    {".tmj", read_tmx},
    {0},
};

static const format *format_of(const char *path) {
    const format *found = formats;
    while (found->extension && !hit_source_has_extension(path, found->extension)) found++;
    return found;
}

bool hit_is_editor_file(const char *path) { return format_of(path)->read && format_of(path)->read != read_json; }

static void apply_pattern(hit_draft *draft, const hit_layer_pattern *rule) {
    size_t matches = 0;
    for (size_t i = 0; i < draft->collider_count; i++) {
        hit_collider *collider = &draft->colliders[i];
        if (fnmatch(rule->pattern, collider->name ? collider->name : "", FNM_CASEFOLD) != 0) continue;
        collider->layers = rule->layers;
        matches++;
    }
    if (matches == 0)
        hit_draft_note(draft, HIT_WARNING, "no collider's name matches the pattern \"%s\"", rule->pattern);
}

static bool check_something_to_hit(hit_draft *draft) {
    if (draft->collider_count > 0) return true;
    if (draft->degenerate_count > 0)
        return hit_fail(draft->error, HIT_INVALID, "has nothing to hit: every triangle is degenerate");
    const hit_notes *left_out = &draft->notes[HIT_LEFT_OUT];
    if (left_out->count > 0)
        return hit_fail(draft->error, HIT_INVALID, "has nothing to hit: left out %s%s", left_out->kept[0].text,
                        left_out->count > 1 ? ", and more" : "");
    return hit_fail(draft->error, HIT_INVALID, "has nothing to hit: no triangle and no solid");
}

bool hit_import(hit_draft *draft) {
    const hit_import_options *options = draft->options;
    const format *found = format_of(draft->path);
    hit_draft_progress(draft, "reading", 0, 1);
    hit_buffer file = {0};
    bool read = hit_source_read(draft->path, &file, draft->error);
    if (read && !found->extension)
        read = hit_fail(draft->error, HIT_INVALID,
                        "unknown format: a level's name ends in .json, .gltf, .glb, .obj, .fbx, .tmx or .tmj");
    else if (read)
        read = refuse_flag(draft, found->meshes && options->solid_layer_count > 0, "--solid", "meshes") &&
               found->read(draft, &file);
    hit_buffer_free(&file);
    if (!read || !check_something_to_hit(draft)) return false;
    for (size_t i = 0; i < options->pattern_count; i++) apply_pattern(draft, &options->patterns[i]);
    return true;
}
