// Queries along lines.
#include "api/queries/batch.h"
#include "api/queries/view.h"
#include "api/queries/visibility.h"
#include "match/forensics/shot_log.h"
#include "world/query/through.h"

#include <float.h>

// Rough costs, in rays.
enum { SWEEP_WORK = 16, ALL_WORK = 16 };

typedef struct raycast_fields {
    hit_ray ray;
    hit_view_fields view;
    bool has_origin, all, through, explain;
} raycast_fields;

typedef struct raycast_result {
    hit_list hits;
    int64_t shot;
} raycast_result;

static uint32_t layers_at(const hit_match *match, const hit_contact *contact) {
    return contact->body ? hit_hitbox_layers(contact->body, (size_t)contact->hitbox)
                         : match->level->colliders[contact->collider].layers;
}

static hit_contacts cast_all(hit_call *call, const hit_view *view, hit_ray ray) {
    hit_filter opaque = view->filter;
    opaque.mask = HIT_LAYER_SIGHT;
    hit_contact stop;
    bool is_stopped = call->player && hit_raycast(&view->scene, &ray, &opaque, &stop);
    if (is_stopped) ray.max_distance = hit_min(ray.max_distance, stop.distance + HIT_TINY);
    hit_contacts contacts = hit_raycast_all(&view->scene, &ray, &view->filter, call->scratch);
    *call->work += ALL_WORK + contacts.count;
    // Not even what ties with the first thing that blocks sight is seen.
    for (size_t i = 0; is_stopped && i < contacts.count; i++) {
        if (layers_at(call->match, &contacts.items[i]) & HIT_LAYER_SIGHT) contacts.count = i + 1;
    }
    return contacts;
}

static bool check_raycast(const hit_call *call, const raycast_fields *fields) {
    if (call->player && fields->ray.radius > HIT_MAX_PLAYER_SWEEP)
        return hit_fail(call->error, HIT_FORBIDDEN, "radius: the limit for a player is %d m", HIT_MAX_PLAYER_SWEEP);
    if (call->player && (fields->through || fields->explain))
        return hit_fail(call->error, HIT_FORBIDDEN, "%s: is not for a player's query",
                        fields->through ? "through" : "explain");
    return !(fields->through && fields->ray.radius > 0) ||
           hit_fail(call->error, HIT_INVALID, "through: cannot go with radius");
}

static int64_t explain(hit_match *match, const raycast_fields *fields, const hit_view *view, hit_contacts contacts) {
    const hit_ray *ray = &fields->ray;
    double range = hit_min(ray->max_distance, 4 * HIT_EXTENT);
    double length = contacts.count == 0 || fields->all || fields->through ? range : contacts.items[0].distance;
    hit_shot_entry entry = {{"raycast", NULL, ray->origin, range, ray->radius, fields->view.at, view->at},
                            .directions = {&ray->direction, 1},
                            &length,
                            .ignore = fields->view.ignore};
    hit_shot_log_add(match, &entry);
    for (size_t i = 0; i < contacts.count; i++)
        hit_shot_log_hit(match, &(hit_attack){.shot = match->last_shot}, &(hit_logged_hit){contacts.items[i]});
    return match->last_shot;
}

static hit_contacts contacts_of(hit_crossings crossings, hit_arena *scratch) {
    hit_contact *contacts = hit_arena_take(scratch, crossings.count, sizeof *contacts);
    for (size_t i = 0; contacts && i < crossings.count; i++) contacts[i] = crossings.items[i].contact;
    return (hit_contacts){contacts, contacts ? crossings.count : 0};
}

static bool raycast(hit_call *call, void *given) {
    raycast_fields *fields = given;
    hit_ray *ray = &fields->ray;
    hit_view view;
    if (!check_raycast(call, fields) || !hit_view_origin(call, "origin", fields->has_origin, &ray->origin) ||
        !hit_view_open(call, &fields->view, &view)) {
        return false;
    }
    if (ray->radius > 0) *call->work += SWEEP_WORK + hit_width_work(ray->radius);
    hit_contact nearest;
    hit_contacts contacts;
    hit_crossings crossings = {0};
    if (fields->through) {
        crossings = hit_raycast_through(&view.scene, ray, &view.filter, call->scratch);
        contacts = contacts_of(crossings, call->scratch);
        *call->work += ALL_WORK + contacts.count;
    } else if (fields->all) {
        contacts = cast_all(call, &view, *ray);
    } else {
        contacts = (hit_contacts){&nearest, hit_raycast(&view.scene, ray, &view.filter, &nearest)};
    }
    hit_report *hits = hit_arena_take(call->scratch, contacts.count, sizeof *hits);
    if (call->scratch->failed) return hit_fail_no_memory(call->error);
    for (size_t i = 0; i < contacts.count; i++) {
        hits[i] = hit_report_contact(call->match->world, &contacts.items[i]);
        hits[i].has_exit = i < crossings.count;
        if (hits[i].has_exit) hits[i].exit = crossings.items[i].exit;
    }
    *(raycast_result *)call->result =
        (raycast_result){{hits, contacts.count}, fields->explain ? explain(call->match, fields, &view, contacts) : 0};
    return true;
}

static unsigned lost_by_raycast(const void *given) {
    const raycast_fields *fields = given;
    bool is_long = fields->ray.radius > HIT_MAX_PLAYER_SWEEP || fields->through;
    return (is_long ? HIT_BRIEF : 0) | (fields->explain ? HIT_UNRECORDED : 0);
}

#define RAY(name, type) HIT_FIELD_AT(#name, raycast_fields, ray.name, type)
static const hit_field raycast_table[] = {
    {RAY(origin, vector), HIT_GIVEN(raycast_fields, has_origin), .doc = "Required of all but a player."},
    {RAY(direction, direction), .required = true, .doc = "Any length but zero."},
    {RAY(max_distance, number), .range = {0, DBL_MAX}, .doc = "Metres."},
    {RAY(radius, number), .range = {0, HIT_EXTENT}, .doc = "Sweeps a sphere, whose centre goes `distance`."},
    {HIT_FIELD(raycast_fields, all, flag), .doc = "The nearest hit of every collider and entity."},
    {HIT_FIELD(raycast_fields, through, flag), .doc = "Every entry into every hitbox, solid and triangle of a mesh, "
                                                      "each with its `exit`. Not with `radius`, nor for a player."},
    {HIT_FIELD(raycast_fields, explain, flag), .doc = "Keeps it for `shot.explain`. Not for a player."},
    HIT_VIEW_FIELDS(raycast_fields, -1),
    {0},
};
static const raycast_fields raycast_defaults = {.ray.max_distance = HIT_USUAL_RAY_RANGE, .view.mask = HIT_ALL_LAYERS};

static const hit_field hits_table[] = {
    {HIT_FIELD(raycast_result, hits, list), HIT_LIST_OF(record, .table = &hit_report_table),
     .doc = "Nearest first. In a tie the level comes first, then the lower index or id."},
    {HIT_FIELD(raycast_result, shot, integer), .optional = true, .doc = "With `explain`: its number."},
    {0},
};

typedef struct sight_fields {
    hit_place from, to;
    hit_view_fields view;
} sight_fields;

typedef struct sight_result {
    bool visible;
} sight_result;

static bool find_eye(hit_call *call, hit_view *view, hit_place *from) {
    if (!from->entity) return hit_view_origin(call, "from", from->given, &from->point);
    if (call->player && from->entity != call->player->id) {
        return hit_fail(call->error, HIT_FORBIDDEN, "from: a player looks from its own eye");
    }
    hit_entity looker = hit_entity_at(call->match->world, from->entity, view->at);
    if (!looker.body) return hit_fail(call->error, HIT_UNKNOWN, "from: there is no entity %d", from->entity);
    from->point = hit_actor_eye(&looker);
    view->filter.ignored_ids[0] = from->entity;
    return true;
}

static bool line_of_sight(hit_call *call, void *given) {
    sight_fields *fields = given;
    bool *visible = &((sight_result *)call->result)->visible;
    hit_view view;
    if (!hit_view_open(call, &fields->view, &view) || !find_eye(call, &view, &fields->from)) return false;
    int32_t id = fields->to.entity;
    if (!id) {
        *visible = hit_sees_point(&view.scene, fields->from.point, fields->to.point, &view.filter);
        return true;
    }
    hit_entity seen = hit_entity_at(call->match->world, id, view.at);
    if (!seen.body) return call->player || hit_fail(call->error, HIT_UNKNOWN, "to: there is no entity %d", id);
    *call->work += seen.body->def.hitbox_count;
    *visible = hit_knows(call->match, call->player, id) &&
               hit_sees_entity(&view.scene, fields->from.point, &seen, &view.filter);
    return true;
}

static const hit_field sight_table[] = {
    {HIT_FIELD(sight_fields, from, place), .optional = true,
     .doc = "Required of all but a player. An entity looks from its eye, or else its first hitbox's centre."},
    {HIT_FIELD(sight_fields, to, place), .required = true,
     .doc =
         "An entity is visible if any of its hitboxes' centres is. For a player, an unknown id counts as not visible."},
    HIT_VIEW_FIELDS(sight_fields, 1),
    {0},
};
static const hit_field visible_table[] = {
    {HIT_FIELD(sight_result, visible, flag), .doc = "Neither end blocks, nor a surface within 1 mm of one."},
    {0},
};

const hit_method hit_ray_methods[] = {
    {"raycast", HIT_FOR_ALL, HIT_QUERY | HIT_BRIEF | HIT_COSTLY | HIT_LOOKS, raycast,
     HIT_TABLE(raycast_table, raycast_fields, &raycast_defaults), HIT_TABLE(hits_table, raycast_result),
     "What a ray or a swept sphere hits.", .lost_traits = lost_by_raycast},
    {"raycast.batch", HIT_FOR_TRUSTED, HIT_QUERY, hit_cast_batch, &hit_batch_table, &hit_batch_result_table,
     "The nearest hit of many rays. However long it takes, all of them see the poses that it began with."},
    {"line_of_sight", HIT_FOR_ALL, HIT_QUERY | HIT_BRIEF | HIT_COSTLY | HIT_LOOKS, line_of_sight,
     HIT_TABLE(sight_table, sight_fields, &(const sight_fields){.view.mask = HIT_LAYER_SIGHT}),
     HIT_TABLE(visible_table, sight_result), "Whether one place or entity sees another."},
    {"visibility", HIT_FOR_ALL, HIT_QUERY | HIT_COSTLY | HIT_LOOKS, hit_find_visibility, &hit_visibility_table,
     &hit_visibility_result_table, "The region that is visible from a point, in a horizontal cut through the world."},
    {0},
};
