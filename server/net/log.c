#include "net/log.h"

#include "base/error.h"
#include "base/utf8.h"
#include "system/clock.h"

#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LINES_A_SECOND = 10, BURST_SECONDS = 10, SHORTEST_TOKEN_PART = 20 }; // {"alg":"HS256"} is as long in base64

static size_t base64_length(const char *text) {
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
}

// 0 unless the text starts with a header and claims, and as much of a signature as the line had room for.
static size_t token_length(const char *text) {
    size_t length = 0;
    for (int part = 0; part < 2; part++) {
        size_t size = base64_length(text + length);
        if (size < SHORTEST_TOKEN_PART || text[length + size] != '.') return 0;
        length += size + 1;
    }
    return length + base64_length(text + length);
}

// No line quotes a `token` field, but a client may give a token as the name of anything.
static void hide_tokens(char *text) {
    static const char mask[] = "[token]";
    for (; *text; text++) {
        size_t length = token_length(text);
        if (length == 0) continue;
        memmove(text + strlen(mask), text + length, strlen(text + length) + 1);
        memcpy(text, mask, sizeof mask - 1);
    }
}

// The text is UTF-8 with no control characters, which leaves two to escape.
static int print_json(const char *stamp, const char *text) {
    char escaped[2 * HIT_ERROR_TEXT_SIZE];
    int size = 0;
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') escaped[size++] = '\\';
        escaped[size++] = *text;
    }
    escaped[size] = '\0';
    return fprintf(stderr, "{\"time\":\"%s\",\"message\":\"%s\"}\n", stamp, escaped);
}

// A pipe that nobody reads would block the loop, so a line is dropped unless there is room for it.
static bool write_line(const hit_log *log, const char *text) {
    struct pollfd output = {STDERR_FILENO, POLLOUT};
    if (poll(&output, 1, 0) != 1 || output.revents != POLLOUT) return false;
    char stamp[32];
    time_t seconds = time(NULL);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&seconds, &(struct tm){0}));
    return (log->format == HIT_LOG_JSON ? print_json(stamp, text) : fprintf(stderr, "%s %s\n", stamp, text)) > 0;
}

void hit_log_flush(hit_log *log) {
    if (log->dropped == log->reported) return;
    char text[64];
    snprintf(text, sizeof text, "log: %zu lines were dropped", log->dropped - log->reported);
    if (write_line(log, text)) log->reported = log->dropped;
}

__attribute__((format(printf, 2, 0))) static void write_safely(hit_log *log, const char *format, va_list arguments) {
    char text[HIT_ERROR_TEXT_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    hide_tokens(text);
    hit_make_printable(text);
    hit_log_flush(log);
    if (!write_line(log, text)) log->dropped++;
}

void hit_log_line(hit_log *log, const char *format, ...) {
    double now = hit_now();
    if (log->paid_until > now + BURST_SECONDS) {
        log->dropped++;
        return;
    }
    log->paid_until = fmax(log->paid_until, now) + 1.0 / LINES_A_SECOND;
    va_list arguments;
    va_start(arguments, format);
    write_safely(log, format, arguments);
    va_end(arguments);
}

void hit_log_notice(hit_log *log, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_safely(log, format, arguments);
    va_end(arguments);
}
