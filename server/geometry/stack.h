// A sequence from bottom to top that can be searched, changed anywhere, and summed from the bottom, each in logarithmic
// time on average over any run of calls. It is a splay tree, and allocates nothing.
#pragma once

#include <stdbool.h>

// Part of an item. The caller sets `weight`, and may read `below` and `above`.
typedef struct hit_stacked {
    struct hit_stacked *below, *above;
    struct hit_stacked *parent, *children[2];
    int weight, total; // its own, and with all that it is the ancestor of
} hit_stacked;

// Zeroed, it is empty.
typedef struct hit_stack {
    hit_stacked *root;
} hit_stack;

// The highest item that `item` belongs above, or NULL.
hit_stacked *hit_stack_find(hit_stack *stack, const hit_stacked *item,
                            bool (*is_above)(const hit_stacked *item, const hit_stacked *other));

// With `below` NULL it goes to the bottom.
void hit_stack_insert(hit_stack *stack, hit_stacked *item, hit_stacked *below);
void hit_stack_remove(hit_stack *stack, hit_stacked *item);

// The weight of the item and all below it.
int hit_stack_weight_through(hit_stack *stack, hit_stacked *item);
