// A crowd as its peers keep it: for each tick, the ends of every body's capsule in the world's space.
#pragma once

#include "crowd.h"
#include "peer_shapes.h"

typedef struct peer_capsule {
    float a[3], b[3];
} peer_capsule;

// The bodies from one tick to the next.
typedef struct peer_span {
    const peer_capsule *earlier, *later;
} peer_span;

static inline void peer_place_capsules(peer_capsule *capsules, const bench_crowd *crowd, size_t tick) {
    const hit_pose *poses = bench_crowd_poses(crowd, tick);
    for (size_t i = 0; i < crowd->count; i++) {
        hit_vec3 a = hit_to_world(&poses[i], bench_hitbox.shape.capsule.a);
        hit_vec3 b = hit_to_world(&poses[i], bench_hitbox.shape.capsule.b);
        capsules[i] = (peer_capsule){{(float)a.x, (float)a.y, (float)a.z}, {(float)b.x, (float)b.y, (float)b.z}};
    }
}

static inline hit_vec3 peer_lerp(const float *from, const float *to, double fraction) {
    return hit_lerp(hit_vec(from[0], from[1], from[2]), hit_vec(to[0], to[1], to[2]), fraction);
}

static inline double peer_ray_body(const hit_ray *ray, const peer_span *span, size_t body, double fraction) {
    const peer_capsule *earlier = &span->earlier[body], *later = &span->later[body];
    return peer_ray_capsule(ray, peer_lerp(earlier->a, later->a, fraction), peer_lerp(earlier->b, later->b, fraction),
                            bench_hitbox.shape.capsule.radius);
}
