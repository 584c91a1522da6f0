#include "swarm/judge.h"

static const double TOLERANCE = 1e-3;
enum { NARROWINGS = 40, HALVINGS = 24 }; // each brings a metre down to a tenth of a micrometre

hit_shape judge_place(const hit_hitbox *hitbox, const hitd_pose *pose) {
    // Only yaw turns a player's hitboxes.
    const double *q = pose->rotation;
    hit_vec3 facing = hit_rotate((hit_quat){q[0], q[1], q[2], q[3]}, hit_vec(0, 0, 1));
    double yaw = atan2(facing.x, facing.z);
    hit_pose upright = {hit_vec(pose->position[0], pose->position[1], pose->position[2]),
                        {0, sin(yaw / 2), 0, cos(yaw / 2)}};
    return hit_shape_place(&hitbox->shape, &upright);
}

// From the surface; below 0 inside.
static double clearance(const hit_shape *shape, hit_vec3 point) {
    if (shape->kind == HIT_SPHERE) return hit_distance(point, shape->sphere.center) - shape->sphere.radius;
    if (shape->kind == HIT_CAPSULE) {
        const hit_capsule *capsule = &shape->capsule;
        hit_vec3 axis = hit_sub(capsule->b, capsule->a);
        double along = hit_dot(hit_sub(point, capsule->a), axis) / hit_max(hit_dot(axis, axis), 1e-30);
        return hit_distance(point, hit_along(capsule->a, axis, hit_clamp(along, 0, 1))) - capsule->radius;
    }
    const hit_box *box = &shape->box;
    hit_vec3 out = hit_along(hit_abs(hit_unrotate(box->rotation, hit_sub(point, box->center))), box->size, -0.5);
    return hit_length(hit_vec(hit_max(out.x, 0), hit_max(out.y, 0), hit_max(out.z, 0))) + hit_min(hit_largest(out), 0);
}

static double clearance_at(const hit_shape *shape, const hit_ray *ray, double distance) {
    return clearance(shape, hit_along(ray->origin, ray->direction, distance));
}

double judge_distance(const hit_shape *shape, const hit_ray *ray, double margin) {
    hit_bounds bounds = hit_shape_bounds(shape);
    double reach = hit_distance(bounds.low, bounds.high) / 2 + fabs(margin);
    hit_vec3 to_middle = hit_sub(hit_lerp(bounds.low, bounds.high, 0.5), ray->origin);
    double nearest = hit_dot(to_middle, ray->direction);
    double first = hit_max(nearest - reach, 0), last = hit_min(nearest + reach, ray->max_distance + margin);
    if (first > last || hit_length(hit_cross(to_middle, ray->direction)) > reach) return INFINITY;
    if (clearance_at(shape, ray, first) <= margin) return first;

    // Along a line, the clearance of a convex shape falls to one lowest point, and then rises.
    double low = first, inside = last;
    for (int i = 0; i < NARROWINGS && clearance_at(shape, ray, inside) > margin; i++) {
        double third = (inside - low) / 3;
        if (clearance_at(shape, ray, low + third) < clearance_at(shape, ray, inside - third))
            inside -= third;
        else
            low += third;
    }
    if (clearance_at(shape, ray, inside) > margin) return INFINITY;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (first + inside) / 2;
        *(clearance_at(shape, ray, middle) <= margin ? &inside : &first) = middle;
    }
    return inside;
}

static double nearest_body(const picture *drawn, const hit_ray *ray, double margin, verdict *struck) {
    double nearest = INFINITY;
    for (size_t i = 0; i < drawn->count; i++) {
        for (size_t hitbox = 0; hitbox < drawn->hitbox_count && drawn->poses[i].id != drawn->shooter; hitbox++) {
            hit_shape shape = judge_place(&drawn->hitboxes[hitbox], &drawn->poses[i]);
            double distance = judge_distance(&shape, ray, margin);
            if (distance >= nearest) continue;
            nearest = distance;
            *struck = (verdict){drawn->poses[i].id, (int32_t)hitbox};
        }
    }
    return nearest;
}

verdict judge_shot(const picture *drawn, const hit_ray *ray, double wall) {
    verdict struck = {0};
    return nearest_body(drawn, ray, 0, &struck) < wall ? struck : (verdict){0};
}

bool judge_allows(const picture *drawn, const hit_ray *ray, double wall, verdict claimed) {
    double surely_struck = nearest_body(drawn, ray, -TOLERANCE, &(verdict){0});
    if (claimed.entity == 0) return surely_struck >= wall - TOLERANCE;
    if (claimed.entity == drawn->shooter || claimed.hitbox < 0 || (size_t)claimed.hitbox >= drawn->hitbox_count)
        return false;
    for (size_t i = 0; i < drawn->count; i++) {
        if (drawn->poses[i].id != claimed.entity) continue;
        hit_shape shape = judge_place(&drawn->hitboxes[claimed.hitbox], &drawn->poses[i]);
        double distance = judge_distance(&shape, ray, TOLERANCE);
        return isfinite(distance) && distance <= hit_min(surely_struck, wall + TOLERANCE);
    }
    return false;
}
