// Looks outwards in square rings, so that what is near hides what is far before that is cut, or even fetched.
#include "world/visibility/visibility.h"

#include "base/container.h"
#include "base/sort.h"
#include "geometry/nearest.h"
#include "geometry/section.h"
#include "geometry/tolerance.h"
#include "world/level/level_parts.h"
#include "world/query/search.h"
#include "world/visibility/outline.h"

#include <string.h>

#define FIRST_RING 14.0
#define RING_GROWTH 2.0
// An eye on a surface is moved this far clear of it.
#define STEP_OFF (3 * HIT_ON_SURFACE)
// An edge whose line passes about this near the origin points at it.
#define EDGE_ON 1e-9

enum {
    MOST_STEPS_OFF = 4,
    PARTS_PER_STEP = 8, // of a prism's points or a hull's faces
    STEPS_PER_ROUND = 8,
    BATCH = 64,
};

typedef struct viewer {
    hit_search search;
    hit_section section;
    hit_horizon horizon;
    const hit_filter *filter;
    uint8_t *met;                  // a bit for each collider, and then for each slot
    const hit_shape *batch[BATCH]; // solids of the level that have yet to be cut
    size_t batched;
    size_t steps, most_steps, chords;
    hit_nearest contact; // with a solid that the eye is in or on
    bool shown;          // of the entity being tried
    int32_t *entities;
    size_t entity_count;
} viewer;

static viewer *viewer_of(hit_section *section) { return HIT_CONTAINER_OF(section, viewer, section); }

static bool spend(viewer *view, size_t steps) {
    view->steps += steps;
    if (view->steps > view->most_steps) hit_search_stop(&view->search);
    return view->steps <= view->most_steps;
}

static size_t met_bytes(const hit_scene *scene) {
    return (scene->level->contents.collider_count + (size_t)scene->earlier->count) / 8 + 1;
}

// A search may come to a thing many times.
static bool first_meeting(viewer *view, size_t index) {
    uint8_t bit = (uint8_t)(1U << index % 8), before = view->met[index / 8];
    view->met[index / 8] |= bit;
    return !(before & bit);
}

static bool meet_entity(viewer *view, hit_motion motion, hit_entity *entity) {
    const hit_scene *scene = view->search.scene;
    if (!first_meeting(view, scene->level->contents.collider_count + (size_t)motion.from->kept->body.slot))
        return false;
    *entity = hit_scene_entity(scene, motion);
    return true;
}

static size_t cost_of(const hit_shape *solid) {
    solid = hit_shape_original(solid);
    if (solid->kind == HIT_PRISM) return 1 + solid->prism.point_count / PARTS_PER_STEP;
    if (solid->kind == HIT_HULL) return 1 + solid->mesh.triangle_count / PARTS_PER_STEP;
    return solid->kind == HIT_BOX ? 1 : STEPS_PER_ROUND;
}

// Finding where to look from.

static void touch_solid(hit_search *search, const hit_shape *solid) {
    viewer *view = (viewer *)search;
    if (!spend(view, cost_of(solid))) return;
    hit_nearest nearest = hit_solid_nearest(solid, view->section.eye, HIT_ON_SURFACE);
    if (nearest.distance < view->contact.distance) view->contact = nearest;
}

static hit_probe probe_of(const viewer *view, hit_point2 low, hit_point2 high) {
    hit_vec3 middle = hit_vec((low.x + high.x) / 2, 0, (low.z + high.z) / 2);
    hit_vec3 half = hit_vec((high.x - low.x) / 2, 0, (high.z - low.z) / 2);
    return hit_region_probe(hit_add(view->section.eye, middle), hit_add(half, hit_splat(HIT_ON_SURFACE)));
}

static void search_region(viewer *view, hit_point2 low, hit_point2 high, bool level) {
    if (low.x > high.x || low.z > high.z || view->steps > view->most_steps) return;
    view->search.probe = probe_of(view, low, high);
    if (level) hit_search_level(&view->search);
    hit_search_entities(&view->search);
}

// Moves the eye off the surfaces that it is on. False if it is inside a solid, or between two that touch.
static bool find_open_air(viewer *view) {
    view->search.solid = touch_solid;
    view->search.entity = hit_search_hitboxes;
    for (int step = 0; step <= MOST_STEPS_OFF; step++) {
        view->contact.distance = INFINITY;
        search_region(view, (hit_point2){0}, (hit_point2){0}, true);
        if (view->contact.distance > HIT_ON_SURFACE) return true;
        hit_vec3 out = hit_vec(view->contact.normal.x, 0, view->contact.normal.z);
        if (view->contact.distance < -HIT_ON_SURFACE || hit_length(out) < 0.1) return false;
        view->section.eye = hit_along(view->section.eye, out, (STEP_OFF - view->contact.distance) / hit_dot(out, out));
    }
    return false;
}

// Raising the horizon.

static void add_wall(hit_section *section, hit_point2 a, hit_point2 b) {
    viewer *view = viewer_of(section);
    if (spend(view, 1)) hit_horizon_add(&view->horizon, a, b);
}

static bool may_raise_horizon(hit_section *section, hit_point2 a, hit_point2 b) {
    viewer *view = viewer_of(section);
    if (!spend(view, 2) || !hit_horizon_may_show(&view->horizon, a, b)) return false;
    view->chords++;
    return true;
}

// Most of what a search brings is hidden, and for a box that is cheaper to find out than its walls are.
static bool is_hidden_box(const viewer *view, const hit_shape *solid) {
    const hit_box *box = &solid->box;
    if (solid->kind != HIT_BOX || box->rotation.x != 0 || box->rotation.z != 0) return false;
    return !hit_horizon_may_show_disc(&view->horizon, hit_flatten(hit_sub(box->center, view->section.eye)),
                                      hit_length2(hit_flatten(box->size)) / 2);
}

// Sifting them all first spares the processor a wrong guess at each.
static void cut_batch(viewer *view) {
    size_t kept = 0;
    for (size_t i = 0; i < view->batched && spend(view, cost_of(view->batch[i])); i++) {
        view->batch[kept] = view->batch[i];
        kept += !is_hidden_box(view, view->batch[i]);
    }
    for (size_t i = 0; i < kept; i++) hit_section_solid(&view->section, view->batch[i]);
    view->batched = 0;
}

static void cut_solid(hit_search *search, const hit_shape *solid) {
    viewer *view = (viewer *)search;
    bool is_new = search->thing.body || first_meeting(view, (size_t)search->thing.collider);
    // Only the level's own shapes last until a batch is cut.
    if (!search->thing.body && search->shape->kind != HIT_INSTANCE) {
        view->batch[view->batched] = solid;
        view->batched += is_new;
        if (view->batched == BATCH) cut_batch(view);
    } else if (is_new && spend(view, cost_of(solid)) && !is_hidden_box(view, solid)) {
        hit_section_solid(&view->section, solid);
    }
}

static void cut_triangle(hit_search *search, const hit_triangle *triangle) {
    viewer *view = (viewer *)search;
    // The level's own prisms and hulls are cut whole.
    if ((search->owner->kind == HIT_MESH || search->owner->kind == HIT_INSTANCE) && spend(view, 1))
        hit_section_triangle(&view->section, triangle);
}

// It is met once, so all of it that is in view is cut then.
static void cut_entity(hit_search *search, hit_motion motion) {
    viewer *view = (viewer *)search;
    hit_entity entity;
    if (!meet_entity(view, motion, &entity)) return;
    hit_search walk = *search;
    search->probe = probe_of(view, view->horizon.low, view->horizon.high);
    search->triangle = cut_triangle;
    hit_search_posed(search, &entity);
    walk.probe.reach = search->probe.reach;
    *search = walk;
}

static void search_if_in_view(viewer *view, double low_x, double low_z, double high_x, double high_z) {
    hit_point2 low = view->horizon.low, high = view->horizon.high;
    search_region(view, (hit_point2){hit_max(low.x, low_x), hit_max(low.z, low_z)},
                  (hit_point2){hit_min(high.x, high_x), hit_min(high.z, high_z)}, true);
}

static double reach_of(const hit_horizon *horizon) {
    return hit_max(hit_max(-horizon->low.x, horizon->high.x), hit_max(-horizon->low.z, horizon->high.z));
}

static void raise_horizon(viewer *view) {
    hit_search *search = &view->search;
    search->solid = cut_solid;
    search->triangle = search->scene->level->mesh_layers & search->filter->mask ? cut_triangle : NULL;
    search->entity = cut_entity;
    view->section.wall = add_wall;
    view->section.matters = may_raise_horizon;

    double inner = FIRST_RING;
    search_if_in_view(view, -inner, -inner, inner, inner);
    while (view->steps <= view->most_steps) {
        cut_batch(view);
        hit_horizon_settle(&view->horizon);
        if (reach_of(&view->horizon) <= inner) break;
        double outer = inner * RING_GROWTH;
        search_if_in_view(view, -outer, -outer, outer, -inner);
        search_if_in_view(view, -outer, inner, outer, outer);
        search_if_in_view(view, -outer, -inner, -inner, inner);
        search_if_in_view(view, inner, -inner, outer, inner);
        inner = outer;
    }
    hit_horizon_seal(&view->horizon);
}

// Listing the entities.

static bool may_show_entity(hit_section *section, hit_point2 a, hit_point2 b) {
    viewer *view = viewer_of(section);
    return !view->shown && spend(view, 1) && hit_horizon_shows(&view->horizon, a, b, &view->steps);
}

static void try_entity_wall(hit_section *section, hit_point2 a, hit_point2 b) {
    if (may_show_entity(section, a, b)) viewer_of(section)->shown = true;
}

static void try_entity_solid(hit_search *search, const hit_shape *solid) {
    viewer *view = (viewer *)search;
    if (view->shown || !spend(view, 1)) return;
    view->shown = hit_solid_nearest(solid, view->section.eye, HIT_ON_SURFACE).distance <= HIT_ON_SURFACE;
    if (!view->shown) hit_section_solid(&view->section, solid);
}

static void list_entity(hit_search *search, hit_motion motion) {
    viewer *view = (viewer *)search;
    hit_entity entity;
    if (!meet_entity(view, motion, &entity)) return;
    view->shown = false;
    hit_search_posed(search, &entity);
    const hit_filter *filter = view->filter;
    if (!view->shown || (filter->predicate && !filter->predicate(filter->context, entity.body))) return;
    int32_t *longer = hit_arena_extend(view->horizon.scratch, view->entities, view->entity_count, sizeof *longer);
    if (!longer) return;
    view->entities = longer;
    longer[view->entity_count++] = entity.body->id;
}

static int by_id(const void *left, const void *right) {
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

static void list_entities(viewer *view) {
    hit_filter any_layer = *view->filter;
    any_layer.predicate = NULL; // It may be costly, so it is asked last.
    any_layer.mask = HIT_ALL_LAYERS;
    view->search.filter = &any_layer;
    view->search.solid = try_entity_solid;
    view->search.triangle = cut_triangle;
    view->search.entity = list_entity;
    view->section.wall = try_entity_wall;
    view->section.matters = may_show_entity;
    view->section.tolerance = hit_min(view->section.tolerance, HIT_SLACK);
    size_t first_slot = view->search.scene->level->contents.collider_count / 8;
    memset(view->met + first_slot, 0, met_bytes(view->search.scene) - first_slot);
    search_region(view, view->horizon.low, view->horizon.high, false);
    view->search.filter = view->filter;
    hit_sort(view->entities, view->entity_count, sizeof *view->entities, by_id, view->horizon.scratch);
}

static bool within_steps(const viewer *view, hit_error *error) {
    if (view->steps <= view->most_steps) return true;
    bool mostly_round = 4 * view->chords > view->steps;
    return hit_fail(error, HIT_TOO_LARGE, "%s, the polygon would pass the limit of %zu steps of work",
                    mostly_round ? "tolerance: so fine" : "radius: with so much within it", view->most_steps);
}

bool hit_visibility(const hit_scene *scene, const hit_visibility_def *def, const hit_filter *filter, hit_arena *scratch,
                    hit_region *region, hit_error *error) {
    viewer looking = {.search = {.scene = scene, .filter = filter},
                      .section = {hit_add(def->origin, hit_vec(0, HIT_SLACK, 0)), def->tolerance},
                      .filter = filter,
                      .most_steps = def->limits.steps};
    *region = (hit_region){0};
    bool in_the_open = find_open_air(&looking);
    region->steps = looking.steps;
    if (!in_the_open) return within_steps(&looking, error);

    looking.met = hit_arena_take(scratch, met_bytes(scene), 1);
    if (!looking.met || !hit_horizon_start(&looking.horizon, def->radius, def->facing, def->fov, scratch))
        return hit_fail_no_memory(error);
    memset(looking.met, 0, met_bytes(scene));
    raise_horizon(&looking);
    list_entities(&looking);
    region->steps = looking.steps;
    if (scratch->failed) return hit_fail_no_memory(error);
    if (!within_steps(&looking, error) ||
        !hit_region_polygon(&looking.horizon, def, hit_flatten(looking.section.eye), looking.chords, region, error))
        return false;
    region->entities = looking.entities;
    region->entity_count = looking.entity_count;
    return true;
}

size_t hit_region_triangles(const hit_region *region, hit_vec3 origin, int64_t *indices) {
    size_t count = 0;
    for (size_t i = 0; i < region->point_count; i++) {
        size_t next = (i + 1) % region->point_count;
        hit_point2 a = hit_sub2(region->points[i], hit_flatten(origin)),
                   b = hit_sub2(region->points[next], hit_flatten(origin));
        // The edge of a shadow points at the origin, and so makes no triangle.
        if (hit_cross2(a, b) <= EDGE_ON * (hit_length2(a) + hit_length2(b))) continue;
        indices[count++] = 0;
        indices[count++] = (int64_t)next + 1;
        indices[count++] = (int64_t)i + 1;
    }
    return count;
}
