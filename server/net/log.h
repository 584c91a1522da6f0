// Lines for the operator, on standard error. No client can flood the log, forge a line in it, stall on it, or leave a
// token in it.
#pragma once

#include <stddef.h>

typedef enum hit_log_format { HIT_LOG_TEXT, HIT_LOG_JSON } hit_log_format;

// Zeroed, it is ready.
typedef struct hit_log {
    hit_log_format format;
    double paid_until; // on the steady clock: when the rate limit has paid off the lines so far
    size_t dropped;
    size_t reported; // of those dropped
} hit_log;

__attribute__((format(printf, 2, 3))) void hit_log_line(hit_log *log, const char *format, ...);

// For what no client can cause. It is outside the limit on the rate, so a flood does not hide it.
__attribute__((format(printf, 2, 3))) void hit_log_notice(hit_log *log, const char *format, ...);

// Says how many lines were dropped, if any were.
void hit_log_flush(hit_log *log);
