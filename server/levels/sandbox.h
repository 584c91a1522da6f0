// Keeps a level from reading a server's secrets, whether by naming them as its buffers or through a parser's bug.
#pragma once

#include "base/error.h"

#include <stddef.h>

// From now on this process cannot read those files, nor open any for writing. Without Landlock it does nothing.
bool hit_sandbox_enter(const char *level, const char *const *hidden, size_t count, hit_error *error);
