#include "peer_cgal.h"

#include <CGAL/Arr_naive_point_location.h>
#include <CGAL/Arr_segment_traits_2.h>
#include <CGAL/Arrangement_2.h>
#include <CGAL/Exact_predicates_exact_constructions_kernel.h>
#include <CGAL/Triangular_expansion_visibility_2.h>

#include <vector>

using Kernel = CGAL::Exact_predicates_exact_constructions_kernel;
using Point = Kernel::Point_2;
using Arrangement = CGAL::Arrangement_2<CGAL::Arr_segment_traits_2<Kernel>>;

struct peer_cgal {
    Arrangement walls, region;
    CGAL::Triangular_expansion_visibility_2<Arrangement, CGAL::Tag_false> expansion;
    std::vector<std::pair<Point, Arrangement::Face_const_handle>> eyes;
    Arrangement::Face_handle seen;
};

peer_cgal *peer_cgal_create(const double *walls, size_t wall_count, const double *eyes, size_t eye_count) {
    auto *peer = new peer_cgal;
    std::vector<Kernel::Segment_2> segments;
    for (const double *wall = walls; wall < walls + 4 * wall_count; wall += 4)
        segments.emplace_back(Point(wall[0], wall[1]), Point(wall[2], wall[3]));
    CGAL::insert(peer->walls, segments.begin(), segments.end());
    peer->expansion.attach(peer->walls);

    CGAL::Arr_naive_point_location<Arrangement> locator(peer->walls);
    for (const double *eye = eyes; eye < eyes + 2 * eye_count; eye += 2) {
        Point point(eye[0], eye[1]);
        Arrangement::Face_const_handle face;
        CGAL::assign(face, locator.locate(point));
        peer->eyes.emplace_back(point, face);
    }
    return peer;
}

void peer_cgal_destroy(peer_cgal *peer) { delete peer; }

void peer_cgal_look(peer_cgal *peer, size_t eye) {
    peer->seen = peer->expansion.compute_visibility(peer->eyes[eye].first, peer->eyes[eye].second, peer->region);
}

double peer_cgal_area(const peer_cgal *peer) {
    double twice = 0;
    Arrangement::Ccb_halfedge_circulator first = peer->seen->outer_ccb(), edge = first;
    do {
        const Point &a = edge->source()->point(), &b = edge->target()->point();
        twice += CGAL::to_double(a.x()) * CGAL::to_double(b.y()) - CGAL::to_double(a.y()) * CGAL::to_double(b.x());
    } while (++edge != first);
    return twice / 2;
}
