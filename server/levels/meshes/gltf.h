// A glTF document while its nodes are being read.
#pragma once

#include "levels/json_fields.h"
#include "levels/meshes/gltf_meshes.h"
#include "levels/meshes/scene.h"

typedef struct hit_gltf {
    hit_gltf_data data;
    hit_gltf_meshes meshes;
    hit_objects objects;
} hit_gltf;

// Gives `object` the faces of the mesh that `index` means.
bool hit_gltf_attach_mesh(hit_gltf *gltf, const json_t *index, hit_object *object);

// Reads a list of exactly `count` numbers, if `owner` has one under `key`.
bool hit_gltf_numbers(const json_t *owner, const char *key, size_t count, double *numbers, hit_error *error);

// Adds the node's OMI_physics_shape, if it has one, as a child of its object. `in_trigger` comes from the node's
// parent, and goes on to its children.
bool hit_gltf_read_physics(hit_gltf *gltf, const json_t *node, hit_object *object, bool *in_trigger);
