// Cuts a face into triangles. assimp 5.2 has a step for this, but it fills the notch of a concave face where a corner
// lies on a diagonal, as corners on a level's grid often do.
#pragma once

#include "geometry/shape.h"

// The caller sets `point`; the rest is room to work in.
typedef struct hit_corner {
    hit_vec3 point;
    uint32_t previous, next;
    uint32_t next_reflex; // in the list of corners that do not stick out
    bool cut;
} hit_corner;

// Writes `count - 2` triples of indices into `corners`, wound as the face is. A convex face fans out from its first
// corner, as editors draw it. False if the face crosses itself, so that no triangles can be right.
bool hit_triangulate(hit_corner *corners, size_t count, uint32_t *triangles);
