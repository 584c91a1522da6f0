// The viewer's files, which are compiled into hitd.
#pragma once

#include <stddef.h>

typedef struct hit_viewer_file {
    const char *path, *content_type;
    const unsigned char *bytes;
    size_t size;
} hit_viewer_file;

// Ends with a zeroed one.
extern const hit_viewer_file hit_viewer_files[];
