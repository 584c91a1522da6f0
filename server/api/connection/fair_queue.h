// Who is served when. Input is served as it comes, up to a share; the rest waits for a turn, and ticks come between
// turns. Untrusted clients share one fair queue, in which one that has lately been over its share gives way to all
// others. None of its input is dropped, and on a server with time to spare it does not wait.
#pragma once

#include "api/state.h"

// The work after which its further input waits for a turn.
size_t hit_client_share(const hit_client *client);
// Whether it has lately caused more than a fair amount. One who is trusted never has.
bool hit_client_is_over_share(const hit_client *client);

// Around the serving of input that has just come. The first may have it wait for a turn instead.
void hit_client_begin_receipt(hit_client *client);
void hit_client_end_receipt(hit_client *client);

// Has hit_server_advance give it a turn.
void hit_client_await_turn(hit_client *client);
void hit_client_forgo_turn(hit_client *client);

// Counts work against an untrusted client's share.
void hit_client_charge(hit_client *client, size_t work);

// Whether one more is within the rate. Those who are trusted have no limit.
bool hit_client_is_within_rate(const hit_client *client, hit_rate_limiter *limiter, double rate);
