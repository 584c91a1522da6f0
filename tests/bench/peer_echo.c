#include "peer_echo.h"

#include <string.h>
#include <unistd.h>
#include <uv.h>

typedef struct echo_server {
    uv_tcp_t stream;
    char input[64 << 10];
} echo_server;

typedef struct queued {
    uv_write_t request;
    char bytes[];
} queued;

static void lend_buffer(uv_handle_t *stream, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    echo_server *self = (echo_server *)stream;
    *buffer = uv_buf_init(self->input, sizeof self->input);
}

static void free_queued(uv_write_t *request, int status) {
    (void)status;
    free(request);
}

// Only what the socket does not take at once is copied.
static void echo(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    if (size < 0) uv_stop(stream->loop);
    if (size <= 0) return;
    int sent = uv_try_write(stream, &(uv_buf_t){buffer->base, (size_t)size}, 1);
    size_t left = (size_t)(sent > 0 ? size - sent : size);
    if (left == 0) return;
    queued *rest = test_allocate(1, sizeof *rest + left);
    memcpy(rest->bytes, buffer->base + size - left, left);
    uv_write(&rest->request, stream, &(uv_buf_t){rest->bytes, left}, 1, free_queued);
}

_Noreturn static void serve(int socket) {
    uv_loop_t loop;
    echo_server self;
    if (uv_loop_init(&loop) != 0 || uv_tcp_init(&loop, &self.stream) != 0 || uv_tcp_open(&self.stream, socket) != 0)
        _exit(EXIT_FAILURE);
    uv_tcp_nodelay(&self.stream, true);
    uv_read_start((uv_stream_t *)&self.stream, lend_buffer, echo);
    uv_run(&loop, UV_RUN_DEFAULT);
    _exit(EXIT_SUCCESS);
}

peer_echo peer_echo_start(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        bench_fail("the echo cannot listen");
    peer_echo self = {.port = ntohs(address.sin_port)};
    self.process = bench_fork(&self.clock);
    if (self.process == 0) serve(accept(listener, NULL, NULL));
    close(listener);
    return self;
}
