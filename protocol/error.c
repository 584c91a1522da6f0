#include "protocol/error.h"

#include "protocol/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Terminals obey U+0080 to U+009F as they do ASCII's control characters.
static bool is_control(const unsigned char *character) {
    return character[0] < ' ' || character[0] == 0x7f || (character[0] == 0xc2 && character[1] < 0xa0);
}

// An error quotes users' bytes and may be cut mid-character, yet it goes into logs and into msgpack strings.
static void make_printable(char *text) {
    size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        size_t length = hit_utf8_length(text + at, size - at);
        if (length == 0 || is_control((const unsigned char *)text + at)) {
            text[at] = '?';
            length = 1;
        }
        at += length;
    }
}

bool hit_fail(hit_error *error, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    make_printable(error->text);
    error->code = code;
    return false;
}

bool hit_fail_within(hit_error *error, const char *format, ...) {
    char outer[HIT_ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outer, sizeof outer, format, arguments);
    va_end(arguments);
    hit_error inner = *error;
    return hit_fail(error, inner.code, "%s%s", outer, inner.text);
}
