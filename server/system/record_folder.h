// The folder of recordings, and the bound on it. Each of these may wait for the disk.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct hit_record_folder {
    int descriptor;
    uint64_t file_limit, quota; // bytes; the latter is 0 for none
    uint64_t free;              // that may be written before the folder is looked at again
} hit_record_folder;

// Before so many bytes are written. It deletes the oldest recordings that no server is writing, as far as it must.
// `own` is what that recording has already: a large one may not take the last eighth, so it stops before the others.
bool hit_record_folder_make_room(hit_record_folder *folder, uint64_t size, uint64_t own);

// Whether, after so many more bytes, the disk would still have its reserve for other programs.
bool hit_record_folder_leaves_reserve(const hit_record_folder *folder, uint64_t size);

// Makes the folder if it is not there, and returns a descriptor for it; or -1, with errno set.
int hit_record_folder_open(const char *path);
