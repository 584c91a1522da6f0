#include "levels/meshes/faces.h"

bool hit_faces_add(hit_draft *draft, const hit_faces **list, hit_faces run) {
    hit_faces *kept = hit_draft_take(draft, 1, sizeof *kept);
    if (!kept) return false;
    *kept = run;
    kept->next = *list;
    *list = kept;
    return true;
}

bool hit_faces_add_node(hit_draft *draft, const hit_faces **list, const struct aiScene *scene,
                        const struct aiNode *node) {
    for (unsigned i = node->mNumMeshes; i-- > 0;) {
        const struct aiMesh *mesh = scene->mMeshes[node->mMeshes[i]];
        if (mesh->mNumFaces > 0 && !hit_faces_add(draft, list, hit_faces_of(mesh, 0, mesh->mNumFaces))) return false;
    }
    return true;
}

hit_faces hit_faces_of(const struct aiMesh *mesh, size_t first, size_t count) {
    _Static_assert(sizeof *mesh->mVertices == sizeof(float[3]), "assimp is built for doubles");
    hit_strided vertices = {(const char *)mesh->mVertices, sizeof *mesh->mVertices,
                            mesh->mVertices ? mesh->mNumVertices : 0};
    return (hit_faces){vertices, count, mesh->mFaces + first};
}

size_t hit_faces_triangle_count(const hit_faces *run) {
    if (!run->polygons) return run->count;
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++)
        if (run->polygons[i].mNumIndices > 2) count += run->polygons[i].mNumIndices - 2;
    return count;
}
