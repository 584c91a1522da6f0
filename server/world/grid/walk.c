// Walks for any visit. It is compiled once for each instruction set.
#include "world/grid/walker.h"

void HIT_WIDE(hit_walk_box_grid)(const hit_grid *grid, hit_probe *probe, hit_visit *visit) {
    if (hit_largest(probe->half) == 0)
        hit_walk_boxes(grid, probe, true, visit);
    else
        hit_walk_boxes(grid, probe, false, visit);
}

void HIT_WIDE(hit_walk_triangle_grid)(const hit_grid *grid, hit_probe *probe, hit_triangle_visit *visit) {
    if (hit_largest(probe->half) == 0)
        hit_walk_triangles(grid, probe, true, visit);
    else
        hit_walk_triangles(grid, probe, false, visit);
}
