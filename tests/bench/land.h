// A large level made to order: fine props on wide terrain.
#pragma once

#include "bench.h"

// A tile is 100 m square: rolling ground in 5,000 triangles, and 25 rocks of 200 each.
enum { BENCH_TILE_TRIANGLES = 10000 };

// Its path is NULL. Free it with bench_maps_free.
bench_map *bench_land(size_t tiles);

// Writes it as a GLB, with an object for each tile.
void bench_land_save(const bench_map *land, const char *path);
