// The swarm's bad network, on real sockets.
#include "swarm/network.h"

#include <string.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { PATIENCE_MS = 10000 };

static int open_socket(struct sockaddr_in *address) {
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int opened = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    assert_int_equal(bind(opened, (struct sockaddr *)address, sizeof *address), 0);
    assert_int_equal(getsockname(opened, (struct sockaddr *)address, &(socklen_t){sizeof *address}), 0);
    return opened;
}

static void send_text(int from, const char *text, const struct sockaddr_in *to) {
    assert_int_equal(sendto(from, text, strlen(text), 0, (const struct sockaddr *)to, sizeof *to), strlen(text));
}

// Returns its sender.
static struct sockaddr_in expect_text(uv_loop_t *loop, int at, const char *text) {
    char heard[32] = "";
    struct sockaddr_in sender = {0};
    for (int waited = 0; waited < PATIENCE_MS && !heard[0]; waited++) {
        uv_run(loop, UV_RUN_NOWAIT);
        if (recvfrom(at, heard, sizeof heard - 1, 0, (struct sockaddr *)&sender, &(socklen_t){sizeof sender}) < 0)
            usleep(1000);
    }
    assert_string_equal(heard, text);
    return sender;
}

static void a_datagram_for_the_last_owner_of_its_port_does_not_capture_it(void **state) {
    (void)state;
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    struct sockaddr_in server_address, address;
    int server = open_socket(&server_address), player = open_socket(&address), port;
    hitd_error error;
    relay *between =
        relay_open(&loop, &(conditions){0.002}, false, (struct sockaddr *)&server_address, 1, &port, &error);
    assert_non_null(between);
    address.sin_port = htons((uint16_t)port);

    send_text(server, "\x80\x01 stale", &address);
    send_text(player, "\x8f\xff connect", &address);
    struct sockaddr_in far_side = expect_text(&loop, server, "\x8f\xff connect");
    send_text(server, "welcome", &far_side);
    expect_text(&loop, player, "welcome");

    relay_close(between);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    close(server);
    close(player);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_datagram_for_the_last_owner_of_its_port_does_not_capture_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
