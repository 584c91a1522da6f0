// Probes among pillars. pillar_walk.c is compiled once for each instruction set, and walk.c lists it in hit_simd.
#pragma once

#include "geometry/wide.h"
#include "world/walk.h"

void HIT_WIDE(hit_walk_pillars)(const hit_pillars *pillars, hit_probe *probe, hit_visit *visit);
void HIT_WIDE(hit_list_pillars)(const hit_pillars *pillars, hit_quad from, hit_quad to, float radius,
                                hit_suspects *list);
