#pragma once

#include <stddef.h>
#include <stdint.h>

// FNV-1a, folded so that its low bits are good too. It has no key, so a table that uses it needs a bound on its size.
static inline uint64_t hit_hash(const char *bytes, size_t size) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++) hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}
