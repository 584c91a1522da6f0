// The faces of a glTF document's meshes. A plain list of triangles is used where it lies, since assimp would allocate
// each face. The rest (strips, fans, sparse accessors, Draco) go to assimp, in a document with nothing else in it, so
// that materials and images cost no time and their faults do not matter.
#pragma once

#include "levels/meshes/gltf_data.h"

typedef struct hit_gltf_meshes {
    const hit_face_run **faces;    // a list for each mesh
    const struct aiScene *decoded; // or NULL; the caller gives it to aiReleaseImport, whatever the outcome
} hit_gltf_meshes;

bool hit_gltf_read_meshes(const hit_gltf_data *data, hit_gltf_meshes *meshes);
