#include "levels/meshes/gather.h"

#include "base/array.h"
#include "levels/meshes/triangulate.h"

// Files repeat a corner for each face, normal or texture seam, but seldom far apart. So corners are joined through a
// table that fits in cache and is emptied as it fills, and the time stays linear.
enum { MOST_RECENT_SLOTS = 1 << 15 };

typedef struct recent_slot {
    uint32_t hash;
    uint32_t place; // one more than the vertex's index; 0 for none
} recent_slot;

typedef struct growing_mesh {
    hit_vec3 *vertices;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
    recent_slot *recent;
    size_t slot_count, used_slots; // no slots where corners need no joining
    // Of the run of faces in hand:
    const hit_face_run *source;
    uint32_t *places; // as in a slot, for each source vertex from `lowest` on
    size_t lowest;
    const hit_affine *to_world;
    bool mirrored;
} growing_mesh;

// The indices of the vertices that a run uses lie from `lowest` up to `end`.
typedef struct index_range {
    size_t lowest, end;
} index_range;

static index_range range_of(const hit_face_run *run) {
    // Looking pays only where a few faces use a part of many vertices.
    if (run->vertices.count <= 3 * run->count) return (index_range){0, run->vertices.count};
    index_range range = {run->vertices.count, 0};
    for (size_t i = 0; i < run->count; i++) {
        uint32_t triangle[3];
        hit_polygon_face face = hit_face_run_face(run, i, triangle);
        for (size_t corner = 0; corner < face.count; corner++) {
            size_t index = face.corners[corner];
            if (index < range.lowest) range.lowest = index;
            if (index >= range.end && index < run->vertices.count) range.end = index + 1;
        }
    }
    return range.end > 0 ? range : (index_range){0};
}

static uint32_t hash_point(hit_vec3 point) {
    uint64_t bits[3], hash = 0;
    memcpy(bits, &point, sizeof bits);
    for (int i = 0; i < 3; i++) hash = (hash ^ hash >> 29 ^ bits[i] ^ bits[i] >> 32) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(hash >> 32);
}

static uint32_t append_vertex(growing_mesh *mesh, hit_vec3 point) {
    mesh->vertices[mesh->vertex_count] = point;
    return (uint32_t)++mesh->vertex_count;
}

static uint32_t place_vertex(growing_mesh *mesh, hit_vec3 point) {
    if (mesh->slot_count == 0) return append_vertex(mesh, point);
    if (2 * mesh->used_slots > mesh->slot_count) {
        memset(mesh->recent, 0, mesh->slot_count * sizeof *mesh->recent);
        mesh->used_slots = 0;
    }
    uint32_t hash = hash_point(point);
    for (size_t at = hash;; at++) {
        recent_slot *slot = &mesh->recent[at & (mesh->slot_count - 1)];
        if (slot->place == 0) {
            mesh->used_slots++;
            *slot = (recent_slot){hash, append_vertex(mesh, point)};
            return slot->place;
        }
        if (slot->hash == hash && memcmp(&mesh->vertices[slot->place - 1], &point, sizeof point) == 0)
            return slot->place;
    }
}

static inline hit_vec3 corner_point(const growing_mesh *mesh, uint32_t index) {
    uint32_t place = mesh->places[index - mesh->lowest];
    if (place) return mesh->vertices[place - 1];
    return hit_snap_point(hit_affine_point(mesh->to_world, hit_face_run_vertex(mesh->source, index)));
}

static void add_triangle(growing_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t corners[] = {a, mesh->mirrored ? c : b, mesh->mirrored ? b : c};
    hit_vec3 points[3];
    for (int i = 0; i < 3; i++) points[i] = corner_point(mesh, corners[i]);
    if (hit_is_degenerate((hit_triangle){points[0], points[1], points[2]})) return;
    for (int i = 0; i < 3; i++) {
        uint32_t *place = &mesh->places[corners[i] - mesh->lowest];
        if (!*place) *place = place_vertex(mesh, points[i]);
        mesh->indices[3 * mesh->triangle_count + i] = *place - 1;
    }
    mesh->triangle_count++;
}

static void *take_scratch(hit_gatherer *gatherer, hit_buffer *scratch, size_t count, size_t item_size) {
    if (hit_buffer_reserve(scratch, count * item_size)) return memset(scratch->bytes, 0, count * item_size);
    hit_fail_no_memory(gatherer->builder->error);
    return NULL;
}

static bool add_polygon(hit_gatherer *gatherer, growing_mesh *mesh, hit_polygon_face face, const char *name) {
    size_t count = face.count;
    hit_corner *corners = take_scratch(gatherer, &gatherer->polygon, count, sizeof *corners);
    uint32_t *cuts = take_scratch(gatherer, &gatherer->cuts, 3 * (count - 2), sizeof *cuts);
    if (!corners || !cuts) return false;
    for (size_t i = 0; i < count; i++) corners[i].point = hit_face_run_vertex(mesh->source, face.corners[i]);
    if (!hit_triangulate(corners, count, cuts))
        hit_builder_note(gatherer->builder, HIT_WARNING, "\"%s\" has a face that crosses itself", name);
    for (const uint32_t *cut = cuts; cut < cuts + 3 * (count - 2); cut += 3)
        add_triangle(mesh, face.corners[cut[0]], face.corners[cut[1]], face.corners[cut[2]]);
    return true;
}

// Notes the material of the triangles from `first` on, of which there is one at least.
static void note_material(hit_buffer *runs, size_t first, const char *material) {
    size_t count = HIT_COUNT(hit_material_run, *runs);
    if (count == 0 || hit_compare_materials(HIT_ITEMS(hit_material_run, *runs)[count - 1].material, material) != 0)
        hit_buffer_append(runs, &(hit_material_run){(int64_t)first, material}, sizeof(hit_material_run));
}

static bool add_run(hit_gatherer *gatherer, growing_mesh *mesh, const hit_face_run *run, const char *name) {
    index_range range = range_of(run);
    mesh->source = run;
    mesh->lowest = range.lowest;
    mesh->places = take_scratch(gatherer, &gatherer->places, range.end - range.lowest + 1, sizeof *mesh->places);
    if (!mesh->places) return false;
    const char *material = run->material;
    for (size_t i = 0, change = 0; i < run->count; i++) {
        while (change < run->change_count && (size_t)run->changes[change].from == i)
            material = run->changes[change++].material;
        size_t first = mesh->triangle_count;
        uint32_t triangle[3];
        hit_polygon_face face = hit_face_run_face(run, i, triangle);
        if (!hit_face_is_whole(face, run))
            hit_builder_note(gatherer->builder, HIT_WARNING,
                             "\"%s\": faces with an index past their vertices were dropped", name);
        else if (face.count == 3)
            add_triangle(mesh, face.corners[0], face.corners[1], face.corners[2]);
        else if (!add_polygon(gatherer, mesh, face, name))
            return false;
        if (mesh->triangle_count > first) note_material(&gatherer->materials, first, material);
    }
    return !gatherer->materials.failed || hit_fail_no_memory(gatherer->builder->error);
}

bool hit_gather(hit_gatherer *gatherer, const hit_object *object, hit_mesh *gathered) {
    hit_builder *builder = gatherer->builder;
    size_t triangle_count = 0, vertex_count = 0;
    for (const hit_face_run *run = object->faces; run; run = run->next) {
        size_t count = hit_face_run_triangle_count(run);
        triangle_count += count;
        vertex_count += 3 * count < run->vertices.count ? 3 * count : run->vertices.count;
    }
    growing_mesh mesh = {.to_world = &object->to_world, .mirrored = hit_affine_mirrors(&object->to_world)};
    // A surface whose corners are all shared has half as many vertices as triangles.
    if (vertex_count > triangle_count || object->role != HIT_AS_TRIANGLES)
        for (mesh.slot_count = 4; mesh.slot_count < 2 * vertex_count && mesh.slot_count < MOST_RECENT_SLOTS;)
            mesh.slot_count *= 2;
    mesh.recent = take_scratch(gatherer, &gatherer->recent, mesh.slot_count + 1, sizeof *mesh.recent);
    mesh.vertices = hit_builder_take(builder, vertex_count, sizeof *mesh.vertices);
    mesh.indices = hit_builder_take(builder, 3 * triangle_count, sizeof *mesh.indices);
    if (!mesh.recent || !mesh.vertices || !mesh.indices) return false;

    gatherer->materials.size = 0;
    for (const hit_face_run *run = object->faces; run; run = run->next)
        if (!add_run(gatherer, &mesh, run, object->name)) return false;
    builder->degenerate_count += triangle_count - mesh.triangle_count;
    *gathered = (hit_mesh){mesh.vertices, mesh.indices, mesh.vertex_count, mesh.triangle_count};
    return true;
}

bool hit_gatherer_materials(const hit_gatherer *gatherer, hit_surface *surface) {
    const hit_material_run *gathered = HIT_ITEMS(hit_material_run, gatherer->materials);
    surface->material = gathered[0].material;
    surface->run_count = HIT_COUNT(hit_material_run, gatherer->materials) - 1;
    if (surface->run_count == 0) return true;
    hit_material_run *runs = hit_builder_take(gatherer->builder, surface->run_count, sizeof *runs);
    if (runs) surface->runs = memcpy(runs, gathered + 1, surface->run_count * sizeof *runs);
    return runs != NULL;
}

void hit_gatherer_free(hit_gatherer *gatherer) {
    hit_buffer_free(&gatherer->materials);
    hit_buffer_free(&gatherer->places);
    hit_buffer_free(&gatherer->recent);
    hit_buffer_free(&gatherer->polygon);
    hit_buffer_free(&gatherer->cuts);
}
