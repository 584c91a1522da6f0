#include "levels/meshes/triangulate.h"

#define NO_CORNER UINT32_MAX

typedef struct face {
    hit_corner *corners;
    hit_vec3 normal; // unit length
    double slack;    // less area than this is the noise of float32
    uint32_t first_reflex;
} face;

// Twice the area, positive where the three run the way that the face does.
static double turn(const face *polygon, hit_vec3 a, hit_vec3 b, hit_vec3 c) {
    double area = hit_dot(hit_cross(hit_sub(b, a), hit_sub(c, a)), polygon->normal);
    return fabs(area) <= polygon->slack * hit_length(hit_sub(c, a)) ? 0 : area;
}

static hit_triangle ear_at(const face *polygon, uint32_t tip) {
    const hit_corner *corners = polygon->corners;
    return (hit_triangle){corners[corners[tip].previous].point, corners[tip].point, corners[corners[tip].next].point};
}

static double turn_at(const face *polygon, uint32_t tip) {
    hit_triangle ear = ear_at(polygon, tip);
    return turn(polygon, ear.a, ear.b, ear.c);
}

static bool is_ear(const face *polygon, uint32_t tip) {
    if (!(turn_at(polygon, tip) > 0)) return false;
    hit_triangle ear = ear_at(polygon, tip);
    for (uint32_t reflex = polygon->first_reflex; reflex != NO_CORNER; reflex = polygon->corners[reflex].next_reflex) {
        hit_vec3 point = polygon->corners[reflex].point;
        // A face with a hole comes to the ends of its seam twice.
        if (polygon->corners[reflex].cut || hit_same_point(point, ear.a) || hit_same_point(point, ear.b) ||
            hit_same_point(point, ear.c))
            continue;
        if (turn(polygon, ear.b, point, ear.a) >= 0 && turn(polygon, ear.c, point, ear.b) >= 0 &&
            turn(polygon, ear.a, point, ear.c) >= 0)
            return false;
    }
    return true;
}

// The first corner from `start` on that can be cut off without changing what the face covers.
static uint32_t find_ear(const face *polygon, uint32_t start, size_t count) {
    uint32_t tip = start;
    for (size_t i = 0; i < count; i++, tip = polygon->corners[tip].next)
        if (is_ear(polygon, tip)) return tip;
    for (size_t i = 0; i < count; i++, tip = polygon->corners[tip].next)
        if (turn_at(polygon, tip) == 0) return tip;
    return NO_CORNER;
}

static face link_corners(hit_corner *corners, size_t count) {
    face polygon = {corners, .first_reflex = NO_CORNER};
    hit_vec3 first = corners[0].point;
    for (size_t i = 0; i < count; i++) {
        hit_corner *corner = &corners[i];
        *corner = (hit_corner){corner->point, (uint32_t)((i + count - 1) % count), (uint32_t)((i + 1) % count)};
        hit_vec3 fanned = hit_cross(hit_sub(corner->point, first), hit_sub(corners[corner->next].point, first));
        polygon.normal = hit_add(polygon.normal, fanned);
        polygon.slack = hit_max(polygon.slack, 2e-7 * hit_largest(hit_abs(corner->point)));
    }
    polygon.normal = hit_unit_or(polygon.normal, hit_vec(0, 1, 0));
    for (uint32_t i = 0; i < count; i++) {
        if (turn_at(&polygon, i) > 0) continue;
        corners[i].next_reflex = polygon.first_reflex;
        polygon.first_reflex = i;
    }
    return polygon;
}

bool hit_triangulate(hit_corner *corners, size_t count, uint32_t *triangles) {
    face polygon = link_corners(corners, count);
    bool simple = true;
    for (uint32_t tip = 1; count > 2; count--) {
        uint32_t ear = simple ? find_ear(&polygon, tip, count) : NO_CORNER;
        simple = ear != NO_CORNER;
        if (simple) tip = ear;
        hit_corner *corner = &corners[tip];
        *triangles++ = corner->previous;
        *triangles++ = tip;
        *triangles++ = corner->next;
        corner->cut = true;
        corners[corner->previous].next = corner->next;
        corners[corner->next].previous = corner->previous;
        tip = corner->next;
    }
    return simple;
}
