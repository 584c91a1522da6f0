#include "net/porch.h"

#include "net/hub.h"
#include "protocol/array.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BYTES_PER_ROOM = 1024 };

// Events name a socket and not its guest, since one may still come after the guest has gone.
static void *guest_at(const hit_porch *porch, int socket) {
    return (size_t)socket < HIT_COUNT(void *, porch->guests) ? HIT_ITEMS(void *, porch->guests)[socket] : NULL;
}

static bool is_inside(const hit_porch *porch, int socket) {
    for (int i = 0; i < porch->inside_count; i++)
        if (porch->inside[i] == socket) return true;
    return false;
}

static void take_turn(uv_idle_t *handle) {
    hit_porch *porch = handle->data;
    while (porch->inside_count > 0) {
        void *guest = guest_at(porch, porch->inside[--porch->inside_count]);
        if (guest) porch->host.let_out(guest);
    }
    // Asked for one at a time, epoll goes round all that are ready.
    struct epoll_event event;
    for (int room = HIT_PORCH_ROOM; room > 0 && epoll_wait(porch->epoll, &event, 1, 0) == 1;) {
        int socket = event.data.fd, unread = 0;
        if (is_inside(porch, socket)) break;
        porch->inside[porch->inside_count++] = socket;
        ioctl(socket, FIONREAD, &unread);
        void *guest = guest_at(porch, socket);
        room -= 1 + unread / BYTES_PER_ROOM + (guest ? porch->host.let_in(guest) : 0);
    }
    if (porch->inside_count == 0) uv_idle_stop(handle);
}

static void on_knock(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    uv_idle_start(&((hit_porch *)poll->data)->turn, take_turn);
}

bool hit_porch_start(hit_porch *porch, uv_loop_t *loop, hit_porch_host host) {
    porch->host = host;
    porch->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (porch->epoll < 0) return false;
    if (uv_poll_init(loop, &porch->knock, porch->epoll) != 0) {
        close(porch->epoll);
        return false;
    }
    uv_idle_init(loop, &porch->turn);
    porch->knock.data = porch->turn.data = porch;
    uv_poll_start(&porch->knock, UV_READABLE, on_knock);
    return true;
}

void hit_porch_stop(hit_porch *porch) {
    if (!porch->knock.data) return;
    hit_handle_close(&porch->knock);
    hit_handle_close(&porch->turn);
    close(porch->epoll);
    hit_buffer_free(&porch->guests);
}

bool hit_porch_enter(hit_porch *porch, int socket, void *guest) {
    void **place = hit_array_reach(&porch->guests, (size_t)socket, sizeof guest);
    porch->guests.failed = false; // the next may find memory
    if (!place || epoll_ctl(porch->epoll, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.fd = socket}}) != 0)
        return false;
    *place = guest;
    return true;
}

void hit_porch_leave(hit_porch *porch, int socket, const void *guest) {
    if (guest_at(porch, socket) != guest) return;
    HIT_ITEMS(void *, porch->guests)[socket] = NULL;
    epoll_ctl(porch->epoll, EPOLL_CTL_DEL, socket, NULL);
}
