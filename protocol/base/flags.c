#include "base/flags.h"

#include <assert.h>
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, HELP = 'h', VERSION = 256, FIRST_FLAG }; // what getopt_long returns
enum { HELP_COLUMN = 32 };

bool hit_flag_text(const hit_flag *flag, const char *text, hit_error *error) {
    (void)error;
    *(const char **)flag->value = text;
    return true;
}

static bool read_number(const hit_flag *flag, const char *text, bool whole, double *number, hit_error *error) {
    char *end;
    *number = strtod(text, &end);
    return (end > text && !*end && *number >= flag->least && *number <= flag->most &&
            (!whole || *number == floor(*number))) ||
           hit_fail(error, HIT_INVALID, "\"%s\" is not a %snumber from %.15g to %.15g", text, whole ? "whole " : "",
                    flag->least, flag->most);
}

bool hit_flag_number(const hit_flag *flag, const char *text, hit_error *error) {
    return read_number(flag, text, false, flag->value, error);
}

bool hit_flag_int(const hit_flag *flag, const char *text, hit_error *error) {
    double number;
    if (!read_number(flag, text, true, &number, error)) return false;
    *(int *)flag->value = (int)number;
    return true;
}

bool hit_flag_int64(const hit_flag *flag, const char *text, hit_error *error) {
    double number;
    if (!read_number(flag, text, true, &number, error)) return false;
    *(int64_t *)flag->value = (int64_t)number;
    return true;
}

bool hit_flag_size(const hit_flag *flag, const char *text, hit_error *error) {
    const char units[] = "KMGT";
    char *end;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
    if (end[unit != NULL] || !(bytes >= 0x1p12 && bytes <= 0x1p50))
        return hit_fail(error, HIT_INVALID, "\"%s\" is not a size from 4K to 1024T, such as 500M", text);
    *(uint64_t *)flag->value = (uint64_t)bytes;
    return true;
}

bool hit_flag_nonempty(const hit_flag *flag, const char *text, hit_error *error) {
    return *text ? hit_flag_text(flag, text, error) : hit_fail(error, HIT_INVALID, "needs a value, %s", flag->argument);
}

bool hit_flag_folder(const hit_flag *flag, const char *text, hit_error *error) {
    if (!hit_flag_nonempty(flag, text, error)) return false;
    DIR *folder = opendir(text);
    if (!folder) return hit_fail(error, HIT_INVALID, "%s: %s", text, strerror(errno));
    closedir(folder);
    return true;
}

bool hit_flag_set(hit_flag *flag, const char *source, const char *text, hit_error *error) {
    snprintf(flag->source, sizeof flag->source, "%s", source);
    if (!flag->argument) *(bool *)flag->value = true;
    return !flag->argument || flag->read(flag, text, error) || hit_fail_within(error, "%s: ", source);
}

const hit_flag *hit_flag_named(const hit_flag *flags, const char *name) {
    while (flags->name && strcmp(flags->name, name) != 0) flags++;
    assert(flags->name);
    return flags;
}

bool hit_flag_needs(const hit_flag *flags, const char *name, const char *dashes, const char *needed, hit_error *error) {
    const char *source = hit_flag_named(flags, name)->source;
    return !*source || *hit_flag_named(flags, needed)->source ||
           hit_fail(error, HIT_INVALID, "%s: needs %s%s", source, dashes, needed);
}

static void print_flag(const hit_flag *flag) {
    int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");
    width += printf("--%s %s", flag->name, flag->argument ? flag->argument : "");
    printf("%*s %s", width < HELP_COLUMN ? HELP_COLUMN - width - 1 : 0, "", flag->help);
    if (flag->fallback) printf(" (%s)", flag->fallback);
    putchar('\n');
}

_Noreturn static void answer(const hit_program *program, int code) {
    if (code == HELP) {
        puts(program->usage);
        for (const hit_flag *flag = program->flags; flag->name; flag++) print_flag(flag);
        print_flag(&(hit_flag){"help", NULL, "print this and exit"});
        print_flag(&(hit_flag){"version", NULL, "print the version and exit"});
        if (program->print_more_help) program->print_more_help();
    } else {
        printf("%s %s\n", program->name, HITD_VERSION);
    }
    exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

// The flag that `word` spells in full, or NULL. An abbreviation would stop working once a like flag was added.
static hit_flag *flag_for(const hit_program *program, int code, const char *word) {
    for (hit_flag *flag = program->flags; flag->name; flag++) {
        if (flag->letter && code == flag->letter) return flag;
        if (code == FIRST_FLAG + (flag - program->flags) && strcspn(word + 2, "=") == strlen(flag->name)) return flag;
    }
    return NULL;
}

static bool take_flag(const hit_program *program, int code, const char *word, hit_error *error) {
    if (code == HELP || code == VERSION) answer(program, code);
    hit_flag *flag = flag_for(program, code == ':' || code == '?' ? optopt : code, word);
    if (!flag) return hit_fail(error, HIT_INVALID, "%.*s: is not a flag; see --help", (int)strcspn(word, "="), word);
    char source[sizeof flag->source];
    snprintf(source, sizeof source, "--%s", flag->name);
    if (code == '?') return hit_fail(error, HIT_INVALID, "%s: takes no value", source);
    // getopt_long would take the next flag for the value.
    if (code == ':' || (flag->argument && !strchr(word, '=') && strncmp(optarg, "--", 2) == 0))
        return hit_fail(error, HIT_INVALID, "%s: needs a value, %s", source, flag->argument);
    return hit_flag_set(flag, source, optarg, error);
}

bool hit_flags_read(const hit_program *program, int count, char **arguments, hit_error *error) {
    struct option options[HIT_MAX_FLAGS + 3] = {{"help", .val = HELP}, {"version", .val = VERSION}};
    char letters[2 * HIT_MAX_FLAGS + 4] = "-:h"; // operands come in their turn, and it prints nothing
    for (int i = 0; program->flags[i].name; i++) {
        assert(i < HIT_MAX_FLAGS);
        const hit_flag *flag = &program->flags[i];
        options[2 + i] = (struct option){flag->name, flag->argument != NULL, NULL, FIRST_FLAG + i};
        if (flag->letter) snprintf(strchr(letters, '\0'), 3, "%c%s", flag->letter, flag->argument ? ":" : "");
        if (flag->fallback && !flag->read(flag, flag->fallback, error)) return false;
    }
    char **operand = arguments;
    for (int at = optind, code; (code = getopt_long(count, arguments, letters, options, NULL)) != -1; at = optind) {
        if (code == OPERAND) *operand++ = optarg;
        if (code != OPERAND && !take_flag(program, code, arguments[at], error)) return false;
    }
    while (optind < count) *operand++ = arguments[optind++]; // those after "--"
    *operand = NULL;
    return true;
}
