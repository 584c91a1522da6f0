// Casts and distances for a lone shape that has many pieces: an instance or a height field.
#pragma once

#include "geometry/cast.h"
#include "geometry/nearest.h"
#include "world/simd.h"

// The first touch, with its `face`. What is much farther than `within` need not be looked for.
bool hit_cast_pieces(const hit_simd *simd, const hit_cast *cast, double within, const hit_shape *shape,
                     hit_touch *touch);

// As hit_solid_nearest, for any shape that a hitbox can have.
hit_nearest hit_hitbox_nearest(const hit_simd *simd, const hit_shape *shape, hit_vec3 point, double limit);
