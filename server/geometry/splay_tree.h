// A sequence from bottom to top that can be searched, changed anywhere, and summed from the bottom, each in logarithmic
// time on average over any run of calls. It is a splay tree, and allocates nothing.
#pragma once

#include <stdbool.h>

// Part of an item. The caller sets `weight`, and may read `below` and `above`.
typedef struct hit_splay_node {
    struct hit_splay_node *below, *above;
    struct hit_splay_node *parent, *children[2];
    int weight, total; // its own, and with all that it is the ancestor of
} hit_splay_node;

// Zeroed, it is empty.
typedef struct hit_splay_tree {
    hit_splay_node *root;
} hit_splay_tree;

// The highest item that `item` belongs above, or NULL.
hit_splay_node *hit_splay_find(hit_splay_tree *tree, const hit_splay_node *item,
                               bool (*is_above)(const hit_splay_node *item, const hit_splay_node *other));

// With `below` NULL it goes to the bottom.
void hit_splay_insert(hit_splay_tree *tree, hit_splay_node *item, hit_splay_node *below);
void hit_splay_remove(hit_splay_tree *tree, hit_splay_node *item);

// The weight of the item and all below it.
int hit_splay_weight_through(hit_splay_tree *tree, hit_splay_node *item);
