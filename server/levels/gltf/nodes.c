#include "levels/gltf/nodes.h"

#include "levels/gltf/primitives.h"
#include "levels/meshes/formats.h"

static hit_affine compose(hit_vec3 translation, hit_quat rotation, hit_vec3 scale) {
    bool turns = rotation.x != 0 || rotation.y != 0 || rotation.z != 0;
    return hit_affine_of(translation, turns ? hit_quat_normalize(rotation) : HIT_NO_ROTATION, scale);
}

static bool read_transform(const json_t *node, hit_affine *to_parent, hit_error *error) {
    double t[3] = {0}, q[4] = {0}, s[3] = {1, 1, 1}, m[16] = {0};
    if (!hit_gltf_numbers(node, "translation", 3, t, error) || !hit_gltf_numbers(node, "rotation", 4, q, error) ||
        !hit_gltf_numbers(node, "scale", 3, s, error) || !hit_gltf_numbers(node, "matrix", 16, m, error))
        return false;
    hit_affine matrix = {hit_vec(m[0], m[1], m[2]), hit_vec(m[4], m[5], m[6]), hit_vec(m[8], m[9], m[10]),
                         hit_vec(m[12], m[13], m[14])};
    *to_parent =
        json_object_get(node, "matrix")
            ? matrix
            : compose(hit_vec(t[0], t[1], t[2]), (hit_quat){q[0], q[1], q[2], q[3]}, hit_vec(s[0], s[1], s[2]));
    return true;
}

static const char *name_of(const json_t *owner) { return hit_json_text(owner, "name"); }

static hit_property property_of(const json_t *node, const json_t *mesh, const char *name) {
    const json_t *own = json_object_get(json_object_get(node, "extras"), name);
    return hit_json_property(own ? own : json_object_get(json_object_get(mesh, "extras"), name));
}

static bool read_properties(hit_builder *builder, const json_t *owner, hit_object *object) {
    const json_t *layers = json_object_get(json_object_get(owner, "extras"), "layers");
    double number = json_is_number(layers) ? json_number_value(layers) : NAN;
    return (!layers || hit_object_set_layers(object, json_string_value(layers), number, builder->error)) &&
           hit_gltf_read_material(builder, owner, &object->material);
}

// Reads what EXT_mesh_gpu_instancing has under `key`, if anything. All such lists must be of one length.
static bool read_instance_list(hit_gltf_level *level, const json_t *attributes, const char *key, size_t width,
                               hit_strided *list, size_t *count) {
    hit_error *error = level->gltf.builder->error;
    const json_t *index = json_object_get(attributes, key);
    *list = (hit_strided){0};
    if (!index) return true;
    if (!hit_gltf_floats(&level->gltf, index, width, list)) return hit_fail_within(error, "%s: ", key);
    if (*count == 0) *count = list->count;
    return list->count == *count || hit_fail(error, HIT_INVALID, "%s: is not as long as the other lists", key);
}

static bool add_instances(hit_gltf_level *level, const json_t *attributes, hit_object *object) {
    hit_strided translations, rotations, scales;
    size_t count = 0;
    if (!read_instance_list(level, attributes, "TRANSLATION", 3, &translations, &count) ||
        !read_instance_list(level, attributes, "ROTATION", 4, &rotations, &count) ||
        !read_instance_list(level, attributes, "SCALE", 3, &scales, &count))
        return false;
    if (count == 0) return true;
    for (size_t i = 0; i < count; i++) {
        float q[4] = {0};
        if (rotations.bytes) memcpy(q, rotations.bytes + i * rotations.stride, sizeof q);
        hit_affine place =
            compose(translations.bytes ? hit_strided_vector(&translations, i) : hit_splat(0),
                    (hit_quat){q[0], q[1], q[2], q[3]}, scales.bytes ? hit_strided_vector(&scales, i) : hit_splat(1));
        hit_object *instance = hit_objects_add(&level->objects, object, object->name, place);
        if (!instance) return false;
        instance->faces = object->faces;
        instance->mesh_name = object->mesh_name;
        instance->mark = object->mark;
        if (instance->mark) instance->entity = instance;
    }
    object->mark = NULL;
    object->entity = object->parent->entity;
    object->faces = NULL;
    object->role = HIT_AS_NOTHING;
    return true;
}

static bool is_deformed(const json_t *node, const json_t *mesh) {
    const json_t *weights = json_object_get(json_object_get(node, "weights") ? node : mesh, "weights");
    for (size_t i = 0; i < json_array_size(weights); i++)
        if (json_number_value(json_array_get(weights, i)) != 0) return true;
    return json_object_get(node, "skin") != NULL;
}

static const char *copy_text(hit_builder *builder, const char *text) {
    char *copy = hit_builder_take(builder, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static hit_object *read_object(hit_gltf_level *level, const json_t *node, hit_object *parent) {
    hit_builder *builder = level->objects.builder;
    const json_t *mesh_index = json_object_get(node, "mesh");
    const json_t *mesh = hit_gltf_find(&level->gltf, "meshes", mesh_index);
    hit_affine to_parent;
    if (!read_transform(node, &to_parent, builder->error)) return NULL;
    const char *name = *name_of(node) ? copy_text(builder, name_of(node)) : name_of(mesh);
    hit_object *object = name ? hit_objects_add(&level->objects, parent, name, to_parent) : NULL;
    if (!object || !read_properties(builder, mesh, object) || !read_properties(builder, node, object)) return NULL;
    if (!hit_object_set_entity(builder, object, property_of(node, mesh, "entity"), property_of(node, mesh, "health")))
        return NULL;
    object->mesh_name = name_of(mesh);
    if (mesh_index && !hit_gltf_attach_mesh(level, mesh_index, object)) return NULL;
    if (mesh && is_deformed(node, mesh))
        hit_builder_note(builder, HIT_WARNING, "\"%s\" is taken at rest, without its skin or shape keys", object->name);
    const json_t *instances = json_object_get(hit_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (!add_instances(level, instances, object)) return NULL;
    return hit_gltf_read_physics(level, node, object) ? object : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is checked
static bool read_nodes(hit_gltf_level *level, const json_t *indices, hit_object *parent, int depth) {
    hit_error *error = level->objects.builder->error;
    if (depth > HIT_MAX_NODE_DEPTH)
        return hit_fail(error, HIT_TOO_LARGE, "a node is its own ancestor, or nodes nest past the limit of %d",
                        HIT_MAX_NODE_DEPTH);
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *index = json_array_get(indices, i);
        const json_t *node = hit_gltf_find(&level->gltf, "nodes", index);
        if (!json_is_number(index)) return hit_fail(error, HIT_INVALID, "a list of nodes must hold only numbers");
        if (!node)
            return hit_fail(error, HIT_INVALID, "nodes[%g]: is used, but is not there", json_number_value(index));
        hit_object *object = read_object(level, node, parent);
        if (!object) return hit_fail_within(error, "nodes[%.0f]: ", json_number_value(index));
        if (!read_nodes(level, json_object_get(node, "children"), object, depth + 1)) return false;
    }
    return true;
}

static bool read_scene(hit_gltf_level *level) {
    hit_builder *builder = level->objects.builder;
    const json_t *scenes = json_object_get(level->gltf.json, "scenes"),
                 *index = json_object_get(level->gltf.json, "scene");
    const json_t *scene = index ? hit_gltf_item(scenes, index) : json_array_get(scenes, 0);
    if (!scene) return hit_fail(builder->error, HIT_INVALID, "has nothing to hit: its scene is missing");
    for (size_t i = 0; i < json_array_size(scenes); i++)
        if (json_array_get(scenes, i) != scene)
            hit_builder_note(builder, HIT_LEFT_OUT, "scene %zu, \"%s\": it is not the default", i,
                             name_of(json_array_get(scenes, i)));
    if (!read_nodes(level, json_object_get(scene, "nodes"), &level->objects.root, 0)) return false;
    size_t node_count = json_array_size(json_object_get(level->gltf.json, "nodes"));
    if (json_array_size(scenes) > 1 && 2 * level->objects.count < node_count)
        hit_builder_note(builder, HIT_WARNING,
                         "much of the file was left out: its default scene has %zu of its %zu nodes",
                         level->objects.count, node_count);
    json_object_del(level->gltf.json, "nodes"); // they are most of a large document, and the colliders can use the room
    return hit_objects_build(&level->objects);
}

static const char *find_listed(const json_t *list, size_t index, const char *const *prefixes) {
    const char *name = json_string_value(json_array_get(list, index));
    for (; name && *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0) return name;
    return NULL;
}

bool hit_gltf_check_extensions(const json_t *document, hit_error *error) {
    static const char *const other_physics[] = {"KHR_physics_rigid_bodies",  "KHR_implicit_shapes",
                                                "KHR_collision_shapes",      "OMI_collider",
                                                "MSFT_collision_primitives", NULL};
    static const char *const understood[] = {"KHR_materials_",
                                             "KHR_texture_",
                                             "EXT_texture_",
                                             "MSFT_texture_",
                                             "KHR_lights_",
                                             "EXT_lights_",
                                             "KHR_technique",
                                             "KHR_animation_",
                                             "KHR_node_",
                                             "KHR_xmp",
                                             "KHR_draco_",
                                             "KHR_mesh_quantization",
                                             "EXT_mesh_gpu_instancing",
                                             "EXT_meshopt_compression",
                                             "KHR_meshopt_compression",
                                             "MSFT_lod",
                                             "OMI_physics_",
                                             "GODOT_",
                                             NULL};
    const json_t *used = json_object_get(document, "extensionsUsed");
    const json_t *required = json_object_get(document, "extensionsRequired");
    const char *refused = NULL;
    for (size_t i = 0; !refused && i < json_array_size(used); i++) refused = find_listed(used, i, other_physics);
    for (size_t i = 0; !refused && i < json_array_size(required); i++)
        if (!find_listed(required, i, understood)) refused = json_string_value(json_array_get(required, i));
    return !refused || hit_fail(error, HIT_INVALID, "the extension %s is not supported: export without it", refused);
}

static bool read_meshes(hit_gltf_level *level) {
    hit_builder *builder = level->gltf.builder;
    const json_t *list = json_object_get(level->gltf.json, "meshes");
    level->faces = hit_builder_take(builder, json_array_size(list), sizeof(hit_face_run *));
    for (size_t i = 0; level->faces && i < json_array_size(list); i++) {
        hit_builder_progress(builder, "decoding meshes", i, json_array_size(list));
        if (!hit_gltf_mesh_faces(&level->gltf, json_array_get(list, i), &level->faces[i]))
            return hit_fail_within(builder->error, "meshes[%zu]: ", i);
    }
    return level->faces != NULL;
}

bool hit_import_gltf(hit_builder *builder, hit_buffer *file) {
    hit_gltf_level level;
    hit_objects_init(&level.objects, builder, (hit_file_axes){"glTF", HIT_GLTF_AXES});
    bool read = hit_gltf_open(&level.gltf, builder, file) &&
                hit_gltf_check_extensions(level.gltf.json, builder->error) && read_meshes(&level) && read_scene(&level);
    hit_gltf_close(&level.gltf);
    return read;
}
