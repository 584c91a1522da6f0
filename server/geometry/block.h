// Boxes and triangles packed eight at a time, for the filters of cull.h.
#pragma once

#include <stdint.h>

enum { HIT_BLOCK = 8, HIT_BOX_STEPS = UINT16_MAX };

typedef struct hit_box_block {
    uint16_t faces[2][3][HIT_BLOCK]; // [low or high][axis], in steps across the grid, rounded outwards
    uint32_t ids[HIT_BLOCK];
} hit_box_block;

// A fork in a tree of boxes. Each child is another branch, or with HIT_LEAF set a block of triangles.
typedef struct hit_branch {
    float center[3][HIT_BLOCK], half[3][HIT_BLOCK]; // by axis, in the grid's space, with room for a walk's error
    uint32_t children[HIT_BLOCK];
} hit_branch;
#define HIT_LEAF (1U << 31)

// A triangle's tag is its id in the mantissa of a float, whose value is no less than the triangle's longest extent.
// The filter's allowance for rounding grows with that size, and so it costs no load of its own.
enum { HIT_TAG_ID_MASK = (1 << 23) - 1 };

typedef struct hit_triangle_block {
    float corners[3][3][HIT_BLOCK]; // [corner][axis], in the grid's space
    uint32_t tags[HIT_BLOCK];
} hit_triangle_block;

// A coordinate for the lanes that hold no triangle, which no probe reaches.
#define HIT_NOWHERE 1e15F
