#include "client/failure.h"

#include "protocol/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool hitd_fail(hitd_error *error, int code, const char *format, ...) {
    if (!error) return false;
    char raw[HIT_ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    hit_error printable;
    hit_fail(&printable, code, "%s", raw);

    const char *colon = strchr(printable.text, ':');
    error->code = code;
    snprintf(error->message, sizeof error->message, "%s", printable.text);
    snprintf(error->subject, sizeof error->subject, "%.*s", colon ? (int)(colon - printable.text) : 0, printable.text);
    return false;
}
