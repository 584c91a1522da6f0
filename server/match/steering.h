// Steered entities: the engine moves them, and this tells of what befalls them.
#pragma once

#include "match/match.h"

// Returns roughly what it cost, in rays.
size_t hit_steering_step(hit_match *match);
