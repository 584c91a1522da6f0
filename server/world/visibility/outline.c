#include "world/visibility/outline.h"

#include "geometry/tolerance.h"

#include <string.h>

// A point this near the line through its neighbours is no corner.
#define STRAIGHT 1e-9
// However loose the tolerance, the rim keeps the eye well inside.
#define WIDEST_CHORD (M_PI / 2)

typedef struct outline {
    double chord_angle; // of the rim
    hit_point2 *points; // from the eye
    size_t count;
} outline;

static bool coincide(hit_point2 a, hit_point2 b) {
    hit_point2 off = hit_sub2(b, a);
    return hit_dot2(off, off) <= HIT_SKIN * HIT_SKIN;
}

static bool runs_straight(hit_point2 a, hit_point2 b, hit_point2 c) {
    hit_point2 in = hit_sub2(b, a), out = hit_sub2(c, b), across = hit_sub2(c, a);
    double cross = hit_cross2(in, out);
    return cross * cross <= STRAIGHT * STRAIGHT * hit_dot2(across, across) && hit_dot2(in, out) > 0;
}

// The first point always stays: it may be a cone's apex.
static void add_point(outline *line, hit_point2 point) {
    hit_point2 *end = line->points + line->count;
    if (line->count > 0 && coincide(end[-1], point)) return;
    if (line->count > 1 && runs_straight(end[-2], end[-1], point)) line->count--;
    line->points[line->count++] = point;
}

static double rim_angle(hit_point2 from, hit_point2 to) {
    return atan2(fabs(hit_cross2(from, to)), hit_dot2(from, to));
}

static void add_rim(outline *line, hit_point2 from, hit_point2 to) {
    double angle = rim_angle(from, to);
    size_t chords = (size_t)ceil(angle / line->chord_angle);
    if (chords < 2) return;
    double cosine = cos(angle / (double)chords), sine = sin(angle / (double)chords);
    while (--chords > 0) {
        from = hit_along2(hit_scale2(from, cosine), hit_turn2(from), sine);
        add_point(line, from);
    }
}

static double span_start(const hit_spans *spans, size_t index) { return index > 0 ? spans->items[index - 1].end : 0; }

// No fewer than the points that the rim takes between the ends of its spans.
static double count_rim_points(const hit_horizon *horizon, double chord_angle) {
    const hit_spans *spans = &horizon->settled;
    double count = 0;
    for (size_t i = 0; i < spans->count; i++) {
        const hit_horizon_span *span = &spans->items[i];
        if (span->wall->kind != HIT_RIM) continue;
        count += rim_angle(hit_horizon_point(horizon, span->wall, span_start(spans, i)),
                           hit_horizon_point(horizon, span->wall, span->end)) /
                 chord_angle;
    }
    return count;
}

static void trace(outline *line, const hit_horizon *horizon, size_t first) {
    const hit_spans *spans = &horizon->settled;
    for (size_t step = 0, i = first; step < spans->count; step++, i = i + 1 < spans->count ? i + 1 : 0) {
        const hit_horizon_span *span = &spans->items[i];
        if (span->wall->kind == HIT_BLIND || span->wall->kind == HIT_CRACK) continue;
        hit_point2 from = hit_horizon_point(horizon, span->wall, span_start(spans, i));
        hit_point2 to = hit_horizon_point(horizon, span->wall, span->end);
        add_point(line, from);
        if (span->wall->kind == HIT_RIM) add_rim(line, from, to);
        add_point(line, to);
    }
}

// Drops the points that are no corners where the end meets the start.
static void close_loop(outline *line) {
    hit_point2 *points = line->points;
    if (line->count > 3 && coincide(points[line->count - 1], points[0])) line->count--;
    if (line->count > 3 && runs_straight(points[line->count - 2], points[line->count - 1], points[0])) line->count--;
    if (line->count > 3 && runs_straight(points[line->count - 1], points[0], points[1]))
        memmove(points, points + 1, --line->count * sizeof *points);
}

// The point at which atan2 about the origin starts again. It is found from the points as they are sent, since
// rounding may have carried one across that seam.
static size_t seam_of(const hit_point2 *points, size_t count, hit_point2 origin) {
    size_t seam = 0;
    double steepest = 0, before = hit_bearing(hit_sub2(points[count - 1], origin));
    for (size_t i = 0; i < count; i++) {
        double bearing = coincide(points[i], origin) ? 2 : hit_bearing(hit_sub2(points[i], origin));
        if (before - bearing > steepest) {
            steepest = before - bearing;
            seam = i;
        }
        before = bearing;
    }
    return seam;
}

// A span outside the cone, or `count` if there is no cone.
static size_t blind_span(const hit_spans *spans) {
    size_t i = 0;
    while (i < spans->count && spans->items[i].wall->kind != HIT_BLIND) i++;
    return i;
}

static bool refuse(const hit_visibility_def *def, bool mostly_round, hit_error *error) {
    return hit_fail(error, HIT_TOO_LARGE, "%s, the polygon would pass the limit of %zu points",
                    mostly_round ? "tolerance: so fine at this radius" : "radius: so large", def->limits.points);
}

bool hit_region_polygon(const hit_horizon *horizon, const hit_visibility_def *def, hit_point2 eye, size_t chords,
                        hit_region *region, hit_error *error) {
    const hit_spans *spans = &horizon->settled;
    double chord_angle = hit_min(4 * asin(sqrt(hit_min(def->tolerance / def->radius / 2, 1))), WIDEST_CHORD);
    double rim_points = count_rim_points(horizon, chord_angle);
    if (!(rim_points <= (double)def->limits.points)) return refuse(def, true, error);
    size_t room = 3 * spans->count + (size_t)rim_points + 2, blind = blind_span(spans);
    outline line = {chord_angle, hit_arena_take(horizon->scratch, room, sizeof *line.points)};
    if (!line.points) return hit_fail_no_memory(error);

    bool cone = blind < spans->count;
    if (cone) add_point(&line, (hit_point2){0});
    trace(&line, horizon, cone ? blind : 0);
    if (!cone) close_loop(&line);
    if (line.count > def->limits.points)
        return refuse(def, 2 * (rim_points + (double)chords) > (double)line.count, error);
    for (size_t i = 0; i < line.count; i++) line.points[i] = hit_along2(eye, line.points[i], 1);

    hit_point2 origin = hit_flatten(def->origin),
               *points = hit_arena_take(horizon->scratch, line.count, sizeof *points);
    if (!points) return hit_fail_no_memory(error);
    size_t first = cone || line.count == 0 ? 0 : seam_of(line.points, line.count, origin);
    memcpy(points, line.points + first, (line.count - first) * sizeof *points);
    memcpy(points + line.count - first, line.points, first * sizeof *points);
    if (cone) points[0] = origin;
    region->points = points;
    region->point_count = line.count;
    return true;
}
