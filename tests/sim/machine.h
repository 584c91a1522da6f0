// The program around the server. Each entry into the server goes through here: memory may fail in it, and afterwards
// the output is read and the auditors look.
#pragma once

#include "sim.h"

void machine_start(sim *self);
// Finishes every job, and closes every connection.
void machine_stop(sim *self);

// The connection may be refused, and then the link has no client.
void machine_connect(sim *self, sim_client *client);
void machine_disconnect(sim *self, sim_client *client);
void machine_deliver(sim *self, sim_client *client, const sim_parcel *parcel);

// Hands back the jobs that are due, and lets the server do what is.
void machine_turn(sim *self);
