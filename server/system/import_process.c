#include "system/import_process.h"

#include "base/flags.h"
#include "protocol/reader.h"
#include "system/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "hitd-level"

enum { OUTPUT_MIB = 512, READ_SIZE = 64 << 10, POLL_MS = 100, EXIT_POLL_MS = 1, NICENESS = 5 };
enum { MAP, ERRORS, CANCEL, WATCHED };

typedef struct child {
    pid_t pid;
    struct pollfd watched[WATCHED]; // a pipe's is -1 once it has ended
    hit_buffer *map;
    bool is_model;
    char errors[HIT_ERROR_TEXT_SIZE]; // the start of its standard error
    size_t errors_size;
} child;

static bool find_program(char path[PATH_MAX]) {
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - sizeof PROGRAM);
    char *slash = size > 0 ? memrchr(path, '/', (size_t)size) : NULL;
    memcpy(slash ? slash + 1 : path, PROGRAM, sizeof PROGRAM);
    return slash != NULL;
}

// Returns 0 or an errno. Unlike uv_spawn's fork, this does not stop the server while its page tables are copied.
static int spawn(pid_t *pid, char *const arguments[], int output, int errors) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!cause) cause = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (!cause) cause = posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    if (!cause)
        cause = posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1); // a game's own, if embedded
    if (!cause) cause = posix_spawnp(pid, arguments[0], &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static void confine(pid_t pid, const hit_importer *importer) {
    rlim_t seconds = (rlim_t)importer->seconds + 1;
#ifndef __SANITIZE_ADDRESS__ // the sanitizer reserves terabytes of addresses
    prlimit(pid, RLIMIT_AS, &(struct rlimit){(rlim_t)importer->memory << 20, (rlim_t)importer->memory << 20}, NULL);
#endif
    // This one still holds if the server is killed.
    prlimit(pid, RLIMIT_CPU, &(struct rlimit){seconds, seconds}, NULL);
    setpriority(PRIO_PROCESS, (id_t)pid, getpriority(PRIO_PROCESS, 0) + NICENESS);
}

static void close_pipe_end(int *end) {
    if (*end >= 0) close(*end);
    *end = -1;
}

static bool start(child *self, const hit_importer *importer, const char *path, hit_error *error) {
    char beside[PATH_MAX];
    char file[PATH_MAX + 2];
    char *program = importer->program ? (char *)importer->program : beside;
    if (!importer->program && !find_program(beside))
        return hit_fail(error, HIT_FULL, "cannot tell where " PROGRAM " lies");
    snprintf(file, sizeof file, "%s%s", path[0] == '-' ? "./" : "", path);

    enum { FIXED = 5 };
    char *arguments[FIXED + 2 * HIT_HIDDEN_FILES + 1] = {program, "pack", file, "--report",
                                                         self->is_model ? "--model" : "--level"};
    for (size_t i = 0, count = FIXED; i < HIT_HIDDEN_FILES; i++) {
        if (!importer->hidden[i]) continue;
        arguments[count++] = "--hide";
        arguments[count++] = (char *)importer->hidden[i];
    }

    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    bool has_pipes = pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0;
    int cause = has_pipes ? spawn(&self->pid, arguments, output[1], errors[1]) : errno;
    close_pipe_end(&output[1]);
    close_pipe_end(&errors[1]);
    self->watched[MAP].fd = output[0];
    self->watched[ERRORS].fd = errors[0];
    return !cause || hit_fail(error, HIT_FULL, "cannot run %s: %s", program, strerror(cause));
}

static bool read_map(child *self, hit_error *error) {
    hit_buffer *map = self->map;
    if (!hit_buffer_reserve(map, READ_SIZE)) return hit_fail_no_memory(error);
    ssize_t size = read(self->watched[MAP].fd, map->bytes + map->size, READ_SIZE);
    if (size > 0) map->size += (size_t)size;
    if (size <= 0) close_pipe_end(&self->watched[MAP].fd);
    return map->size <= (size_t)OUTPUT_MIB << 20 ||
           hit_fail(error, HIT_TOO_LARGE, "its level map is over the limit of %d MiB", OUTPUT_MIB);
}

static void read_errors(child *self) {
    char text[PIPE_BUF];
    ssize_t size = read(self->watched[ERRORS].fd, text, sizeof text);
    if (size <= 0) close_pipe_end(&self->watched[ERRORS].fd);
    for (ssize_t i = 0; i < size && self->errors_size + 1 < sizeof self->errors; i++)
        self->errors[self->errors_size++] = text[i];
}

// Reads until the program has ended, and gives its status.
static bool collect(child *self, int seconds, int *status, hit_error *error) {
    for (double deadline = hit_now() + seconds; hit_now() < deadline;) {
        bool has_pipes = self->watched[MAP].fd >= 0 || self->watched[ERRORS].fd >= 0;
        // A program that embeds the server may reap every child itself. The output alone then tells how it went.
        if (!has_pipes && waitpid(self->pid, status, WNOHANG) != 0) return true;
        if (poll(self->watched, WATCHED, has_pipes ? POLL_MS : EXIT_POLL_MS) <= 0) continue;
        if (self->watched[CANCEL].revents) return hit_fail(error, HIT_FULL, "the server is stopping");
        if (self->watched[ERRORS].revents) read_errors(self);
        if (self->watched[MAP].revents && !read_map(self, error)) return false;
    }
    return hit_fail(error, HIT_INVALID, PROGRAM " took over the limit of %d s (--level-timeout)", seconds);
}

static bool run(child *self, const hit_importer *importer, const char *path, int *status, hit_error *error) {
    if (!start(self, importer, path, error)) return false;
    confine(self->pid, importer);
    if (collect(self, importer->seconds, status, error)) return true;
    kill(-self->pid, SIGKILL);
    waitpid(self->pid, NULL, 0);
    return false;
}

static bool explain(child *self, const char *path, int status, hit_error *error) {
    static const char prefix[] = PROGRAM ": ";
    char *line = self->errors;
    line[strcspn(line, "\n")] = '\0';
    if (strncmp(line, prefix, strlen(prefix)) == 0) line += strlen(prefix);
    const char *separator = *line ? ": " : "";
    if (WIFSIGNALED(status))
        return hit_fail(error, HIT_INVALID, "%s: " PROGRAM " crashed or ran out of memory (%s)%s%s", path,
                        strsignal(WTERMSIG(status)), separator, line);
    bool has_refused = WEXITSTATUS(status) == EXIT_FAILURE || WEXITSTATUS(status) == HIT_EXIT_NO_MEMORY;
    if (has_refused && *line) return hit_fail(error, HIT_INVALID, "%s", line); // which names the file
    return hit_fail(error, HIT_INVALID, "%s: " PROGRAM " gave no level, and ended with status %d%s%s", path,
                    WEXITSTATUS(status), separator, line);
}

// Moves the first value of the output to `report`. False if nothing follows it.
static bool split_off_report(hit_buffer *output, hit_buffer *report) {
    if (output->size == 0) return false;
    hit_reader reader = {output->bytes, output->bytes + output->size};
    if (!hit_reader_skip(&reader) || reader.at == reader.end) return false;
    size_t size = (size_t)(reader.at - output->bytes);
    hit_buffer_append(report, output->bytes, size);
    hit_buffer_consume(output, size);
    return true;
}

bool hit_import_file(const hit_importer *importer, const char *path, bool is_model, hit_buffer *map, hit_buffer *report,
                     hit_error *error) {
    child self = {.watched = {{-1, POLLIN}, {-1, POLLIN}, {importer->cancel, POLLIN}}, .map = map, is_model};
    int status = 0;
    bool ended = run(&self, importer, path, &status, error);
    close_pipe_end(&self.watched[MAP].fd);
    close_pipe_end(&self.watched[ERRORS].fd);
    if (ended && status == 0 && split_off_report(map, report)) return !report->failed || hit_fail_no_memory(error);
    hit_buffer_free(map);
    if (!ended) return hit_fail_within(error, "%s: ", path);
    explain(&self, path, status, error);
    if (!WIFSIGNALED(status) && WEXITSTATUS(status) != HIT_EXIT_NO_MEMORY) return false;
    hit_error cause = *error;
    return hit_fail(error, cause.code, "%s (--level-memory is %d MiB)", cause.text, importer->memory);
}
