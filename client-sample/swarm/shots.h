// An honest player's shots, from the trigger to the tally.
#pragma once

#include "swarm/bot.h"

// Fires if a shot is due by `due`, the frame's own time.
void shots_play_frame(bot *self, double due);
