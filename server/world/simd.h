// The instruction sets that the engine is built for. All give the same verdicts.
#pragma once

#include <stddef.h>

typedef struct hit_simd hit_simd;

// The sets that this processor has, slowest first; NULL past the last.
const hit_simd *hit_simd_at(size_t index);
const hit_simd *hit_simd_best(void);
// "scalar", "sse2", "avx2", "avx512" or "neon"; NULL if this processor lacks it.
const hit_simd *hit_simd_named(const char *name);
const char *hit_simd_name(const hit_simd *simd);
