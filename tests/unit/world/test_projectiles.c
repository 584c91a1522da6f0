// Projectiles over seeded scenes: free and locked, straight and curved, launched now and in the past.
#include "support/memory.h"
#include "support/oracle_math.h"
#include "view.h"

#include <inttypes.h>

enum { LAUNCH_TICKS = 14, LAUNCHES_A_TICK = 5, MAX_FLIGHTS = LAUNCH_TICKS * LAUNCHES_A_TICK };

typedef struct tracked {
    int64_t id;
    oracle_flight flight;
    size_t target;        // the entity's index, for a locked one
    uint32_t life, jumps; // the target's
    bool locked, ended;
} tracked;

typedef struct range {
    stage *stage;
    hit_projectiles *projectiles[STAGE_MAX_SETS];
    tracked flights[MAX_FLIGHTS];
    size_t count, flying;
} range;

static void check(const range *self, const tracked *one, oracle_fault fault) {
    const oracle_flight *flight = &one->flight;
    if (*fault.text)
        stage_fail(self->stage, "projectile %" PRId64 " (ticks %.9f to %.9f, radius %g, bulge %g): %s", one->id,
                   flight->departure, flight->arrival, flight->radius, norm(flight->path.bulge), fault.text);
}

static tracked *end_flight(range *self, int64_t id) {
    for (tracked *one = self->flights; one < self->flights + self->count; one++) {
        if (one->id != id || one->ended) continue;
        one->ended = true;
        self->flying--;
        return one;
    }
    stage_fail(self->stage, "projectile %" PRId64 " ended, but was not in flight", id);
}

// The whole tick that leads up to a moment, or `from` if that is the moment.
static int64_t tick_before(double moment, int64_t from) { return (int64_t)fmax(ceil(moment) - 1, (double)from); }

static oracle_fault judge_locked(const range *self, const tracked *one, int64_t from, int64_t to,
                                 const hit_ending *ending) {
    const oracle_world *world = &self->stage->oracle;
    if (!ending) return one->flight.arrival < (double)to - 1e-6 ? oracle_blame("it is overdue") : ORACLE_NO_FAULT;
    if (fabs(ending->tick - one->flight.arrival) > 1e-6 || ending->tick > (double)to + 1e-6)
        return oracle_blame("it ended at tick %.9f", ending->tick);
    const oracle_entity *target = &world->present.entities[one->target];
    bool lost = !target->id || target->dead || target->life != one->life;
    int64_t after = (int64_t)ceil(ending->tick - 1e-9);
    const oracle_frame *arrival = after <= world->latest ? &world->ticks[after] : &world->present;
    lost |= one->target < arrival->count && arrival->entities[one->target].jumps > one->jumps;
    if (lost) return ending->struck || ending->splashes ? oracle_blame("it struck what is gone") : ORACLE_NO_FAULT;
    if (!ending->struck) return oracle_blame("it missed");
    if (ending->contact.body->id != target->id || ending->contact.hitbox != 0) return oracle_blame("it struck another");
    int64_t tick = tick_before(ending->tick, from);
    oracle_motion motion = oracle_motion_in_flight(world, one->target, tick);
    if (!motion.entity || motion.entity->life != one->life) return ORACLE_NO_FAULT;
    double miss = apart(ending->point, oracle_motion_piece(&motion, 0, ending->tick - (double)tick).center);
    return miss < 1e-4 ? ORACLE_NO_FAULT : oracle_blame("it ended %g from its target's centre", miss);
}

static void judge(const range *self, const tracked *one, int64_t from, int64_t to, const hit_ending *ending) {
    check(self, one,
          one->locked ? judge_locked(self, one, from, to, ending)
                      : oracle_judge_flight(&self->stage->oracle, &one->flight, from, to, ending));
}

// What has died since that tick is still cover there, but no body.
static void spare_the_gone(const oracle_world *world, int64_t tick, oracle_scene *scene) {
    for (size_t i = 0; i < world->ticks[tick].count; i++) {
        const oracle_entity *then = &world->ticks[tick].entities[i], *now = &world->present.entities[i];
        for (size_t j = 0; (!now->id || now->dead || now->life != then->life) && j < scene->hitboxes.count; j++)
            if (scene->hitboxes.items[j].entity == then->id)
                scene->hitboxes.items[j].layers &= ~(uint32_t)HIT_LAYER_BODY;
    }
}

static void judge_splash(range *self, const tracked *one, int64_t from, const hit_ending *ending) {
    stage *on = self->stage;
    const hit_contact *contact = &ending->contact;
    hit_sphere ball = {ending->struck ? ahead(contact->point, contact->normal, 0.01) : ending->point,
                       random_scale(&on->random, 0.5, 10)};
    int64_t tick = tick_before(ending->tick, from);
    oracle_scene scene = oracle_scene_in_flight(&on->oracle, tick, ending->tick - (double)tick);
    hit_neighbours found = hit_projectiles_splash(self->projectiles[0], ending, ball.radius, NULL, &on->scratch);
    if (tick < on->oracle.latest) spare_the_gone(&on->oracle, tick, &scene);
    hit_vec3 viewpoint = ending->struck ? ahead(contact->point, contact->normal, 0.25) : ending->point;
    hit_ray out = {ball.center, contact->normal, 0.26};
    bool is_free = !ending->struck ||
                   !*oracle_judge_ray(&scene, &out, &(hit_filter){HIT_LAYER_SHOTS}, false, (hit_contacts){0}).text;
    oracle_fault fault = oracle_judge_splash(&scene, ball, is_free ? &viewpoint : NULL, found);
    oracle_pieces_free(&scene.hitboxes);
    check(self, one, fault);
}

static bool next_ending(range *self, hit_ending *ending) {
    bool any = hit_projectiles_next_ending(self->projectiles[0], ending);
    for (size_t set = 1; set < self->stage->set_count; set++) {
        hit_ending other;
        bool same = hit_projectiles_next_ending(self->projectiles[set], &other) == any;
        if (same && any)
            same = other.id == ending->id && other.tick == ending->tick && other.struck == ending->struck &&
                   (!other.struck || same_contact(&other.contact, &ending->contact));
        if (!same) stage_fail(self->stage, "an ending differs on %s", hit_simd_name(hit_simd_at(set)));
    }
    return any;
}

static void kill_entity(stage *on, int32_t id) {
    for (size_t i = 0; i < on->oracle.present.count; i++)
        if (on->oracle.present.entities[i].id == id) stage_set_dead(on, i, true);
}

// Judges what became of the flights from `first` on between two ticks. Some hits kill, as they would in a match.
static void settle(range *self, size_t first, int64_t from, int64_t to) {
    double previous = 0;
    for (hit_ending ending; next_ending(self, &ending); previous = ending.tick) {
        const tracked *one = end_flight(self, ending.id);
        if (ending.tick < previous) check(self, one, oracle_blame("it ended out of order"));
        judge(self, one, from, to, &ending);
        // At a whole tick the world before it and after it are both in sight.
        if (ending.splashes && ending.tick != floor(ending.tick)) judge_splash(self, one, from, &ending);
        if (ending.struck && ending.contact.body && to > self->stage->oracle.latest &&
            random_chance(&self->stage->random, 0.2))
            kill_entity(self->stage, ending.contact.body->id);
    }
    for (size_t i = first; i < self->count; i++)
        if (!self->flights[i].ended) judge(self, &self->flights[i], from, to, NULL);
    assert_int_equal(hit_projectiles_count(self->projectiles[0]), self->flying);
}

// Whether it starts so near to touching something that the rules for sliding and for surfaces come into play.
static bool starts_touching(const oracle_scene *scene, hit_vec3 from, double radius) {
    for (size_t i = 0; i < oracle_piece_count(scene); i++) {
        const oracle_piece *piece = oracle_piece_at(scene, i);
        if (apart(from, piece->center) < piece->reach + radius + 1 &&
            fabs(oracle_distance(piece, from) - radius) < 2e-3)
            return true;
    }
    return false;
}

// Most pass near an entity, so that they meet it as it moves.
static hit_launch_def random_launch(stage *on, const oracle_entity *near, const oracle_scene *scene) {
    test_random *random = &on->random;
    hit_filter filter = random_filter(random, scene, &on->lasting);
    hit_launch_def def = {.mask = filter.mask, filter.ignore, filter.ignore_count, .shooter = filter.ignored_ids[0]};
    if (random_chance(random, 0.5)) def.radius = random_scale(random, 0.01, 1);
    hit_vec3 through = near->id && random_chance(random, 0.7) ? random_in_ball(random, near->pose.position, 1)
                                                              : random_point(random, on->style, scene);
    do def.path.from = random_in_ball(random, through, random_scale(random, 1, 40));
    while (starts_touching(scene, def.path.from, def.radius));
    def.path.to = blend(def.path.from, through, random_scale(random, 1, 10));
    if (random_chance(random, 0.4))
        def.path.bulge = random_in_ball(random, xyz(0, 0, 0), random_scale(random, 0.01, 15));
    def.duration = random_scale(random, 0.02, 12) / STAGE_TICK_RATE;
    if (near->id && !near->dead && random_chance(random, 0.15)) def.target = near->id;
    return def;
}

static void launch(range *self) {
    stage *on = self->stage;
    int64_t latest = on->oracle.latest;
    double departure = (double)latest;
    if (random_chance(&on->random, 0.3))
        departure = random_between(&on->random, fmax(departure - STAGE_HISTORY_TICKS, 0), departure);
    int64_t from = (int64_t)departure;
    size_t near = random_below(&on->random, on->oracle.present.count);
    oracle_scene scene = oracle_scene_in_flight(&on->oracle, from, departure - (double)from);
    hit_launch_def def = random_launch(on, &on->oracle.present.entities[near], &scene);
    oracle_pieces_free(&scene.hitboxes);

    tracked *one = &self->flights[self->count++];
    hit_filter filter = {def.mask, def.ignore, def.ignore_count, {def.shooter}};
    double arrival = departure + def.duration * STAGE_TICK_RATE;
    *one = (tracked){.flight = {def.path, departure, arrival, def.radius, filter, on->oracle.present.count},
                     .target = near,
                     .life = on->oracle.present.entities[near].life,
                     .locked = def.target != 0};
    const oracle_frame *then = &on->oracle.ticks[from];
    bool had_begun =
        from < latest && near < then->count && then->entities[near].id && then->entities[near].life == one->life;
    one->jumps = (had_begun ? then : &on->oracle.present)->entities[near].jumps;
    if (!def.target && random_chance(&on->random, 0.5)) {
        def.speed = apart(def.path.from, def.path.to) / def.duration;
        def.duration = 0;
    }
    for (size_t set = 0; set < on->set_count; set++) {
        hit_error error = {0};
        hit_flight flight;
        if ((from < latest && !hit_world_moment(on->worlds[set], departure, &def.at, &error)) ||
            !hit_projectile_launch(self->projectiles[set], &def, &flight, &error))
            stage_fail(on, "%s", error.text);
        one->id = flight.id;
        if (fabs(flight.arrival - one->flight.arrival) > 1e-6) check(self, one, oracle_blame("its arrival is wrong"));
    }
    self->flying++;
    if (from < latest) settle(self, self->count - 1, from, latest);
}

static void inspect_or_cancel(range *self, tracked *one) {
    double now = (double)self->stage->oracle.latest, t;
    hit_flight flight;
    assert_int_equal(hit_projectile_get(self->projectiles[0], one->id, &flight, &t), !one->ended);
    hit_vec3 place = oracle_flight_point(&one->flight, now);
    if (!one->ended && !one->locked && apart(hit_path_point(&flight.path, t), place) > 1e-6)
        check(self, one, oracle_blame("it is not where it should be"));
    if (random_chance(&self->stage->random, 0.97)) return;
    for (size_t set = 0; set < self->stage->set_count; set++) {
        hit_ending ending;
        assert_int_equal(hit_projectile_cancel(self->projectiles[set], one->id, &ending), !one->ended);
        if (!one->ended && (ending.struck || ending.splashes || ending.tick != now ||
                            (!one->locked && apart(ending.point, place) > 1e-6)))
            check(self, one, oracle_blame("it was not cancelled where it was"));
    }
    if (!one->ended) end_flight(self, one->id);
}

static void try_projectiles(stage *on) {
    range *self = test_allocate(1, sizeof *self);
    self->stage = on;
    for (size_t set = 0; set < on->set_count; set++) self->projectiles[set] = hit_projectiles_create(on->worlds[set]);
    while (self->count < MAX_FLIGHTS || self->flying) {
        for (int i = 0; i < LAUNCHES_A_TICK && self->count < MAX_FLIGHTS; i++) launch(self);
        for (size_t i = 0; i < self->count; i++) inspect_or_cancel(self, &self->flights[i]);
        stage_stir(on, 1);
        for (size_t set = 0; set < on->set_count; set++) hit_projectiles_fly(self->projectiles[set]);
        settle(self, 0, on->oracle.latest, on->oracle.latest + 1);
        stage_record(on);
        hit_arena_reset(&on->scratch);
    }
    for (size_t set = 0; set < on->set_count; set++) hit_projectiles_destroy(self->projectiles[set]);
    free(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST("each projectile ends once, in order, where brute force ends it", try_projectiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
