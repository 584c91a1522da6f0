#include "world/projectile/path.h"

hit_vec3 hit_path_point(const hit_path *path, double t) {
    return t == 1 ? path->to : hit_along(hit_lerp(path->from, path->to, t), path->bulge, 4 * t * (1 - t));
}

hit_vec3 hit_path_direction(const hit_path *path, double t) {
    return hit_unit_or(hit_along(hit_sub(path->to, path->from), path->bulge, 4 - 8 * t), hit_vec(0, 0, 1));
}
