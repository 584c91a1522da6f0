// One recording's files. Each of these may wait for the disk.
#pragma once

#include "api/record/record_queue.h"
#include "system/record_folder.h"

#include <limits.h>

enum { HIT_MAX_RECORD_BACKLOG_MIB = 256, HIT_RECORD_FLUSH_MILLISECONDS = 250 };

typedef struct hit_record_file {
    char stem[NAME_MAX - 64];
    int descriptor; // -1 unless it is open
    int failure;    // the errno that ended it, or 0
    unsigned part;  // from 1
    uint64_t size;  // of that part
    uint32_t checksum;
} hit_record_file;

// Names it, and no more. Whatever the world is called, the name is a plain one.
hit_record_file hit_record_file_plan(const char *world, uint64_t number);

// Seals and writes what was taken from a queue. The first call creates the file in `folder`.
void hit_record_file_write(hit_record_file *file, hit_record_folder *folder, hit_record_queue *taken);

void hit_record_file_close(hit_record_file *file);
