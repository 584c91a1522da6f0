#include "world/steering/crowd.h"

#include "geometry/tolerance.h"

#include <assert.h>
#include <stdlib.h>

enum { LEAF_SIZE = 8, MOST_DEPTH = 32 };

// Node 1 is the root, and the halves of node n are 2n and 2n + 1.
typedef struct hit_crowd_node {
    hit_bounds bounds; // of its members' axes
    double radius, margin, settled_area;
    uint32_t layers, firm_layers; // of all, and of those that are not loose
    int32_t first, count;
} node;

// Halving leaves a leaf at least half full.
static size_t nodes_for(int32_t count) { return 4 * (size_t)count / LEAF_SIZE + 2; }
_Static_assert(2 * (4 * sizeof(node) / LEAF_SIZE + sizeof(void *)) <= HIT_CROWD_BYTES_EACH, "It grows by doubling.");

bool hit_crowd_reserve(hit_crowd *crowd, int32_t count) {
    if (count <= crowd->capacity) return true;
    int32_t capacity = 2 * count;
    node *nodes = malloc(nodes_for(capacity) * sizeof *nodes + capacity * sizeof(hit_crowd_member *));
    if (!nodes) return false;
    free(crowd->nodes);
    *crowd = (hit_crowd){(hit_crowd_member **)(nodes + nodes_for(capacity)), nodes, .capacity = capacity};
    return true;
}

void hit_crowd_free(hit_crowd *crowd) { free(crowd->nodes); }

static hit_bounds axis_of(const hit_crowd_member *member) {
    return (hit_bounds){{member->center.x, member->low, member->center.z},
                        {member->center.x, member->high, member->center.z}};
}

static double area_of(const hit_crowd_member *member) {
    double radius = member->radius + member->margin / 2;
    return member->is_settled ? M_PI * radius * radius : 0;
}

static double key_of(const hit_crowd_member *member, int axis) {
    return axis == 0 ? member->center.x : axis == 1 ? member->low : member->center.z;
}

// Hoare's selection. Its pivots are scattered, since bots are often spawned in rows.
static void split_at(hit_crowd_member **members, int32_t count, int32_t middle, int axis) {
    uint32_t scatter = (uint32_t)count;
    for (int32_t low = 0, high = count - 1; low < high;) {
        scatter = scatter * 1664525U + 1013904223U;
        double pivot = key_of(members[low + (int32_t)((uint64_t)scatter * (uint32_t)(high - low + 1) >> 32)], axis);
        int32_t i = low, j = high;
        while (i <= j) {
            while (key_of(members[i], axis) < pivot) i++;
            while (key_of(members[j], axis) > pivot) j--;
            if (i > j) break;
            hit_crowd_member *swapped = members[i];
            members[i++] = members[j];
            members[j--] = swapped;
        }
        if (j < middle) low = i;
        if (middle < i) high = j;
    }
}

static int widest_axis(hit_crowd_member *const *members, int32_t count) {
    hit_bounds bounds = HIT_EMPTY_BOUNDS;
    for (int32_t i = 0; i < count; i++) bounds = hit_bounds_add(bounds, axis_of(members[i]).low);
    hit_vec3 size = hit_sub(bounds.high, bounds.low);
    return size.y > hit_max(size.x, size.z) ? 1 : size.z > size.x ? 2 : 0;
}

// The nodes lie below this. Some of the last level may be empty.
static size_t end_of_nodes(const hit_crowd *crowd) {
    size_t leaves = 1;
    while (leaves * LEAF_SIZE < (size_t)crowd->count) leaves *= 2;
    return 2 * leaves;
}

void hit_crowd_build(hit_crowd *crowd) {
    size_t end = end_of_nodes(crowd);
    assert(end <= nodes_for(crowd->capacity));
    crowd->nodes[1] = (node){.count = crowd->count};
    for (size_t n = 1; 2 * n < end; n++) {
        int32_t first = crowd->nodes[n].first, count = crowd->nodes[n].count, half = count > LEAF_SIZE ? count / 2 : 0;
        if (half > 0) split_at(crowd->members + first, count, half, widest_axis(crowd->members + first, count));
        crowd->nodes[2 * n] = (node){.first = first, .count = half};
        crowd->nodes[2 * n + 1] = (node){.first = first + half, .count = half > 0 ? count - half : 0};
    }
    hit_crowd_refit(crowd);
}

static void join(node *all, const node *part) {
    all->bounds = hit_bounds_join(all->bounds, part->bounds);
    all->radius = hit_max(all->radius, part->radius);
    all->margin = hit_max(all->margin, part->margin);
    all->settled_area += part->settled_area;
    all->layers |= part->layers;
    all->firm_layers |= part->firm_layers;
}

void hit_crowd_refit(hit_crowd *crowd) {
    for (size_t n = end_of_nodes(crowd) - 1; n > 0; n--) {
        node *all = &crowd->nodes[n];
        *all = (node){HIT_EMPTY_BOUNDS, .first = all->first, all->count};
        if (all->count > LEAF_SIZE) {
            join(all, &crowd->nodes[2 * n]);
            join(all, &crowd->nodes[2 * n + 1]);
            continue;
        }
        for (int32_t i = 0; i < all->count; i++) {
            hit_crowd_member *each = crowd->members[all->first + i];
            each->leaf = (int32_t)n;
            join(all, &(node){axis_of(each), each->radius, each->margin, area_of(each), each->layers,
                              each->is_loose ? 0 : each->layers});
        }
    }
}

void hit_crowd_follow(hit_crowd *crowd, const hit_crowd_member *member) {
    hit_bounds axis = axis_of(member);
    for (int32_t n = member->leaf; n > 0 && !hit_bounds_hold(crowd->nodes[n].bounds, axis); n /= 2)
        crowd->nodes[n].bounds = hit_bounds_join(crowd->nodes[n].bounds, axis);
}

static double horizontal_distance(const hit_bounds *bounds, hit_vec3 point) {
    double x = hit_max(hit_max(bounds->low.x - point.x, point.x - bounds->high.x), 0);
    double z = hit_max(hit_max(bounds->low.z - point.z, point.z - bounds->high.z), 0);
    return sqrt(x * x + z * z);
}

static bool shares_height(const hit_crowd_member *self, double low, double high) {
    return low < self->high && high > self->low;
}

// No member of the node that counts is nearer.
static double least_gap(const node *all, const hit_crowd_query *query) {
    const hit_crowd_member *self = query->self;
    if (!((query->skips_loose ? all->firm_layers : all->layers) & query->mask) ||
        !shares_height(self, all->bounds.low.y, all->bounds.high.y))
        return INFINITY;
    return horizontal_distance(&all->bounds, self->center) - (self->radius + all->radius) -
           hit_max(self->margin, all->margin);
}

static void insert(hit_neighbourhood *near, const hit_crowd_member *other, double gap, double travel) {
    hit_crowd_neighbour *items = near->items;
    int place = near->count < HIT_MOST_NEIGHBOURS ? near->count++ : near->count - 1;
    for (; place > 0 && items[place - 1].gap > gap; place--) items[place] = items[place - 1];
    items[place] = (hit_crowd_neighbour){other, gap};
    while (near->count > HIT_HEEDED_NEIGHBOURS && items[near->count - 1].gap >= travel) near->count--;
    if (near->count < HIT_HEEDED_NEIGHBOURS) return;
    double last = items[near->count - 1].gap;
    near->clearance = near->count == HIT_MOST_NEIGHBOURS ? last : hit_max(last, travel);
}

// It gives up once it has found `enough` that overlap, which bounds its cost in a pile.
static void search(const hit_crowd *crowd, const hit_crowd_query *query, int enough, hit_neighbourhood *near) {
    const hit_crowd_member *self = query->self;
    near->count = 0;
    near->clearance = hit_max(query->range, query->travel);
    if (crowd->count == 0) return;
    struct waiting {
        size_t node;
        double gap;
    } stack[MOST_DEPTH];
    int depth = 0;
    // From its own leaf outwards, so that the nearest come first and rule out the rest.
    size_t start = self->leaf > 0 ? (size_t)self->leaf : 1, branch = start;
    stack[depth++] = (struct waiting){start, least_gap(&crowd->nodes[start], query)};
    while (depth > 0 || branch > 1) {
        struct waiting next;
        if (depth > 0) {
            next = stack[--depth];
        } else {
            next = (struct waiting){branch ^ 1, least_gap(&crowd->nodes[branch ^ 1], query)};
            branch /= 2;
        }
        if (next.gap >= near->clearance) continue;
        const node *all = &crowd->nodes[next.node];
        if (all->count > LEAF_SIZE) {
            struct waiting a = {2 * next.node, least_gap(&crowd->nodes[2 * next.node], query)};
            struct waiting b = {a.node + 1, least_gap(&crowd->nodes[a.node + 1], query)};
            stack[depth++] = a.gap < b.gap ? b : a;
            stack[depth++] = a.gap < b.gap ? a : b;
            continue;
        }
        for (int32_t i = 0; i < all->count; i++) {
            const hit_crowd_member *other = crowd->members[all->first + i];
            double gap = hit_distance(self->center, other->center) - (self->radius + other->radius) -
                         hit_max(self->margin, other->margin);
            if (gap >= near->clearance || other == self || !(other->layers & query->mask) ||
                (query->skips_loose && other->is_loose) || !shares_height(self, other->low, other->high))
                continue;
            insert(near, other, gap, query->travel);
            if (gap < -HIT_SLACK && --enough == 0) {
                near->clearance = -INFINITY;
                return;
            }
        }
    }
}

void hit_crowd_find(const hit_crowd *crowd, const hit_crowd_query *query, hit_neighbourhood *near) {
    search(crowd, query, HIT_MOST_NEIGHBOURS, near);
    for (int i = 0; i < near->count; i++) {
        const hit_crowd_member *other = near->items[i].member;
        // Two on the very same spot part to opposite sides.
        near->items[i].direction = hit_unit_or(hit_sub(other->center, query->self->center),
                                               hit_vec(other->id < query->self->id ? 1 : -1, 0, 0));
    }
}

bool hit_crowd_overlaps(const hit_crowd *crowd, const hit_crowd_member *self, uint32_t mask, int count) {
    hit_neighbourhood near;
    search(crowd, &(hit_crowd_query){self, mask, -HIT_SLACK, -HIT_SLACK}, count, &near);
    return near.count >= count;
}

double hit_crowd_settled_area(const hit_crowd *crowd, const hit_crowd_member *self, hit_vec3 point, double radius) {
    double area = 0;
    size_t stack[MOST_DEPTH] = {1};
    for (int depth = crowd->count > 0; depth > 0;) {
        size_t n = stack[--depth];
        const node *all = &crowd->nodes[n];
        if (all->settled_area == 0 || !shares_height(self, all->bounds.low.y, all->bounds.high.y) ||
            horizontal_distance(&all->bounds, point) > radius)
            continue;
        hit_vec3 low = hit_sub(point, all->bounds.low), high = hit_sub(all->bounds.high, point);
        if (hit_length(hit_vec(hit_max(low.x, high.x), 0, hit_max(low.z, high.z))) <= radius) {
            area += all->settled_area;
        } else if (all->count > LEAF_SIZE) {
            stack[depth++] = 2 * n;
            stack[depth++] = 2 * n + 1;
        } else {
            for (int32_t i = 0; i < all->count; i++) {
                const hit_crowd_member *each = crowd->members[all->first + i];
                if (hit_distance(each->center, point) <= radius) area += area_of(each);
            }
        }
    }
    return area;
}
