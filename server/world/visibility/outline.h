// A sealed horizon as the polygon that the protocol describes.
#pragma once

#include "world/visibility/horizon.h"
#include "world/visibility/visibility.h"

// Fills in the points of `region`, in the horizon's scratch. `eye` is where the horizon was seen from, and `chords`
// is how many of its walls came from round things.
bool hit_region_polygon(const hit_horizon *horizon, const hit_visibility_def *def, hit_point2 eye, size_t chords,
                        hit_region *region, hit_error *error);
