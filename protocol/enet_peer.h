// What both ends of an ENet connection do alike. Only those who link ENet include this.
#pragma once

#include <enet/enet.h>

enum { HIT_RELIABLE_CHANNEL, HIT_UNRELIABLE_CHANNEL, HIT_CHANNELS };

// ENet takes jitter for congestion, and answers by dropping moves and snapshots. This stops that, at both ends.
static inline void hit_lift_throttle(ENetPeer *peer) {
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, ENET_PEER_PACKET_THROTTLE_SCALE, 0);
}

// ENet doubles a command's time-out at each resend, and looks at no other until the oldest is due. On a link that
// loses a few packets in a hundred, that stalls the reliable channel for seconds and drops players who are still
// there. This bounds the doubling, and has the next service look at every command. Call it every 0.1 s or sooner.
static inline void hit_hasten_resends(ENetPeer *peer) {
    enum { FREE_BACKOFF_MS = 200 };
    enet_uint32 longest = peer->roundTripTime + 4 * peer->roundTripTimeVariance;
    if (longest < FREE_BACKOFF_MS) longest = FREE_BACKOFF_MS;
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator each = enet_list_begin(sent); each != enet_list_end(sent); each = enet_list_next(each)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)each;
        if (command->roundTripTimeout > longest) command->roundTripTimeout = longest;
    }
    peer->nextTimeout = peer->host->serviceTime;
}
