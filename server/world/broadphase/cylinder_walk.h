// Probes among cylinders. cylinder_walk.c is compiled once for each instruction set.
#pragma once

#include "geometry/wide.h"
#include "world/grid/walk.h"

void HIT_WIDE(hit_walk_cylinders)(const hit_cylinders *cylinders, hit_probe *probe, hit_visit *visit);
void HIT_WIDE(hit_list_cylinders)(const hit_cylinders *cylinders, hit_quad from, hit_quad to, float radius,
                                  hit_candidate_slots *list);
