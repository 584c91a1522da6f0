#include "levels/meshes/gltf_meshes.h"

#include "levels/source_file.h"

#include <libxml/uri.h>
#include <stdlib.h>

enum { MODE_POINTS = 0, MODE_TRIANGLES = 4, COMPONENT_FLOAT = 5126 };
#define DRACO "KHR_draco_mesh_compression"
#define INSTANCING "EXT_mesh_gpu_instancing"

typedef struct decoder {
    hit_draft *draft;
    json_t *document;
    json_t *meshes, *nodes, *children; // of the plain document
    hit_memory_file *files;
    hit_buffer *loaded; // for each buffer
} decoder;

static bool append(const decoder *work, json_t *list, json_t *item) {
    return json_array_append_new(list, item) == 0 || hit_fail_no_memory(work->draft->error);
}

// Gives the root another child, which shows `primitives`, and takes them over.
static bool add_child(const decoder *work, json_t *primitives) {
    json_t *node = json_array_size(primitives) > 0
                       ? json_pack("{sI}", "mesh", (json_int_t)json_array_size(work->meshes))
                       : json_object();
    bool added =
        append(work, work->children, json_integer((json_int_t)json_array_size(work->nodes))) &&
        append(work, work->nodes, json_incref(node)) &&
        (json_array_size(primitives) == 0 || append(work, work->meshes, json_pack("{sO}", "primitives", primitives)));
    json_decref(node);
    json_decref(primitives);
    return added;
}

// assimp would take integers for floats without a word.
static bool check_floats(const decoder *work, const json_t *index, const char *type) {
    if (!index) return true;
    const json_t *accessor = hit_gltf_item(json_object_get(work->document, "accessors"), index);
    const char *found = json_string_value(json_object_get(accessor, "type"));
    if (!found || strcmp(found, type) != 0)
        return hit_fail(work->draft->error, HIT_INVALID, "its accessor is missing, or is no %s", type);
    return json_number_value(json_object_get(accessor, "componentType")) == COMPONENT_FLOAT ||
           hit_fail(work->draft->error, HIT_INVALID, "KHR_mesh_quantization is not supported: export without it");
}

static json_t *position_of(const json_t *owner) {
    return json_object_get(json_object_get(owner, "attributes"), "POSITION");
}

static json_t *plain_primitive(const json_t *primitive) {
    const json_t *draco = hit_gltf_extension(primitive, DRACO);
    json_t *extensions = draco ? json_pack("{s{sO*s{sO*}}}", DRACO, "bufferView", json_object_get(draco, "bufferView"),
                                           "attributes", "POSITION", position_of(draco))
                               : NULL;
    return json_pack("{s{sO}sO*sO*so*}", "attributes", "POSITION", position_of(primitive), "indices",
                     json_object_get(primitive, "indices"), "mode", json_object_get(primitive, "mode"), "extensions",
                     extensions);
}

static bool add_mesh(const decoder *work, const json_t *mesh) {
    const json_t *given = json_object_get(mesh, "primitives");
    if (!json_is_array(given)) return hit_fail(work->draft->error, HIT_INVALID, "has no list of primitives");
    json_t *primitives = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *primitive = json_array_get(given, i), *mode = json_object_get(primitive, "mode");
        if (!position_of(primitive) || (mode && json_number_value(mode) < MODE_TRIANGLES)) continue;
        if (check_floats(work, position_of(primitive), "VEC3") && append(work, primitives, plain_primitive(primitive)))
            continue;
        json_decref(primitives);
        return false;
    }
    return add_child(work, primitives);
}

static bool add_instances(const decoder *work, json_t *instancing) {
    const json_t *attributes = json_object_get(instancing, "attributes");
    json_t *translation = json_object_get(attributes, "TRANSLATION"), *scale = json_object_get(attributes, "SCALE");
    json_t *rotation = json_object_get(attributes, "ROTATION");
    if (!translation) return hit_fail(work->draft->error, HIT_INVALID, "is not supported without a TRANSLATION");
    if (!check_floats(work, translation, "VEC3") || !check_floats(work, scale, "VEC3") ||
        !check_floats(work, rotation, "VEC4"))
        return false;
    if (json_object_set_new(instancing, "child", json_integer((json_int_t)json_array_size(work->children))) != 0)
        return hit_fail_no_memory(work->draft->error);
    return add_child(work, json_pack("[{sis{sOsO*sO*}}]", "mode", MODE_POINTS, "attributes", "POSITION", translation,
                                     "NORMAL", scale, "COLOR_0", rotation));
}

const struct aiMesh *hit_gltf_instances(const struct aiScene *decoded, const json_t *node) {
    const json_t *child = json_object_get(hit_gltf_extension(node, INSTANCING), "child");
    const struct aiNode *holder = child ? decoded->mRootNode->mChildren[json_integer_value(child)] : NULL;
    return holder && holder->mNumMeshes > 0 ? decoded->mMeshes[holder->mMeshes[0]] : NULL;
}

static bool add_children(const decoder *work) {
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(work->document, "meshes"), i, item) {
        if (!add_mesh(work, item)) return hit_fail_within(work->draft->error, "meshes[%zu]: ", i);
    }
    json_array_foreach(json_object_get(work->document, "nodes"), i, item) {
        json_t *instancing = hit_gltf_extension(item, INSTANCING);
        if (instancing && !add_instances(work, instancing))
            return hit_fail_within(work->draft->error, "nodes[%zu]: " INSTANCING ": ", i);
    }
    return true;
}

// A URI should escape its spaces and accents, but not every exporter does.
static bool load_uri(hit_draft *draft, const char *uri, hit_buffer *bytes, hit_error *absence) {
    char *unescaped = xmlURIUnescapeString(uri, 0, NULL);
    const char *path = hit_source_resolve(draft, draft->path, unescaped ? unescaped : uri);
    xmlFree(unescaped);
    if (path && !hit_source_read(path, bytes, absence) && absence->code == HIT_UNKNOWN) {
        const char *as_written = hit_source_resolve(draft, draft->path, uri);
        hit_error ignored;
        if (as_written && hit_source_read(as_written, bytes, &ignored)) *absence = (hit_error){0};
    }
    if (!absence->code) return path != NULL;
    hit_fail_within(absence, "%s: ", path);
    absence->code = HIT_INVALID;
    return true;
}

static bool load_buffer(const decoder *work, size_t index, json_t *buffer, hit_bytes embedded) {
    hit_memory_file *file = &work->files[index + 1];
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    *file = (hit_memory_file){embedded};
    if (uri && strncmp(uri, "data:", strlen("data:")) == 0) return true;
    if (uri) {
        if (!load_uri(work->draft, uri, &work->loaded[index], &file->absence)) return false;
        file->bytes = (hit_bytes){work->loaded[index].bytes, work->loaded[index].size};
    }
    double wanted = json_number_value(json_object_get(buffer, "byteLength"));
    if (!file->absence.code && (double)file->bytes.size < wanted)
        hit_fail(&file->absence, HIT_INVALID, "%s: is truncated: it has %zu bytes of %.0f", uri ? uri : "its buffer",
                 file->bytes.size, wanted);
    return json_object_set_new(buffer, "uri", json_sprintf("%zu.bin", index + 1)) == 0 ||
           hit_fail(work->draft->error, HIT_INVALID, "buffers[%zu]: is no object", index);
}

static const struct aiScene *decode(const decoder *work, size_t buffer_count) {
    const json_t *from = work->document;
    json_t *plain = json_pack("{s{ss}s[s]sis[{s[i]}]sOsOsO*sO*sO*}", "asset", "version", "2.0", "extensionsUsed", DRACO,
                              "scene", 0, "scenes", "nodes", 0, "nodes", work->nodes, "meshes", work->meshes, "buffers",
                              json_object_get(from, "buffers"), "bufferViews", json_object_get(from, "bufferViews"),
                              "accessors", json_object_get(from, "accessors"));
    char *text = json_dumps(plain, JSON_COMPACT);
    json_decref(plain);
    if (!text) {
        hit_fail_no_memory(work->draft->error);
        return NULL;
    }
    work->files[0] = (hit_memory_file){{text, strlen(text)}};
    const struct aiScene *scene = hit_assimp_read(work->draft, "gltf", work->files, buffer_count + 1);
    free(text);
    return scene;
}

const struct aiScene *hit_gltf_decode_meshes(hit_draft *draft, json_t *document, hit_bytes embedded) {
    const json_t *buffers = json_object_get(document, "buffers");
    size_t buffer_count = json_array_size(buffers);
    decoder work = {draft, document, json_array(), json_array(), json_array()};
    work.files = hit_draft_take(draft, buffer_count + 1, sizeof *work.files);
    work.loaded = calloc(buffer_count + 1, sizeof *work.loaded);
    bool ready = work.files && (work.loaded || hit_fail_no_memory(draft->error)) &&
                 append(&work, work.nodes, json_pack("{sO}", "children", work.children)) && add_children(&work);
    for (size_t i = 0; ready && i < buffer_count; i++)
        ready = load_buffer(&work, i, json_array_get(buffers, i), embedded);
    const struct aiScene *scene = ready ? decode(&work, buffer_count) : NULL;

    for (size_t i = 0; work.loaded && i < buffer_count; i++) hit_buffer_free(&work.loaded[i]);
    free(work.loaded);
    json_decref(work.meshes);
    json_decref(work.nodes);
    json_decref(work.children);
    return scene;
}
