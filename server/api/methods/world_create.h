// `world.create`, whose level is read and built off the loop.
#pragma once

#include "api/call.h"

extern const hit_table hit_create_table, hit_created_table;

bool hit_create_world(hit_call *call, void *fields);
