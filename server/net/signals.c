#include "net/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool fail_to_watch(int cause, hit_error *error) {
    return hit_fail(error, HIT_FULL, "cannot watch for signals: %s", strerror(cause));
}

// `numbers` ends with 0.
static bool redirect(const int *numbers, int *descriptor, hit_error *error) {
    sigset_t set;
    sigemptyset(&set);
    while (*numbers) sigaddset(&set, *numbers++);
    sigprocmask(SIG_BLOCK, &set, NULL);
    *descriptor = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return *descriptor >= 0 || fail_to_watch(errno, error);
}

bool hit_signals_take(hit_signals *signals, hit_error *error) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // a recording that passes the limit on a file's size only fails to be written
    signal(SIGCHLD, SIG_DFL); // if it came to us ignored, an importer's status would be lost
    return redirect((const int[]){SIGTERM, SIGINT, 0}, &signals->stop, error) &&
           redirect((const int[]){SIGHUP, 0}, &signals->reload, error);
}

bool hit_signals_watch(uv_loop_t *loop, uv_poll_t *poll, int descriptor, uv_poll_cb on_signal, hit_error *error) {
    int status = uv_poll_init(loop, poll, descriptor);
    if (status != 0) return fail_to_watch(-status, error);
    uv_poll_start(poll, UV_READABLE, on_signal);
    return true;
}

int hit_signals_next(const uv_poll_t *poll) {
    int descriptor;
    struct signalfd_siginfo pending;
    if (uv_fileno((const uv_handle_t *)poll, &descriptor) != 0) return 0;
    return read(descriptor, &pending, sizeof pending) == sizeof pending ? (int)pending.ssi_signo : 0;
}
