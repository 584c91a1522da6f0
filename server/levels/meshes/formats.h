// The readers of mesh files. Each may change `file`, which holds the bytes of the one at the draft's path.
#pragma once

#include "levels/draft.h"

bool hit_import_gltf(hit_draft *draft, hit_buffer *file);
bool hit_import_obj(hit_draft *draft, hit_buffer *file);
bool hit_import_fbx(hit_draft *draft, hit_buffer *file);
