// `entity.steer` and `avoidance`.
#pragma once

#include "api/call.h"

// Of a hit_steering_view.
extern const hit_table hit_steering_view_table;
