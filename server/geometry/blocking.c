#include "geometry/blocking.h"

#include "geometry/nearest.h"
#include "geometry/tolerance.h"

// Whether the far end lies more than the slack behind the surface that the line enters.
static bool ends_behind(const hit_line *line, double length, hit_entry entry) {
    return (entry.distance - length) * hit_dot(entry.normal, line->direction) > HIT_SLACK;
}

bool hit_solid_blocks(const hit_shape *solid, const hit_sight_line *sight) {
    hit_line line = sight->line;
    hit_vec3 end = hit_along(line.origin, line.direction, sight->length);
    double from_start = hit_solid_nearest(solid, line.origin, HIT_SLACK).distance;
    double from_end = hit_solid_nearest(solid, end, HIT_SLACK).distance;
    if (hit_min(from_start, from_end) < -HIT_SLACK) return true;
    if (hit_max(from_start, from_end) <= HIT_SLACK)
        return hit_solid_nearest(solid, hit_lerp(line.origin, end, 0.5), 0).distance < -HIT_SLACK;

    // Look from the end that is farther off, and so in the open.
    if (from_start < from_end) line = (hit_line){end, hit_negate(line.direction)};
    hit_entry entry = hit_solid_entry(solid, &line, 0);
    if (entry.distance > sight->length) return false;
    return hit_min(from_start, from_end) > HIT_SLACK || ends_behind(&line, sight->length, entry);
}

static bool is_clear_of(const hit_shape *solid, hit_vec3 point) {
    return hit_solid_nearest(solid, point, HIT_SLACK).distance > HIT_SLACK;
}

bool hit_face_blocks(const hit_shape *solid, const hit_triangle *face, const hit_sight_line *sight) {
    if (hit_triangle_blocks(face, sight)) return true;
    // An end that is only near the face's plane is no excuse.
    const hit_line *line = &sight->line;
    return hit_triangle_entry(face, line, 0).distance < sight->length && is_clear_of(solid, line->origin) &&
           is_clear_of(solid, hit_along(line->origin, line->direction, sight->length));
}

bool hit_triangle_blocks(const hit_triangle *triangle, const hit_sight_line *sight) {
    hit_entry entry = hit_triangle_entry(triangle, &sight->line, HIT_SLACK);
    return entry.distance < sight->length && ends_behind(&sight->line, sight->length, entry);
}
