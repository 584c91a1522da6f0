// Lines for the operator, on standard error. No client can flood the log, forge a line in it, or stall on it.
#pragma once

#include <stddef.h>

// Zeroed, it is ready.
typedef struct hit_log {
    double paid_until; // on the steady clock: when the lines written so far will have been earned
    size_t dropped;    // since the last line that was written
} hit_log;

__attribute__((format(printf, 2, 3))) void hit_log_line(hit_log *log, const char *format, ...);

// Says how many lines were dropped, if any were.
void hit_log_flush(hit_log *log);
