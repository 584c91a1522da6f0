// Over ENet a player may send a `fire` again on the unreliable channel, in case it was lost. It counts once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HIT_REMEMBERED_SHOTS = 256 };

// A ring of one connection's latest shots. Zeroed, it is empty.
typedef struct hit_repeats {
    uint64_t hashes[HIT_REMEMBERED_SHOTS];
    bool awaits_original[HIT_REMEMBERED_SHOTS]; // it has come only on the unreliable channel
    size_t count;
} hit_repeats;

// Copies a packet to `kept` without the shots that have come before, and returns how many bytes that leaves.
size_t hit_repeats_filter(hit_repeats *repeats, const char *packet, size_t size, bool is_reliable, char *kept);
