// Serves the clients that wait for a turn.
#pragma once

#include "api/state.h"

// Gives out a slice's worth of turns. Players get as much again as the ticks before took, or an overloaded server's
// would starve them.
void hit_server_give_turns(hit_server *server, size_t ticks_work);
