// The game's own values, which pass from one client to others untouched.
#pragma once

#include "protocol/fields.h"

// As hit_type_any, but only what every client's msgpack library can unpack, so that nobody can break another's
// stream: text is UTF-8, keys are text, numbers are finite, and there are no extensions.
extern const hit_type hit_type_data;
