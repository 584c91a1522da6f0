#include "geometry/splay_tree.h"

#include <stddef.h>

enum { LOWER, UPPER };

static int total_of(const hit_splay_node *item) { return item ? item->total : 0; }

static void adopt(hit_splay_node *parent, int side, hit_splay_node *child) {
    parent->children[side] = child;
    if (child) child->parent = parent;
    parent->total = total_of(parent->children[LOWER]) + parent->weight + total_of(parent->children[UPPER]);
}

static int side_of(const hit_splay_node *item) { return item->parent->children[UPPER] == item; }

// Lifts an item over its parent.
static void rotate(hit_splay_node *item) {
    hit_splay_node *parent = item->parent;
    int side = side_of(item);
    item->parent = parent->parent;
    if (item->parent) item->parent->children[side_of(parent)] = item;
    adopt(parent, side, item->children[!side]);
    adopt(item, !side, parent);
}

static void make_root(hit_splay_tree *tree, hit_splay_node *item) {
    while (item->parent) {
        if (item->parent->parent) rotate(side_of(item) == side_of(item->parent) ? item->parent : item);
        rotate(item);
    }
    tree->root = item;
}

hit_splay_node *hit_splay_find(hit_splay_tree *tree, const hit_splay_node *item,
                               bool (*is_above)(const hit_splay_node *item, const hit_splay_node *other)) {
    for (hit_splay_node *at = tree->root; at;) {
        bool goes_up = is_above(item, at);
        if (!at->children[goes_up]) {
            make_root(tree, at);
            return goes_up ? at : at->below;
        }
        at = at->children[goes_up];
    }
    return NULL;
}

void hit_splay_insert(hit_splay_tree *tree, hit_splay_node *item, hit_splay_node *below) {
    hit_splay_node *upper = tree->root, *above = upper;
    if (below) {
        make_root(tree, below);
        upper = below->children[UPPER];
        adopt(below, UPPER, NULL);
        above = below->above;
        below->above = item;
    } else if (above) {
        while (above->children[LOWER]) above = above->children[LOWER];
        make_root(tree, above);
        upper = above;
    }
    if (above) above->below = item;
    *item = (hit_splay_node){below, above, .weight = item->weight};
    adopt(item, LOWER, below);
    adopt(item, UPPER, upper);
    tree->root = item;
}

void hit_splay_remove(hit_splay_tree *tree, hit_splay_node *item) {
    make_root(tree, item);
    hit_splay_node *lower = item->children[LOWER], *upper = item->children[UPPER];
    tree->root = lower ? lower : upper;
    if (tree->root) tree->root->parent = NULL;
    if (item->below) {
        make_root(tree, item->below);
        adopt(item->below, UPPER, upper);
        item->below->above = item->above;
    }
    if (item->above) item->above->below = item->below;
    item->below = item->above = NULL;
}

int hit_splay_weight_through(hit_splay_tree *tree, hit_splay_node *item) {
    make_root(tree, item);
    return total_of(item->children[LOWER]) + item->weight;
}
