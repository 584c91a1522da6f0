// Bullet's convexSweepTest against a mesh, behind a C interface.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct peer_bullet peer_bullet;

// It copies the vertices (x, y, z each) and the triangles, and builds its tree: with `quantized`, of 16-bit boxes.
peer_bullet *peer_bullet_create(const double *vertices, const uint32_t *indices, size_t triangle_count, int quantized);
void peer_bullet_destroy(peer_bullet *peer);

// The share of its way that a sphere goes before it touches something, or infinity.
float peer_bullet_sweep(const peer_bullet *peer, const double *from, const double *to, double radius);

#ifdef __cplusplus
}
#endif
