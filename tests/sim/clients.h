// What the clients do, and what they make of what they hear.
#pragma once

#include "sim.h"

// Has the client do something, if its time has come. The witness instead joins whatever is not yet watched.
void client_act(sim *self, sim_client *client);

void client_hear_result(sim_client *client, const sim_call *call, const msgpack_object *result);
void client_hear_event(sim_client *client, const msgpack_object *name, const msgpack_object *event);

// For one who has said hello. A cheat plays too, and anyone may try the trusted calls.
void player_act(sim *self, sim_client *client);
void cheat_act(sim *self, sim_client *client);
void host_act(sim *self, sim_client *client);
void inspector_act(sim *self, sim_client *client, size_t world);

// Any that has been in the world, which may be gone by now; or one that never was.
sim_seen client_pick_entity(sim *self, size_t world);

// Sends the fields written so far, as a request.
void client_call(sim *self, sim_client *client, const char *method);

// Fields that calls of both kinds have: sometimes an `at`; a flight towards an entity; and a recent projectile's id.
void inspector_put_moment(sim *self, size_t world);
void inspector_put_flight(sim *self, size_t world, sim_seen target);
void inspector_put_projectile(sim *self, size_t world);
