#include "net/routes.h"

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

static hit_http_reply health(const hit_http_request *request) {
    (void)request;
    return text_reply(200, "ok\n");
}

static const struct route {
    const char *path;
    hit_http_reply (*answer)(const hit_http_request *request);
} routes[] = {
    {"/ws", websocket},
    {"/healthz", health},
    {0},
};

// Origin gives away a page from elsewhere, and Host one whose name was made to resolve to this machine.
static bool is_local(const hit_http_request *request) {
    if (!request->host || !hit_authority_is_loopback(request->host)) return false;
    if (!request->origin) return true;
    const char *scheme_end = strstr(request->origin, "://");
    return scheme_end && hit_authority_is_loopback(scheme_end + strlen("://"));
}

hit_http_reply hit_http_route(const hit_http_request *request, bool local_only) {
    if (local_only && !is_local(request))
        return text_reply(403, "Without --secret-file, Host and Origin must be loopback addresses or localhost.\n");
    if (!request->is_get) return text_reply(501, "Only GET is served.\n");
    for (const struct route *route = routes; route->path; route++)
        if (strcmp(route->path, request->path) == 0) return route->answer(request);
    for (const hit_viewer_file *file = hit_viewer_files; file->path; file++)
        if (strcmp(file->path, request->path) == 0)
            return (hit_http_reply){200, file->content_type, (const char *)file->bytes, file->size, .is_static = true};
    return text_reply(404, "There is nothing at this path.\n");
}
