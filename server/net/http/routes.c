#include "net/http/routes.h"

#include "api/operation.h"
#include "net/address.h"
#include "viewer/files.h"

#include <string.h>

static hit_http_reply text_reply(unsigned status, const char *text) {
    return (hit_http_reply){status, "text/plain; charset=utf-8", text, strlen(text)};
}

static hit_http_reply websocket(const hit_http_request *request) {
    if (!request->wants_websocket) return text_reply(426, "This path takes a WebSocket.\n");
    return (hit_http_reply){HIT_HTTP_UPGRADE};
}

static hit_http_reply readiness(const hit_server *server) {
    return hit_server_stats(server).is_draining ? text_reply(503, "draining\n") : text_reply(200, "ok\n");
}

static hit_http_reply scrape(hit_metrics *metrics) {
    const hit_buffer *text = hit_metrics_write(metrics);
    if (text->failed) return text_reply(503, "The server has run out of memory.\n");
    return (hit_http_reply){200, HIT_METRICS_CONTENT_TYPE, text->bytes, text->size};
}

static bool is_for(const hit_http_request *request, const char *path) { return strcmp(request->path, path) == 0; }

// Origin shows a cross-site request, and Host shows DNS rebinding.
static bool is_local(const hit_http_request *request) {
    if (!request->host || !hit_authority_is_loopback(request->host)) return false;
    if (!request->origin) return true;
    const char *scheme_end = strstr(request->origin, "://");
    return scheme_end && hit_authority_is_loopback(scheme_end + strlen("://"));
}

hit_http_reply hit_http_route(const hit_http_site *site, const hit_http_request *request) {
    if (site->local_only && !is_local(request))
        return text_reply(403, "Without --secret-file, Host and Origin must be loopback addresses or localhost.\n");
    if (!request->path) return text_reply(501, "Only GET and HEAD are served.\n");
    if (is_for(request, "/healthz")) return text_reply(200, "ok\n");
    if (is_for(request, "/readyz")) return readiness(site->metrics->loop->server);
    if (site->parts & HIT_SERVES_METRICS && is_for(request, "/metrics")) return scrape(site->metrics);
    if (site->parts & HIT_SERVES_INTERNAL_METRICS && is_for(request, "/metrics"))
        return request->is_internal
                   ? scrape(site->metrics)
                   : text_reply(403,
                                "Metrics here are only for the addresses of --internal, and not through a proxy.\n");
    if (site->parts & HIT_SERVES_CLIENTS) {
        if (is_for(request, "/ws")) return websocket(request);
        for (const hit_viewer_file *file = hit_viewer_files; file->path; file++)
            if (is_for(request, file->path))
                return (hit_http_reply){200, file->content_type, (const char *)file->bytes, file->size,
                                        .is_static = true};
    }
    return text_reply(404, "There is nothing at this path.\n");
}
