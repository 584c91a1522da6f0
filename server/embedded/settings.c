#include "embedded/settings.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char importer_name[] = "hitd-level";

// The one that was installed with the shared library. A static library cannot tell where that is, so it asks the PATH.
static const char *default_importer(char path[PATH_MAX]) {
    // No address names a program, in case one is passed on unchecked.
    const char *chosen = secure_getenv("HITD_IMPORTER");
    if (chosen && *chosen) return chosen;
    const struct link_map *library = NULL; // whose name is empty if it is the program
    dladdr1(importer_name, &(Dl_info){0}, (void **)&library, RTLD_DL_LINKMAP);
    const char *slash = library ? strrchr(library->l_name, '/') : NULL;
    if (!slash) return importer_name;
    snprintf(path, PATH_MAX, "%.*s/" HIT_BIN_FROM_LIB "/%s", (int)(slash - library->l_name), library->l_name,
             importer_name);
    return access(path, X_OK) == 0 ? path : importer_name;
}

static bool unescape(char *text) {
    char *out = text;
    for (; *text; text++, out++) {
        *out = *text;
        if (*text != '%') continue;
        if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2])) return false;
        *out = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        if (!*out) return false;
        text += 2;
    }
    *out = '\0';
    return true;
}

static bool set_option(hit_flag *flags, char *option, hit_error *error) {
    char *value = option;
    const char *name = strsep(&value, "=");
    while (flags->name && strcmp(flags->name, name) != 0) flags++;
    if (!flags->name) return hit_fail(error, HIT_INVALID, "%s: is not an option of " HIT_LOCAL_SCHEME, name);
    if (!value) return hit_fail(error, HIT_INVALID, "%s: needs a value, %s", name, flags->argument);
    if (!unescape(value)) return hit_fail(error, HIT_INVALID, "%s: a %% must begin a byte, such as %%25", name);
    return hit_flag_set(flags, name, value, error);
}

bool hit_local_settings_read(const char *options, hit_local_settings *settings, hit_error *error) {
    *settings = (hit_local_settings){.common.importer.cancel = -1, .text = strdup(options)};
    if (!settings->text) return hit_fail_no_memory(error);
    settings->common.importer.program = default_importer(settings->default_importer);
    hit_flag flags[] = {
        HIT_SETTINGS_FLAGS(&settings->common),
        {"log", "FILE", NULL, &settings->log, hit_flag_nonempty},
        {0},
    };
    for (const hit_flag *flag = flags; flag->name; flag++)
        if (flag->fallback && !flag->read(flag, flag->fallback, error)) return false;
    for (char *rest = settings->text, *option; (option = strsep(&rest, "&"));)
        if (*option && !set_option(flags, option, error)) return false;
    return hit_settings_finish(&settings->common, flags, "", error);
}

void hit_local_settings_free(hit_local_settings *settings) { free(settings->text); }
