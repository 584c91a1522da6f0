// libwebsockets runs a handshake whenever its socket is readable. One that must wait is told that nothing has come.
#include "net/handshakes.h"

#include "net/clock.h"
#include "net/hub.h"

enum { CALLED_A_TURN = 8 };
static const double TURN_SECONDS = 0.0005; // after which no further one begins

// It cannot be done as a handshake is put off, since libwebsockets then asks to read again.
static void stop_polling_latest(hit_handshakes *all) {
    if (all->latest) lws_rx_flow_control(all->latest->wsi, false);
    all->latest = NULL;
}

static void begin_turn(uv_idle_t *handle) {
    hit_handshakes *all = handle->data;
    all->turn_ends = 0;
    stop_polling_latest(all);
    for (int i = 0; i < CALLED_A_TURN && !TAILQ_EMPTY(&all->queue); i++) {
        hit_handshake *next = TAILQ_FIRST(&all->queue);
        hit_handshake_forget(next);
        next->is_called = true;
        lws_rx_flow_control(next->wsi, true);
    }
    if (TAILQ_EMPTY(&all->queue)) uv_idle_stop(handle);
}

static void put_off(hit_handshake *self) {
    hit_handshakes *all = self->all;
    stop_polling_latest(all);
    all->latest = self;
    self->waits = true;
    if (self->is_called) {
        TAILQ_INSERT_HEAD(&all->queue, self, place);
    } else {
        TAILQ_INSERT_TAIL(&all->queue, self, place);
    }
}

static bool may_read(hit_handshake *self) {
    if (!self || self->waits) return false;
    hit_handshakes *all = self->all;
    double now = hit_now();
    if (all->turn_ends == 0) all->turn_ends = now + TURN_SECONDS;
    uv_idle_start(&all->turn, begin_turn);
    if (now > all->turn_ends || !(self->is_called || TAILQ_EMPTY(&all->queue))) put_off(self);
    return !self->waits;
}

static long on_io(BIO *bio, int operation, const char *bytes, size_t size, int number, long wide, int result,
                  size_t *done) {
    (void)bytes, (void)size, (void)number, (void)wide, (void)done;
    if (operation != BIO_CB_READ || may_read((hit_handshake *)BIO_get_callback_arg(bio))) return result;
    BIO_set_retry_read(bio);
    return -1;
}

static void on_progress(const SSL *connection, int step, int result) {
    (void)result;
    if (step & SSL_CB_HANDSHAKE_START) BIO_set_callback_ex(SSL_get_rbio(connection), on_io);
    if (step & SSL_CB_HANDSHAKE_DONE) BIO_set_callback_ex(SSL_get_rbio(connection), NULL);
}

void hit_handshakes_start(hit_handshakes *all, uv_loop_t *loop, SSL_CTX *context) {
    TAILQ_INIT(&all->queue);
    uv_idle_init(loop, &all->turn);
    all->turn.data = all;
    SSL_CTX_set_info_callback(context, on_progress);
}

void hit_handshakes_stop(hit_handshakes *all) { hit_handle_close(&all->turn); }

void hit_handshake_begin(hit_handshake *self, hit_handshakes *all, struct lws *wsi) {
    *self = (hit_handshake){all, wsi};
    BIO_set_callback_arg(SSL_get_rbio(lws_get_ssl(wsi)), (char *)self);
}

void hit_handshake_forget(hit_handshake *self) {
    if (!self->waits) return;
    self->waits = false;
    TAILQ_REMOVE(&self->all->queue, self, place);
    if (self->all->latest == self) self->all->latest = NULL;
}
