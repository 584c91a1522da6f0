// The linker puts the three __wrap functions between the client library and ENet.
#include "traffic.h"

#include "bench.h"
#include "client/system.h"

#include <enet/enet.h>

// ENet's calls have no room for a context.
static struct {
    const swarm *run; // NULL but within bench_traffic_of
    bench_traffic traffic;
} tap;

static void note(hit_buffer *packets, const ENetPeer *peer, const ENetPacket *packet) {
    if (!tap.run || tap.run->phase != PLAYING) return;
    bench_packet noted = {hitd_system_now() - tap.run->phase_began, (uint32_t)packet->dataLength, peer->outgoingPeerID,
                          packet->flags & ENET_PACKET_FLAG_RELIABLE};
    hit_buffer_append(packets, &noted, sizeof noted);
    if (noted.player >= tap.traffic.players) tap.traffic.players = noted.player + 1U;
}

static int note_event(int found, const ENetEvent *event) {
    if (found > 0 && event->type == ENET_EVENT_TYPE_RECEIVE) note(&tap.traffic.down, event->peer, event->packet);
    return found;
}

int __real_enet_peer_send(ENetPeer *peer, enet_uint8 channel, ENetPacket *packet);
int __real_enet_host_service(ENetHost *host, ENetEvent *event, enet_uint32 timeout);
int __real_enet_host_check_events(ENetHost *host, ENetEvent *event);

int __wrap_enet_peer_send(ENetPeer *peer, enet_uint8 channel, ENetPacket *packet) {
    note(&tap.traffic.up, peer, packet);
    return __real_enet_peer_send(peer, channel, packet);
}

int __wrap_enet_host_service(ENetHost *host, ENetEvent *event, enet_uint32 timeout) {
    return note_event(__real_enet_host_service(host, event, timeout), event);
}

int __wrap_enet_host_check_events(ENetHost *host, ENetEvent *event) {
    return note_event(__real_enet_host_check_events(host, event), event);
}

bench_traffic bench_traffic_of(swarm *run) {
    tap.run = run;
    tap.traffic = (bench_traffic){0};
    if (!swarm_run(run)) bench_fail("the swarm: %s", run->error.message);
    tap.run = NULL;
    if (tap.traffic.up.failed || tap.traffic.down.failed) bench_fail("there is no memory for the swarm's packets");
    tap.traffic.seconds = run->tally.seconds;
    return tap.traffic;
}

void bench_traffic_free(bench_traffic *traffic) {
    hit_buffer_free(&traffic->up);
    hit_buffer_free(&traffic->down);
}
