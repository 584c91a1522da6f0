#include "net/ops/credentials.h"

#include "api/operation.h"
#include "net/signals.h"
#include "protocol/token.h"
#include "system/clock.h"

#include <sys/stat.h>

static bool read_identity(const hit_options *options, hit_tls_identity **identity, hit_error *error) {
    if (!options->tls_cert) return true;
    *identity = hit_tls_identity_read(options->tls_cert, options->tls_key, error);
    return *identity != NULL;
}

// A pipe will do at the start, but to open it again could hold the loop for ever.
static bool check_rereadable(const char *path, hit_error *error) {
    struct stat file;
    return !path || stat(path, &file) != 0 || S_ISREG(file.st_mode) ||
           hit_fail(error, HIT_INVALID, "%s: is not a regular file", path);
}

static bool read_again(const hit_options *options, hit_buffer *secret, hit_tls_identity **identity, hit_error *error) {
    if (!check_rereadable(options->settings.secret_file, error) || !check_rereadable(options->tls_cert, error) ||
        !check_rereadable(options->tls_key, error))
        return false;
    if (options->settings.secret_file && !hit_secret_read(options->settings.secret_file, secret, error))
        return hit_fail_within(error, "--secret-file: ");
    return read_identity(options, identity, error);
}

static void change_secret(hit_loop *loop, hit_buffer *secret, int overlap) {
    if (hit_server_change_secret(loop->server, secret, overlap, hit_now())) {
        hit_log_notice(&loop->log, "reload: the secret is new, and the previous one is good for %d s", overlap);
    } else {
        hit_log_notice(&loop->log, "reload: the secret is as it was");
    }
}

static void reload(hit_credentials *self) {
    hit_log *log = &self->loop->log;
    hit_buffer secret = {0};
    hit_tls_identity *identity = NULL;
    hit_error error;
    self->has_failed = !read_again(self->options, &secret, &identity, &error);
    if (self->has_failed) {
        hit_log_notice(log, "reload: failed, and changed nothing: %s", error.text);
    } else if (secret.size > 0) {
        change_secret(self->loop, &secret, self->options->secret_overlap);
    } else if (!identity) {
        hit_log_notice(log, "reload: there is no secret or certificate to read");
    }
    if (identity) {
        SSL_CTX_free(self->identity);
        self->identity = identity;
        hit_log_notice(log, "reload: the certificate was read again");
    }
    hit_buffer_free(&secret);
}

static void on_signal(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    if (hit_signals_next(poll)) reload(poll->data);
}

bool hit_credentials_start(hit_credentials *credentials, hit_loop *loop, const hit_options *options, int reload_signal,
                           hit_error *error) {
    *credentials = (hit_credentials){loop, options, .signal.data = credentials};
    return read_identity(options, &credentials->identity, error) &&
           hit_signals_watch(loop->uv, &credentials->signal, reload_signal, on_signal, error);
}

void hit_credentials_stop(hit_credentials *credentials) { hit_handle_close(&credentials->signal); }

void hit_credentials_finish(hit_credentials *credentials) { SSL_CTX_free(credentials->identity); }
