#include "peer_enet.h"

#include "server.h"

#include <enet/enet.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RELIABLE_CHANNEL, UNRELIABLE_CHANNEL, CHANNELS };
enum {
    INTERVAL_MS = 5,       // hitd's, for so many peers. Waking for each datagram would cost several times as much.
    READS_A_SERVICE = 256, // ENet's
    SOCKET_BUFFER = 4 << 20,
    PATIENCE_SECONDS = 30,
};
static const double SETTLING_SECONDS = 0.3, MOST_LOST = 0.02;

// What both processes see.
typedef struct shared {
    _Atomic double start; // on the wall clock; infinity until all are connected
    atomic_size_t connected, arrived;
} shared;

// One direction of the traffic, as it is sent.
typedef struct sender {
    const bench_packet *next, *end;
    ENetPeer **peers; // by player
} sender;

static sender sender_of(const hit_buffer *packets, size_t players) {
    const bench_packet *first = (const bench_packet *)packets->bytes;
    return (sender){first, first + bench_packet_count(packets), test_allocate(players, sizeof(ENetPeer *))};
}

// Queues the next packet if it is due, and returns its peer; or NULL.
static ENetPeer *queue_due(sender *self, double elapsed) {
    if (self->next == self->end || self->next->time > elapsed) return NULL;
    bench_packet due = *self->next++;
    ENetPeer *peer = self->peers[due.player];
    ENetPacket *packet = enet_packet_create(NULL, due.size, due.reliable ? ENET_PACKET_FLAG_RELIABLE : 0);
    if (!packet) bench_fail("the bare ENet loop has no memory");
    memset(packet->data, 0, due.size);
    if (enet_peer_send(peer, due.reliable ? RELIABLE_CHANNEL : UNRELIABLE_CHANNEL, packet) != 0)
        bench_fail("the bare ENet loop lost a player");
    return peer;
}

// One service, and all its events. Returns how many packets came. `peers` is the server's, and else NULL.
static size_t serve(ENetHost *host, ENetPeer **peers) {
    size_t packets = 0;
    ENetEvent event;
    for (int found = enet_host_service(host, &event, 0); found > 0; found = enet_host_check_events(host, &event)) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
            packets++;
        } else if (event.type == ENET_EVENT_TYPE_CONNECT) {
            // As hitd and its clients do, or ENet would drop unreliable packets.
            enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                         ENET_PEER_PACKET_THROTTLE_SCALE, 0);
            host->recalculateBandwidthLimits = 0;
            if (peers) peers[event.data] = event.peer;
        }
    }
    return packets;
}

_Noreturn static void run_server(ENetHost *host, const bench_traffic *traffic, shared *state) {
    sender down = sender_of(&traffic->down, traffic->players);
    for (;; usleep(1000 * INTERVAL_MS)) {
        double elapsed = bench_wall_clock() - state->start;
        while (queue_due(&down, elapsed)) continue;
        do {
            host->totalReceivedPackets = 0;
            state->arrived += serve(host, down.peers);
        } while (host->totalReceivedPackets >= READS_A_SERVICE || (isinf(elapsed) && host->totalReceivedPackets > 0));
        state->connected = host->connectedPeers;
    }
}

static ENetHost *open_server(size_t players, ENetAddress *address) {
    *address = (ENetAddress){htonl(INADDR_LOOPBACK)};
    ENetHost *host = enet_host_create(address, players, CHANNELS, 0, 0);
    if (!host) bench_fail("the bare ENet loop cannot listen");
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER);
    *address = host->address;
    return host;
}

// The players' ends.
typedef struct clients {
    sender up;
    int poll;
    size_t arrived;
} clients;

static void take_input(clients *self) {
    struct epoll_event ready[READS_A_SERVICE];
    int count = epoll_wait(self->poll, ready, READS_A_SERVICE, 1);
    for (int i = 0; i < count; i++) {
        self->arrived += serve(ready[i].data.ptr, NULL);
        enet_host_flush(ready[i].data.ptr);
    }
}

static void connect_player(clients *self, const ENetAddress *server, size_t player) {
    ENetHost *host = enet_host_create(NULL, 1, CHANNELS, 0, 0);
    self->up.peers[player] = host ? enet_host_connect(host, server, CHANNELS, (enet_uint32)player) : NULL;
    if (!self->up.peers[player] ||
        epoll_ctl(self->poll, EPOLL_CTL_ADD, host->socket, &(struct epoll_event){EPOLLIN, {host}}) != 0)
        bench_fail("cannot open a socket for player %zu", player);
    enet_host_flush(host);
}

static void await_connections(clients *self, size_t count, const shared *state) {
    for (double end = bench_wall_clock() + PATIENCE_SECONDS; state->connected < count; take_input(self))
        if (bench_wall_clock() > end) bench_fail("only %zu players reached the bare ENet loop", state->connected);
}

static void play_until(clients *self, const shared *state, double seconds) {
    for (double elapsed; (elapsed = bench_wall_clock() - state->start) < seconds; take_input(self))
        for (ENetPeer *peer; (peer = queue_due(&self->up, elapsed));) enet_host_flush(peer->host);
}

static void check_arrivals(size_t arrived, const hit_buffer *packets) {
    size_t count = bench_packet_count(packets);
    if ((double)arrived < (1 - MOST_LOST) * (double)count)
        bench_fail("the bare ENet loop moved only %zu of %zu packets", arrived, count);
}

double peer_enet_replay(const bench_traffic *traffic) {
    enum { CONNECTING_AT_ONCE = 64 }; // so few that none is lost
    shared *state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (state == MAP_FAILED || enet_initialize() != 0) bench_fail("cannot start the bare ENet loop");
    state->start = INFINITY;
    ENetAddress address;
    ENetHost *server = open_server(traffic->players, &address);
    clockid_t clock;
    pid_t process = bench_fork(&clock);
    if (process == 0) run_server(server, traffic, state);
    enet_host_destroy(server);

    clients players = {sender_of(&traffic->up, traffic->players), epoll_create1(EPOLL_CLOEXEC)};
    for (size_t count = 1; count <= traffic->players; count++) {
        connect_player(&players, &address, count - 1);
        if (count % CONNECTING_AT_ONCE == 0 || count == traffic->players) await_connections(&players, count, state);
    }
    state->start = bench_wall_clock() + SETTLING_SECONDS;
    play_until(&players, state, 0);
    double before = bench_read_clock(clock);
    play_until(&players, state, traffic->seconds);
    double cores = (bench_read_clock(clock) - before) / (bench_wall_clock() - state->start);
    play_until(&players, state, traffic->seconds + SETTLING_SECONDS);
    check_arrivals(state->arrived, &traffic->up);
    check_arrivals(players.arrived, &traffic->down);

    bench_end_process(process);
    for (size_t i = 0; i < traffic->players; i++) enet_host_destroy(players.up.peers[i]->host);
    free((void *)players.up.peers);
    close(players.poll);
    munmap(state, sizeof *state);
    enet_deinitialize();
    return cores;
}
