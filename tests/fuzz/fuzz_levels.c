// Levels: the level map, and a file of each format that we read ourselves. Whatever hitd-level packs, hitd must build.
#include "level_seeds.h"
#include "stage.h"

#include "levels/drawing.h"
#include "levels/export.h"
#include "levels/fbx/assimp_read.h"
#include "levels/gltf/draco.h"
#include "levels/import.h"
#include "levels/summary.h"
#include "levels/warnings.h"

#include <limits.h>
#include <unistd.h>

static const char *const file_names[LEVEL_FORMS] = {
    [AS_JSON] = "level.json", [AS_OBJ] = "level.obj", [AS_GLTF] = "level.gltf",
    [AS_GLB] = "level.glb",   [AS_TMX] = "level.tmx", [AS_GZIPPED_OBJ] = "level.obj.gz",
    [AS_FBX] = "level.fbx",   [AS_PNG] = "level.png", [AS_RAW] = "level.raw"};

#define LEFT_TO_ASSIMP "is left to assimp"

static char folder[] = P_tmpdir "/hitd-fuzz-XXXXXX";

// The linker sends the readers' calls through these three.
const char *__real_hit_source_resolve(hit_builder *builder, const char *referrer, const char *reference);
hit_draco *__real_hit_draco_decode(const char *bytes, size_t size, char *cause, size_t cause_size);

// No input reaches a file outside the folder.
const char *__wrap_hit_source_resolve(hit_builder *builder, const char *referrer, const char *reference) {
    return __real_hit_source_resolve(builder, referrer,
                                     *reference == '/' || strstr(reference, "..") ? "no" : reference);
}

// An FBX is fuzzed as far as assimp, which is not ours to fuzz.
const struct aiScene *__wrap_hit_assimp_read(hit_builder *builder, hit_bytes fbx) {
    (void)fbx;
    hit_fail(builder->error, HIT_INVALID, LEFT_TO_ASSIMP);
    return NULL;
}

// Nor is Draco, so it gets only the seed's data, while the document around that changes.
hit_draco *__wrap_hit_draco_decode(const char *bytes, size_t size, char *cause, size_t cause_size) {
    static hit_buffer seed;
    if (seed.size == 0) fuzz_append_file(&seed, DRACO_SEED);
    if (memmem(seed.bytes, seed.size, bytes, size)) return __real_hit_draco_decode(bytes, size, cause, cause_size);
    snprintf(cause, cause_size, "is left to Draco");
    return NULL;
}

static void remove_folder(void) { rmdir(folder); }

static char *write_file(const char *name, hit_bytes bytes) {
    static bool has_folder;
    if (!has_folder) REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    has_folder = true;
    char *path;
    REQUIRE(asprintf(&path, "%s/%s", folder, name) > 0);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes.bytes, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
    return path;
}

static void query(const hit_buffer *map) {
    static hit_buffer replay;
    if (replay.size == 0) {
        stage_pack_script(&replay, "[['raycast', {'origin': [0.3, 9, 0.4], 'direction': [0, -1, 0], 'all': true}],"
                                   "['raycast', {'origin': [-9, 1, 0], 'direction': [9, 0, 1], 'radius': 0.5}],"
                                   "['visibility', {'origin': [0.5, 0.4, 1.5], 'radius': 20}]]");
    }
    stage played;
    stage_open(&played, map, NULL);
    stage_play(&played, fuzz_bytes(&replay));
    stage_close(&played);
}

// A map that is accepted loses nothing when it is written and read again, and can be queried.
static bool try_map(hit_bytes map, hit_error *error) {
    hit_level *level = hit_level_map_build(map, HIT_MAX_INLINE_TRIANGLES, error);
    if (!level) return false;
    hit_buffer first = {0}, second = {0};
    hit_arena arena = {0};
    hit_level_def again;
    hit_level_map_write(&first, hit_level_contents(level));
    REQUIRE_OK(hit_level_map_read(fuzz_bytes(&first), HIT_MAX_INLINE_TRIANGLES, &arena, &again, error), error);
    hit_level_map_write(&second, &again);
    REQUIRE(fuzz_same_values(fuzz_bytes(&first), fuzz_bytes(&second)));
    query(&first);
    hit_arena_free(&arena);
    hit_buffer_free(&first);
    hit_buffer_free(&second);
    hit_level_release(level);
    return true;
}

// Runs a writer that must succeed.
static hit_buffer written(bool (*write)(hit_builder *, FILE *), hit_builder *builder) {
    hit_buffer output = {0};
    FILE *out = open_memstream(&output.bytes, &output.size);
    REQUIRE(out);
    REQUIRE_OK(write(builder, out), builder->error);
    REQUIRE(fclose(out) == 0 && output.size > 0);
    return output;
}

static void check_builder(hit_builder *builder) {
    hit_buffer packed = written(hit_write_packed, builder);
    REQUIRE_OK(try_map(fuzz_bytes(&packed), builder->error), builder->error);
    REQUIRE_OK(hit_warn_of_spawns(builder), builder->error);
    free(packed.bytes);
    free(written(hit_write_reported, builder).bytes);
    free(written(hit_write_report, builder).bytes);
    free(written(hit_write_drawing, builder).bytes);
    free(written(hit_write_json, builder).bytes);
}

static bool try_file(const char *name, const char *second, hit_bytes input) {
    const char *mark = memmem(input.bytes, input.size, SECOND_FILE, strlen(SECOND_FILE));
    size_t size = mark ? (size_t)(mark - input.bytes) : input.size;
    char *paths[] = {write_file(name, (hit_bytes){input.bytes, size}),
                     mark ? write_file(second, fuzz_after(input, size + strlen(SECOND_FILE))) : NULL};
    hit_error error = {0};
    hit_builder builder = {paths[0], {0}, &error};
    bool accepted = hit_import(&builder);
    for (size_t i = 0; i < 2 && paths[i]; i++) unlink(paths[i]);
    if (accepted) check_builder(&builder);
    hit_builder_free(&builder);
    free(paths[0]);
    free(paths[1]);
    return accepted || strcmp(error.text, LEFT_TO_ASSIMP) == 0 || fuzz_refused(&error);
}

bool fuzz_try(hit_bytes input) {
    size_t form = fuzz_choose(&input, LEVEL_FORMS);
    hit_error error;
    if (form == AS_MAP) return try_map(input, &error) || fuzz_refused_with_subject(&error);
    char options[NAME_MAX];
    snprintf(options, sizeof options, "%s" HIT_OPTIONS_SUFFIX, file_names[form]);
    return try_file(file_names[form], form == AS_OBJ || form >= AS_PNG ? options : "second", input);
}
