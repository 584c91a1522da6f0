// hitd-bench: runs each piece of work beside a peer, checks that their answers agree, and prints the ratio.
#include "rows.h"

#include "system/simd_flag.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    const char *name, *summary;
    void (*run)(const bench_options *options);
    bool needs_maps;
} row;

static const row rows[] = {
    {"rays", "eye-level rays on each map, beside Embree", bench_rays, true},
    {"lone", "the same, one at a time, and beside Jolt", bench_lone_rays, true},
    {"streams", "the same beside Embree's default mode, packets and streams", bench_streams, true},
    {"batch", "the same through raycast.batch on a socket", bench_batch, true},
    {"threads", "a batch of 1,000,000 of them on two threads, beside one", bench_threads, true},
    {"land", "eye-level rays on 1,000,000 triangles, beside Embree", bench_land_rays},
    {"sweeps", "swept spheres on each map, beside Jolt", bench_sweeps, true},
    {"casts", "swept capsules and boxes on each map, beside Jolt", bench_casts, true},
    {"rewind", "rewound rays among moving bodies, beside a ring of Embree scenes and a loop", bench_rewind},
    {"skeletons", "mirrored bones, beside an entity for each", bench_skeletons},
    {"animated", "rewound shots at players with clips, beside Jolt and beside rigid bodies", bench_animated, true},
    {"free", "free projectiles among moving bodies, beside an Embree ray a tick", bench_free_projectiles, true},
    {"bullets", "bullets with drag on each map, beside an Embree ray a tick", bench_bullets, true},
    {"blasts", "blasts judged by exposure, beside rays to the hitboxes' centres", bench_blasts, true},
    {"island", "rays and capsules on 4 km of terrain and props, beside Jolt", bench_island},
    {"resting", "a tick among 50,000 walls, beside one with none", bench_resting},
    {"triggers", "a tick with 1,000 triggers, beside one without", bench_triggers},
    {"locked", "locked projectiles, beside moving each every tick", bench_locked_projectiles},
    {"polygon", "visibility polygons, beside CGAL and three rays a corner", bench_polygons},
    {"fog", "fog of war among running players on each map, beside a tick", bench_fog, true},
    {"sightings", "enemies that fog sends late, or should not send", bench_sightings, true},
    {"shots", "rewound shots among 64 players on each map, beside Embree and a loop over their bounds", bench_shots,
     true},
    {"moves", "checked moves on each map, beside ten lone rays", bench_moves, true},
    {"snapshots", "snapshots for 128 players, beside packing one and copying it", bench_snapshots},
    {"bots", "steered bots among obstacles, beside a loop over every obstacle", bench_bots},
    {"gap", "1,000 bots through a gap, beside 100; and as many on one spot", bench_gap},
    {"crowd", "5,000 bots in two crowds that meet, beside Detour's crowd", bench_bot_crowd},
    {"calls", "single raycast requests on a socket, beside a bare libuv echo", bench_calls, true},
    {"embedded", "rays and a mirror's tick through local://, beside loopback", bench_embedded, true},
    {"players", "1,000 players over UDP, beside a bare ENet loop", bench_players, true},
    {"growth", "cost at up to ten times the usual entities, projectiles, triangles and players", bench_growth, true},
    {"memory", "the server's memory with a map, with a crowd's history, and for each player", bench_memory, true},
    {"import", "loading a GLB of 1,000,000 triangles, beside assimp", bench_import},
    {0},
};

enum { MAX_RUNS = 1000 };

static const char usage[] =
    "usage: hitd-bench [FLAGS] [ROW...]\n\n"
    "Runs the rows named, or all of them. A ratio above 1 means that hitd is faster than its peer.\n";

static void print_rows(void) {
    puts("\nrows:");
    for (const row *each = rows; each->name; each++) printf("  %-12s%s\n", each->name, each->summary);
}

static const row *row_named(const char *name) {
    for (const row *each = rows; each->name; each++)
        if (strcmp(each->name, name) == 0) return each;
    bench_fail("%s: no such row; see --help", name);
}

static void run_row(const row *chosen, const bench_options *options) {
    if (chosen->needs_maps && !options->map_count) bench_fail("%s: needs --maps", chosen->name);
    chosen->run(options);
}

int main(int argc, char **argv) {
    bench_options options = {0};
    const char *folder = NULL, *only_map = "*";
    hit_flag flags[] = {
        {"maps", "DIR", "a folder of NAME.obj and NAME.places, from openarena_obj.py", &folder, hit_flag_text},
        {"map", "NAME", "only this one of them", &only_map, hit_flag_text},
        hit_simd_flag(&options.simd),
        {"runs", "N", "take the best of this many", &options.runs, hit_flag_int, "3", 1, MAX_RUNS},
        {0},
    };
    hit_error error;
    if (!hit_flags_read(&(hit_program){"hitd-bench", usage, flags, print_rows}, argc, argv, &error))
        bench_fail("%s", error.text);
    for (char **name = argv; *name; name++) row_named(*name);
    bench_map *maps = folder ? bench_maps_load(folder, only_map, &options.map_count) : NULL;
    options.maps = maps;

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("hitd %s, %s, processor time on one thread, best of %d\n", HITD_VERSION, hit_simd_name(options.simd),
           options.runs);
    bench_print_heading();
    for (char **name = argv; *name; name++) run_row(row_named(*name), &options);
    if (!*argv)
        for (const row *each = rows; each->name; each++) run_row(each, &options);
    bench_maps_free(maps, options.map_count);
    return EXIT_SUCCESS;
}
