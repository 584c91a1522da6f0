#include "world/query/spawn_check.h"

#include "base/extent.h"
#include "geometry/instance.h"
#include "world/query/query.h"

static const double ankle_height = 0.1, narrowest_room = 2; // metres

// What the colliders' bounds tell. It reads every vertex, so it waits for the first doubtful spawn.
typedef struct outline {
    bool is_known;
    hit_bounds bounds;
    int32_t shell; // the collider whose bounds hold all others, or -1
    bool is_2d;    // all colliders span the same heights, as a 2D map's walls do
} outline;

typedef struct checker {
    const hit_level_def *level;
    hit_scene scene;
    outline outline;
} checker;

static const outline *outline_of(checker *self) {
    outline *found = &self->outline;
    if (found->is_known) return found;
    *found = (outline){true, HIT_EMPTY_BOUNDS, -1, true};
    hit_bounds shell = HIT_EMPTY_BOUNDS;
    for (size_t i = 0; i < self->level->collider_count; i++) {
        hit_bounds own = hit_shape_bounds(&self->level->colliders[i].shape);
        found->is_2d &= i == 0 || (own.low.y == found->bounds.low.y && own.high.y == found->bounds.high.y);
        if (i == 0 || hit_bounds_hold(own, found->bounds)) {
            found->shell = (int32_t)i;
            shell = own;
        }
        found->bounds = hit_bounds_join(found->bounds, own);
    }
    if (!hit_bounds_hold(shell, found->bounds)) found->shell = -1;
    return found;
}

static bool cast(const checker *self, hit_vec3 from, hit_vec3 direction, hit_contact *contact) {
    hit_ray ray = {from, hit_unit_or(direction, direction), 2.0 * HIT_EXTENT};
    return hit_raycast(&self->scene, &ray, &(hit_filter){HIT_LAYER_MOVEMENT}, contact);
}

static bool is_back_face(const checker *self, const hit_contact *contact) {
    const hit_shape *shape = &self->level->colliders[contact->collider].shape, *original = hit_shape_original(shape);
    if (original->kind != HIT_MESH) return false;
    hit_triangle triangle =
        hit_mesh_triangle(&original->mesh, (size_t)hit_contact_triangle(self->scene.level, contact));
    hit_vec3 front = hit_triangle_normal(&triangle);
    return hit_dot(shape == original ? front : hit_rotate(shape->instance.pose.rotation, front), contact->normal) < 0;
}

// The collider that a point is inside, or -1. A mesh has no inside, but from within a wall nearly all that one sees is
// the back of its faces. A room that is modelled as one box looks so too, and is told by its size.
static int32_t find_enclosure(checker *self, hit_vec3 point) {
    // Slightly askew, to miss the edges of a level that is built on a grid.
    static const hit_vec3 ways[] = {
        {1, 0.0013, 0.0007}, {-1, 0.0011, 0.0017}, {0.0019, 0.0005, 1}, {0.0003, 0.0023, -1}, {0.0029, 1, 0.0013}};
    enum { WAY_COUNT = sizeof ways / sizeof *ways };
    hit_contact seen[WAY_COUNT];
    int32_t wall = -1;
    for (size_t i = 0, fronts = 0; i < WAY_COUNT; i++) {
        if (!cast(self, point, ways[i], &seen[i])) return -1;
        if (seen[i].distance == 0) return seen[i].collider;
        if (is_back_face(self, &seen[i]))
            wall = seen[i].collider;
        else if (++fronts > 1) // one may be of a wall that runs into this one
            return -1;
    }
    double width = hit_min(seen[0].distance + seen[1].distance, seen[2].distance + seen[3].distance);
    return width < narrowest_room || wall != outline_of(self)->shell ? wall : -1;
}

static bool needs_floor(checker *self, hit_vec3 point) {
    const outline *level = outline_of(self);
    return !(level->is_2d && point.y > level->bounds.low.y && point.y < level->bounds.high.y);
}

static void check_spawn(checker *self, size_t index, hit_notes *warnings) {
    hit_vec3 feet = self->level->spawns[index], ankle = hit_add(feet, hit_vec(0, ankle_height, 0));
    int32_t wall = find_enclosure(self, ankle);
    hit_contact floor;
    if (wall >= 0) {
        const char *name = self->level->colliders[wall].name;
        hit_notes_add(warnings, "spawn %zu, at [%g, %g, %g], is inside a wall: collider %d, \"%s\"", index, feet.x,
                      feet.y, feet.z, wall, name ? name : "");
    } else if (!cast(self, ankle, hit_vec(0, -1, 0), &floor) && needs_floor(self, ankle)) {
        hit_notes_add(warnings, "spawn %zu, at [%g, %g, %g], has no floor below it", index, feet.x, feet.y, feet.z);
    }
}

bool hit_check_spawns(hit_level *level, hit_notes *warnings, hit_error *error) {
    const hit_level_def *contents = hit_level_contents(level);
    if (contents->spawn_count == 0 || contents->collider_count == 0) return true;
    hit_world *world = hit_world_create(&(hit_world_def){level, .tick_rate = 1, .history = 1}, error);
    if (!world) return false;
    checker self = {contents, hit_world_scene(world, HIT_PRESENT)};
    for (size_t i = 0; i < contents->spawn_count; i++) check_spawn(&self, i, warnings);
    hit_world_destroy(world);
    return true;
}
