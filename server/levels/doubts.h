// Looks for the signs of a level that was read well, but is not what its maker meant.
#pragma once

#include "levels/draft.h"

// Adds warnings to the draft. It fails if the engine would refuse the level.
bool hit_note_doubts(hit_draft *draft);
