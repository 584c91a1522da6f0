// Runs hitd-level, so that no importer runs in the process that faces the network.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum { HIT_LEAST_IMPORT_MIB = 128, HIT_MOST_IMPORT_MIB = 1 << 20 };
enum { HIT_HIDDEN_SECRET, HIT_HIDDEN_TLS_KEY, HIT_HIDDEN_FILES };

typedef struct hit_importer {
    int seconds;                          // for one file
    int memory;                           // MiB of address space
    int cancel;                           // a descriptor; once it is readable, imports fail at once; or -1
    const char *program;                  // a path, or a name on the PATH; NULL for the one beside this program
    const char *hidden[HIT_HIDDEN_FILES]; // that it must not read; or NULL
} hit_importer;

// Fills `map` with the file's level map or model map, and `report` with a hit_import_report, both as msgpack. It
// blocks, and may run on any thread. An error names the file and the cause.
bool hit_import_file(const hit_importer *importer, const char *path, bool is_model, hit_buffer *map, hit_buffer *report,
                     hit_error *error);
