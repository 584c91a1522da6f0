#include "levels/meshes/unmarked.h"

#include "levels/meshes/measure.h"

static const double least_ground = 50;                // square metres
static const double wall_height = 2, wall_length = 4; // metres, at least

// What a file's marked and unmarked objects come to.
typedef struct mesh_counts {
    hit_measure marked;
    size_t marked_count, unmarked_count;
    double unmarked_area;
} mesh_counts;

static bool is_undecided(const hit_object *object) { return object->role == HIT_AS_UNDECIDED && object->faces; }

static bool is_covered_by(const hit_measure *cover, const hit_measure *mesh) {
    return cover->area >= mesh->area / 8 && hit_measure_coincides(cover, mesh);
}

// Whether it is only the picture of something that has collision.
static bool is_stood_in_for(const hit_objects *objects, hit_object *object) {
    const hit_measure *mesh = hit_measure_object(objects, object);
    return is_covered_by(&object->cover, mesh) || (object->body && is_covered_by(&object->body->cover, mesh));
}

static mesh_counts count_meshes(hit_objects *objects) {
    mesh_counts found = {HIT_NO_MEASURE};
    for (hit_object *object = objects->root.next; object; object = object->next) {
        if (object->role >= HIT_AS_TRIANGLES) {
            found.marked = hit_measure_join(found.marked, *hit_measure_object(objects, object));
            found.marked_count++;
        } else if (is_undecided(object) && !is_stood_in_for(objects, object)) {
            found.unmarked_area += hit_measure_object(objects, object)->area;
            found.unmarked_count++;
        }
    }
    return found;
}

// Seen from above, and with a quarter to spare.
static bool spans(const hit_measure *outer, const hit_measure *inner) {
    hit_vec3 size = hit_measure_size(outer);
    hit_bounds column = hit_bounds_grow(outer->bounds, hit_max(size.x, size.z) / 4);
    column.low.y = -INFINITY;
    column.high.y = INFINITY;
    return hit_bounds_hold(column, inner->bounds);
}

// One marked floor is no level if unmarked walls stand on it.
static bool is_bare_floor(hit_objects *objects, const mesh_counts *found) {
    hit_vec3 floor = hit_measure_size(&found->marked);
    if (found->marked_count > 1 || floor.y > hit_min(floor.x, floor.z) / 8) return false;
    for (hit_object *object = objects->root.next; object; object = object->next) {
        if (!is_undecided(object) || is_stood_in_for(objects, object)) continue;
        const hit_measure *mesh = hit_measure_object(objects, object);
        hit_vec3 size = hit_measure_size(mesh);
        if (size.y >= wall_height && hit_max(size.x, size.z) >= wall_length && spans(&found->marked, mesh)) return true;
    }
    return false;
}

// Foliage, a sky or the sea may be far larger than the level. Then the marked objects must be one stretch of ground,
// which holds most of the other meshes and rests on none.
static bool is_main_ground(hit_objects *objects, const hit_measure *marked) {
    hit_vec3 size = hit_measure_size(marked);
    if (marked->footprint < hit_max(least_ground, size.x * size.z / 4)) return false;
    size_t within = 0, without = 0;
    for (hit_object *object = objects->root.next; object; object = object->next) {
        if (!is_undecided(object)) continue;
        const hit_measure *mesh = hit_measure_object(objects, object);
        hit_vec3 own = hit_measure_size(mesh);
        bool is_within = spans(marked, mesh), surrounds = !is_within && spans(mesh, marked);
        if (surrounds && own.y >= 0.4 * hit_max(own.x, own.z) && own.y >= 4 * size.y) continue; // a sky
        hit_bounds reach = hit_bounds_grow(mesh->bounds, 0.1);
        if (surrounds && reach.low.y <= marked->bounds.low.y && marked->bounds.low.y <= reach.high.y) return false;
        within += is_within;
        without += !is_within && !surrounds;
    }
    return within >= without;
}

static bool is_level_by_itself(hit_objects *objects, const mesh_counts *found) {
    if (is_bare_floor(objects, found)) return false;
    return found->marked.area >= found->unmarked_area / 2 || is_main_ground(objects, &found->marked);
}

// Godot exports these with no shapes, though they collide.
static bool is_csg_or_grid_map(const hit_object *object) {
    for (; object; object = object->parent)
        if (strncmp(object->name, "CSG", strlen("CSG")) == 0 ||
            strncmp(object->name, "GridMap", strlen("GridMap")) == 0)
            return true;
    return false;
}

static void warn_of_loss(hit_builder *builder, const mesh_counts *found, size_t count, double area) {
    double share = area / (area + found->marked.area);
    if (share <= 0.25 && count <= found->marked_count) return;
    hit_builder_note(builder, HIT_WARNING,
                     "much of the file was left out: %zu mesh%s with %.0f%% of its surface, not marked for collision: "
                     "see --unmarked",
                     count, count > 1 ? "es" : "", 100 * share);
}

// The reason that an unmarked mesh is not solid, or NULL.
static const char *why_left_out(hit_objects *objects, hit_object *object, bool only_marked) {
    if (object->entity && !object->entity->has_collision && !object->in_trigger) return NULL;
    bool chosen = objects->builder->options.unmarked != HIT_UNMARKED_AUTO;
    if (only_marked && (chosen || !objects->has_physics || !is_csg_or_grid_map(object)))
        return "not marked for collision";
    if (objects->has_physics && object->in_trigger) return "part of a trigger";
    return objects->has_marks && is_stood_in_for(objects, object) ? "its collision stands in for it" : NULL;
}

void hit_decide_unmarked(hit_objects *objects) {
    hit_builder *builder = objects->builder;
    bool guesses = builder->options.unmarked == HIT_UNMARKED_AUTO && objects->has_marks;
    mesh_counts found = guesses ? count_meshes(objects) : (mesh_counts){0};
    bool only_marked =
        guesses ? is_level_by_itself(objects, &found) : builder->options.unmarked == HIT_UNMARKED_IGNORED;

    size_t solid_count = 0, lost_count = 0;
    double lost_area = 0;
    bool has_others = false;
    for (hit_object *object = objects->root.next; object; object = object->next) {
        has_others |= object->role >= HIT_AS_TRIANGLES;
        if (!is_undecided(object)) continue;
        const char *cause = why_left_out(objects, object, only_marked);
        object->role = cause ? HIT_AS_NOTHING : HIT_AS_TRIANGLES;
        solid_count += !cause;
        if (cause) hit_builder_note(builder, HIT_LEFT_OUT, "\"%s\": %s", object->name, cause);
        if (!cause || !guesses || object->in_trigger || is_stood_in_for(objects, object)) continue;
        lost_count++;
        lost_area += hit_measure_object(objects, object)->area;
    }
    if (lost_count > 0) warn_of_loss(builder, &found, lost_count, lost_area);
    if (solid_count == 0) return;
    if (only_marked)
        hit_builder_note(builder, HIT_RULE, "the meshes of Godot's CSG and GridMap nodes, as triangles");
    else
        hit_builder_note(builder, HIT_RULE, "every %smesh, as triangles%s", has_others ? "other " : "",
                         guesses ? ", since what is marked is no level by itself" : "");
}
