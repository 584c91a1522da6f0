// hitd's command line, and the HITD_ variables that stand in for its flags.
#pragma once

#include "base/error.h"
#include "net/address.h"
#include "net/log.h"
#include "system/settings.h"

enum { HIT_NO_PORT = -1 };

// A file that was not given is NULL.
typedef struct hit_options {
    hit_settings settings;
    hit_address bind, metrics_bind;
    int tcp_port, udp_port, http_port;
    int metrics_port, agones_port; // or HIT_NO_PORT
    const char *tls_cert, *tls_key;
    hit_networks plaintext_from, internal;
    int address_limit;
    int secret_overlap, drain, allocation_timeout; // seconds
    int threads, batch_threads;
    hit_log_format log_format;
} hit_options;

// Borrows the arguments' text. An error names the flag or variable. --help and --version end the process.
bool hit_options_parse(int count, char **arguments, hit_options *options, hit_error *error);
