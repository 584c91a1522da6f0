#include "system.h"

#include "protocol/networks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET native_socket;
enum { SEND_FLAGS = 0 };

double hitd_system_now(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

static void start_sockets(void) { WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}); }
static void stop_sockets(void) { WSACleanup(); }
static void close_socket(native_socket handle) { closesocket(handle); }
static bool unblock(native_socket handle) { return ioctlsocket(handle, FIONBIO, &(u_long){1}) == 0; }
static int poll(struct pollfd *watched, ULONG count, int wait) { return WSAPoll(watched, count, wait); }
static int last_error(void) { return WSAGetLastError(); }
static bool means_later(int code) { return code == WSAEWOULDBLOCK; }

static void describe(int code, char *text, size_t size) {
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    if (!FormatMessageA(flags, NULL, code, 0, text, size, NULL)) snprintf(text, size, "socket error %d", code);
}
#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

typedef int native_socket;
enum { SEND_FLAGS = MSG_NOSIGNAL };

double hitd_system_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void start_sockets(void) {}
static void stop_sockets(void) {}
static void close_socket(native_socket handle) { close(handle); }
static int last_error(void) { return errno; }
static bool means_later(int code) { return code == EAGAIN || code == EINPROGRESS || code == EINTR; }
static void describe(int code, char *text, size_t size) { snprintf(text, size, "%s", strerror(code)); }

static bool unblock(native_socket handle) {
    return fcntl(handle, F_SETFL, O_NONBLOCK) == 0 && fcntl(handle, F_SETFD, FD_CLOEXEC) == 0;
}
#endif

enum { LONGEST_TRANSFER = 1 << 30 }; // Windows counts bytes in an int

bool hitd_socket_prepare(intptr_t socket) { return unblock((native_socket)socket); }

static native_socket native(const hitd_tcp *tcp) { return (native_socket)tcp->socket; }

static void disconnect(hitd_tcp *tcp) {
    if (tcp->socket != HITD_NO_SOCKET) close_socket(native(tcp));
    tcp->socket = HITD_NO_SOCKET;
}

bool hitd_tcp_dial(hitd_tcp *tcp) {
    while (tcp->untried) {
        const struct addrinfo *address = tcp->untried;
        tcp->untried = address->ai_next;
        disconnect(tcp);
        tcp->socket = (intptr_t)socket(address->ai_family, SOCK_STREAM, 0);
        if (tcp->socket != HITD_NO_SOCKET && unblock(native(tcp)) &&
            setsockopt(native(tcp), IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int)) == 0 &&
            (connect(native(tcp), address->ai_addr, (socklen_t)address->ai_addrlen) == 0 || means_later(last_error())))
            return true;
        describe(last_error(), tcp->failure, sizeof tcp->failure);
    }
    return false;
}

bool hitd_tcp_open(hitd_tcp *tcp, const hitd_address *address) {
    *tcp = (hitd_tcp){.socket = HITD_NO_SOCKET};
    start_sockets();
    char port[8];
    snprintf(port, sizeof port, "%d", address->port);
    int code = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &tcp->addresses);
    if (code != 0) {
        snprintf(tcp->failure, sizeof tcp->failure, "%s", gai_strerror(code));
        return false;
    }
    tcp->untried = tcp->addresses;
    return true;
}

bool hitd_tcp_is_private(const hitd_tcp *tcp) {
    for (const struct addrinfo *each = tcp->addresses; each; each = each->ai_next) {
        hit_ip ip;
        if (each->ai_family == AF_INET)
            ip = hit_ip_of_v4(&((const struct sockaddr_in *)each->ai_addr)->sin_addr);
        else
            memcpy(ip.bytes, &((const struct sockaddr_in6 *)each->ai_addr)->sin6_addr, sizeof ip.bytes);
        if (!hit_networks_hold(hit_private_networks(), ip)) return false;
    }
    return true;
}

static bool wait_for(const hitd_tcp *tcp, short events, double wait) {
    return poll(&(struct pollfd){.fd = native(tcp), .events = events}, 1, (int)ceil(1000 * wait)) > 0;
}

bool hitd_tcp_connect(hitd_tcp *tcp, double wait) {
    if (!wait_for(tcp, POLLOUT, wait)) return true;
    int code = 0;
    if (getsockopt(native(tcp), SOL_SOCKET, SO_ERROR, (char *)&code, &(socklen_t){sizeof code})) code = last_error();
    tcp->connected = code == 0;
    if (tcp->connected) return true;
    describe(code, tcp->failure, sizeof tcp->failure);
    return hitd_tcp_dial(tcp);
}

void hitd_tcp_wait(const hitd_tcp *tcp, bool writing, double wait) {
    wait_for(tcp, writing ? POLLIN | POLLOUT : POLLIN, wait);
}

static ptrdiff_t moved(hitd_tcp *tcp, ptrdiff_t size) {
    if (size >= 0) return size;
    if (means_later(last_error())) return 0;
    describe(last_error(), tcp->failure, sizeof tcp->failure);
    return -1;
}

ptrdiff_t hitd_tcp_write(hitd_tcp *tcp, const char *bytes, size_t size) {
    return moved(tcp, send(native(tcp), bytes, size < LONGEST_TRANSFER ? size : LONGEST_TRANSFER, SEND_FLAGS));
}

ptrdiff_t hitd_tcp_read(hitd_tcp *tcp, char *bytes, size_t size) {
    ptrdiff_t received = recv(native(tcp), bytes, size, 0);
    if (received != 0) return moved(tcp, received);
    snprintf(tcp->failure, sizeof tcp->failure, "closed by the server");
    return -1;
}

void hitd_tcp_close(hitd_tcp *tcp) {
    disconnect(tcp);
    if (tcp->addresses) freeaddrinfo(tcp->addresses);
    stop_sockets();
}
