#include "system/simd_flag.h"

#include <string.h>

static bool read_simd(const hit_flag *flag, const char *text, hit_error *error) {
    const hit_simd *simd = strcmp(text, "best") == 0 ? hit_simd_best() : hit_simd_named(text);
    *(const hit_simd **)flag->value = simd;
    if (simd) return true;
    hit_fail(error, HIT_INVALID, "or best");
    for (size_t i = 0; hit_simd_at(i); i++) hit_fail_within(error, "%s, ", hit_simd_name(hit_simd_at(i)));
    return hit_fail_within(error, "this processor has no \"%s\": use ", text);
}

hit_flag hit_simd_flag(const hit_simd **simd) {
    static const char help[] = "instruction set: scalar, sse2, avx2, avx512, neon or best";
    return (hit_flag){"simd", "NAME", help, (void *)simd, read_simd, "best"};
}
