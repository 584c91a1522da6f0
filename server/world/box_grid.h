// A grid of bounding boxes: a level's solids, or the entities of one moment.
#pragma once

#include "world/grid.h"

// As hit_grid_build.
bool hit_box_grid_build(hit_grid *grid, hit_item *items, size_t count);
