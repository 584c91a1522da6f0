// The auditors. Each ends the run with sim_fail if it finds a fault. They draw no random numbers, so a run is the same
// with them or without.
#pragma once

#include "sim.h"

// watch.c follows each world through the witness's events, and looks inside it after every entry.

// Starts to watch a world that the witness has just joined.
void watch_start(sim *self, sim_watch *watch, hit_room *room);
void watches_end(sim *self);
void watches_hear(sim *self, const msgpack_object *name, const msgpack_object *event);
void watches_update(sim *self);
// The entity that has the id now, as of the last update; or NULL.
sim_entity *watch_entity(const sim_watch *watch, int32_t id);

// audit_flights.c: each projectile ends exactly once, and on time.

void flights_hear(sim *self, sim_watch *watch, const msgpack_object *name, const msgpack_object *event);
void flights_judge(sim *self, sim_watch *watch);

// audit_health.c: an entity's health is what the events add up to, and it dies just when that is spent.

void health_hear(sim *self, sim_watch *watch, const msgpack_object *name, const msgpack_object *event);
void health_judge(sim *self, sim_entity *entity, double health, bool dead);

// audit_fog.c: a player is told nothing of an enemy that the oracle proves to be hidden from it.

void fog_judge_event(sim *self, sim_client *client, const msgpack_object *name, const msgpack_object *event);
void fog_judge_result(sim *self, sim_client *client, const sim_call *call, const msgpack_object *result);

// audit_record.c: a player's record never outruns its bound, and shows it wherever it fires from.

void record_hear(sim *self, const sim_client *client, const msgpack_object *name, const msgpack_object *event);
void record_judge(sim *self, const sim_watch *watch, sim_entity *entity, const hit_player *player);

// audit_refusals.c: a call that is refused changes nothing, and nobody else hears of it.

typedef struct sim_suspicion {
    const sim_client *client; // NULL if the entry cannot be judged
    uint64_t fingerprint;
} sim_suspicion;

// Before an entry that will serve that client alone, if it is not NULL.
sim_suspicion refusals_suspect(const sim *self, const sim_client *client);
void refusals_judge(sim *self, sim_suspicion suspicion);

// audit_replay.c: a recording replays exactly. A replay never lacks memory, so no failure has changed a verdict.

void replay_judge(sim *self, const hit_record_queue *queue);
