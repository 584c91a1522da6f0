#pragma once

#include "base/flags.h"
#include "world/simd.h"

// The row for --simd, in a program's table of flags.
hit_flag hit_simd_flag(const hit_simd **simd);
