// A glTF document while its nodes are being read as a level.
#pragma once

#include "levels/gltf/document.h"
#include "levels/meshes/scene.h"

typedef struct hit_gltf_level {
    hit_gltf gltf;
    const hit_face_run **faces; // a list for each mesh
    hit_objects objects;
} hit_gltf_level;

// Gives `object` the faces of the mesh that `index` means.
static inline bool hit_gltf_attach_mesh(hit_gltf_level *level, const json_t *index, hit_object *object) {
    hit_builder *builder = level->objects.builder;
    if (!hit_gltf_find(&level->gltf, "meshes", index))
        return hit_fail(builder->error, HIT_INVALID, "its mesh is not in the file");
    object->faces = level->faces[(size_t)json_number_value(index)];
    if (!object->faces) hit_builder_note(builder, HIT_LEFT_OUT, "\"%s\": it has no triangles", object->name);
    return true;
}

// Adds the node's OMI_physics_shape, if it has one, as a child of its object.
bool hit_gltf_read_physics(hit_gltf_level *level, const json_t *node, hit_object *object);

// Refuses what would move a wall or a limb if it were passed over.
bool hit_gltf_check_extensions(const json_t *document, hit_error *error);
