// The cells of a tile layer, in any of Tiled's encodings.
#pragma once

#include "levels/tiled/document.h"

enum { HIT_MAX_LAYER_CELLS = 1 << 26 }; // in one layer or chunk

// Fills the empty `cells` with `count` of them, each a uint32_t: a tile's global id, under its flags. `chunk` holds the
// data, and in a finite map is the layer itself.
bool hit_read_cells(const json_t *layer, const json_t *chunk, size_t count, hit_buffer *cells, hit_error *error);

bool hit_cell_from_number(double number, uint32_t *cell, hit_error *error);
