// The rows pick runs of cylinders; a wide filter keeps those beside the probe's line; and those that it crosses are
// visited, nearest first. Each stage lists what passes instead of branching on it, since that cannot be foreseen.
#include "world/broadphase/cylinder_walk.h"

#include "base/extent.h"
#include "geometry/inlining.h"

// Sizes and speeds are kept within this and its inverse, so that their products stay finite.
#define VAST 1e12F

// A stage lists so many before the next one runs, since a visit may shorten the probe.
enum { MOST_RUNS = 8, MOST_STRIDES = 6, MOST_CROSSINGS = 16 };

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }

typedef struct run {
    size_t begin, end;
} run;

static inline size_t block_start(size_t at) { return at / HIT_BLOCK * HIT_BLOCK; }

static inline run run_of(const hit_cylinders *cylinders, int32_t row, int32_t first_column, int32_t last_column) {
    const uint32_t *starts = cylinders->starts + (size_t)(row * cylinders->columns);
    return (run){block_start(starts[first_column]), starts[last_column + 1]};
}

static inline run loose_run(const hit_cylinders *cylinders) {
    return (run){block_start(cylinders->in_rows), cylinders->count};
}

static inline const hit_cylinder_block *block_of(const hit_cylinders *cylinders, size_t at) {
    return &cylinders->blocks[at / HIT_BLOCK];
}

// The middles of some cylinders of the stride that starts with `block`, as seen from above.
static inline wfloat xs(const hit_cylinder_block *block, size_t lane) {
    return w_load(block[lane / HIT_BLOCK].x + lane % HIT_BLOCK);
}
static inline wfloat zs(const hit_cylinder_block *block, size_t lane) {
    return w_load(block[lane / HIT_BLOCK].z + lane % HIT_BLOCK);
}

// How much larger a probe must be to allow for rounding, if its coordinates are no greater than `farthest`.
static inline hit_quad rounding(const hit_cylinders *cylinders, hit_quad farthest) {
    const float beyond_all = 8 * HIT_EXTENT; // no entity reaches this far
    hit_quad scale = q_greatest(q_min(farthest, q_splat(beyond_all)) + q_abs(cylinders->corner));
    return (float)HIT_BOUNDS_MARGIN + HIT_CYLINDER_ROUNDING * scale;
}

typedef struct stride {
    uint32_t first, lanes; // a bit for each of its cylinders that is beside the line
} stride;

typedef struct crossing {
    float distance;
    uint32_t slot;
} crossing;

typedef struct cylinder_walk {
    const hit_cylinders *cylinders;
    hit_probe *probe;
    hit_visit *visit;
    hit_quad origin, half; // the half has the allowance for rounding
    hit_quad ahead;        // the direction, scaled to unit length as seen from above
    hit_quad slowness;     // how far the probe goes for a metre ahead, and for a metre up
    float reach;
    stride strides[MOST_STRIDES];
} cylinder_walk;

// In the upright plane through the line, a cylinder is a rectangle. Nothing is fused here, so its distance is the same
// on every instruction set, and so is the order of visits.
static inline bool cross(const cylinder_walk *walk, uint32_t at, crossing *crossed) {
    const hit_cylinder_block *block = block_of(walk->cylinders, at);
    const hit_cylinder_rest *rest = &walk->cylinders->rests[at];
    hit_quad half = walk->half * q_abs(walk->ahead);
    float ahead = (block->x[at % HIT_BLOCK] - walk->origin[0]) * walk->ahead[0] +
                  (block->z[at % HIT_BLOCK] - walk->origin[2]) * walk->ahead[2];
    float width = hit_bfloat_value(walk->cylinders->radii[at]) + (half[0] + half[2]);
    float level = (rest->y - walk->origin[1]) * walk->slowness[1];
    float height = (hit_bfloat_value(rest->half_height) + walk->half[1]) * fabsf(walk->slowness[1]);
    float enter = greater((ahead - width) * walk->slowness[0], level - height);
    float leave = lesser((ahead + width) * walk->slowness[0], level + height);
    *crossed = (crossing){q_max(q_splat(enter), q_splat(0))[0], rest->slot};
    return crossed->distance <= lesser(leave, walk->reach);
}

static inline void visit_nearest_first(cylinder_walk *walk, crossing *crossings, size_t count) {
    for (size_t sorted = 1; sorted < count; sorted++) {
        crossing next = crossings[sorted];
        size_t at = sorted;
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): cross() writes each that it counts
        for (; at > 0 && crossings[at - 1].distance > next.distance; at--) crossings[at] = crossings[at - 1];
        crossings[at] = next;
    }
    for (size_t i = 0; i < count && crossings[i].distance <= walk->reach; i++) {
        walk->visit(walk->probe, crossings[i].slot);
        walk->reach = lesser((float)walk->probe->reach, walk->reach);
    }
}

HIT_SELDOM static void visit_strides(cylinder_walk *walk, const stride *end) {
    for (stride *each = walk->strides; each < end;) {
        crossing crossings[MOST_CROSSINGS];
        size_t count = 0;
        do {
            count += cross(walk, each->first + (uint32_t)__builtin_ctz(each->lanes), &crossings[count]);
            each->lanes &= each->lanes - 1;
            each += !each->lanes;
        } while (each < end && count < MOST_CROSSINGS);
        visit_nearest_first(walk, crossings, count);
    }
}

// How far a place is to the side of the line, and how far the probe reaches that way.
typedef struct side_filter {
    wfloat per_x, per_z, offset, half;
} side_filter;

// Adds to the walk's strides at `next`, and returns their new end. In the rows the filter allows for the widest
// cylinder, which spares reading the radii.
HIT_INLINE stride *sift(cylinder_walk *walk, stride *next, const side_filter *filter, run span, bool in_rows) {
    const hit_cylinder_block *block = block_of(walk->cylinders, span.begin);
    const uint16_t *radii = walk->cylinders->radii;
    size_t first = span.begin;
    do {
        uint32_t lanes = 0;
        for (size_t lane = 0; lane < HIT_CYLINDER_STRIDE; lane += W_LANES) {
            wfloat side = w_mul_add(zs(block, lane), filter->per_z, filter->offset), half = filter->half;
            if (!in_rows) half += w_load_bfloats(radii + first + lane);
            lanes |= w_bits(w_le(w_abs(w_mul_add(xs(block, lane), filter->per_x, side)), half)) << lane;
        }
        *next = (stride){(uint32_t)first, lanes};
        next += lanes != 0;
        if (__builtin_expect(next == walk->strides + MOST_STRIDES, 0)) {
            visit_strides(walk, next);
            next = walk->strides;
        }
        block += HIT_CYLINDER_STRIDE / HIT_BLOCK;
        first += HIT_CYLINDER_STRIDE;
    } while (first < span.end);
    return next;
}

// It works in cells. A cylinder that the probe touches has its middle within `half` of the probe's line.
HIT_INLINE stride *sift_rows(cylinder_walk *walk, stride *next, side_filter filter, hit_quad direction) {
    const hit_cylinders *cylinders = walk->cylinders;
    hit_quad from = hit_cylinders_locate(cylinders, walk->origin), speed = direction * cylinders->cells_per_metre;
    hit_quad half = (walk->half + cylinders->widest) * cylinders->cells_per_metre, lead = q_signed(half, direction);
    hit_quad first = hit_cylinders_clamp(cylinders, from - lead);
    float slope = speed[0] / speed[2], spread = fabsf(slope) * (0.5F + half[2]) + half[0];
    hit_quad ends = from[0] + (0.5F - from[2]) * slope + (hit_quad){-1, 1} * spread; // of the run in row 0
    filter.half += w_splat(cylinders->widest);
    int32_t row = (int32_t)first[2], step = direction[2] > 0 ? 1 : -1, rows_left;
    do {
        hit_quad last = hit_cylinders_clamp(cylinders, from + lead + speed * walk->reach);
        hit_quad least = q_splat(q_min(first, last)[0]), most = q_splat(q_max(first, last)[0]);
        rows_left = ((int32_t)last[2] - row) * step + 1;
        // The runs are all found first, so that they come from memory together.
        run runs[MOST_RUNS];
        int32_t count = rows_left < MOST_RUNS ? rows_left : MOST_RUNS;
        for (int32_t i = 0; i < count; i++, row += step) {
            bool outer = row == 0 || row == cylinders->rows - 1;
            hit_quad within = outer ? (hit_quad){0, VAST} : ends + (float)row * slope;
            hit_int_quad columns = q_truncate(q_min(q_max(within, least), most));
            runs[i] = run_of(cylinders, row, columns[0], columns[1]);
            for (size_t n = 0; n < 3; n++) __builtin_prefetch(block_of(cylinders, runs[i].begin) + n);
        }
        for (int32_t i = 0; i < count; i++) next = sift(walk, next, &filter, runs[i], true);
    } while (rows_left > MOST_RUNS && walk->reach >= 0);
    return next;
}

void HIT_WIDE(hit_walk_cylinders)(const hit_cylinders *cylinders, hit_probe *probe, hit_visit *visit) {
    hit_quad direction = q_of(probe->line.direction), half = q_min(q_of(probe->half), q_splat(VAST));
    direction = q_signed(q_max(q_abs(direction), q_splat(1 / VAST)), direction);
    hit_quad squares = direction * direction, reach = q_min(q_splat((float)probe->reach), q_splat(VAST));
    cylinder_walk walk;
    walk.cylinders = cylinders;
    walk.probe = probe;
    walk.visit = visit;
    walk.origin = q_of(probe->line.origin);
    walk.half = half + rounding(cylinders, q_abs(walk.origin) + half + reach);
    walk.slowness = 1 / (hit_quad){sqrtf(squares[0] + squares[2]), direction[1], 1, 1};
    walk.ahead = direction * walk.slowness[0];
    walk.reach = reach[0];

    hit_quad across = {walk.ahead[2], 0, -walk.ahead[0]};
    hit_quad offset = walk.origin * across, width = walk.half * q_abs(across);
    side_filter filter = {w_splat(across[0]), w_splat(across[2]), w_splat(-offset[0] - offset[2]),
                          w_splat(width[0] + width[2])};
    stride *next = walk.strides;
    if (cylinders->in_rows < cylinders->count) next = sift(&walk, next, &filter, loose_run(cylinders), false);
    if (cylinders->in_rows > 0) next = sift_rows(&walk, next, filter, direction);
    if (next > walk.strides) visit_strides(&walk, next);
}

// A ball's short way: as seen from above, and the heights that it spans.
typedef struct short_way {
    wfloat from_x, from_z, way_x, way_z, per_way_x, per_way_z, radius;
    float bottom, top;
} short_way;

HIT_INLINE void list_run(const hit_cylinders *cylinders, const short_way *ball, run span, hit_candidate_slots *list) {
    for (size_t first = span.begin; first < span.end; first += HIT_CYLINDER_STRIDE) {
        const hit_cylinder_block *block = block_of(cylinders, first);
        uint32_t lanes = 0;
        for (size_t lane = 0; lane < HIT_CYLINDER_STRIDE; lane += W_LANES) {
            wfloat x = ball->from_x - xs(block, lane), z = ball->from_z - zs(block, lane);
            wfloat along = w_min(w_max(w_mul_add(x, ball->per_way_x, z * ball->per_way_z), w_splat(0)), w_splat(1));
            wfloat off_x = w_mul_add(along, ball->way_x, x), off_z = w_mul_add(along, ball->way_z, z);
            wfloat reach = ball->radius + w_load_bfloats(cylinders->radii + first + lane);
            lanes |= w_bits(w_le(w_mul_add(off_x, off_x, off_z * off_z), reach * reach)) << lane;
        }
        for (; lanes && list->count <= HIT_MOST_CANDIDATES; lanes &= lanes - 1) {
            const hit_cylinder_rest *rest = &cylinders->rests[first + (size_t)__builtin_ctz(lanes)];
            list->slots[list->count] = rest->slot;
            list->count += greater(ball->bottom - rest->y, rest->y - ball->top) <= hit_bfloat_value(rest->half_height);
        }
    }
}

void HIT_WIDE(hit_list_cylinders)(const hit_cylinders *cylinders, hit_quad from, hit_quad to, float radius,
                                  hit_candidate_slots *list) {
    hit_quad way = to - from, squares = way * way, per_way = way / -(squares[0] + squares[2] + 1 / VAST);
    hit_quad half = radius + rounding(cylinders, q_abs(from) + q_abs(to) + radius);
    hit_quad low = q_min(from, to) - half, high = q_max(from, to) + half;
    short_way ball = {w_splat(from[0]),    w_splat(from[2]), w_splat(way[0]), w_splat(way[2]), w_splat(per_way[0]),
                      w_splat(per_way[2]), w_splat(half[0]), low[1],          high[1]};
    if (cylinders->in_rows < cylinders->count) list_run(cylinders, &ball, loose_run(cylinders), list);
    if (cylinders->in_rows == 0) return;
    hit_int_quad first = hit_cylinders_cell(cylinders, low - cylinders->widest);
    hit_int_quad last = hit_cylinders_cell(cylinders, high + cylinders->widest);
    for (int32_t row = first[2]; row <= last[2]; row++)
        list_run(cylinders, &ball, run_of(cylinders, row, first[0], last[0]), list);
}
