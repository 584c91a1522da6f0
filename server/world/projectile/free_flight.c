#include "world/projectile/free_flight.h"

#include "base/prefetch.h"
#include "geometry/inlining.h"
#include "geometry/tolerance.h"
#include "world/projectile/aim.h"
#include "world/projectile/trace.h"
#include "world/query/search.h"

enum { PROJECTILE_BATCH = 32 }; // free projectiles that are flown together

HIT_SELDOM static hit_scene step_scene(hit_projectiles *projectiles) {
    if (!projectiles->has_step)
        projectiles->step = hit_world_step_scene(projectiles->world, (size_t)projectiles->store.count);
    projectiles->has_step = true;
    return projectiles->step;
}

hit_scene hit_projectiles_scene(hit_projectiles *projectiles, double tick) {
    double fraction = tick - (double)projectiles->world->tick;
    if (fraction >= 1) return hit_world_scene(projectiles->world, HIT_PRESENT);
    if (fraction < 0) return hit_world_scene(projectiles->world, hit_moment_of(tick));
    hit_scene scene = step_scene(projectiles);
    scene.fraction = fraction;
    return scene;
}

bool hit_body_lives_on(const hit_world *world, const hit_scene *scene, const hit_body *body) {
    return scene->stepping || hit_state_lives_on(hit_frame_state(scene->earlier, body->slot),
                                                 hit_frame_state(&world->present, body->slot));
}

typedef struct strike_rule {
    const hit_world *world;
    const hit_scene *scene;
    const hit_free_part *part;
} strike_rule;

// A body that has died since is passed, but what was cover then still is.
static bool may_strike(const void *context, const hit_body *body) {
    const strike_rule *rule = context;
    const hit_free_part *part = rule->part;
    bool is_cover = hit_is_scenery(NULL, body) || body->def.layers & HIT_LAYER_SHOTS;
    if (!is_cover && !hit_body_lives_on(rule->world, rule->scene, body)) return false;
    bool is_named = body->id == part->shooter;
    for (size_t i = 0; i < part->ignored_count; i++) is_named |= part->ignored[i] == body->id;
    return !(is_named && body->serial <= part->last_serial) &&
           !(part->pass_filter.passes && part->pass_filter.passes(&part->pass_filter, body));
}

static hit_filter filter_of(const strike_rule *rule) {
    return (hit_filter){.mask = rule->part->mask, .predicate = may_strike, .context = rule};
}

static double t_at(const hit_free_part *part, double tick) {
    return part->ticks > 0 ? hit_min((tick - part->departure) / part->ticks, 1) : 1;
}

static void make_due(hit_projectile_store *store, int32_t slot, double tick) {
    hit_timer_wheel_push(&store->wheel, (hit_due){tick, (uint32_t)store->projectiles[slot].id, slot});
}

// Flies a projectile from `start` to `end`, within the scene that starts at `tick`. True if its leg ends there, and
// then it is due. `candidates` is NULL if nobody has looked for them.
HIT_SELDOM static bool fly_stretch(hit_projectiles *projectiles, int32_t slot, const hit_scene *scene, double tick,
                                   double start, double end, const hit_candidate_slots *candidates) {
    hit_free_part *part = &projectiles->store.free_parts[slot];
    start = hit_max(part->departure, start);
    end = hit_min(part->last_tick, end);
    hit_tick_span span = {{t_at(part, start), t_at(part, end)}, {start - tick, end - tick}};
    if (candidates && candidates->count <= HIT_MOST_CANDIDATES) {
        span.candidates = candidates->slots;
        span.candidate_count = candidates->count;
    }
    strike_rule rule = {projectiles->world, scene, part};
    hit_filter filter = filter_of(&rule);
    bool ends = end == part->last_tick;
    part->meets_entity = hit_flight_meets_entity(scene, &part->swept, &span, &filter, &part->entity_impact);
    if (part->meets_entity) {
        double met = hit_clamp(part->departure + part->entity_impact.t * part->ticks, start, end);
        part->meets_entity = !(ends && part->meets_level && met > end - HIT_TICK_ROUNDING); // The level wins a tie.
        if (part->meets_entity) end = met;
    }
    if (ends || part->meets_entity) make_due(&projectiles->store, slot, end);
    return ends || part->meets_entity;
}

static hit_hot_data hot_data_of(const hit_free_part *part, int32_t slot) {
    const hit_path *path = &part->swept.path;
    double per_tick = part->ticks > 0 ? 1 / part->ticks : 0, lasts = hit_min(per_tick, 1);
    hit_quad from = q_of(part->ticks > 0 ? path->from : path->to), curve = -4 * q_of(path->bulge);
    hit_quad way = q_of(path->to) - from - curve;
    float rounding = 4 * HIT_FLOAT_ROUNDING * q_greatest(q_abs(from) + q_abs(way) + q_abs(curve))[0];
    float radius = (float)(part->swept.radius + hit_length(path->bulge) * lasts * lasts) + rounding;
    return (hit_hot_data){from, way, curve, part->departure, per_tick, part->last_tick, radius, slot};
}

static hit_quad hot_point(const hit_hot_data *hot, double tick) {
    float t = (float)((hit_min(tick, hot->last_tick) - hot->departure) * hot->per_tick);
    return hot->from + t * (hot->way + t * hot->curve);
}

typedef struct candidate_walk {
    hit_probe probe;
    hit_candidate_slots *candidates;
} candidate_walk;

static void add_candidate(hit_probe *probe, uint32_t slot) {
    hit_candidate_slots *candidates = ((candidate_walk *)probe)->candidates;
    if (candidates->count <= HIT_MOST_CANDIDATES) candidates->slots[candidates->count++] = slot;
    if (candidates->count > HIT_MOST_CANDIDATES) probe->reach = -1;
}

HIT_SELDOM static void list_resting(const hit_scene *scene, hit_vec3 from, hit_vec3 to, double radius,
                                    hit_candidate_slots *candidates) {
    candidate_walk walk = {{hit_line_towards(from, to), hit_splat(radius), hit_distance(from, to)}, candidates};
    hit_resting_walk(scene->broadphase->resting, scene, HIT_ALL_LAYERS, &walk.probe, add_candidate);
}

static void list_candidates(const hit_scene *scene, const hit_hot_data *hot, double tick,
                            hit_candidate_slots *candidates) {
    hit_quad from = hot_point(hot, tick), to = hot_point(hot, tick + 1);
    candidates->count = scene->broadphase->built ? 0 : HIT_MOST_CANDIDATES + 1;
    scene->simd->list_cylinders(&scene->broadphase->cylinders, from, to, hot->radius, candidates);
    if (scene->broadphase->resting->is_used) list_resting(scene, q_vec(from), q_vec(to), hot->radius, candidates);
}

// The part has its path, departure and ticks. It is flown up to the latest tick, or through the step being made.
static void start_leg(hit_projectiles *projectiles, int32_t slot, double arrival) {
    hit_world *world = projectiles->world;
    hit_free_part *part = &projectiles->store.free_parts[slot];
    hit_scene scene = {.level = world->def.level, .simd = world->def.simd};
    part->meets_entity = false;
    part->meets_level = hit_flight_meets_level(&scene, &part->swept, part->mask, &part->level_impact);
    part->last_tick =
        part->meets_level ? hit_snap_to_tick(part->departure + part->level_impact.t * part->ticks) : arrival;
    part->last_tick = hit_max(part->last_tick, part->departure);
    projectiles->store.flying[part->place] = hot_data_of(part, slot);
    for (int64_t tick = (int64_t)part->departure; tick < world->tick + projectiles->is_stepping; tick++) {
        scene = tick < world->tick ? hit_world_scene(world, (hit_moment){true, tick, tick + 1, 0})
                                   : step_scene(projectiles);
        if (fly_stretch(projectiles, slot, &scene, (double)tick, (double)tick, (double)tick + 1, NULL)) return;
    }
}

static void check_sliding(const hit_world *world, const hit_scene *scene, hit_free_part *part) {
    strike_rule rule = {world, scene, part};
    hit_filter filter = filter_of(&rule);
    part->swept.sliding = hit_ball_rests(scene, part->swept.path.from, part->swept.radius, &filter);
}

// Puts the part on its trajectory's present leg, and returns when that would end.
static double take_leg(hit_projectiles *projectiles, int32_t slot, double departure) {
    hit_free_part *part = &projectiles->store.free_parts[slot];
    const hit_trajectory *trajectory = &projectiles->store.trajectories[slot];
    double arrival = projectiles->store.projectiles[slot].arrival;
    if (trajectory->leg.seconds < trajectory->flight.seconds)
        arrival = hit_min(departure + trajectory->leg.seconds * projectiles->world->def.tick_rate, arrival);
    part->swept.path = trajectory->leg.path;
    part->departure = departure;
    part->ticks = hit_max(arrival - departure, 0);
    if (trajectory->flight.rests) part->mask = 0;
    return arrival;
}

HIT_SELDOM void hit_free_flight_start(hit_projectiles *projectiles, int32_t slot, const hit_launch_def *def,
                                      int32_t *ignored) {
    hit_world *world = projectiles->world;
    const hit_projectile *projectile = &projectiles->store.projectiles[slot];
    hit_free_part *part = &projectiles->store.free_parts[slot];
    // Field by field, since clearing the impacts would take as long as the rest.
    part->swept = (hit_swept_path){def->path, def->radius};
    part->departure = projectile->departure;
    part->ticks = projectile->arrival - projectile->departure;
    part->mask = def->mask;
    part->shooter = def->shooter;
    part->last_serial = world->last_serial;
    part->ignored = ignored;
    part->ignored_count = def->ignore_count;
    part->pass_filter = def->pass_filter;
    part->follower = HIT_NO_SLOT;
    part->is_ballistic = def->ballistic != NULL;
    for (size_t i = 0; i < def->ignore_count; i++) ignored[i] = def->ignore[i];
    double arrival = projectile->arrival;
    if (def->ballistic) {
        projectiles->store.trajectories[slot] = hit_trajectory_start(def->ballistic);
        arrival = take_leg(projectiles, slot, projectile->departure);
    }
    if (def->radius > 0) {
        hit_scene scene = hit_world_scene(world, def->at);
        check_sliding(world, &scene, part);
    }
    start_leg(projectiles, slot, arrival);
}

// Those that need a closer look are listed first, so that the rest of them comes from memory meanwhile.
static void fly_batch(hit_projectiles *projectiles, const hit_hot_data *batch, int32_t count, const hit_scene *scene) {
    hit_projectile_store *store = &projectiles->store;
    double tick = (double)projectiles->world->tick;
    int32_t slots[PROJECTILE_BATCH];
    hit_candidate_slots candidates[PROJECTILE_BATCH];
    size_t listed = 0;
    for (const hit_hot_data *hot = batch; hot < batch + count; hot++) {
        list_candidates(scene, hot, tick, &candidates[listed]);
        if (candidates[listed].count == 0 && hot->last_tick > tick + 1) continue;
        hit_prefetch(&store->projectiles[hot->slot], sizeof(hit_projectile));
        hit_prefetch(&store->free_parts[hot->slot], sizeof(hit_free_part));
        slots[listed++] = hot->slot;
    }
    for (size_t i = 0; i < listed; i++) {
        if (candidates[i].count == 0)
            make_due(store, slots[i], store->free_parts[slots[i]].last_tick);
        else
            fly_stretch(projectiles, slots[i], scene, tick, tick, tick + 1, &candidates[i]);
    }
}

void hit_free_flights_step(hit_projectiles *projectiles) {
    const hit_projectile_store *store = &projectiles->store;
    hit_scene scene = step_scene(projectiles);
    for (int32_t first = 0; first < store->flying_count; first += PROJECTILE_BATCH) {
        int32_t left = store->flying_count - first;
        fly_batch(projectiles, store->flying + first, left < PROJECTILE_BATCH ? left : PROJECTILE_BATCH, &scene);
    }
}

// It goes on from there in stretches that double, so that in a line of bodies it looks at few besides the next.
static bool fly_on(hit_projectiles *projectiles, hit_due due, const hit_body *body) {
    const hit_free_part *part = &projectiles->store.free_parts[due.slot];
    const hit_world *world = projectiles->world;
    const hit_path *path = &part->swept.path;
    double per_metre =
        part->ticks / hit_max(hit_distance(path->from, path->to) + 4 * hit_length(path->bulge), HIT_SLACK);
    double tick = (double)world->tick, start = hit_max(due.tick - HIT_SLACK * per_metre, tick);
    hit_scene scene = step_scene(projectiles);
    for (double stretch = hit_max(4 * hit_kept(body)->reach * per_metre, 1e-4);; stretch *= 2) {
        double end = hit_min(start + stretch, tick + 1);
        if (fly_stretch(projectiles, due.slot, &scene, tick, start, end, NULL)) return true;
        if (end == tick + 1) return false;
        start = end;
    }
}

// Whether they must meet the same things at the same moments.
static bool fly_alike(const hit_free_part *a, const hit_free_part *b) {
    const hit_swept_path *p = &a->swept, *q = &b->swept;
    return hit_same_point(p->path.from, q->path.from) && hit_same_point(p->path.to, q->path.to) &&
           hit_same_point(p->path.bulge, q->path.bulge) && p->radius == q->radius && p->sliding == q->sliding &&
           p->continues == q->continues && a->departure == b->departure && a->ticks == b->ticks && a->mask == b->mask &&
           a->shooter == b->shooter && a->last_serial == b->last_serial && a->ignored_count + b->ignored_count == 0 &&
           a->pass_filter.passes == b->pass_filter.passes && a->pass_filter.team == b->pass_filter.team;
}

static void follow(hit_free_part *parts, int32_t leader, int32_t slot) {
    hit_free_part *front = &parts[leader];
    parts[front->follower == HIT_NO_SLOT ? leader : front->last_follower].follower = slot;
    front->last_follower = parts[slot].follower == HIT_NO_SLOT ? slot : parts[slot].last_follower;
}

// The first that waits behind a projectile is due as that one was, and the rest wait behind it.
static void hand_on(hit_projectile_store *store, hit_free_part *part, const hit_impact *impact, double tick) {
    if (part->follower == HIT_NO_SLOT) return;
    hit_free_part *next = &store->free_parts[part->follower];
    next->last_follower = part->last_follower;
    next->meets_entity = impact != NULL;
    if (impact) next->entity_impact = *impact;
    make_due(store, part->follower, tick);
    part->follower = HIT_NO_SLOT;
}

// Of a volley that flies as one, only the first flies on. Else all of it would stop at every body that it kills.
bool hit_free_flight_passes_on(hit_projectiles *projectiles, hit_due due) {
    hit_free_part *parts = projectiles->store.free_parts, *part = &parts[due.slot];
    if (projectiles->leader == due.slot) projectiles->leader = HIT_NO_SLOT;
    if (!part->meets_entity || !projectiles->is_stepping) return false;
    hit_impact passed = part->entity_impact;
    if (!projectiles->world->present.states[passed.contact.body->slot].dead) return false;
    if (projectiles->leader != HIT_NO_SLOT && fly_alike(&parts[projectiles->leader], part)) {
        follow(parts, projectiles->leader, due.slot);
    } else if (fly_on(projectiles, due, passed.contact.body)) {
        projectiles->leader = due.slot;
    } else {
        hand_on(&projectiles->store, part, &passed, due.tick);
    }
    return true;
}

static void start_next_leg(hit_projectiles *projectiles, const hit_ending *ending) {
    hit_free_part *part = &projectiles->store.free_parts[ending->slot];
    double arrival = take_leg(projectiles, ending->slot, ending->tick);
    part->swept.continues = !ending->struck || part->swept.radius == 0;
    if (!part->swept.continues) {
        hit_scene scene = hit_projectiles_scene(projectiles, ending->tick);
        check_sliding(projectiles->world, &scene, part);
    }
    start_leg(projectiles, ending->slot, arrival);
}

void hit_free_flight_end_leg(hit_projectiles *projectiles, hit_ending *ending) {
    const hit_projectile *projectile = &projectiles->store.projectiles[ending->slot];
    hit_free_part *part = &projectiles->store.free_parts[ending->slot];
    hand_on(&projectiles->store, part, part->meets_entity ? &part->entity_impact : NULL, ending->tick);
    const hit_impact *impact = part->meets_entity  ? &part->entity_impact
                               : part->meets_level ? &part->level_impact
                                                   : NULL;
    double t = impact ? impact->t : 1;
    ending->struck = impact != NULL;
    ending->splashes = true;
    ending->point = hit_path_point(&part->swept.path, t);
    if (impact) {
        ending->contact = impact->contact;
        ending->heading = hit_path_direction(&part->swept.path, t);
    }
    if (!part->is_ballistic) return;
    hit_trajectory *trajectory = &projectiles->store.trajectories[ending->slot];
    ending->contact.distance = hit_distance(projectile->from, ending->point);
    ending->goes_on = hit_trajectory_turn(trajectory, impact);
    ending->ballistic = &projectiles->ended;
    projectiles->ended =
        ending->goes_on ? trajectory->flight : hit_ballistic_at(&trajectory->flight, &trajectory->leg, t);
    if (ending->goes_on) start_next_leg(projectiles, ending);
}

hit_tracer hit_tracer_unhindered(hit_projectiles *projectiles, const hit_ending *ending) {
    const hit_projectile *projectile = &projectiles->store.projectiles[ending->slot];
    const hit_free_part *part = &projectiles->store.free_parts[ending->slot];
    double rate = projectiles->world->def.tick_rate;
    hit_tracer tracer = {hit_world_scene(projectiles->world, HIT_PRESENT),
                         {part->mask, .predicate = hit_is_scenery},
                         projectile->from,
                         part->swept,
                         (part->departure - projectile->departure) / rate,
                         part->ticks / rate,
                         t_at(part, ending->tick),
                         .is_ballistic = part->is_ballistic};
    if (part->is_ballistic) tracer.trajectory = projectiles->store.trajectories[ending->slot];
    hit_tracer_sweep(&tracer);
    return tracer;
}
