#include "system/record_file.h"

#include "api/record/format.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_WORLD_PART = 64, MOST_NAMES_TRIED = 1000, LONGEST_INFIX = 24 };

hit_record_file hit_record_file_plan(const char *world, uint64_t number) {
    hit_record_file file = {.descriptor = -1, .part = 1};
    char stamp[32], plain[LONGEST_WORLD_PART + 1] = {0};
    time_t seconds = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &(struct tm){0}));
    for (size_t i = 0; i < LONGEST_WORLD_PART && world[i]; i++)
        plain[i] = (char)(isalnum((unsigned char)world[i]) || world[i] == '-' ? world[i] : '_');
    snprintf(file.stem, sizeof file.stem, "%s-%llu-%s", stamp, (unsigned long long)number, plain);
    return file;
}

// Other servers may share the folder, so it never opens what is there already. The lock keeps them from deleting it.
static int create(hit_record_file *file, const hit_record_folder *folder, const char *infix) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s%s" HIT_RECORDING_SUFFIX, file->stem, infix);
    int descriptor = openat(folder->descriptor, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    file->failure = descriptor < 0 ? errno : 0;
    if (descriptor >= 0) flock(descriptor, LOCK_EX | LOCK_NB);
    return descriptor;
}

static void start_next_part(hit_record_file *file, const hit_record_folder *folder) {
    char infix[LONGEST_INFIX];
    snprintf(infix, sizeof infix, HIT_PART_FORMAT, ++file->part);
    int descriptor = create(file, folder, infix);
    hit_record_file_close(file);
    file->descriptor = descriptor;
    file->size = 0;
}

static void put(hit_record_file *file, const hit_record_folder *folder, const void *bytes, size_t size) {
    for (size_t done = 0; done < size && !file->failure;) {
        uint64_t room = folder->file_limit - file->size;
        if (room == 0) {
            start_next_part(file, folder);
            continue;
        }
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done < room ? size - done : room);
        if (written > 0) {
            done += (size_t)written;
            file->size += (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            file->failure = written == 0 ? ENOSPC : errno;
        }
    }
}

static void start(hit_record_file *file, const hit_record_folder *folder) {
    size_t length = strlen(file->stem);
    for (int copy = 2; (file->descriptor = create(file, folder, "")) < 0; copy++) {
        if (file->failure != EEXIST || copy > MOST_NAMES_TRIED) return;
        snprintf(file->stem + length, sizeof file->stem - length, ".%d", copy);
    }
    uint32_t version = htole32(HIT_RECORDING_VERSION);
    put(file, folder, HIT_RECORDING_MAGIC, HIT_MAGIC_SIZE);
    put(file, folder, &version, sizeof version);
}

static void put_records(hit_record_file *file, const hit_record_folder *folder, char *records, size_t size) {
    file->checksum = hit_records_seal(records, size, file->checksum);
    put(file, folder, records, size);
}

static void put_level(hit_record_file *file, const hit_record_folder *folder, const hit_buffer *map) {
    file->checksum = hit_checksum(file->checksum, HIT_LEVEL_RECORD_START, sizeof HIT_LEVEL_RECORD_START);
    file->checksum = hit_checksum(file->checksum, map->bytes, map->size);
    hit_record_head head = hit_record_head_make(sizeof HIT_LEVEL_RECORD_START + map->size, file->checksum);
    put(file, folder, &head, sizeof head);
    put(file, folder, HIT_LEVEL_RECORD_START, sizeof HIT_LEVEL_RECORD_START);
    put(file, folder, map->bytes, map->size);
}

void hit_record_file_write(hit_record_file *file, hit_record_folder *folder, hit_record_queue *taken) {
    if (file->failure || taken->records.size == 0) return;
    uint64_t size = taken->records.size + (file->descriptor < 0 ? HIT_PREAMBLE_SIZE : 0);
    if (taken->level) size += sizeof(hit_record_head) + sizeof HIT_LEVEL_RECORD_START + taken->level->bytes.size;
    if (!hit_record_folder_make_room(folder, size, (file->part - 1) * folder->file_limit + file->size)) {
        file->failure = EDQUOT;
    } else if (!hit_record_folder_leaves_reserve(folder, size)) {
        file->failure = ENOSPC;
    }
    if (file->failure) return;
    if (file->descriptor < 0) start(file, folder);
    size_t before = taken->level ? taken->level_offset : 0;
    put_records(file, folder, taken->records.bytes, before);
    if (taken->level) put_level(file, folder, &taken->level->bytes);
    put_records(file, folder, taken->records.bytes + before, taken->records.size - before);
}

void hit_record_file_close(hit_record_file *file) {
    if (file->descriptor >= 0 && close(file->descriptor) != 0 && !file->failure) file->failure = errno;
    file->descriptor = -1;
}
