#include "geometry/stack.h"

#include <stddef.h>

enum { LOWER, UPPER };

static int total_of(const hit_stacked *item) { return item ? item->total : 0; }

static void adopt(hit_stacked *parent, int side, hit_stacked *child) {
    parent->children[side] = child;
    if (child) child->parent = parent;
    parent->total = total_of(parent->children[LOWER]) + parent->weight + total_of(parent->children[UPPER]);
}

static int side_of(const hit_stacked *item) { return item->parent->children[UPPER] == item; }

// Lifts an item over its parent.
static void rotate(hit_stacked *item) {
    hit_stacked *parent = item->parent;
    int side = side_of(item);
    item->parent = parent->parent;
    if (item->parent) item->parent->children[side_of(parent)] = item;
    adopt(parent, side, item->children[!side]);
    adopt(item, !side, parent);
}

static void make_root(hit_stack *stack, hit_stacked *item) {
    while (item->parent) {
        if (item->parent->parent) rotate(side_of(item) == side_of(item->parent) ? item->parent : item);
        rotate(item);
    }
    stack->root = item;
}

hit_stacked *hit_stack_find(hit_stack *stack, const hit_stacked *item,
                            bool (*is_above)(const hit_stacked *item, const hit_stacked *other)) {
    for (hit_stacked *at = stack->root; at;) {
        bool goes_up = is_above(item, at);
        if (!at->children[goes_up]) {
            make_root(stack, at);
            return goes_up ? at : at->below;
        }
        at = at->children[goes_up];
    }
    return NULL;
}

void hit_stack_insert(hit_stack *stack, hit_stacked *item, hit_stacked *below) {
    hit_stacked *upper = stack->root, *above = upper;
    if (below) {
        make_root(stack, below);
        upper = below->children[UPPER];
        adopt(below, UPPER, NULL);
        above = below->above;
        below->above = item;
    } else if (above) {
        while (above->children[LOWER]) above = above->children[LOWER];
        make_root(stack, above);
        upper = above;
    }
    if (above) above->below = item;
    *item = (hit_stacked){below, above, .weight = item->weight};
    adopt(item, LOWER, below);
    adopt(item, UPPER, upper);
    stack->root = item;
}

void hit_stack_remove(hit_stack *stack, hit_stacked *item) {
    make_root(stack, item);
    hit_stacked *lower = item->children[LOWER], *upper = item->children[UPPER];
    stack->root = lower ? lower : upper;
    if (stack->root) stack->root->parent = NULL;
    if (item->below) {
        make_root(stack, item->below);
        adopt(item->below, UPPER, upper);
        item->below->above = item->above;
    }
    if (item->above) item->above->below = item->below;
    item->below = item->above = NULL;
}

int hit_stack_weight_through(hit_stack *stack, hit_stacked *item) {
    make_root(stack, item);
    return total_of(item->children[LOWER]) + item->weight;
}
