// Writes the protocol's level map.
#pragma once

#include "levels/draft.h"

#include <stdio.h>

// As msgpack, for hitd, which checks the geometry as it builds the level.
bool hit_write_packed(hit_draft *draft, FILE *out);

// As JSON, with a line for each collider and spawn.
bool hit_write_json(hit_draft *draft, FILE *out);
