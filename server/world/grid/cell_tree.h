// Sorts the triangles of a cell into a small tree of boxes, so that a walk tests only the blocks that it comes near.
#pragma once

#include "base/buffer.h"
#include "world/grid/grid.h"

// No leaf lies under more branches than this.
enum { HIT_TREE_DEPTH = 16 };

// The ids that make one block of triangles, with HIT_NO_FACE in its spare lanes.
typedef struct hit_leaf {
    uint32_t ids[HIT_BLOCK];
} hit_leaf;
#define HIT_NO_FACE UINT32_MAX

// The trees of all a grid's cells. A want of memory is left for the buffers to remember.
typedef struct hit_tree_pool {
    hit_buffer branches; // of hit_branch
    hit_buffer leaves;   // of hit_leaf
} hit_tree_pool;

// Makes the branch `root`, which the pool already has room for, into a tree of the items. It reorders them.
void hit_tree_build(hit_tree_pool *trees, uint32_t root, hit_item *items, size_t count);
