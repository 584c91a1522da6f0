// hitd: reads its flags and files, and serves until it is told to stop.
#include "api/server.h"
#include "base/flags.h"
#include "net/service.h"
#include "protocol/json.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { OPEN_FILES = 2 * HIT_MAX_CONNECTIONS };

// Were one of these closed, a client's socket would take its number and be sent the log.
static void open_standard_streams(void) {
    int descriptor = 0;
    while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/dev/null", O_RDWR);
    if (descriptor >= 0) close(descriptor);
}

// The usual limit is too low for our connections, and libwebsockets makes tables as large as a container's.
static void set_open_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max < OPEN_FILES ? limit.rlim_max : OPEN_FILES;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool run(const hit_options *options, hit_inputs *inputs, hit_error *error) {
    hit_settings settings = options->settings;
    hit_signals signals;
    if (!hit_inputs_read(&settings, inputs, error) || !hit_signals_take(&signals, error)) return false;
    settings.importer.cancel = signals.stop;
    if (hit_inputs_import(&settings, inputs, error)) return hit_service_run(options, inputs, signals, error);
    return poll(&(struct pollfd){signals.stop, POLLIN}, 1, 0) == 1; // being stopped while importing is no failure
}

static int fail(const hit_options *options, const hit_error *error, int status) {
    if (options->log_format == HIT_LOG_JSON) {
        hit_log_notice(&(hit_log){HIT_LOG_JSON}, "%s", error->text);
    } else {
        fprintf(stderr, "hitd: %s\n", error->text);
    }
    return status;
}

int main(int count, char **arguments) {
    hit_options options;
    hit_error error;
    if (!hit_options_parse(count, arguments, &options, &error)) return fail(&options, &error, HIT_EXIT_USAGE);

    open_standard_streams();
    set_open_file_limit();
    hit_json_abort_on_no_memory();
    hit_inputs inputs = {0};
    bool ran = run(&options, &inputs, &error);
    hit_inputs_free(&inputs);
    return ran ? EXIT_SUCCESS : fail(&options, &error, EXIT_FAILURE);
}
