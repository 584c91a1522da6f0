// Searches the distance from one convex piece along a line.
#pragma once

#include "support/oracle_piece.h"

// Pieces are taken this much larger to learn what may be hit. The engine lets things within 1 µm touch, which is more
// at a sharp corner.
#define ORACLE_HAIR 1e-5
// A line that comes this near has touched, since solids include their surface and triangles their edges.
#define ORACLE_TOUCH 1e-7
// The protocol's millimetre, for sweeps that slide and for the ends of a line of sight.
#define ORACLE_SKIN 1e-3

typedef struct oracle_approach {
    double along;    // where the line comes nearest, or goes deepest
    double distance; // negative inside
} oracle_approach;

// Between 0 and the ray's `max_distance`, and without its radius. Where the distance is more than `interest`, all that
// is true of the result is that it is more too.
oracle_approach oracle_closest(const oracle_piece *piece, const hit_ray *ray, double interest);

// Where the distance passes `level`, between a place on the ray that is `within` it and one that is `beyond` it.
// If that other is within it too, it is the answer.
double oracle_crossing(const oracle_piece *piece, const hit_ray *ray, double level, double within, double beyond);

// Whether the ray comes at a triangle from one side, rather than along its plane. Always true of a solid.
bool oracle_confronts(const oracle_piece *piece, const hit_ray *ray);
