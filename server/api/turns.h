// Who is served when. Input is served as it comes, up to a share; the rest waits for a turn, and ticks come between
// turns. So that a crowd's shares do not add up to a long wait, a player or stranger who has been taking more than a
// game needs gives way to all others. It loses nothing by that, and on a server with time to spare it does not wait.
#pragma once

#include "api/state.h"

// The work after which its further input waits for a turn.
size_t hit_client_share(const hit_client *client);

// Around the serving of input that has just come. The first may have it wait for a turn instead.
void hit_client_begin_receipt(hit_client *client);
void hit_client_end_receipt(hit_client *client);

void hit_client_forgo_turn(hit_client *client);

// Gives out a slice's worth of turns. Players get as much again as the ticks before took, or an overloaded server's
// would starve them.
void hit_server_give_turns(hit_server *server, size_t ticks_work);
