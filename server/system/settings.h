// The settings that hitd's flags and an embedded server's address have in common.
#pragma once

#include "system/import_process.h"
#include "system/simd_flag.h"

#include <stdint.h>

enum { HIT_LONGEST_TIMEOUT = 3600, HIT_LONGEST_WAIT = 7 * 86400 }; // seconds

// A file, folder or name that was not given is NULL.
typedef struct hit_settings {
    const char *level, *levels, *rules, *secret_file, *audience, *record;
    hit_importer importer;
    int level_keep;                      // seconds
    uint64_t record_limit, record_quota; // bytes; the latter is 0 for none
    const hit_simd *simd;
} hit_settings;

// Their rows in a table of flags.
// clang-format off
#define HIT_SETTINGS_FLAGS(settings)                                                                                   \
    {"level", "FILE", "level of the world \"default\", in place of the built-in arena", &(settings)->level,            \
     hit_flag_nonempty},                                                                                               \
    {"levels", "DIR", "folder of the levels and models that hosts and rules may name", &(settings)->levels,            \
     hit_flag_folder},                                                                                                 \
    {"level-timeout", "SECONDS", "time allowed for importing one level", &(settings)->importer.seconds, hit_flag_int,  \
     "60", 1, HIT_LONGEST_TIMEOUT},                                                                                    \
    {"level-memory", "MIB", "address space allowed for importing one level", &(settings)->importer.memory,             \
     hit_flag_int, "4096", HIT_LEAST_IMPORT_MIB, HIT_MOST_IMPORT_MIB},                                                 \
    {"level-keep", "SECONDS", "how long a level from --levels stays loaded after its last world",                      \
     &(settings)->level_keep, hit_flag_int, "600", 0, HIT_LONGEST_WAIT},                                               \
    {"rules", "FILE", "rules for players and weapons, as JSON", &(settings)->rules, hit_flag_nonempty},                \
    {"record", "DIR", "folder in which to record each world, for hitd-replay", &(settings)->record,                    \
     hit_flag_nonempty},                                                                                               \
    {"record-limit", "SIZE", "most bytes in one file of a recording; may end in K, M, G or T",                         \
     &(settings)->record_limit, hit_flag_size, "1G"},                                                                  \
    {"record-quota", "SIZE", "most bytes in that folder; the oldest recordings are deleted",                           \
     &(settings)->record_quota, hit_flag_size},                                                                        \
    hit_simd_flag(&(settings)->simd),                                                                                  \
    {"secret-file", "FILE", "secret of 32 bytes or more; clients then need a token", &(settings)->secret_file,         \
     hit_flag_nonempty},                                                                                               \
    {"audience", "NAME", "what a token's aud must name", &(settings)->audience, hit_flag_nonempty}
// clang-format on

// Once the table of flags that has those rows is read. `dashes` go before a flag's name in an error.
bool hit_settings_finish(hit_settings *settings, const hit_flag *flags, const char *dashes, hit_error *error);
