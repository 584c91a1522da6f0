#include "world/visibility/horizon.h"

#include "geometry/quad.h"
#include "geometry/tolerance.h"

#include <string.h>

// Of two walls whose nearness differs by less than this share, the first stays, so that twins do not interleave.
#define TIE 1e-12
// A thing this share behind the horizon is still on it.
#define ON_BORDER 1e-9
// In bearings: what a cone of no width gets, and the widest that a crack can be.
#define NARROWEST_CONE 1e-10
#define WIDEST_CRACK 1e-4

enum {
    SECTORS_PER_QUARTER = HIT_HORIZON_SECTORS / HIT_FULL_TURN,
    FIRST_CAPACITY = 256,
    WALLS_AT_ONCE = 128,
    MOST_SPANS_IN_CRACK = 16
};

static const hit_wall nothing = {0}, blind = {.nearness = 1e30, .kind = HIT_BLIND},
                      crack = {.nearness = 1e30, .kind = HIT_CRACK};

static inline double nearness_at(const hit_wall *wall, double bearing) {
    return wall->nearness + wall->slope * (bearing - wall->bearing);
}

// A value at each end of a span.
typedef double ends __attribute__((vector_size(16)));

static inline ends nearness_over(const hit_wall *wall, ends bearings) {
    return wall->nearness + wall->slope * (bearings - wall->bearing);
}

typedef struct projected {
    double bearing, nearness;
} projected;

static inline projected project(hit_point2 point) {
    double nearness = 1 / (fabs(point.x) + fabs(point.z));
    return (projected){2 + copysign(1 - point.x * nearness, point.z + 0.0), nearness};
}

double hit_bearing(hit_point2 point) { return project(point).bearing; }

static inline hit_point2 on_diamond(double bearing) {
    double x = 1 - fabs(bearing - 2);
    return (hit_point2){x, copysign(1 - fabs(x), bearing - 2)};
}

hit_point2 hit_horizon_point(const hit_horizon *horizon, const hit_wall *wall, double bearing) {
    hit_point2 direction = on_diamond(bearing);
    if (wall->kind == HIT_RIM) return hit_scale2(direction, horizon->radius / hit_length2(direction));
    return hit_scale2(direction, wall->kind == HIT_WALL ? 1 / nearness_at(wall, bearing) : 0);
}

static bool clip_to_radius(double radius, hit_point2 *a, hit_point2 *b) {
    hit_point2 edge = hit_sub2(*b, *a), start = *a;
    double per_squared = 1 / hit_dot2(edge, edge), cross = hit_cross2(start, edge);
    double inside = radius * radius - cross * cross * per_squared;
    if (!(inside > 0)) return false;
    double closest = -hit_dot2(start, edge) * per_squared, half = sqrt(inside * per_squared);
    if (closest - half >= 1 || closest + half <= 0) return false;
    if (closest - half > 0) *a = hit_along2(start, edge, closest - half);
    if (closest + half < 1) *b = hit_along2(start, edge, closest + half);
    return true;
}

// The part of a wall that lies in one quarter turn.
typedef struct piece {
    projected from, to;
} piece;

// Cuts a wall at the radius and at the axes, and returns how many pieces have any width.
static inline int pieces_of(const hit_horizon *horizon, hit_point2 a, hit_point2 b, piece pieces[3]) {
    bool pokes_out = hit_max(hit_dot2(a, a), hit_dot2(b, b)) > horizon->radius * horizon->radius;
    if (pokes_out && !clip_to_radius(horizon->radius, &a, &b)) return 0;
    projected from = project(a), to = project(b);
    double turn = to.bearing - from.bearing;
    // Rounding can put the ends of a wall that is seen edge on in the wrong order.
    if (turn < -1) turn += HIT_FULL_TURN;
    if (!(turn > 0 && turn < 3)) return 0;

    int count = 0;
    for (int axes = 0; axes < 3; axes++) {
        if (from.bearing >= HIT_FULL_TURN) from.bearing = 0;
        double axis = (int)from.bearing + 1;
        if (to.bearing >= from.bearing && to.bearing <= axis) break;
        double nearness = hit_cross2(on_diamond(axis), hit_sub2(b, a)) / hit_cross2(a, b);
        // No part of a wall is farther than both its ends, whatever rounding says of one that is nearly edge on.
        projected crossing = {axis, hit_max(nearness, hit_min(from.nearness, to.nearness))};
        pieces[count++] = (piece){from, crossing};
        from = crossing;
    }
    if (count < 3 && to.bearing > from.bearing) pieces[count++] = (piece){from, to};
    return count;
}

static inline hit_wall wall_of(const piece *part) {
    return (hit_wall){part->from.bearing, part->from.nearness,
                      (part->to.nearness - part->from.nearness) / (part->to.bearing - part->from.bearing)};
}

static inline int sector_of(double bearing) {
    return (int)hit_min(bearing * SECTORS_PER_QUARTER, HIT_HORIZON_SECTORS - 1);
}

// Whether the horizon is as far as that in any of the sectors from `first` to `last`.
static inline bool reaches_out(const hit_horizon *horizon, int first, int last, double nearness) {
    hit_quad nearest = q_splat((float)nearness * (1 + 1e-6F)); // outweighs rounding to float
    for (;; first += HIT_SECTORS_AT_ONCE) {
        unsigned far_enough = 0;
        for (int i = 0; i < HIT_SECTORS_AT_ONCE; i += 4)
            far_enough |= q_lanes(q_load(horizon->farthest + first + i) <= nearest) << i;
        if (last - first < HIT_SECTORS_AT_ONCE) return far_enough & ((2U << (last - first)) - 1);
        if (far_enough) return true;
    }
}

static inline bool may_show(const hit_horizon *horizon, const piece *part) {
    return reaches_out(horizon, sector_of(part->from.bearing), sector_of(part->to.bearing),
                       hit_max(part->from.nearness, part->to.nearness));
}

bool hit_horizon_may_show_disc(const hit_horizon *horizon, hit_point2 center, double radius) {
    double clearance = fabs(center.x) + fabs(center.z) - M_SQRT2 * radius;
    if (clearance < radius) return true;
    // A bearing changes by no more than 1 / (|x| + |z|) a metre.
    double nearness = 1 / clearance, bearing = hit_bearing(center), aside = radius * nearness;
    return bearing < aside || bearing + aside >= HIT_FULL_TURN ||
           reaches_out(horizon, sector_of(bearing - aside), sector_of(bearing + aside), nearness);
}

bool hit_horizon_may_show(const hit_horizon *horizon, hit_point2 a, hit_point2 b) {
    piece pieces[3];
    for (int i = 0, count = pieces_of(horizon, a, b, pieces); i < count; i++)
        if (may_show(horizon, &pieces[i])) return true;
    return false;
}

// The first span that ends past a bearing.
static const hit_horizon_span *span_at(const hit_spans *spans, double bearing) {
    size_t low = 0, high = spans->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spans->items[middle].end > bearing)
            high = middle;
        else
            low = middle + 1;
    }
    return &spans->items[low];
}

static bool reaches(const hit_wall *wall, const hit_wall *border, double bearing) {
    return nearness_at(wall, bearing) >= nearness_at(border, bearing) * (1 - ON_BORDER);
}

bool hit_horizon_shows(const hit_horizon *horizon, hit_point2 a, hit_point2 b, size_t *steps) {
    piece pieces[3];
    for (int i = 0, count = pieces_of(horizon, a, b, pieces); i < count; i++) {
        if (!may_show(horizon, &pieces[i])) continue;
        hit_wall wall = wall_of(&pieces[i]);
        double from = pieces[i].from.bearing, last = pieces[i].to.bearing;
        for (const hit_horizon_span *span = span_at(&horizon->settled, from); from < last; span++, ++*steps) {
            double to = hit_min(span->end, last);
            // The corner that a hidden side shares with a side in view is no reason to list what it belongs to.
            if (to - from >= NARROWEST_CONE / 2 && (reaches(&wall, span->wall, from) || reaches(&wall, span->wall, to)))
                return true;
            from = to;
        }
    }
    return false;
}

static bool reserve(hit_horizon *horizon, hit_spans *spans, size_t count) {
    if (count <= spans->capacity) return true;
    size_t capacity = count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count;
    hit_horizon_span *items = hit_arena_take(horizon->scratch, capacity, sizeof *items);
    if (!items) return false;
    if (spans->count > 0) memcpy(items, spans->items, spans->count * sizeof *items);
    *spans = (hit_spans){items, spans->count, capacity};
    return true;
}

// Carries on the newest envelope if the wall lies past its end, and else starts another. Which it is cannot be
// foreseen, so every span is written, and those that are not needed are written over.
static inline void add_span(hit_horizon *horizon, double from, double to, const hit_wall *wall) {
    hit_spans *added = &horizon->added;
    if (added->count + 4 > added->capacity && !reserve(horizon, added, added->count + 4)) return;
    hit_horizon_span *next = added->items + added->count;
    double end = added->count > 0 ? next[-1].end : 0;
    *next = (hit_horizon_span){HIT_FULL_TURN, &nothing};
    next += (from < end) & (end < HIT_FULL_TURN);
    *next = (hit_horizon_span){from, &nothing};
    next += (from != end) & (from > 0);
    *next++ = (hit_horizon_span){to, wall};
    added->count = (size_t)(next - added->items);
}

static inline hit_wall *new_wall(hit_horizon *horizon) {
    if (horizon->next_wall == horizon->walls_end) {
        hit_wall *walls = hit_arena_take(horizon->scratch, WALLS_AT_ONCE, sizeof *walls);
        if (!walls) return NULL;
        horizon->next_wall = walls;
        horizon->walls_end = walls + WALLS_AT_ONCE;
    }
    return horizon->next_wall++;
}

void hit_horizon_add(hit_horizon *horizon, hit_point2 a, hit_point2 b) {
    piece pieces[3];
    for (int i = 0, count = pieces_of(horizon, a, b, pieces); i < count; i++) {
        hit_wall *wall = may_show(horizon, &pieces[i]) ? new_wall(horizon) : NULL;
        if (!wall) continue;
        *wall = wall_of(&pieces[i]);
        add_span(horizon, pieces[i].from.bearing, pieces[i].to.bearing, wall);
    }
}

// Just past the envelope that starts at `span`.
static const hit_horizon_span *past_envelope(const hit_horizon_span *span) {
    while (span->end < HIT_FULL_TURN) span++;
    return span + 1;
}

// Ends are positive, so their bits are in the same order as they are, and quicker to compare.
static inline uint64_t rank_of(const hit_horizon_span *span) {
    uint64_t bits;
    memcpy(&bits, &span->end, sizeof bits);
    return bits;
}

// Appends the envelope of two envelopes, which has up to twice their spans. Returns what follows the second.
static const hit_horizon_span *merge(const hit_horizon_span *a, const hit_horizon_span *b, hit_spans *merged) {
    hit_horizon_span *next = merged->items + merged->count;
    const hit_wall *latest = NULL;
    for (double from = 0; from < HIT_FULL_TURN;) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each envelope lasts the full turn
        double to = hit_min(a->end, b->end);
        ends lead = nearness_over(a->wall, (ends){from, to}) * (1 + TIE) - nearness_over(b->wall, (ends){from, to});
        double lead_from = lead[0], lead_to = lead[1];
        const hit_wall *walls[] = {a->wall, b->wall}, *winner = walls[lead_from + lead_to < 0];
        if (lead_from * lead_to < 0) {
            double crossing = from + (to - from) * lead_from / (lead_from - lead_to);
            if (crossing > from && crossing < to) {
                next -= walls[lead_from < 0] == latest;
                latest = walls[lead_from < 0];
                *next++ = (hit_horizon_span){crossing, latest};
                winner = walls[lead_to < 0];
            }
        }
        next -= winner == latest;
        latest = winner;
        *next++ = (hit_horizon_span){to, winner};
        uint64_t rank_a = rank_of(a), rank_b = rank_of(b);
        a += rank_a <= rank_b;
        b += rank_b <= rank_a;
        from = to;
    }
    merged->count = (size_t)(next - merged->items);
    return b;
}

static void swap(hit_spans *a, hit_spans *b) {
    hit_spans held = *a;
    *a = *b;
    *b = held;
}

// Merges the added envelopes in pairs until one is left.
static bool merge_added(hit_horizon *horizon) {
    hit_spans *added = &horizon->added, *spare = &horizon->spare;
    if (added->items[added->count - 1].end < HIT_FULL_TURN)
        added->items[added->count++] = (hit_horizon_span){HIT_FULL_TURN, &nothing};
    const hit_horizon_span empty = {HIT_FULL_TURN, &nothing};
    while (past_envelope(added->items) < added->items + added->count) {
        spare->count = 0;
        if (!reserve(horizon, spare, 2 * added->count + 2)) return false;
        for (const hit_horizon_span *first = added->items, *end = first + added->count; first < end;) {
            const hit_horizon_span *second = past_envelope(first),
                                   *rest = merge(first, second < end ? second : &empty, spare);
            first = second < end ? rest : end;
        }
        swap(added, spare);
    }
    return true;
}

// Where a span's ends are: both x, and then both z.
static inline hit_quad places_of(ends bearings, ends nearness) {
    hit_quad turns = __builtin_convertvector(__builtin_shufflevector(bearings, bearings, 0, 1, 0, 1), hit_quad) - 2;
    hit_quad x = 1 - q_abs(turns), z = q_signed(1 - q_abs(x), turns);
    return __builtin_shufflevector(x, z, 0, 1, 4, 5) /
           __builtin_convertvector(__builtin_shufflevector(nearness, nearness, 0, 1, 0, 1), hit_quad);
}

static void set_bounds(hit_horizon *horizon, hit_quad low, hit_quad high) {
    hit_quad size = high - low;
    double radius = horizon->radius, rounding = 2e-6 * (size[0] + size[1] + size[2] + size[3]);
    horizon->low = (hit_point2){hit_max(hit_min(low[0], low[1]) - rounding, -radius),
                                hit_max(hit_min(low[2], low[3]) - rounding, -radius)};
    horizon->high = (hit_point2){hit_min(hit_max(high[0], high[1]) + rounding, radius),
                                 hit_min(hit_max(high[2], high[3]) + rounding, radius)};
}

static void update_sector_bounds(hit_horizon *horizon) {
    hit_quad low = q_splat(0), high = low;
    float *sector = horizon->farthest;
    *sector = INFINITY;
    const hit_horizon_span *span = horizon->settled.items;
    for (double from = 0; from < HIT_FULL_TURN; span++) {
        ends bearings = {from, span->end}, nearness = nearness_over(span->wall, bearings);
        float least = (float)hit_min(nearness[0], nearness[1]), *last = &horizon->farthest[sector_of(span->end)];
        *sector = least < *sector ? least : *sector;
        // Those that it writes past its end are the next span's to write over.
        hit_quad four = q_splat(least);
        do {
            for (int i = 1; i < HIT_SECTORS_AT_ONCE; i += 4) memcpy(sector + i, &four, sizeof four);
        } while ((sector += HIT_SECTORS_AT_ONCE) < last);
        sector = last;

        hit_quad places = places_of(bearings, nearness);
        low = q_min(low, places);
        high = q_max(high, places);
        from = span->end;
    }
    set_bounds(horizon, low, high);
}

void hit_horizon_settle(hit_horizon *horizon) {
    if (horizon->added.count > 0 && merge_added(horizon)) {
        horizon->spare.count = 0;
        if (reserve(horizon, &horizon->spare, 2 * (horizon->settled.count + horizon->added.count))) {
            merge(horizon->settled.items, horizon->added.items, &horizon->spare);
            swap(&horizon->settled, &horizon->spare);
            update_sector_bounds(horizon);
        }
    }
    horizon->added.count = 0;
}

static void blind_outside(hit_horizon *horizon, hit_point2 facing, double fov) {
    hit_point2 ahead = hit_scale2(facing, cos(fov / 2)), aside = hit_scale2(hit_turn2(facing), sin(fov / 2));
    double first = hit_bearing(hit_sub2(ahead, aside)), last = hit_bearing(hit_along2(ahead, aside, 1));
    if (fov < 4 * NARROWEST_CONE) {
        first = hit_min(first, HIT_FULL_TURN - NARROWEST_CONE);
        last = first + NARROWEST_CONE;
    }
    if (first < last) {
        if (first > 0) add_span(horizon, 0, first, &blind);
        if (last < HIT_FULL_TURN) add_span(horizon, last, HIT_FULL_TURN, &blind);
    } else if (last < first) {
        add_span(horizon, last, first, &blind);
    }
    hit_horizon_settle(horizon);
}

bool hit_horizon_start(hit_horizon *horizon, double radius, hit_point2 facing, double fov, hit_arena *scratch) {
    *horizon = (hit_horizon){.scratch = scratch, .radius = radius};
    hit_wall *rim = hit_arena_take(scratch, HIT_FULL_TURN, sizeof *rim);
    if (!rim || !reserve(horizon, &horizon->settled, HIT_FULL_TURN)) return false;
    // Walls are cut at the radius, so a diamond just outside that circle stands in for it.
    for (int quarter = 0; quarter < HIT_FULL_TURN; quarter++) {
        rim[quarter] = (hit_wall){.nearness = 0.7 / radius, .kind = HIT_RIM};
        horizon->settled.items[horizon->settled.count++] = (hit_horizon_span){quarter + 1, &rim[quarter]};
    }
    update_sector_bounds(horizon);
    if (fov < 2 * M_PI) blind_outside(horizon, facing, fov);
    return !scratch->failed;
}

// How many spans after span `before` make a crack: the walls on both its sides all but touch across it.
static size_t crack_after(const hit_horizon *horizon, size_t before) {
    const hit_spans *spans = &horizon->settled;
    const hit_horizon_span *left = &spans->items[before];
    size_t found = 0;
    for (size_t count = 1; count <= MOST_SPANS_IN_CRACK && count + 1 < spans->count; count++) {
        size_t last = before + count < spans->count ? before + count : before + count - spans->count;
        double end = spans->items[last].end, width = end - left->end + (last < before ? HIT_FULL_TURN : 0);
        if (width > WIDEST_CRACK) break;
        const hit_wall *right = spans->items[(last + 1) % spans->count].wall;
        double distance = hit_max(hit_length2(hit_horizon_point(horizon, left->wall, left->end)),
                                  hit_length2(hit_horizon_point(horizon, right, end < HIT_FULL_TURN ? end : 0)));
        if (distance > 0 && width * distance <= 2 * HIT_SKIN) found = count;
    }
    return found;
}

void hit_horizon_seal(hit_horizon *horizon) {
    hit_spans *spans = &horizon->settled;
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].wall->kind == HIT_CRACK) continue;
        for (size_t count = crack_after(horizon, i); count > 0; count--) {
            hit_horizon_span *span = &spans->items[(i + count) % spans->count];
            if (span->wall->kind != HIT_BLIND) span->wall = &crack;
        }
    }
}
