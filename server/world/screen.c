#include "world/screen.h"

#include "geometry/blocking.h"
#include "geometry/nearest.h"
#include "geometry/polygon.h"
#include "geometry/tolerance.h"
#include "world/level_parts.h"
#include "world/search.h"

// An id is the index of a face or a box, and below that which of these it is.
enum {
    ONE_FACE = 1,
    FACE_AND_NEXT,
    BOX_SIDE, // and the five after it
    KIND_BITS = 4,
};

static hit_screen box_side(const hit_box *box, int side) {
    static const double signs[][2] = {{1, 1}, {1, -1}, {-1, -1}, {-1, 1}};
    hit_vec3 edges[3];
    for (int i = 0; i < 3; i++) {
        hit_vec3 half = hit_splat(0);
        hit_set_axis(&half, (side / 2 + i) % 3, hit_axis(box->size, (side / 2 + i) % 3) / 2);
        edges[i] = hit_rotate(box->rotation, half);
    }
    hit_vec3 middle = hit_along(box->center, edges[0], side % 2 ? -1 : 1);
    hit_screen screen;
    for (int i = 0; i < 4; i++)
        screen.corners[i] = hit_along(hit_along(middle, edges[1], signs[i][0]), edges[2], signs[i][1]);
    return screen;
}

static int side_facing(const hit_box *box, hit_vec3 normal) {
    hit_vec3 local = hit_unrotate(box->rotation, normal), size = hit_abs(local);
    int axis = size.x > 0.5 ? 0 : size.y > 0.5 ? 1 : 2;
    return 2 * axis + (hit_axis(local, axis) < 0);
}

static bool same_point(hit_vec3 a, hit_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

// The four corners of a face and the next, if they share an edge.
static bool join_faces(const hit_faces *faces, uint32_t first, hit_screen *screen) {
    hit_triangle one = hit_face_triangle(faces, first), other = hit_face_triangle(faces, first + 1);
    const hit_vec3 ours[] = {one.a, one.b, one.c}, theirs[] = {other.a, other.b, other.c};
    int shared = 0, ours_alone = 3, theirs_alone = 3;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            if (!same_point(ours[i], theirs[j])) continue;
            shared++;
            ours_alone -= i;
            theirs_alone -= j;
        }
    }
    if (shared != 2) return false;
    *screen =
        (hit_screen){{ours[(ours_alone + 2) % 3], ours[ours_alone], ours[(ours_alone + 1) % 3], theirs[theirs_alone]}};
    return true;
}

// Most walls are quads, which come as two triangles in a row.
static bool make_a_quad(const hit_faces *faces, uint32_t first, hit_screen *screen) {
    if (first + 1 >= faces->count || faces->items[first].collider != faces->items[first + 1].collider ||
        !join_faces(faces, first, screen))
        return false;
    const hit_vec3 *corners = screen->corners;
    hit_vec3 normal = hit_triangle_normal(&(hit_triangle){corners[0], corners[1], corners[2]});
    if (fabs(hit_dot(normal, hit_sub(corners[3], corners[0]))) > HIT_SLACK * hit_length(normal)) return false;
    for (int i = 1; i < 4; i++) {
        hit_triangle turn = {corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4]};
        if (hit_dot(hit_triangle_normal(&turn), normal) < 0) return false;
    }
    return true;
}

hit_screen hit_level_screen(const hit_level *level, hit_screen_id id) {
    uint32_t index = id >> KIND_BITS;
    int kind = (int)(id % (1 << KIND_BITS));
    if (kind >= BOX_SIDE) return box_side(&level->contents.colliders[index].shape.box, kind - BOX_SIDE);
    hit_screen screen;
    if (kind == FACE_AND_NEXT && join_faces(&level->faces, index, &screen)) return screen;
    hit_triangle triangle = hit_face_triangle(&level->faces, index);
    return (hit_screen){{triangle.a, triangle.b, triangle.c, triangle.c}};
}

static hit_screen square(hit_vec3 center, hit_vec3 to_corner, hit_vec3 normal) {
    hit_vec3 across = hit_cross(normal, to_corner);
    return (hit_screen){
        {hit_add(center, to_corner), hit_add(center, across), hit_sub(center, to_corner), hit_sub(center, across)}};
}

// A square inside the solid, which a line that enters it at `point` goes through.
static hit_screen square_within(const hit_shape *solid, hit_vec3 point, hit_vec3 direction) {
    if (solid->kind == HIT_PRISM) {
        const hit_prism *prism = &solid->prism;
        double room = hit_polygon_nearest(prism->points, prism->point_count, (hit_point2){point.x, point.z}).distance;
        return square(point, hit_vec(room, 0, 0), hit_vec(0, 1, 0));
    }
    bool is_ball = solid->kind == HIT_SPHERE;
    hit_vec3 core = is_ball ? solid->sphere.center : hit_segment_nearest(solid->capsule.a, solid->capsule.b, point);
    hit_vec3 off = hit_sub(point, core), aside = hit_along(off, direction, -hit_dot(off, direction));
    aside = hit_length(aside) > HIT_SLACK ? aside : hit_cross(direction, hit_vec(direction.y + 0.5, direction.z, 1));
    double radius = is_ball ? solid->sphere.radius : solid->capsule.radius;
    return square(core, hit_scale(hit_unit_or(aside, hit_splat(0)), radius), direction);
}

typedef struct blocker_search {
    hit_search search;
    hit_sight_line sight;
    hit_blocker *blocker;
} blocker_search;

// `collider` is -1 for a hitbox.
static void try_solid(hit_search *search, int32_t collider, const hit_shape *solid) {
    const hit_sight_line *sight = &((blocker_search *)search)->sight;
    if (!hit_solid_blocks(solid, sight)) return;
    hit_search_stop(search);
    hit_blocker *blocker = ((blocker_search *)search)->blocker;
    hit_entry entry = hit_solid_entry(solid, &sight->line, 0);
    blocker->buried = hit_solid_nearest(solid, sight->line.origin, 0).distance < -HIT_SLACK;
    blocker->has_screen = entry.distance < INFINITY;
    if (!blocker->has_screen) return;
    if (solid->kind == HIT_BOX) {
        int side = side_facing(&solid->box, entry.normal);
        blocker->screen = box_side(&solid->box, side);
        if (collider >= 0) blocker->id = (uint32_t)collider << KIND_BITS | (uint32_t)(BOX_SIDE + side);
    } else {
        hit_vec3 point = hit_along(sight->line.origin, sight->line.direction, entry.distance);
        blocker->screen = square_within(solid, point, sight->line.direction);
    }
}

static void try_triangle(hit_search *search, int32_t collider, const hit_triangle *triangle) {
    (void)collider;
    if (!hit_triangle_blocks(triangle, &((blocker_search *)search)->sight)) return;
    hit_search_stop(search);
    hit_blocker *blocker = ((blocker_search *)search)->blocker;
    const hit_faces *faces = &search->scene->level->faces;
    uint32_t face = search->face;
    blocker->has_screen = true;
    if (make_a_quad(faces, face, &blocker->screen)) {
        blocker->id = face << KIND_BITS | FACE_AND_NEXT;
    } else if (face > 0 && make_a_quad(faces, face - 1, &blocker->screen)) {
        blocker->id = (face - 1) << KIND_BITS | FACE_AND_NEXT;
    } else {
        blocker->id = face << KIND_BITS | ONE_FACE;
        blocker->screen = hit_level_screen(search->scene->level, blocker->id);
    }
}

static void try_entity(hit_search *search, hit_motion motion) {
    hit_entity entity = hit_motion_entity(motion, search->scene->fraction);
    for (size_t i = 0; i < entity.body->def.hitbox_count && !hit_search_stopped(search); i++) {
        hit_shape placed = hit_shape_place(&entity.body->def.hitboxes[i].shape, &entity.pose);
        try_solid(search, -1, &placed);
    }
}

bool hit_find_blocker(const hit_scene *scene, hit_vec3 from, hit_vec3 to, const hit_filter *filter,
                      hit_blocker *blocker) {
    hit_sight_line sight = {hit_line_towards(from, to), hit_distance(from, to)};
    blocker_search search = {
        {{sight.line, hit_splat(0), sight.length}, scene, filter, try_solid, try_triangle, try_entity}, sight, blocker};
    blocker->id = 0;
    blocker->buried = false;
    hit_search_level(&search.search);
    if (!hit_search_stopped(&search.search)) hit_search_entities(&search.search);
    return hit_search_stopped(&search.search);
}
