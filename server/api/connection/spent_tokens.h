// The `jti` of every token that has been used and has not yet expired.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Zeroed, it is empty.
typedef struct hit_spent_tokens {
    struct hit_spent_token *slots;
    size_t count, capacity;
    double swept_at;
} hit_spent_tokens;

// Fails with 401 if that id has been spent, or 503 if no more can be remembered. Times are Unix time.
bool hit_token_spend(hit_spent_tokens *spent, const char *jti, double expiry, double now, hit_error *error);

void hit_spent_tokens_free(hit_spent_tokens *spent);
