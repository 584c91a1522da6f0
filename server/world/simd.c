#include "world/grid/walk.h"

#include <string.h>

const hit_simd *hit_simd_at(size_t index) {
    if (index == 0) return &hit_simd_scalar;
#if defined(__x86_64__)
    if (index == 1) return &hit_simd_sse2;
    if (index == 2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &hit_simd_avx2;
    if (index == 3 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return &hit_simd_avx512;
#elif defined(__aarch64__)
    if (index == 1) return &hit_simd_neon;
#endif
    return NULL;
}

const hit_simd *hit_simd_best(void) {
    size_t index = 0;
    while (hit_simd_at(index + 1)) index++;
    return hit_simd_at(index);
}

const hit_simd *hit_simd_named(const char *name) {
    const hit_simd *simd;
    for (size_t index = 0; (simd = hit_simd_at(index)); index++)
        if (strcmp(simd->name, name) == 0) break;
    return simd;
}

const char *hit_simd_name(const hit_simd *simd) { return simd->name; }
