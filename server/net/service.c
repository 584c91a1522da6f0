#include "net/service.h"

#include "net/http/http.h"
#include "net/ops/drain.h"
#include "net/ops/heap.h"
#include "net/transport/encryption.h"
#include "net/transport/tcp.h"
#include "net/transport/udp.h"
#include "net/workers/loader.h"
#include "net/workers/ray_workers.h"
#include "net/workers/record_writer.h"
#include "net/workers/world_threads.h"

#include <stdlib.h>

typedef struct service {
    uv_loop_t uv;
    hit_loop loop;
    hit_loader loader;
    hit_ray_workers workers;
    hit_world_threads *threads;
    hit_record_writer *record_writer; // or NULL
    hit_tcp tcp;
    hit_udp udp;
    hit_http http, metrics_http;
    hit_credentials credentials;
    hit_metrics metrics;
    hit_drain drain;
    hit_heap heap;
    hit_agones agones;
} service;

static void load_level(void *context, hit_level_job *job) { hit_loader_load(&((service *)context)->loader, job); }

static void cast_rays(void *context, hit_ray_job *job) { hit_ray_workers_cast(&((service *)context)->workers, job); }

static void run_turn(void *context, hit_turn *turn) { hit_world_threads_run(((service *)context)->threads, turn); }

static void wake(void *context, void *link) {
    (void)context;
    hit_loop_wake(link);
}

static void log_line(void *context, const char *line) { hit_log_line(&((service *)context)->loop.log, "%s", line); }

static hit_usage read_usage(void *context) {
    (void)context;
    return hit_process_usage();
}

static hit_record_queue *open_recording(void *context, const char *world) {
    return hit_record_writer_open(((service *)context)->record_writer, world);
}

static bool create_server(service *self, const hit_options *options, hit_inputs *inputs, hit_error *error) {
    const hit_settings *settings = &options->settings;
    hit_server_callbacks callbacks = {self,
                                      load_level,
                                      wake,
                                      log_line,
                                      .usage = read_usage,
                                      settings->record ? open_recording : NULL,
                                      options->batch_threads > 0 ? cast_rays : NULL,
                                      run_turn};
    if (settings->record && !(self->record_writer = hit_record_writer_start(&self->uv, settings, &callbacks, error)))
        return hit_fail_within(error, "--record: ");
    hit_server *server = hit_inputs_create_server(settings, inputs, callbacks, error);
    hit_inputs_free(inputs);
    if (server) hit_loop_start(&self->loop, &self->uv, server);
    return server != NULL;
}

static bool start_udp(service *self, const hit_options *options, hit_error *error) {
    hit_address address = hit_address_with_port(options->bind, options->udp_port);
    hit_address v4;
    if (hit_address_as_v4(&address, &v4)) return hit_udp_start(&self->udp, &self->loop, &v4, error);
    hit_log_line(&self->loop.log, "udp: is off, since ENet cannot listen on an IPv6 address");
    return true;
}

static bool start_http(service *self, const hit_options *options, hit_error *error) {
    self->metrics = (hit_metrics){&self->loop, &self->credentials, options->threads};
    bool has_metrics_port = options->metrics_port != HIT_NO_PORT;
    hit_http_def def = {
        hit_address_with_port(options->bind, options->http_port),
        {HIT_SERVES_CLIENTS | (has_metrics_port ? 0 : HIT_SERVES_INTERNAL_METRICS), !options->settings.secret_file,
         &self->metrics},
        options->tls_cert ? &self->credentials.identity : NULL,
    };
    if (!hit_http_start(&self->http, &self->loop, &def, error)) return hit_fail_within(error, "--http-port: ");
    if (!has_metrics_port) return true;
    def = (hit_http_def){hit_address_with_port(options->metrics_bind, options->metrics_port),
                         {HIT_SERVES_METRICS, !options->settings.secret_file, &self->metrics}};
    return hit_http_start(&self->metrics_http, &self->loop, &def, error) || hit_fail_within(error, "--metrics-port: ");
}

static bool start_transports(service *self, const hit_options *options, hit_error *error) {
    self->loop.admission = (hit_admission){options->plaintext_from, options->internal, (size_t)options->address_limit};
    if (options->settings.secret_file || options->tls_cert) {
        self->loop.tls = hit_encryption_context(options->tls_cert ? &self->credentials.identity : NULL);
        if (!self->loop.tls) return hit_fail(error, HIT_FULL, "OpenSSL could not start");
    }
    hit_address tcp = hit_address_with_port(options->bind, options->tcp_port);
    return hit_tcp_start(&self->tcp, &self->loop, &tcp, error) && start_udp(self, options, error) &&
           start_http(self, options, error);
}

static bool start_agones(service *self, const hit_options *options, hit_error *error) {
    return options->agones_port == HIT_NO_PORT ||
           hit_agones_start(&self->agones, &self->loop, self->http.context, options->agones_port,
                            options->allocation_timeout, error);
}

static void print_ready_line(const service *self) {
    printf("hitd ready tcp=%s", hit_address_format(&self->tcp.listener.address).text);
    if (self->udp.host) printf(" udp=%s", hit_address_format(&self->udp.address).text);
    printf(" http=%s", hit_address_format(&self->http.listener.address).text);
    if (self->metrics_http.loop) printf(" metrics=%s", hit_address_format(&self->metrics_http.listener.address).text);
    putchar('\n');
    fflush(stdout);
}

static void shut_down(service *self, bool has_served) {
    hit_drain_stop(&self->drain);
    hit_heap_stop(&self->heap);
    hit_agones_stop(&self->agones);
    hit_credentials_stop(&self->credentials);
    hit_loader_stop(&self->loader);
    hit_tcp_stop(&self->tcp);
    hit_udp_stop(&self->udp);
    hit_http_stop(&self->http);
    hit_http_stop(&self->metrics_http);
    hit_record_writer_stop(self->record_writer);
    hit_loop_stop(&self->loop);
    hit_world_threads_stop(self->threads);
    uv_run(&self->uv, UV_RUN_DEFAULT); // until the handles have closed and the loads and batches have ended
    hit_http_finish(&self->http);
    hit_http_finish(&self->metrics_http);
    hit_metrics_free(&self->metrics);
    SSL_CTX_free(self->loop.tls);
    hit_credentials_finish(&self->credentials);
    hit_loader_finish(&self->loader);
    if (self->loop.server) hit_server_destroy(self->loop.server);
    hit_record_writer_finish(self->record_writer, has_served);
    hit_log_flush(&self->loop.log);
    uv_loop_close(&self->uv);
}

bool hit_service_run(const hit_options *options, hit_inputs *inputs, hit_signals signals, hit_error *error) {
    service *self = calloc(1, sizeof *self);
    if (!self) return hit_fail_no_memory(error);
    int status = uv_loop_init(&self->uv);
    if (status != 0) {
        free(self);
        return hit_fail(error, HIT_FULL, "cannot start the event loop: %s", uv_strerror(status));
    }
    self->loop.log.format = options->log_format;
    bool started = hit_ray_workers_start(&self->workers, &self->loop, options->batch_threads, error) &&
                   create_server(self, options, inputs, error) &&
                   (self->threads = hit_world_threads_start(&self->loop, options->threads, error)) &&
                   hit_drain_start(&self->drain, &self->loop, &self->agones, options->drain, signals.stop, error) &&
                   hit_credentials_start(&self->credentials, &self->loop, options, signals.reload, error) &&
                   hit_loader_start(&self->loader, &self->loop, &options->settings, error) &&
                   start_transports(self, options, error) && start_agones(self, options, error);
    if (started) {
        print_ready_line(self);
        hit_heap_start(&self->heap, &self->loop);
        uv_run(&self->uv, UV_RUN_DEFAULT);
    }
    shut_down(self, started);
    free(self);
    return started;
}
