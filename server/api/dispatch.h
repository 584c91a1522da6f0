// From a message to its answer: finds the method, admits the caller, reads the fields, and writes what came of it.
#pragma once

#include "api/state.h"

void hit_methods_index(hit_server *server);

// Runs one whole message, and answers it.
void hit_call_serve(hit_client *client, hit_bytes message);
// Gives the client's job its turn.
void hit_call_resume(hit_client *client);
