#include "world/grid/cell_tree.h"

#include <string.h>

enum {
    BINS = 8,
    // From here down every split is into halves, and eight levels of those hold any number of triangles.
    BALANCED_DEPTH = HIT_TREE_DEPTH - 8,
};

// Some neighbouring items, and their bounds.
typedef struct node {
    hit_quad low, high;
    hit_item *items;
    size_t count;
} node;

static node empty_node(hit_item *items) { return (node){q_splat(INFINITY), q_splat(-INFINITY), items}; }

static void widen(node *whole, hit_quad low, hit_quad high, size_t count) {
    whole->low = q_min(whole->low, low);
    whole->high = q_max(whole->high, high);
    whole->count += count;
}

static node node_of(hit_item *items, size_t count) {
    node all = empty_node(items);
    for (size_t n = 0; n < count; n++) widen(&all, items[n].low, items[n].high, 1);
    return all;
}

// A ray meets a box as often as its surface is large. Most rays of a game are nearly horizontal, so its top counts for
// less.
static float surface_area(const node *box) {
    hit_quad size = box->high - box->low;
    return size[1] * (size[0] + size[2]) + 0.2F * size[0] * size[2];
}

// Mostly by the blocks that it fills, so that few lanes are left empty.
static float cost_of(const node *part) {
    size_t blocks = (part->count + HIT_BLOCK - 1) / HIT_BLOCK;
    return surface_area(part) * ((float)blocks + 0.1F * (float)part->count);
}

// Which of the slices of some bounds an item's middle lies in, on each axis.
typedef struct slicer {
    hit_quad offset, scale;
} slicer;

static slicer slicer_for(const node *whole) {
    hit_quad low = q_splat(INFINITY), high = -low;
    for (const hit_item *item = whole->items; item < whole->items + whole->count; item++) {
        low = q_min(low, item->low + item->high);
        high = q_max(high, item->low + item->high);
    }
    return (slicer){low, (BINS - 0.01F) / q_max(high - low, q_splat((float)HIT_BOUNDS_MARGIN))};
}

static hit_int_quad slices_of(slicer by, const hit_item *item) {
    return q_truncate((item->low + item->high - by.offset) * by.scale);
}

typedef struct cut {
    slicer by;
    int axis, slice; // the slices before this one go to one side
    float cost;      // infinity if no cut parts the items
    node sides[2];
} cut;

static cut cheapest_cut(const node *whole) {
    cut best = {slicer_for(whole), .cost = INFINITY};
    node bins[3][BINS], after[BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int slice = 0; slice < BINS; slice++) bins[axis][slice] = empty_node(NULL);
    for (const hit_item *item = whole->items; item < whole->items + whole->count; item++) {
        hit_int_quad slices = slices_of(best.by, item);
        for (int axis = 0; axis < 3; axis++) widen(&bins[axis][slices[axis]], item->low, item->high, 1);
    }
    for (int axis = 0; axis < 3; axis++) {
        const node *bin = bins[axis];
        node sum = empty_node(NULL);
        for (int slice = BINS - 1; slice > 0; slice--) {
            widen(&sum, bin[slice].low, bin[slice].high, bin[slice].count);
            after[slice] = sum;
        }
        sum = empty_node(NULL);
        for (int slice = 1; slice < BINS && after[slice].count > 0; slice++) {
            widen(&sum, bin[slice - 1].low, bin[slice - 1].high, bin[slice - 1].count);
            float cost = cost_of(&sum) + cost_of(&after[slice]);
            if (cost < best.cost) best = (cut){best.by, axis, slice, cost, {sum, after[slice]}};
        }
    }
    return best;
}

static void make_cut(const node *whole, const cut *where, node *first, node *second) {
    hit_item *items = whole->items;
    size_t kept = 0;
    for (size_t n = 0; n < whole->count; n++) {
        hit_item item = items[n];
        items[n] = items[kept];
        items[kept] = item;
        kept += slices_of(where->by, &item)[where->axis] < where->slice;
    }
    *first = where->sides[0];
    *second = where->sides[1];
    first->items = items;
    second->items = items + kept;
}

static void split(node whole, int depth, node *first, node *second) {
    cut best = depth < BALANCED_DEPTH ? cheapest_cut(&whole) : (cut){.cost = INFINITY};
    if (best.cost < INFINITY) {
        make_cut(&whole, &best, first, second);
        return;
    }
    size_t half = (whole.count + HIT_BLOCK) / 2 / HIT_BLOCK * HIT_BLOCK;
    *first = node_of(whole.items, half);
    *second = node_of(whole.items + half, whole.count - half);
}

static float need_to_split(const node *part, int depth) {
    if (part->count <= HIT_BLOCK) return 0;
    return depth < BALANCED_DEPTH ? cost_of(part) : (float)part->count;
}

// Splits nodes until there is one for each lane, or each fits a leaf. Returns how many there are.
static int divide(node parts[HIT_BLOCK], int depth) {
    int count = 1;
    for (; count < HIT_BLOCK; count++) {
        node *worst = parts;
        for (node *part = parts; part < parts + count; part++)
            if (need_to_split(part, depth) > need_to_split(worst, depth)) worst = part;
        if (worst->count <= HIT_BLOCK) break;
        split(*worst, depth, worst, &parts[count]);
    }
    return count;
}

static uint32_t add_leaf(hit_tree_pool *trees, const node *part) {
    hit_leaf leaf;
    for (size_t lane = 0; lane < HIT_BLOCK; lane++)
        leaf.ids[lane] = lane < part->count ? part->items[lane].id : HIT_NO_FACE;
    uint32_t index = (uint32_t)(trees->leaves.size / sizeof leaf);
    hit_buffer_append(&trees->leaves, &leaf, sizeof leaf);
    return index | HIT_LEAF;
}

// NOLINTNEXTLINE(misc-no-recursion): divide() bounds the depth
static void grow(hit_tree_pool *trees, uint32_t index, node whole, int depth) {
    node parts[HIT_BLOCK] = {whole};
    int count = divide(parts, depth);
    hit_branch branch = {0};
    for (int lane = 0; lane < HIT_BLOCK; lane++) {
        const node *part = &parts[lane];
        for (int axis = 0; axis < 3; axis++) {
            branch.center[axis][lane] = (part->low[axis] + part->high[axis]) / 2;
            branch.half[axis][lane] = lane < count ? (part->high[axis] - part->low[axis]) / 2 : -HIT_NOWHERE;
        }
        if (part->count > HIT_BLOCK) {
            branch.children[lane] = (uint32_t)(trees->branches.size / sizeof branch);
            hit_buffer_append(&trees->branches, &branch, sizeof branch);
            grow(trees, branch.children[lane], *part, depth + 1);
        } else if (part->count > 0) {
            branch.children[lane] = add_leaf(trees, part);
        }
    }
    if (!trees->branches.failed) memcpy(trees->branches.bytes + index * sizeof branch, &branch, sizeof branch);
}

void hit_tree_build(hit_tree_pool *trees, uint32_t root, hit_item *items, size_t count) {
    grow(trees, root, node_of(items, count), 0);
}
