// CGAL's triangular expansion, behind a C interface.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct peer_cgal peer_cgal;

// Does all the preparation: the arrangement of the walls (x, z, x, z each), its triangulation, and finding the face
// of each eye (x, z each).
peer_cgal *peer_cgal_create(const double *walls, size_t wall_count, const double *eyes, size_t eye_count);
void peer_cgal_destroy(peer_cgal *peer);

// Computes the region that one of the eyes sees, and keeps it.
void peer_cgal_look(peer_cgal *peer, size_t eye);
double peer_cgal_area(const peer_cgal *peer);

#ifdef __cplusplus
}
#endif
