#include "net/options.h"

#include "api/server.h"
#include "net/workers/cores.h"
#include "net/workers/ray_workers.h"
#include "net/workers/world_threads.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_PORT = 65535 };

static const char usage[] = "usage: hitd [FLAGS]\n\nAn authoritative hit-detection server for multiplayer games.\n";

static void print_more_help(void) {
    puts("\nRANGES are CIDR ranges with commas between. \"private\" is loopback and the private ranges, and \"none\" "
         "is none.");
    puts("A flag that takes a value may be set by a variable instead: --tcp-port by HITD_TCP_PORT, and so on.");
}

static bool read_address(const hit_flag *flag, const char *text, hit_error *error) {
    return hit_address_parse(text, flag->value) || hit_fail(error, HIT_INVALID, "\"%s\" is not an IP address", text);
}

static bool read_networks(const hit_flag *flag, const char *text, hit_error *error) {
    return hit_networks_parse(text, flag->value, error);
}

static bool read_log_format(const hit_flag *flag, const char *text, hit_error *error) {
    bool is_json = strcmp(text, "json") == 0;
    *(hit_log_format *)flag->value = is_json ? HIT_LOG_JSON : HIT_LOG_TEXT;
    return is_json || strcmp(text, "text") == 0 || hit_fail(error, HIT_INVALID, "\"%s\" is not text or json", text);
}

// Beside a Service named hitd-http, Kubernetes gives every pod HITD_HTTP_PORT=tcp://10.0.0.1:80.
static bool is_service_link(const hit_flag *flag, const char *text) {
    return flag->most == LAST_PORT && (strncmp(text, "tcp://", 6) == 0 || strncmp(text, "udp://", 6) == 0);
}

static bool read_variables(hit_flag *flags, hit_error *error) {
    for (hit_flag *flag = flags; flag->name; flag++) {
        if (!flag->argument || flag->source[0]) continue;
        char variable[sizeof flag->source];
        snprintf(variable, sizeof variable, "HITD_%s", flag->name);
        for (char *c = variable; *c; c++) *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
        const char *text = getenv(variable);
        if (text && *text && !is_service_link(flag, text) && !hit_flag_set(flag, variable, text, error)) return false;
    }
    return true;
}

static bool read_agones_port(hit_options *options, hit_error *error) {
    hit_flag port = {"AGONES_SDK_HTTP_PORT", "N", NULL, &options->agones_port, hit_flag_int, NULL, 1, LAST_PORT};
    const char *text = getenv(port.name);
    return !text || !*text || hit_flag_set(&port, port.name, text, error);
}

static bool check_exposure(const hit_options *options, const hit_flag *bind, hit_error *error) {
    return options->settings.secret_file || hit_address_is_loopback(bind->value) ||
           hit_fail(error, HIT_INVALID,
                    "%s: without --secret-file anyone may claim any role, so the address must be loopback",
                    bind->source);
}

static bool check_together(const hit_options *options, const hit_flag *flags, hit_error *error) {
    return hit_flag_needs(flags, "tls-cert", "--", "tls-key", error) &&
           hit_flag_needs(flags, "tls-key", "--", "tls-cert", error) &&
           hit_flag_needs(flags, "metrics-bind", "--", "metrics-port", error) &&
           check_exposure(options, hit_flag_named(flags, "bind"), error) &&
           check_exposure(options, hit_flag_named(flags, "metrics-bind"), error);
}

bool hit_options_parse(int count, char **arguments, hit_options *options, hit_error *error) {
    *options = (hit_options){.metrics_port = HIT_NO_PORT, .agones_port = HIT_NO_PORT};
    options->threads = (int)fmin(hit_usable_cores("/sys/fs/cgroup", "/proc/self/cgroup"), HIT_MAX_WORLD_THREADS);
    hit_flag flags[] = {
        {"bind", "ADDR", "address to listen on; loopback unless there is a secret", &options->bind, read_address,
         "127.0.0.1"},
        {"tcp-port", "N", "port for TCP; 0 picks a free one", &options->tcp_port, hit_flag_int, "7777", 0, LAST_PORT},
        {"udp-port", "N", "port for UDP (ENet)", &options->udp_port, hit_flag_int, "7777", 0, LAST_PORT},
        {"http-port", "N", "port for HTTP, with WebSocket at /ws", &options->http_port, hit_flag_int, "7780", 0,
         LAST_PORT},
        {"metrics-port", "N", "port for /metrics, which then leaves the HTTP port", &options->metrics_port,
         hit_flag_int, NULL, 0, LAST_PORT},
        {"metrics-bind", "ADDR", "address for that port", &options->metrics_bind, read_address, "127.0.0.1"},
        HIT_SETTINGS_FLAGS(&options->settings),
        {"secret-overlap", "SECONDS", "life of the previous secret after SIGHUP", &options->secret_overlap,
         hit_flag_int, "3600", 0, HIT_LONGEST_WAIT},
        {"plaintext-from", "RANGES", "who may send any token unencrypted", &options->plaintext_from, read_networks,
         "private"},
        {"internal", "RANGES", "who may read /metrics, and has no --address-limit", &options->internal, read_networks,
         "private"},
        {"address-limit", "N", "connections from one address; a quarter before hello", &options->address_limit,
         hit_flag_int, "256", 4, HIT_MAX_CONNECTIONS},
        {"tls-cert", "FILE", "certificate chain (PEM), for the HTTP port and for TCP", &options->tls_cert,
         hit_flag_nonempty},
        {"tls-key", "FILE", "its private key (PEM)", &options->tls_key, hit_flag_nonempty},
        {"log-format", "NAME", "text or json", &options->log_format, read_log_format, "text"},
        {"drain", "SECONDS", "time that running worlds get to end after SIGTERM", &options->drain, hit_flag_int, "0", 0,
         HIT_LONGEST_WAIT},
        {"allocation-timeout", "SECONDS", "under Agones, the wait for a world", &options->allocation_timeout,
         hit_flag_int, "120", 1, HIT_LONGEST_TIMEOUT},
        {"threads", "N", "threads for worlds (the cores that it may use)", &options->threads, hit_flag_int, NULL, 1,
         HIT_MAX_WORLD_THREADS},
        {"batch-threads", "N", "threads for large batches of rays; 0 uses the world's own", &options->batch_threads,
         hit_flag_int, "2", 0, HIT_MAX_RAY_WORKERS},
        {0},
    };
    if (!hit_flags_read(&(hit_program){"hitd", usage, flags, print_more_help}, count, arguments, error)) return false;
    if (*arguments) return hit_fail(error, HIT_INVALID, "%s: is not a flag; see --help", *arguments);
    if (!read_variables(flags, error) || !read_agones_port(options, error)) return false;
    options->settings.importer.hidden[HIT_HIDDEN_TLS_KEY] = options->tls_key;
    return hit_settings_finish(&options->settings, flags, "--", error) && check_together(options, flags, error);
}
