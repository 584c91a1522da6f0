// A GLB of 1,000,000 triangles, in 100 objects of terrain and rocks, loaded by a fresh server. These times are by the
// wall clock: from sending `world.create` to its answer, beside assimp reading the same file in this process, with
// triangulation and validation and nothing more. Rays through the loaded level are checked against Embree's.
//
// The other lines: the same load beside one of a tenth the size; the longest that a `ping` to another world waits
// during the load, beside a tick; and the server's resident memory afterwards, with one world on it and with 100.
#include "land.h"
#include "peer_embree.h"
#include "rows.h"
#include "server.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { TILES = 100, WORLDS = 100, RAYS = 50000 };

typedef struct level_file {
    const bench_options *options;
    const char *folder, *name;
    char path[PATH_MAX];
    bench_map *land;
} level_file;

static level_file write_level(const bench_options *options, const char *folder, const char *name, size_t tiles) {
    level_file file = {options, folder, name, .land = bench_land(tiles)};
    snprintf(file.path, sizeof file.path, "%s/%s", folder, name);
    bench_land_save(file.land, file.path);
    return file;
}

static void remove_level(level_file *file) {
    unlink(file->path);
    bench_maps_free(file->land, 1);
}

#define WORLD_ON(file, world) HITD_MAP({"world", hitd_text(world)}, {"level", hitd_text((file)->name)})

static double load_in_server(void *context) {
    const level_file *file = context;
    bench_server server = bench_server_start(file->options, "--levels", file->folder);
    double start = bench_wall_clock();
    bench_server_call(&server, "world.create", WORLD_ON(file, "land"));
    double seconds = bench_wall_clock() - start;
    bench_server_stop(&server);
    return seconds;
}

static double read_in_assimp(void *context) {
    const level_file *file = context;
    double start = bench_wall_clock();
    const struct aiScene *scene = aiImportFile(file->path, aiProcess_Triangulate | aiProcess_ValidateDataStructure);
    double seconds = bench_wall_clock() - start;
    if (!scene) bench_fail("%s: %s", file->path, aiGetErrorString());
    aiReleaseImport(scene);
    return seconds;
}

static void note_loaded(void *loaded, const hitd_value *result, const hitd_error *error) {
    if (!result) bench_fail("world.create: %s", error->message);
    *(bool *)loaded = true;
}

static double longest_ping_while_loading(bench_server *server, const level_file *file) {
    hitd_client *watcher = bench_server_connect(server, BENCH_TCP, "spectator");
    hitd_error error;
    bool loaded = false;
    bool working = hitd_join(watcher, NULL, NULL, &error) &&
                   hitd_request(server->host, "world.create", WORLD_ON(file, "land"), note_loaded, &loaded, &error);
    double longest = 0;
    while (working && !loaded) {
        double start = bench_wall_clock();
        working = hitd_call(watcher, "ping", hitd_nil(), &error);
        longest = fmax(longest, bench_wall_clock() - start);
        working = working && hitd_update(server->host, 0.001, &error);
    }
    if (!working) bench_fail("%s", error.message);
    hitd_close(watcher);
    return longest;
}

// Returns the hash of the server's answers.
static uint64_t check_rays(bench_server *server, const bench_map *land) {
    hit_ray *rays = bench_eye_level_rays(land, RAYS);
    bench_answer *ours = test_allocate(RAYS, sizeof *ours), *theirs = test_allocate(RAYS, sizeof *theirs);
    RTCDevice device = peer_embree_device();
    RTCScene tree = peer_embree_map(device, land->mesh, RTC_SCENE_FLAG_ROBUST);
    for (size_t i = 0; i < RAYS; i++) theirs[i] = peer_embree_cast(tree, &rays[i], 0);
    bench_server_cast(server, rays, RAYS, hitd_nil(), ours);
    bench_check_answers(ours, theirs, RAYS);
    uint64_t hash = bench_hash(0, ours, RAYS * sizeof *ours);
    rtcReleaseScene(tree);
    rtcReleaseDevice(device);
    free(rays);
    free(ours);
    free(theirs);
    return hash;
}

void bench_import(const bench_options *options) {
    char folder[] = P_tmpdir "/hitd-bench-XXXXXX";
    if (!mkdtemp(folder)) bench_fail("%s: cannot be made", folder);
    level_file large = write_level(options, folder, "large.glb", TILES);
    level_file small = write_level(options, folder, "small.glb", TILES / 10);
    bench_runner runners[] = {{load_in_server, &large}, {read_in_assimp, &large}, {load_in_server, &small}};
    bench_race(options, runners, 3);

    bench_server server = bench_server_start(options, "--levels", folder);
    double longest_ping = longest_ping_while_loading(&server, &large);
    uint64_t hash = check_rays(&server, large.land);
    double with_one = bench_server_memory(&server);
    for (int i = 1; i < WORLDS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        bench_server_call(&server, "world.create", WORLD_ON(&large, name));
    }
    double with_all = bench_server_memory(&server);
    bench_server_stop(&server);

    bench_print(&(bench_result){runners[0].seconds, runners[1].seconds, hash, "beside assimp's reading; wall clock"},
                "loading 1,000,000 triangles");
    bench_print(&(bench_result){runners[0].seconds, 10 * runners[2].seconds, hash, "beside ten loads of 100,000"},
                "the same");
    bench_print(&(bench_result){longest_ping, 1.0 / BENCH_TICK_RATE, hash, "beside a tick"},
                "the longest ping meanwhile");
    bench_print_size(with_one, 256 * BENCH_MEBIBYTE, "the server with a world on that level");
    bench_print_size(with_all, 256 * BENCH_MEBIBYTE, "the server with %d worlds on it", WORLDS);
    remove_level(&large);
    remove_level(&small);
    rmdir(folder);
}
