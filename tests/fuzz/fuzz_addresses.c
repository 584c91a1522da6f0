// A server's address as the C client reads it, and the ranges of hitd's flags.
#include "fuzz.h"

#include "client/address.h"
#include "net/address.h"

#include <stdio.h>

static bool try_address(const char *text) {
    hitd_address address, again;
    hitd_error error;
    if (!hitd_address_parse(text, "tcp", &address, &error)) return false;
    REQUIRE(address.port > 0 && address.path[0] == '/');
    REQUIRE(!strpbrk(address.authority, " \r\n") && !strpbrk(address.path, " \r\n"));
    char written[2 * sizeof address];
    snprintf(written, sizeof written, "%s://[%s]:%d%s", hitd_scheme_name(address.transport, address.by_certificate),
             address.host, address.port, address.transport == HITD_WEBSOCKET ? address.path : "");
    if (strchr(address.host, ']')) return true; // no resolver knows it
    REQUIRE(hitd_address_parse(written, "udp", &again, &error));
    REQUIRE(again.transport == address.transport && again.by_certificate == address.by_certificate);
    REQUIRE(strcmp(again.authority, address.authority) == 0 && strcmp(again.path, address.path) == 0);
    return true;
}

static bool try_ranges(const char *text) {
    hit_networks networks;
    hit_error error;
    if (!hit_networks_parse(text, &networks, &error)) return fuzz_refused(&error);
    for (size_t i = 0; i < networks.count; i++)
        REQUIRE(networks.items[i].bits <= 128 && hit_networks_hold(&networks, networks.items[i].first));
    return true;
}

bool fuzz_try(hit_bytes input) {
    bool is_address = fuzz_choose(&input, 2) == 0;
    char *text = strndup(input.size > 0 ? input.bytes : "", input.size);
    REQUIRE(text);
    bool is_accepted = is_address ? try_address(text) : try_ranges(text);
    free(text);
    return is_accepted;
}

static void sow(char kind, const char *text) {
    hit_buffer seed = {0};
    hit_buffer_append(&seed, &kind, 1);
    fuzz_append_text(&seed, text);
    fuzz_sow(&seed);
}

void fuzz_make_seeds(void) {
    sow(0, "localhost");
    sow(0, "udp://192.0.2.1:7777");
    sow(0, "wss://[2001:db8::1]:443/game/ws");
    sow(1, "none");
    sow(1, "private, 100.64.0.0/10,2001:db8::/32,203.0.113.7");
}
