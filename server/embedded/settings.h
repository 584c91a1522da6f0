// What the address of an embedded server says. The options are named as hitd's flags are.
#pragma once

#include "system/settings.h"

#include <limits.h>

#define HIT_LOCAL_SCHEME "local://"

typedef struct hit_local_settings {
    hit_settings common;
    const char *log;                 // or NULL
    char *text;                      // that the others point into
    char default_importer[PATH_MAX]; // the same
} hit_local_settings;

// `options` is "OPTION=VALUE&...", with %XX for any byte. Free the settings even if it fails.
bool hit_local_settings_read(const char *options, hit_local_settings *settings, hit_error *error);
void hit_local_settings_free(hit_local_settings *settings);
