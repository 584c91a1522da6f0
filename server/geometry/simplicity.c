// A line sweeps the outline, with a stack of the edges that it meets. Edges that cross are neighbours there before they
// do, and the stack's weight up to a gap is how often the outline winds round that gap. Rounding can misplace an edge
// among those that it touches, so neighbours are put right as they meet, and a flaw is told only once it is confirmed.
#include "geometry/simplicity.h"

#include "geometry/point2.h"
#include "geometry/polygon.h"
#include "geometry/splay_tree.h"
#include "geometry/tolerance.h"

#include <stdlib.h>

// Its slope is the golden ratio's inverse, so that no edge of a level drawn on a grid is square to it.
static const hit_point2 SWEEP_DIRECTION = {0.8506508083520399, 0.5257311121191336};
static const double THINNEST_TANGLE = 4 * HIT_SKIN;

// In the sweep's frame: x is along it, and z is height in the stack.
typedef struct edge {
    hit_splay_node stacked; // first, so that it is its edge
    hit_point2 start, end;
    double slope;
    double gap_start; // where it got its present neighbour above
    bool gap_is_tangled, is_unchecked;
    struct edge *next_unchecked;
} edge;

typedef struct corner {
    double x;
    size_t index;
} corner;

typedef struct sweep {
    const hit_point2 *points;
    size_t count;
    edge *edges;
    hit_flaw *flaw;
    bool positive; // the outline's area
    double x;
    hit_splay_tree stack;
    edge *unchecked; // those with a new neighbour above
} sweep;

static hit_point2 to_sweep(hit_point2 point) {
    return (hit_point2){hit_dot2(SWEEP_DIRECTION, point), hit_cross2(SWEEP_DIRECTION, point)};
}

static double height_at(const edge *self, double x) { return self->start.z + self->slope * (x - self->start.x); }

// 1 or -1 where `point` is clearly to one side of the line from `a` to `b`, and 0 where it touches that.
static int side_of(hit_point2 a, hit_point2 b, hit_point2 point) {
    hit_point2 line = hit_sub2(b, a);
    double side = hit_cross2(line, hit_sub2(point, a));
    return side * side <= HIT_SKIN * HIT_SKIN * hit_dot2(line, line) ? 0 : side > 0 ? 1 : -1;
}

static bool parts(const sweep *self, size_t line, size_t other) {
    const hit_point2 *points = self->points;
    hit_point2 a = points[line], b = points[(line + 1) % self->count];
    return side_of(a, b, points[other]) * side_of(a, b, points[(other + 1) % self->count]) < 0;
}

static bool ends_above(const edge *self, const edge *other) {
    return self->end.x <= other->end.x ? side_of(other->start, other->end, self->end) > 0
                                       : side_of(self->start, self->end, other->end) < 0;
}

static bool starts_above(const hit_splay_node *item, const hit_splay_node *other_item) {
    const edge *self = (const edge *)item, *other = (const edge *)other_item;
    int side = side_of(other->start, other->end, self->start);
    return side != 0 ? side > 0 : self->slope > other->slope;
}

static bool is_tangled_at(const sweep *self, hit_point2 place) {
    int winding = hit_polygon_winding(self->points, self->count, place);
    return winding != 0 && winding != (self->positive ? 1 : -1) &&
           fabs(hit_polygon_nearest(self->points, self->count, place).distance) > THINNEST_TANGLE / 2;
}

static void examine_gap(sweep *self, const edge *lower) {
    const edge *upper = (const edge *)lower->stacked.above;
    double x = (lower->gap_start + self->x) / 2, bottom = height_at(lower, x), top = height_at(upper, x);
    if (self->x - lower->gap_start <= THINNEST_TANGLE ||
        top - bottom <= THINNEST_TANGLE * (1 + (fabs(lower->slope) + fabs(upper->slope)) / 2))
        return;
    hit_point2 place = hit_along2(hit_scale2(SWEEP_DIRECTION, x), hit_turn2(SWEEP_DIRECTION), (bottom + top) / 2);
    if (is_tangled_at(self, place)) *self->flaw = (hit_flaw){HIT_TANGLED, .place = place};
}

// Comes before any change to what is above `item`, which may be NULL.
static void end_gap(sweep *self, hit_splay_node *item) {
    edge *lower = (edge *)item;
    if (!lower || lower->is_unchecked) return;
    if (lower->gap_is_tangled && self->flaw->kind == HIT_NO_FLAW) examine_gap(self, lower);
    lower->gap_is_tangled = false;
    lower->is_unchecked = true;
    lower->next_unchecked = self->unchecked;
    self->unchecked = lower;
}

static void insert(sweep *self, hit_splay_node *item, hit_splay_node *below) {
    end_gap(self, below);
    end_gap(self, item);
    hit_splay_insert(&self->stack, item, below);
}

static void take_out(sweep *self, hit_splay_node *item) {
    end_gap(self, item->below);
    end_gap(self, item);
    hit_splay_remove(&self->stack, item);
}

static void check_neighbours(sweep *self, edge *lower, edge *upper) {
    size_t a = (size_t)(lower - self->edges), b = (size_t)(upper - self->edges);
    if (parts(self, a, b) && parts(self, b, a)) {
        *self->flaw = (hit_flaw){HIT_CROSSED, {a < b ? a : b, a < b ? b : a}};
    } else if (ends_above(lower, upper)) {
        take_out(self, &lower->stacked);
        insert(self, &lower->stacked, &upper->stacked);
    } else {
        int winding = hit_splay_weight_through(&self->stack, &lower->stacked);
        lower->gap_start = self->x;
        lower->gap_is_tangled = winding != 0 && winding != 1;
    }
}

// They all lie on the sweep's line.
static void pass_corners(sweep *self, const corner *corners, size_t count) {
    self->x = corners[0].x;
    for (int starting = 0; starting <= 1; starting++) {
        for (size_t i = 0; i < 2 * count; i++) {
            edge *met = &self->edges[(corners[i / 2].index + self->count - i % 2) % self->count];
            if (!starting && met->start.x < self->x) take_out(self, &met->stacked);
            if (starting && met->end.x > self->x)
                insert(self, &met->stacked, hit_splay_find(&self->stack, &met->stacked, starts_above));
        }
    }
    for (edge *lower; self->flaw->kind != HIT_CROSSED && (lower = self->unchecked);) {
        self->unchecked = lower->next_unchecked;
        lower->is_unchecked = false;
        if (lower->stacked.above) check_neighbours(self, lower, (edge *)lower->stacked.above);
    }
}

static int in_sweep_order(const void *left, const void *right) {
    const corner *a = left, *b = right;
    if (a->x != b->x) return a->x < b->x ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void run(sweep *self, corner *corners) {
    for (size_t i = 0; i < self->count; i++) {
        hit_point2 a = to_sweep(self->points[i]), b = to_sweep(self->points[(i + 1) % self->count]);
        bool forwards = a.x < b.x;
        self->edges[i] = (edge){{.weight = forwards == self->positive ? 1 : -1},
                                forwards ? a : b,
                                forwards ? b : a,
                                a.x != b.x ? (b.z - a.z) / (b.x - a.x) : 0};
        corners[i] = (corner){a.x, i};
    }
    qsort(corners, self->count, sizeof *corners, in_sweep_order);
    for (size_t first = 0, end = 0; first < self->count && self->flaw->kind != HIT_CROSSED; first = end) {
        while (end < self->count && corners[end].x == corners[first].x) end++;
        pass_corners(self, corners + first, end - first);
    }
}

bool hit_polygon_flaw(const hit_point2 *points, size_t count, hit_flaw *flaw) {
    *flaw = (hit_flaw){HIT_NO_FLAW};
    edge *edges = malloc(count * (sizeof(edge) + sizeof(corner)));
    if (!edges) return false;
    run(&(sweep){points, count, edges, flaw, hit_polygon_area(points, count) > 0}, (corner *)(edges + count));
    free(edges);
    return true;
}
