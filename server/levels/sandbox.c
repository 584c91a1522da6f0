// Landlock can only allow. So this allows everything beside each folder that leads to a hidden file.
#include "levels/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Every right of Landlock's first version, but listing folders.
#define DENIED (((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1) & ~LANDLOCK_ACCESS_FS_READ_DIR)
// Debian 12's headers lack this one.
enum { TRUNCATE = 1 << 14, TRUNCATE_VERSION = 3 };

typedef struct sandbox {
    int ruleset;
    size_t count;
    char (*hidden)[PATH_MAX]; // absolute, and through no link
} sandbox;

static bool leads_to_hidden(const sandbox *self, const char *path) {
    size_t size = strlen(path);
    for (size_t i = 0; i < self->count; i++) {
        const char *hidden = self->hidden[i];
        if (strncmp(hidden, path, size) == 0 && (hidden[size] == '/' || !hidden[size])) return true;
    }
    return false;
}

// A rule is for a file under all its names.
static bool is_hidden(const sandbox *self, int file) {
    struct stat own, other;
    if (fstat(file, &own) != 0) return true;
    for (size_t i = 0; S_ISREG(own.st_mode) && i < self->count; i++)
        if (stat(self->hidden[i], &other) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino) return true;
    return false;
}

// A link is not followed, so it allows nothing that it points to.
static void allow_reading(const sandbox *self, const char *path) {
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE, open(path, O_PATH | O_NOFOLLOW)};
    if (rule.parent_fd < 0) return;
    if (!is_hidden(self, rule.parent_fd))
        syscall(SYS_landlock_add_rule, self->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

// The folder is the first `size` bytes of `path`, which end with a slash.
static void allow_entries(const sandbox *self, const char *path, int size) {
    char name[PATH_MAX + NAME_MAX];
    snprintf(name, sizeof name, "%.*s", size, path);
    DIR *folder = opendir(name);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        snprintf(name + size, sizeof name - (size_t)size, "%s", entry->d_name);
        if (!leads_to_hidden(self, name)) allow_reading(self, name);
    }
    closedir(folder);
}

// It may lie under a folder that cannot be listed.
static void allow_level(const sandbox *self, const char *level) {
    char path[PATH_MAX];
    if (!realpath(level, path)) return;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) allow_reading(self, path);
    const char *folder = dirname(path);
    if (strcmp(folder, "/") != 0 && !leads_to_hidden(self, folder)) allow_reading(self, folder);
}

static bool restrict_self(const sandbox *self, const char *level) {
    allow_level(self, level);
    if (self->count == 0) allow_reading(self, "/");
    for (size_t i = 0; i < self->count; i++)
        for (const char *slash = self->hidden[i]; slash; slash = strchr(slash + 1, '/'))
            allow_entries(self, self->hidden[i], (int)(slash + 1 - self->hidden[i]));
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_landlock_restrict_self, self->ruleset, 0) == 0;
}

bool hit_sandbox_enter(const char *level, const char *const *hidden, size_t count, hit_error *error) {
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1) return true;
    struct landlock_ruleset_attr rights = {DENIED | (version >= TRUNCATE_VERSION ? TRUNCATE : 0)};
    sandbox self = {(int)syscall(SYS_landlock_create_ruleset, &rights, sizeof rights, 0)};
    if (self.ruleset < 0) return hit_fail(error, HIT_FULL, "--hide: %s", strerror(errno));
    self.hidden = calloc(count, sizeof *self.hidden);
    // One that has no path, such as a pipe, cannot be opened again anyway.
    for (size_t i = 0; self.hidden && i < count; i++)
        self.count += realpath(hidden[i], self.hidden[self.count]) != NULL;
    bool is_confined =
        (self.hidden && restrict_self(&self, level)) || hit_fail(error, HIT_FULL, "--hide: %s", strerror(errno));
    free(self.hidden);
    close(self.ruleset);
    return is_confined;
}
