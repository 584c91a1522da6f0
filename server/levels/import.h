// A file of any format in, a level out.
#pragma once

#include "levels/builder.h"

// Fills an empty level builder from the file at its path. The error does not name that file.
// What only geometry can tell of a JSON level is checked here too; other formats give valid shapes.
bool hit_import(hit_builder *builder);

// Merges in the options of the file beside the builder's own, if there is one.
bool hit_import_read_options(hit_builder *builder);

// Whether the path names a format that an editor saves, which is any but the JSON level.
bool hit_is_editor_file(const char *path);
