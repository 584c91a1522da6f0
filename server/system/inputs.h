// The files that a server starts from.
#pragma once

#include "api/server.h"
#include "system/settings.h"

// One that was not named is empty, but for the level.
typedef struct hit_inputs {
    hit_buffer level, level_report, rules, model; // as msgpack
    hit_buffer secret;
} hit_inputs;

// Reads the secret and the rules into zeroed `inputs`. Free those even if it fails.
bool hit_inputs_read(const hit_settings *settings, hit_inputs *inputs, hit_error *error);
// Then imports the level and the players' model, which may take long.
bool hit_inputs_import(const hit_settings *settings, hit_inputs *inputs, hit_error *error);
// Then makes the server, which runs by the system's clock, and has no more use for them.
hit_server *hit_inputs_create_server(const hit_settings *settings, const hit_inputs *inputs,
                                     hit_server_callbacks callbacks, hit_error *error);
void hit_inputs_free(hit_inputs *inputs);
