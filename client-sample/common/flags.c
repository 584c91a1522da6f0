#include "common/flags.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void flags_reject(const program *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", self->name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "; see %s --help\n", self->name);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static void print_help(const program *self) {
    printf("%s\n", self->usage);
    for (const flag *each = self->flags; each->name; each++) {
        char left[64];
        snprintf(left, sizeof left, "%s %s", each->name, each->argument ? each->argument : "");
        printf("  --%-24s %s\n", left, each->help);
    }
    puts("  --help, --version");
}

static const flag *find(const program *self, const char *name) {
    size_t length = strcspn(name, "=");
    for (const flag *each = self->flags; each->name; each++)
        if (strlen(each->name) == length && strncmp(each->name, name, length) == 0) return each;
    flags_reject(self, "--%.*s is no flag", (int)length, name);
}

static void set(const program *self, const flag *found, const char *value) {
    if (!value) flags_reject(self, "--%s needs %s", found->name, found->argument);
    if (found->text) {
        *found->text = value;
        return;
    }
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= found->low && number <= found->high) ||
        (found->whole && number != floor(number)))
        flags_reject(self, "--%s must be a %snumber from %.15g to %.15g, not \"%s\"", found->name,
                     found->whole ? "whole " : "", found->low, found->high, value);
    *found->number = number;
}

int flags_read(const program *self, int count, char **arguments) {
    int others = 0;
    for (int i = 1; i < count; i++) {
        char *argument = arguments[i];
        if (argument[0] != '-') {
            arguments[others++] = argument;
            continue;
        }
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            print_help(self);
            exit(EXIT_SUCCESS);
        }
        if (strcmp(argument, "--version") == 0) {
            printf("%s %s\n", self->name, HITD_VERSION);
            exit(EXIT_SUCCESS);
        }
        if (argument[1] != '-') flags_reject(self, "%s is no flag", argument);
        const flag *found = find(self, argument + 2);
        const char *equals = strchr(argument, '=');
        if (found->on && equals) flags_reject(self, "--%s takes no value", found->name);
        if (found->on)
            *found->on = true;
        else
            set(self, found, equals ? equals + 1 : arguments[++i]);
    }
    return others;
}
