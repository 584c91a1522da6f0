#include "levels/models/model_file.h"

#include "base/text_file.h"
#include "levels/gltf/nodes.h"
#include "levels/import.h"
#include "levels/models/capsules.h"
#include "levels/source_file.h"
#include "protocol/json.h"

static bool is_gltf(const char *path) {
    return hit_source_has_extension(path, ".gltf") || hit_source_has_extension(path, ".glb");
}

static json_t *parse_json(hit_buffer *file, hit_error *error) {
    return hit_text_decode(file, error) ? hit_json_parse(file->bytes, file->size, error) : NULL;
}

// Marks joints and all below them, such as a held weapon. Parents come first.
static void mark_skeleton(const hit_gltf_model *model, bool *is_on_skeleton) {
    const json_t *skins = json_object_get(model->gltf.json, "skins");
    for (size_t i = 0; i < json_array_size(skins); i++) {
        const json_t *joints = json_object_get(json_array_get(skins, i), "joints");
        for (size_t j = 0; j < json_array_size(joints); j++) {
            const json_t *index = json_array_get(joints, j);
            if (hit_gltf_find(&model->gltf, "nodes", index))
                is_on_skeleton[model->bone_of_node[(size_t)json_number_value(index)]] = true;
        }
    }
    for (size_t i = 0; i < model->def->bone_count; i++)
        is_on_skeleton[i] |= model->def->bones[i].parent != HIT_NO_BONE && is_on_skeleton[model->def->bones[i].parent];
}

static bool has_only_a_skeleton(hit_gltf_model *model) {
    const json_t *document = model->gltf.json, *nodes = json_object_get(document, "nodes");
    bool is_on_skeleton[HIT_MAX_BONES] = {0};
    if (json_array_size(json_object_get(document, "skins")) +
            json_array_size(json_object_get(document, "animations")) ==
        0)
        return false;
    if (!hit_gltf_read_bones(model)) return false;
    mark_skeleton(model, is_on_skeleton);
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        bool is_solid = json_object_get(node, "mesh") || hit_gltf_extension(node, "OMI_physics_body");
        if (is_solid && !json_object_get(node, "skin") && !is_on_skeleton[model->bone_of_node[i]]) return false;
    }
    return true;
}

bool hit_is_model_file(const char *path) {
    hit_builder builder = {path, .error = &(hit_error){0}};
    hit_buffer file = {0};
    bool is_model = false;
    if (is_gltf(path) && hit_source_read(path, &file, builder.error)) {
        hit_gltf_model model = {.def = &(hit_model_def){0}};
        is_model = hit_gltf_open(&model.gltf, &builder, &file) && has_only_a_skeleton(&model);
        hit_gltf_close(&model.gltf);
    } else if (hit_source_has_extension(path, ".json") && hit_source_read(path, &file, builder.error) &&
               hit_text_decode(&file, builder.error) && file.size > 0 &&
               memmem(file.bytes, file.size, "\"bones\"", 7)) {
        json_t *json = parse_json(&file, builder.error);
        is_model = json_object_get(json, "bones") != NULL;
        json_decref(json);
    }
    hit_buffer_free(&file);
    hit_arena_free(&builder.arena);
    return is_model;
}

static bool read_json(hit_builder *builder, hit_buffer *file, hit_model_def *def) {
    if (builder->options.scale > 0)
        return hit_fail(builder->error, HIT_INVALID, "the option scale does not apply to a JSON model");
    json_t *json = parse_json(file, builder->error);
    hit_buffer packed = {0};
    bool read = json && hit_json_pack_value(json, &packed, builder->error) &&
                hit_model_map_read((hit_bytes){packed.bytes, packed.size}, &builder->arena, def, builder->error);
    hit_buffer_free(&packed);
    json_decref(json);
    hit_builder_note(builder, HIT_FORMAT, "JSON model");
    return read;
}

static bool check(const hit_model_def *def, hit_error *error) {
    hit_model *model = hit_model_create(def, error);
    hit_model_release(model);
    return model != NULL;
}

bool hit_gltf_read_model(hit_builder *builder, hit_buffer *file, hit_model_def *def) {
    hit_gltf_model model = {.def = def};
    hit_skin skin;
    hit_builder_note(builder, HIT_FORMAT, "glTF model");
    bool read = hit_gltf_open(&model.gltf, builder, file) &&
                hit_gltf_check_extensions(model.gltf.json, builder->error) && hit_gltf_read_bones(&model) &&
                hit_gltf_read_clips(&model) && check(def, builder->error) && hit_gltf_read_skin(&model, &skin) &&
                hit_fit_capsules(builder, &skin, def);
    hit_gltf_close(&model.gltf);
    return read;
}

static bool check_options(hit_builder *builder) {
    const hit_import_options *options = &builder->options;
    return !(options->up || options->has_unmarked || options->solid.count > 0 || options->layers.count > 0 ||
             options->terrain.count > 0 || options->spawns.count > 0 || options->instances != HIT_INSTANCES_AUTO) ||
           hit_fail(builder->error, HIT_INVALID, "only the option scale applies to a model");
}

bool hit_import_model(hit_builder *builder, hit_model_def *def) {
    hit_buffer file = {0};
    *def = (hit_model_def){0};
    bool read = hit_builder_add_source(builder, builder->path) && hit_source_read(builder->path, &file, builder->error);
    if (read && !is_gltf(builder->path) && !hit_source_has_extension(builder->path, ".json"))
        read = hit_fail(builder->error, HIT_INVALID, "unknown format: a model's name ends in .gltf, .glb or .json");
    read = read && hit_import_read_options(builder) && check_options(builder) &&
           (is_gltf(builder->path) ? hit_gltf_read_model : read_json)(builder, &file, def) &&
           check(def, builder->error);
    hit_buffer_free(&file);
    return read;
}
