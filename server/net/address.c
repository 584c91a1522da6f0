#include "net/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool parse(const char *text, size_t size, hit_address *address) {
    bool bracketed = size >= 2 && text[0] == '[' && text[size - 1] == ']';
    if (bracketed) size -= 2;
    char host[INET6_ADDRSTRLEN] = {0};
    if (size >= sizeof host) return false;
    memcpy(host, text + bracketed, size);

    *address = (hit_address){.v6 = {.sin6_family = AF_INET6}};
    if (inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1) return true;
    address->v4.sin_family = AF_INET;
    const char *numbers = strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    return !bracketed && inet_pton(AF_INET, numbers, &address->v4.sin_addr) == 1;
}

bool hit_address_parse(const char *text, hit_address *address) { return parse(text, strlen(text), address); }

hit_address_text hit_address_format(const hit_address *address) {
    char host[INET6_ADDRSTRLEN];
    hit_address_text out;
    if (address->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        snprintf(out.text, sizeof out.text, "[%s]:%d", host, ntohs(address->v6.sin6_port));
    } else {
        inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host);
        snprintf(out.text, sizeof out.text, "%s:%d", host, ntohs(address->v4.sin_port));
    }
    return out;
}

hit_address hit_address_with_port(hit_address address, int port) {
    *(address.any.sa_family == AF_INET6 ? &address.v6.sin6_port : &address.v4.sin_port) = htons((uint16_t)port);
    return address;
}

bool hit_address_is_loopback(const hit_address *address) {
    if (address->any.sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool hit_address_as_v4(const hit_address *address, hit_address *v4) {
    *v4 = *address;
    if (address->any.sa_family == AF_INET) return true;
    bool loopback = hit_address_is_loopback(address);
    v4->v4 = (struct sockaddr_in){AF_INET, address->v6.sin6_port, {htonl(loopback ? INADDR_LOOPBACK : INADDR_ANY)}};
    return loopback || IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

bool hit_authority_is_loopback(const char *authority) {
    const char *colon = strrchr(authority, ':');
    bool has_port = colon && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
    hit_address address;
    return parse(authority, has_port ? (size_t)(colon - authority) : strlen(authority), &address) &&
           hit_address_is_loopback(&address);
}
