// The link over ENet.
#include "encryption.h"
#include "failure.h"
#include "link.h"
#include "protocol/enet_internals.h"
#include "protocol/enet_peer.h"
#include "system.h"
#include "tls/datagram_cipher.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_EVENTS = 1024, LONGEST_WAIT_MS = 10 }; // ENet resends only between waits

typedef struct datagram {
    hitd_link link;
    hitd_link_def def;
    ENetHost *host;
    ENetPeer *peer;
    hitd_encryption encryption;
    hit_datagram_cipher cipher;
    hit_buffer records; // of TLS, for the next reliable packet
    bool has_connected;
} datagram;

static bool send_packet(datagram *self, enet_uint8 channel, ENetPacket *packet) {
    if (!packet) return false;
    if (enet_peer_send(self->peer, channel, packet) == 0) return true;
    enet_packet_destroy(packet);
    return self->peer->state != ENET_PEER_STATE_CONNECTED; // then the next pump reports the loss
}

static bool send_reliably(datagram *self, const char *bytes, size_t size) {
    return send_packet(self, HIT_RELIABLE_CHANNEL, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE));
}

static bool send_records(datagram *self) {
    hit_buffer *records = &self->records;
    bool is_sent = !records->failed && (records->size == 0 || send_reliably(self, records->bytes, records->size));
    records->size = 0;
    if (records->capacity > HITD_LARGEST_KEPT_BUFFER) hit_buffer_free(records);
    return is_sent;
}

static ENetPacket *seal(datagram *self, const char *bytes, size_t size) {
    ENetPacket *packet = enet_packet_create(NULL, size + HIT_DATAGRAM_OVERHEAD, 0);
    if (packet && hit_datagram_seal(&self->cipher, bytes, size, packet->data)) return packet;
    enet_packet_destroy(packet);
    return NULL;
}

static bool send_message(hitd_link *link, const char *bytes, size_t size, bool reliable) {
    datagram *self = (datagram *)link;
    bool is_encrypted = hitd_is_encrypted(&self->encryption);
    if (!reliable)
        return send_packet(self, HIT_UNRELIABLE_CHANNEL,
                           is_encrypted ? seal(self, bytes, size) : enet_packet_create(bytes, size, 0));
    return is_encrypted ? hit_tls_send(&self->encryption.tls, bytes, size) && send_records(self)
                        : send_reliably(self, bytes, size);
}

static bool flush(hitd_link *link) {
    enet_host_flush(((datagram *)link)->host);
    return true;
}

// A datagram that does not open is dropped, since anyone on the path could have sent it.
static bool receive_sealed(datagram *self, const ENetEvent *event, hitd_error *error) {
    const hitd_link_def *def = &self->def;
    ENetPacket *packet = event->packet;
    if (event->channelID != HIT_RELIABLE_CHANNEL) {
        const char *bytes = hit_datagram_open(&self->cipher, packet->data, packet->dataLength);
        return !bytes || def->packet_sink(def->context, bytes, packet->dataLength - HIT_DATAGRAM_OVERHEAD);
    }
    if (!(packet->flags & ENET_PACKET_FLAG_RELIABLE)) return true;
    if (!hitd_encryption_receive(&self->encryption, (const char *)packet->data, packet->dataLength, def->sink,
                                 def->context, error))
        return false;
    if (!self->link.ready && self->encryption.tls.is_established) {
        self->link.ready = hit_datagram_cipher_start(&self->cipher, self->encryption.tls.ssl);
        if (!self->link.ready) return hitd_fail_no_memory(error);
    }
    return send_records(self) || hitd_fail_no_memory(error);
}

static bool handle(datagram *self, const ENetEvent *event, hitd_error *error) {
    bool is_encrypted = hitd_is_encrypted(&self->encryption);
    if (event->type == ENET_EVENT_TYPE_DISCONNECT)
        return hitd_fail(error, HITD_ERROR_CONNECTION,
                         self->has_connected ? "connection: lost %s: closed by the server, or silent"
                                             : "connection: cannot reach %s: no answer on UDP",
                         self->def.address.authority);
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        hit_lift_throttle(self->peer);
        self->has_connected = true;
        self->link.ready = !is_encrypted;
        return send_records(self) || hitd_fail_no_memory(error);
    }
    ENetPacket *packet = event->packet;
    bool taken = is_encrypted
                     ? receive_sealed(self, event, error)
                     : self->def.packet_sink(self->def.context, (const char *)packet->data, packet->dataLength);
    enet_packet_destroy(packet);
    return taken;
}

static bool pump(hitd_link *link, double wait, hitd_error *error) {
    datagram *self = (datagram *)link;
    hit_enet_hasten_resends(self->peer);
    ENetEvent event;
    // One service reads all that waits, and acknowledges it. A result below 0 is a stray datagram or a signal.
    int found = enet_host_service(self->host, &event, (enet_uint32)fmin(ceil(1000 * wait), LONGEST_WAIT_MS));
    for (int handled = 0; found > 0; handled++) {
        if (!handle(self, &event, error)) return false;
        found = handled < MOST_EVENTS ? enet_host_check_events(self->host, &event) : 0;
    }
    enet_host_flush(self->host);
    return true;
}

static void close_datagram(hitd_link *link) {
    datagram *self = (datagram *)link;
    if (self->peer) enet_peer_disconnect_now(self->peer, 0);
    if (self->host) enet_host_destroy(self->host);
    enet_deinitialize();
    hitd_encryption_close(&self->encryption);
    hit_datagram_cipher_free(&self->cipher);
    hit_buffer_free(&self->records);
    free(self);
}

static bool dial(datagram *self, hitd_error *error) {
    const hitd_address *address = &self->def.address;
    ENetAddress server = {.port = address->port};
    if (enet_initialize() != 0 || enet_address_set_host(&server, address->host) != 0)
        return hitd_fail(error, HITD_ERROR_CONNECTION,
                         "connection: cannot reach %s: the name is unknown, or has no IPv4 address, which UDP needs",
                         address->authority);
    self->host = enet_host_create(NULL, 1, HIT_CHANNELS, 0, 0);
    if (!self->host || !hitd_socket_prepare((intptr_t)self->host->socket))
        return hitd_fail(error, HITD_ERROR_CONNECTION, "connection: cannot open a UDP socket");
    self->host->maximumPacketSize = self->host->maximumWaitingData = HITD_MAX_INCOMING_MESSAGE;
    self->link.socket = (intptr_t)self->host->socket;
    self->peer = enet_host_connect(self->host, &server, HIT_CHANNELS, 0);
    if (!self->peer) return hitd_fail_no_memory(error);
    enet_uint32 timeout = (enet_uint32)fmin(ceil(1000 * self->def.timeout), INT32_MAX);
    enet_peer_timeout(self->peer, 0, timeout, timeout);
    return hitd_encryption_open(&self->encryption, &self->def, &self->records, error);
}

hitd_link *hitd_datagram_open(const hitd_link_def *def, hitd_error *error) {
    datagram *self = malloc(sizeof *self);
    if (!self) {
        hitd_fail_no_memory(error);
        return NULL;
    }
    *self = (datagram){.link = {send_message, flush, pump, close_datagram, self->def.address.authority}, .def = *def};
    if (dial(self, error)) return &self->link;
    close_datagram(&self->link);
    return NULL;
}
