// Whom a blast reaches.
#include "world/projectile/free_flight.h"

#include "world/occlusion/exposure.h"

// Metres out from the surface that was struck: the blast's centre, and the place from which it must see a body.
static const double CLEARANCE = 0.01, VIEWPOINT = 0.25;

// With more bodies than this, rays among them cost more than an index of the cover alone.
enum { LARGEST_CROWD = 64 };

typedef struct victim_rule {
    const hit_world *world;
    const hit_scene *scene;
} victim_rule;

static bool lives_on(const void *context, const hit_body *body) {
    const victim_rule *rule = context;
    return hit_body_lives_on(rule->world, rule->scene, body);
}

static hit_blast blast_of(const hit_scene *scene, const hit_ending *ending, double radius) {
    hit_blast blast = {scene, {HIT_LAYER_SHOTS}, ending->point, ending->point, radius};
    if (!ending->struck) return blast;
    blast.center = hit_along(ending->contact.point, ending->contact.normal, CLEARANCE);
    hit_ray out = {blast.center, ending->contact.normal, VIEWPOINT};
    hit_contact stop;
    double free = hit_raycast(scene, &out, &blast.cover, &stop) ? stop.distance : VIEWPOINT;
    blast.viewpoint = hit_along(out.origin, out.direction, hit_max(free - CLEARANCE, 0));
    return blast;
}

static void insert_by_id(hit_neighbours *list, const hit_entity *entity) {
    size_t place = list->count++;
    for (; place > 0 && list->items[place - 1].entity.body->id > entity->body->id; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = (hit_neighbour){*entity};
}

hit_neighbours hit_projectiles_splash(hit_projectiles *projectiles, const hit_ending *ending, double radius,
                                      const hit_entity *shooter, hit_arena *scratch) {
    hit_world *world = projectiles->world;
    hit_scene scene = hit_projectiles_scene(projectiles, ending->tick);
    hit_blast blast = blast_of(&scene, ending, radius);
    hit_filter victims = {HIT_LAYER_BODY, .ignored_ids = {shooter ? shooter->body->id : 0}, lives_on,
                          &(victim_rule){world, &scene}};
    hit_neighbours near = hit_overlap(world, &scene, blast.center, radius, &victims, scratch);
    if (shooter && !shooter->dead) insert_by_id(&near, shooter);
    if (near.count > LARGEST_CROWD) {
        hit_broadphase_build_filtered(&projectiles->covers, &scene, NULL, scene.later->count,
                                      &(hit_filter){HIT_LAYER_SHOTS}, world->items);
        scene.broadphase = &projectiles->covers;
    }
    size_t reached = 0;
    for (size_t i = 0; i < near.count; i++) {
        double distance = hit_exposed_distance(&blast, &near.items[i].entity);
        if (distance <= radius) near.items[reached++] = (hit_neighbour){near.items[i].entity, distance};
    }
    return (hit_neighbours){near.items, reached};
}
