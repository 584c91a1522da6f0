#include "system/record_folder.h"

#include "api/record/format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// Other servers may write to the folder too, so it is looked at again after this share of the quota.
enum { LOOKS_PER_QUOTA = 64 };
enum { RESERVE_SHARE = 20, LARGEST_RESERVE = 128 << 20 }; // of the disk, and in bytes

// Only names that hitd gives. Anything else there is not its to delete.
static int is_recording(const struct dirent *entry) {
    return fnmatch("[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]T[0-9][0-9][0-9][0-9][0-9][0-9]Z-*" HIT_RECORDING_SUFFIX,
                   entry->d_name, 0) == 0;
}

static uint64_t size_of(int folder, const struct dirent *entry) {
    struct stat status;
    return fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? (uint64_t)status.st_size : 0;
}

// A server holds a lock on the file that it writes.
static bool is_being_written(int folder, const struct dirent *entry) {
    int file = openat(folder, entry->d_name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool is_locked = file < 0 || flock(file, LOCK_SH | LOCK_NB) != 0;
    if (file >= 0) close(file);
    return is_locked;
}

static bool is_same_recording(const struct dirent *a, const struct dirent *b) {
    size_t stem = hit_recording_stem_size(a->d_name);
    return stem == hit_recording_stem_size(b->d_name) && memcmp(a->d_name, b->d_name, stem) == 0;
}

// Returns the bytes that it has freed.
static uint64_t delete_recording(int folder, struct dirent **parts, int count) {
    for (int i = 0; i < count; i++)
        if (is_being_written(folder, parts[i])) return 0;
    uint64_t freed = 0;
    for (int i = count; i-- > 0;) {
        uint64_t size = size_of(folder, parts[i]);
        if (unlinkat(folder, parts[i]->d_name, 0) == 0) freed += size;
    }
    return freed;
}

static void trim(hit_record_folder *folder, uint64_t needed) {
    struct dirent **entries;
    int count = scandirat(folder->descriptor, ".", &entries, is_recording, versionsort);
    if (count < 0) return;
    uint64_t used = 0;
    for (int i = 0; i < count; i++) used += size_of(folder->descriptor, entries[i]);
    for (int first = 0, end; first < count && used + needed > folder->quota; first = end) {
        for (end = first + 1; end < count && is_same_recording(entries[first], entries[end]);) end++;
        uint64_t freed = delete_recording(folder->descriptor, entries + first, end - first);
        used -= freed < used ? freed : used;
    }
    for (int i = 0; i < count; i++) free(entries[i]);
    free((void *)entries);
    uint64_t left = used < folder->quota ? folder->quota - used : 0, most = needed + folder->quota / LOOKS_PER_QUOTA;
    folder->free = left < most ? left : most;
}

bool hit_record_folder_make_room(hit_record_folder *folder, uint64_t size, uint64_t own) {
    if (folder->quota == 0) return true;
    uint64_t needed = size + (own + size > folder->quota / 4 ? folder->quota / 8 : 0);
    if (needed > folder->free && own + needed <= folder->quota) trim(folder, needed);
    if (needed > folder->free) return false;
    folder->free -= size;
    return true;
}

bool hit_record_folder_leaves_reserve(const hit_record_folder *folder, uint64_t size) {
    struct statvfs disk;
    if (fstatvfs(folder->descriptor, &disk) != 0 || disk.f_blocks == 0) return true; // some cannot tell
    uint64_t share = disk.f_blocks * disk.f_frsize / RESERVE_SHARE;
    return disk.f_bavail * disk.f_frsize >= size + (share < LARGEST_RESERVE ? share : LARGEST_RESERVE);
}

int hit_record_folder_open(const char *path) {
    if (mkdir(path, 0750) != 0 && errno != EEXIST) return -1;
    return eaccess(path, W_OK) == 0 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}
