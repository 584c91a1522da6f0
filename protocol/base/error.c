#include "base/error.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

bool hit_fail(hit_error *error, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    hit_make_printable(error->text);
    error->code = code;
    error->is_no_memory = false;
    return false;
}

bool hit_fail_within(hit_error *error, const char *format, ...) {
    char outer[HIT_ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outer, sizeof outer, format, arguments);
    va_end(arguments);
    hit_error inner = *error;
    hit_fail(error, inner.code, "%s%s", outer, inner.text);
    error->is_no_memory = inner.is_no_memory;
    return false;
}
