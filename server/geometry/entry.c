#include "geometry/entry.h"

#include "geometry/inlining.h"
#include "geometry/instance.h"
#include "geometry/nearest.h"
#include "geometry/pierce.h"
#include "geometry/polygon.h"
#include "geometry/tolerance.h"

#define MISS ((hit_entry){.distance = INFINITY})

static double square(double value) { return value * value; }

static hit_entry earlier(hit_entry a, hit_entry b) { return a.distance <= b.distance ? a : b; }

// An entry into something round. `outward` goes from its core to where the line enters.
static hit_entry round_entry(const hit_line *line, double distance, hit_vec3 outward) {
    if (distance < -HIT_SKIN) return MISS;
    return (hit_entry){hit_max(distance, 0), hit_unit_or(outward, hit_negate(line->direction))};
}

// It works from the line's closest approach: the usual quadratic subtracts squares, which fails far away.
static hit_entry sphere_entry(hit_vec3 center, double radius, const hit_line *line) {
    hit_vec3 from = hit_sub(line->origin, center);
    double closest = -hit_dot(from, line->direction);
    hit_vec3 off = hit_along(from, line->direction, closest);
    if (hit_dot(off, off) > square(radius + HIT_SKIN)) return MISS;
    double sooner = sqrt(hit_max(square(radius) - hit_dot(off, off), 0));
    return round_entry(line, closest - sooner, hit_along(off, line->direction, -sooner));
}

static hit_entry capsule_entry(hit_vec3 a, hit_vec3 b, double radius, const hit_line *line) {
    // Heights are along the axis, from 0 at `a` to 1 at `b`; flat vectors are across it.
    hit_vec3 axis = hit_sub(b, a), from = hit_sub(line->origin, a);
    double inverse = 1 / hit_max(hit_dot(axis, axis), 1e-100);
    double height = hit_dot(from, axis) * inverse, climb = hit_dot(line->direction, axis) * inverse;
    hit_vec3 flat_from = hit_along(from, axis, -height), flat_direction = hit_along(line->direction, axis, -climb);
    double speed_squared = hit_dot(flat_direction, flat_direction);
    if (speed_squared < square(HIT_PARALLEL)) {
        height = -climb;
    } else {
        double slowness = 1 / speed_squared, closest = -hit_dot(flat_from, flat_direction) * slowness;
        hit_vec3 off = hit_along(flat_from, flat_direction, closest);
        if (hit_dot(off, off) > square(radius + HIT_SKIN)) return MISS;
        double sooner = sqrt(hit_max(square(radius) - hit_dot(off, off), 0) * slowness);
        height += (closest - sooner) * climb;
        if (height >= 0 && height <= 1)
            return round_entry(line, closest - sooner, hit_along(off, flat_direction, -sooner));
    }
    return sphere_entry(height < 0 ? a : b, radius, line);
}

// The entry into a box about the origin. From inside, its distance is negative.
static hit_entry slabs_entry(hit_vec3 half, const hit_line *line) {
    double enter = -INFINITY, leave = INFINITY;
    int axis = 0;
    for (int i = 0; i < 3; i++) {
        double from = hit_axis(line->origin, i), speed = hit_axis(line->direction, i),
               width = hit_axis(half, i) + HIT_SKIN;
        if (fabs(speed) < square(HIT_PARALLEL)) {
            if (fabs(from) > width) return MISS;
            continue;
        }
        double face = copysign(width, speed), near = (-face - from) / speed;
        leave = hit_min(leave, (face - from) / speed);
        if (near > enter) {
            enter = near;
            axis = i;
        }
    }
    if (enter > leave || leave < 0) return MISS;
    double side = hit_axis(line->direction, axis) > 0 ? -1 : 1;
    double to_face = (side * hit_axis(half, axis) - hit_axis(line->origin, axis)) / hit_axis(line->direction, axis);
    hit_entry entry = {hit_min(to_face, leave), hit_splat(0)};
    hit_set_axis(&entry.normal, axis, side);
    return entry;
}

HIT_SELDOM static hit_entry box_edges_entry(hit_vec3 half, double radius, const hit_line *line) {
    hit_entry entry = MISS;
    for (int edge = 0; edge < 12; edge++) {
        int axis = edge / 4;
        hit_vec3 a = half;
        if (edge & 1) hit_set_axis(&a, (axis + 1) % 3, -hit_axis(half, (axis + 1) % 3));
        if (edge & 2) hit_set_axis(&a, (axis + 2) % 3, -hit_axis(half, (axis + 2) % 3));
        hit_vec3 b = a;
        hit_set_axis(&b, axis, -hit_axis(half, axis));
        entry = earlier(entry, capsule_entry(a, b, radius, line));
    }
    return entry;
}

static hit_entry box_entry(const hit_box *box, double radius, const hit_line *line) {
    hit_line local = {hit_unrotate(box->rotation, hit_sub(line->origin, box->center)),
                      hit_unrotate(box->rotation, line->direction)};
    hit_vec3 half = hit_scale(box->size, 0.5);
    hit_entry entry = slabs_entry(hit_add(half, hit_splat(radius)), &local);
    if (entry.distance == INFINITY) return MISS;

    bool ahead = entry.distance >= -HIT_SKIN;
    if (radius > 0) {
        hit_vec3 contact = hit_along(hit_along(local.origin, local.direction, entry.distance), entry.normal, -radius);
        bool on_face = ahead && hit_largest(hit_sub(hit_abs(contact), half)) <= HIT_SKIN;
        if (!on_face) entry = box_edges_entry(half, radius, &local);
    } else if (!ahead) {
        return MISS;
    }
    return (hit_entry){hit_max(entry.distance, 0), hit_rotate(box->rotation, entry.normal)};
}

HIT_SELDOM static hit_entry cap_entry(const hit_prism *prism, double radius, const hit_line *line) {
    double side = line->direction.y < 0 ? 1 : -1;
    double height = side * (line->origin.y - (side > 0 ? prism->top : prism->bottom));
    if (height < 0 || fabs(line->direction.y) < HIT_PARALLEL) return MISS;
    double distance = hit_max(height - radius, 0) / fabs(line->direction.y);
    hit_vec3 at = hit_along(line->origin, line->direction, distance);
    if (!hit_polygon_holds(prism->points, prism->point_count, (hit_point2){at.x, at.z}) &&
        hit_polygon_nearest(prism->points, prism->point_count, (hit_point2){at.x, at.z}).distance > HIT_SKIN)
        return MISS;
    return (hit_entry){distance, hit_vec(0, side, 0)};
}

HIT_SELDOM static hit_entry instance_entry(const hit_instance *instance, double radius, const hit_line *line) {
    const hit_shape *solid = &instance->shared->shape;
    if (solid->kind != HIT_PRISM) return MISS;
    hit_line local = hit_instance_line(instance, line);
    return hit_instance_entry(instance, cap_entry(&solid->prism, radius / instance->scale, &local));
}

hit_entry hit_solid_entry(const hit_shape *solid, const hit_line *line, double radius) {
    switch (solid->kind) {
    case HIT_SPHERE: return sphere_entry(solid->sphere.center, solid->sphere.radius + radius, line);
    case HIT_CAPSULE: return capsule_entry(solid->capsule.a, solid->capsule.b, solid->capsule.radius + radius, line);
    case HIT_BOX: return box_entry(&solid->box, radius, line);
    case HIT_PRISM: return cap_entry(&solid->prism, radius, line);
    case HIT_INSTANCE: return instance_entry(&solid->instance, radius, line);
    case HIT_HEIGHTFIELD:
    case HIT_MESH:
    case HIT_HULL: break;
    }
    return MISS;
}

HIT_SELDOM HIT_FLATTEN static hit_entry triangle_edges_entry(const hit_triangle *triangle, double radius,
                                                             const hit_line *line) {
    return earlier(capsule_entry(triangle->a, triangle->b, radius, line),
                   earlier(capsule_entry(triangle->b, triangle->c, radius, line),
                           capsule_entry(triangle->c, triangle->a, radius, line)));
}

hit_entry hit_triangle_entry(const hit_triangle *triangle, const hit_line *line, double blind) {
    hit_entry entry = MISS;
    hit_piercing verdict = hit_pierce(triangle, line, blind, &entry);
    // Passing within the skin of an edge counts, which is what makes a mesh watertight.
    if (verdict == HIT_GRAZED) entry.distance = triangle_edges_entry(triangle, 0, line).distance;
    return verdict == HIT_PASSED_BY ? MISS : entry;
}

HIT_FLATTEN hit_entry hit_triangle_ball_entry(const hit_triangle *triangle, const hit_line *line, double radius) {
    hit_vec3 normal = hit_triangle_normal(triangle);
    hit_vec3 facing = hit_scale(normal, -copysign(1 / hit_length(normal), hit_dot(normal, line->direction)));
    double height = hit_dot(hit_sub(line->origin, triangle->a), facing), approach = -hit_dot(facing, line->direction);
    if (height < -radius - HIT_SKIN) return MISS;
    if (height >= radius && approach >= HIT_PARALLEL) {
        double distance = (height - radius) / approach;
        if (hit_triangle_under(triangle, normal, hit_along(line->origin, line->direction, distance)))
            return (hit_entry){distance, facing};
    }
    return triangle_edges_entry(triangle, radius, line);
}
