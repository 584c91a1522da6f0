// What a collider must be that no table of fields can check.
#pragma once

#include "world/level/level.h"

// Fails with the field at fault as the subject.
bool hit_shape_is_valid(const hit_shape *shape, hit_error *error);

// The mean of a hull's corners, which lies inside it.
hit_vec3 hit_hull_middle(const hit_mesh *hull);

// The same for all of its shapes and colliders, with a subject such as "colliders[3].points".
bool hit_level_is_valid(const hit_level_def *def, hit_error *error);
