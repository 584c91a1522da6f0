#include "world/query/trigger_contacts.h"

#include "geometry/instance.h"
#include "geometry/tolerance.h"
#include "world/query/pieces.h"
#include "world/query/search.h"
#include "world/query/shape_cast.h"
#include "world/world_parts.h"

// An entity's hitboxes at the end of a scene, and the way back from there to its start.
typedef struct sweep {
    hit_shape ends[HIT_MAX_HITBOXES];
    hit_vec3 ways_back[HIT_MAX_HITBOXES];
    size_t count;
} sweep;

typedef struct trigger_search {
    hit_search search;
    hit_motion trigger;
    sweep parts; // the trigger's; none until a body is near
    hit_trigger_visit *visit;
    void *context;
} trigger_search;

static void sweep_of(const hit_scene *scene, hit_motion motion, sweep *out) {
    hit_entity start = hit_frames_entity(scene->earlier, scene->later, motion, 0), end = start;
    if (scene->stepping) {
        end = hit_frames_entity(scene->later, scene->later, (hit_motion){motion.to, motion.to}, 0);
        bool keeps_hitboxes = start.body == end.body || hit_bodies_match(start.body, end.body);
        hit_entity_centers(keeps_hitboxes ? &start : &end, out->ways_back);
    }
    out->count = hit_entity_shapes(&end, out->ends);
    for (size_t i = 0; i < out->count; i++) {
        out->ends[i] = hit_shape_place(&out->ends[i], &end.pose);
        out->ways_back[i] =
            scene->stepping ? hit_sub(out->ways_back[i], hit_shape_center(&out->ends[i])) : hit_splat(0);
    }
}

typedef enum meeting { APART, PASSED, STAYS } meeting;

// From where the two end, it looks back along the way that the one came, as the other sees it.
static meeting meet(const hit_scene *scene, const sweep *body, size_t hitbox, const sweep *trigger, size_t part) {
    hit_vec3 back = hit_sub(body->ways_back[hitbox], trigger->ways_back[part]);
    const hit_shape *own = &body->ends[hitbox], *zone = &trigger->ends[part];
    hit_shape solid = own->kind == HIT_INSTANCE ? hit_instance_box(&own->instance) : *own;
    hit_sphere around = hit_sphere_around(&solid);
    double length = hit_length(back), farthest = around.radius + length + HIT_SKIN;
    double distance = hit_hitbox_nearest(scene->simd, zone, around.center, farthest).distance;
    if (distance <= 0) return STAYS;
    if (distance > farthest) return APART;
    hit_shape_cast cast = {.direction = hit_unit_or(back, hit_vec(1, 0, 0)), hit_max(length - HIT_SLACK, 0)};
    hit_convex_of(&solid, &cast.shape);
    cast.shape.radius += HIT_SKIN;
    distance = hit_cast_to_hitbox(scene, &cast, zone);
    return distance == 0 ? STAYS : distance < INFINITY ? PASSED : APART;
}

// One that has jumped is seen by a step where it was.
static bool ends_in_present(const hit_scene *scene, hit_motion motion) {
    return motion.to == hit_frame_state(scene->later, motion.to->kept->body.slot);
}

static void try_body(hit_search *search, hit_motion motion) {
    trigger_search *self = (trigger_search *)search;
    const hit_scene *scene = search->scene;
    if (!ends_in_present(scene, motion)) return;
    if (self->parts.count == 0) sweep_of(scene, self->trigger, &self->parts);
    sweep body;
    sweep_of(scene, motion, &body);
    meeting closest = APART;
    for (size_t i = 0; i < body.count; i++) {
        if (!(hit_hitbox_layers(&motion.to->kept->body, i) & HIT_LAYER_BODY)) continue;
        for (size_t j = 0; j < self->parts.count && closest != STAYS; j++) {
            meeting found = meet(scene, &body, i, &self->parts, j);
            if (found > closest) closest = found;
        }
    }
    if (closest != APART)
        self->visit(self->context, &self->trigger.from->kept->body, &motion.from->kept->body, closest == STAYS);
}

static void search_scene(const hit_scene *scene, const int32_t *slots, size_t count, hit_trigger_visit *visit,
                         void *context) {
    trigger_search self;
    self.visit = visit;
    self.context = context;
    for (size_t i = 0; i < count; i++) {
        hit_motion trigger = hit_scene_motion(scene, slots[i]);
        if (!trigger.from || !ends_in_present(scene, trigger)) continue;
        const hit_kept_body *kept = trigger.from->kept;
        hit_bounds own = hit_motion_turns(trigger) || !hit_motion_is_plain(trigger)
                             ? hit_bounds_around(hit_splat(0), hit_splat(hit_motion_reach(trigger)))
                             : hit_bounds_rotate((hit_bounds){q_vec(kept->low), q_vec(kept->high)},
                                                 hit_state_rotation(trigger.from));
        hit_bounds way = hit_bounds_between(trigger.from->position, trigger.to->position);
        hit_vec3 low = hit_add(way.low, own.low), center = hit_lerp(low, hit_add(way.high, own.high), 0.5);
        hit_filter bodies = {HIT_LAYER_BODY, .ignored_ids = {kept->body.id}};
        hit_probe probe = hit_region_probe(center, hit_add(hit_sub(center, low), hit_splat(HIT_SLACK)));
        self.search = (hit_search){probe, scene, &bodies, .entity = try_body};
        self.trigger = trigger;
        self.parts.count = 0;
        hit_search_entities(&self.search);
    }
}

void hit_visit_trigger_contacts(hit_world *world, const int32_t *slots, size_t count, hit_trigger_visit *visit,
                                void *context) {
    hit_scene step = hit_world_step_scene(world, count);
    search_scene(&step, slots, count, visit, context);
    if (world->last_jump <= world->tick) return;
    hit_scene present = hit_world_scene(world, HIT_PRESENT);
    search_scene(&present, slots, count, visit, context);
}
