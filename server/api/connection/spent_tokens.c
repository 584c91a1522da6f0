#include "api/connection/spent_tokens.h"

#include "api/bounds.h"
#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 64, LARGEST_CAPACITY = 2 * HIT_MAX_TOKEN_IDS };

// Two ids with one hash could only make a good token be refused, never a spent one taken.
typedef struct hit_spent_token {
    uint64_t hash; // 0 in an empty slot
    double expiry;
} hit_spent_token;

static hit_spent_token *slot_for(const hit_spent_tokens *spent, uint64_t hash) {
    assert(spent->count < spent->capacity); // a search ends only at an empty slot
    size_t at = hash & (spent->capacity - 1);
    while (spent->slots[at].hash && spent->slots[at].hash != hash) at = (at + 1) & (spent->capacity - 1);
    return &spent->slots[at];
}

static bool is_live(const hit_spent_token *token, double now) { return token->hash && token->expiry >= now; }

// Moves those that have not expired into a table that fits them.
static bool sweep(hit_spent_tokens *spent, double now) {
    hit_spent_tokens fresh = {.capacity = SMALLEST_CAPACITY, .swept_at = now};
    for (size_t i = 0; i < spent->capacity; i++) fresh.count += is_live(&spent->slots[i], now);
    while (fresh.capacity < 4 * fresh.count && fresh.capacity < LARGEST_CAPACITY) fresh.capacity *= 2;
    fresh.slots = calloc(fresh.capacity, sizeof *fresh.slots);
    if (!fresh.slots) return false;
    for (size_t i = 0; i < spent->capacity; i++) {
        if (is_live(&spent->slots[i], now)) *slot_for(&fresh, spent->slots[i].hash) = spent->slots[i];
    }
    free(spent->slots);
    *spent = fresh;
    return true;
}

bool hit_token_spend(hit_spent_tokens *spent, const char *jti, double expiry, double now, hit_error *error) {
    // At the limit, a sweep for every `hello` would hold up the loop.
    bool may_sweep = spent->capacity < LARGEST_CAPACITY || now >= spent->swept_at + 1;
    if (2 * spent->count >= spent->capacity && may_sweep && !sweep(spent, now)) return hit_fail_no_memory(error);

    uint64_t hash = hit_hash(jti, strlen(jti)) | UINT64_C(1) << 63;
    hit_spent_token *slot = slot_for(spent, hash);
    if (is_live(slot, now)) return hit_fail(error, HIT_UNAUTHORIZED, "token: its jti has been used");
    if (!slot->hash && spent->count == HIT_MAX_TOKEN_IDS) {
        return hit_fail(error, HIT_FULL, "token: the server is at its limit of %d unexpired jti", HIT_MAX_TOKEN_IDS);
    }
    spent->count += !slot->hash;
    *slot = (hit_spent_token){hash, expiry};
    return true;
}

void hit_spent_tokens_free(hit_spent_tokens *spent) { free(spent->slots); }
