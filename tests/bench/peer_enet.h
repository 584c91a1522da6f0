// A bare ENet server, which moves packets and does nothing else.
#pragma once

#include "traffic.h"

// Plays the traffic again, each packet at its time, between that server and a client for each player, on loopback.
// Returns the server's processor time for each second. It fails the run unless the packets arrive.
double peer_enet_replay(const bench_traffic *traffic);
