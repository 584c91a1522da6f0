#include "client/address.h"

#include "client/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint16_t port;
} schemes[] = {[HITD_TCP] = {"tcp", 7777}, [HITD_UDP] = {"udp", 7777}, [HITD_WEBSOCKET] = {"ws", 7780}};

const char *hitd_transport_name(hitd_transport transport) { return schemes[transport].name; }

static bool read_scheme(const char **text, hitd_transport *transport) {
    const char *end = strstr(*text, "://");
    if (!end) return true;
    for (hitd_transport known = HITD_TCP; known <= HITD_WEBSOCKET; known++) {
        size_t length = strlen(schemes[known].name);
        if (*text + length != end || strncmp(*text, schemes[known].name, length) != 0) continue;
        *transport = known;
        *text = end + strlen("://");
        return true;
    }
    return false;
}

static bool read_host(const char **text, hitd_address *address) {
    bool bracketed = **text == '[';
    const char *host = *text + bracketed;
    size_t length = strcspn(host, bracketed ? "]" : ":/");
    if (length == 0 || length >= sizeof address->host || (bracketed && host[length] != ']')) return false;
    memcpy(address->host, host, length);
    *text = host + length + bracketed;
    return true;
}

static bool read_port(const char **text, hitd_address *address) {
    address->port = schemes[address->transport].port;
    if (**text != ':') return true;
    const char *digits = *text + 1;
    *text = digits + strspn(digits, "0123456789");
    long port = *text == digits ? 0 : strtol(digits, NULL, 10);
    address->port = (uint16_t)port;
    return port >= 1 && port <= UINT16_MAX;
}

// Host and path go into an HTTP request, where white space would begin something else.
static bool is_one_word(const char *text) {
    for (; *text; text++)
        if ((unsigned char)*text <= ' ') return false;
    return true;
}

bool hitd_address_parse(const char *text, hitd_transport fallback, hitd_address *address, hitd_error *error) {
    *address = (hitd_address){.transport = fallback};
    const char *rest = text;
    if (!read_scheme(&rest, &address->transport))
        return hitd_fail(error, HITD_ERROR_USAGE, "address: the scheme of \"%s\" is not tcp, udp or ws", text);
    if (!is_one_word(text) || !read_host(&rest, address) || !read_port(&rest, address) ||
        (*rest && (*rest != '/' || address->transport != HITD_WEBSOCKET)) || strlen(rest) >= sizeof address->path)
        return hitd_fail(error, HITD_ERROR_USAGE, "address: \"%s\" is not HOST[:PORT], with a port from 1 to 65535",
                         text);
    snprintf(address->path, sizeof address->path, "%s", strlen(rest) > 1 ? rest : "/ws");
    snprintf(address->authority, sizeof address->authority, strchr(address->host, ':') ? "[%s]:%d" : "%s:%d",
             address->host, address->port);
    return true;
}
