// A vector that crosses a call goes through memory, which costs more than the arithmetic on it. So each hot path is
// compiled as one piece, across files where the build has link-time optimisation.
#pragma once

// Everything that this function calls becomes part of it...
#ifdef NDEBUG
#define HIT_FLATTEN __attribute__((flatten))
#else
#define HIT_FLATTEN // It would only slow a debug build down.
#endif
// ...except what is long and seldom needed.
#define HIT_SELDOM __attribute__((noinline))

// For a function that takes a callback or a flag which its callers give as a constant.
#define HIT_INLINE static inline __attribute__((always_inline))
