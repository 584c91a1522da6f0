#include "net/log.h"

#include "net/clock.h"
#include "protocol/error.h"

#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { LINES_A_SECOND = 10, BURST_SECONDS = 10 };

// A pipe that nobody reads would block the loop, so a line is dropped unless there is room for it.
static bool write_line(const char *text) {
    struct pollfd output = {STDERR_FILENO, POLLOUT};
    if (poll(&output, 1, 0) != 1 || output.revents != POLLOUT) return false;
    char stamp[32];
    time_t seconds = time(NULL);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&seconds, &(struct tm){0}));
    return fprintf(stderr, "%s %s\n", stamp, text) > 0;
}

void hit_log_flush(hit_log *log) {
    if (log->dropped == 0) return;
    char text[64];
    snprintf(text, sizeof text, "log: %zu lines were dropped", log->dropped);
    if (write_line(text)) log->dropped = 0;
}

void hit_log_line(hit_log *log, const char *format, ...) {
    double now = hit_now();
    if (log->paid_until > now + BURST_SECONDS) {
        log->dropped++;
        return;
    }
    log->paid_until = fmax(log->paid_until, now) + 1.0 / LINES_A_SECOND;

    char text[HIT_ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hit_error printable; // an error's text has no control characters
    hit_fail(&printable, 0, "%s", text);
    hit_log_flush(log);
    if (!write_line(printable.text)) log->dropped++;
}
