// What lies between a client and the server: it delays, loses, reorders, splits and joins messages.
#pragma once

#include "sim.h"

// Connects the client, over a network of its own.
void network_connect(sim *self, sim_client *client);
// Frees what a link holds, once its connection is closed.
void network_forget(sim_link *link);

// Sends the fields that have been written to `self->fields`.
void network_send(sim *self, sim_client *client, sim_call call);
// Sends anything, after which the client's calls are no longer audited.
void network_send_bytes(sim *self, sim_client *client, const char *bytes, size_t size);
// Spoils a byte of what was last sent.
void network_garble(sim *self, sim_client *client);

// Gives the server what has arrived from the client.
void network_deliver(sim *self, sim_client *client);
// Takes the server's output to the client, and has the auditors and the client hear it.
void network_read(sim *self, sim_client *client);
