// Has assimp decode a glTF document's meshes, and nothing else: materials, images, normals and animations are taken
// out first, so they cost no time and their faults do not matter.
#pragma once

#include "levels/meshes/assimp_read.h"

#include <jansson.h>

// In the scene that it returns, the root's children are the document's meshes, in order, and then a cloud of points
// for each node that has instances: see hit_gltf_instances. `embedded` is a GLB's own buffer. It changes `document`.
const struct aiScene *hit_gltf_decode_meshes(hit_draft *draft, json_t *document, hit_bytes embedded);

// A node's EXT_mesh_gpu_instancing, or NULL. Each vertex is a translation; its normal, if any, is the scale, and its
// colour the rotation.
const struct aiMesh *hit_gltf_instances(const struct aiScene *decoded, const json_t *node);

// What `owner` has for an extension, or NULL.
static inline json_t *hit_gltf_extension(const json_t *owner, const char *name) {
    return json_object_get(json_object_get(owner, "extensions"), name);
}

// The item of `list` that `index` means, or NULL.
static inline json_t *hit_gltf_item(const json_t *list, const json_t *index) {
    double number = json_is_number(index) ? json_number_value(index) : -1;
    return number >= 0 && number < (double)json_array_size(list) ? json_array_get(list, (size_t)number) : NULL;
}
