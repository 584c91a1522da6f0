#pragma once

#include <uv.h>

// Seconds on a steady clock.
static inline double hit_now(void) { return (double)uv_hrtime() / 1e9; }
