#include "swarm/judge/review.h"

static const double SAME_MOMENT = 1e-6;
static const double WIDEST_PAIR = 4;      // snapshot intervals
static const double SHOT_MARGIN = 0.1;    // metres round a shot within which bodies are fetched
static const double LONGEST_REVIEW = 1.5; // seconds at the end of a flight that are flown again
static const double ARRIVAL_DOUBT = 2;    // ticks by which a locked flight may differ from the one that was drawn
static const double LEVEL_DOUBT = 0.1;    // metres by which one that skims the level may end sooner than its chords do

static const swarm *run_of(const dispute *self) { return self->shooter->swarm; }
static bool was_moved(const dispute *self) { return moments_differ(self->asked, self->used); }

// Whether the shot was as old, when it came, as the protocol lets a shot be.
static bool clamp_was_due(const dispute *self) {
    const game *rules = &run_of(self)->game;
    const settings *run = &run_of(self)->settings;
    double allowed = self->weapon->max_rewind * rules->tick_rate, used = moment_tick(self->used);
    if (run->transport != HITD_TCP)
        allowed = fmin(allowed, (least_round_trip(&run->network) + REWIND_MARGIN) * rules->tick_rate +
                                    2 * rules->snapshot_interval);
    return used > moment_tick(self->asked) && self->arrival - used >= allowed - SAME_MOMENT;
}

// Fog must show an enemy if the centre of any of its hitboxes is in sight of the eye.
static bool was_hidden(dispute *self, int32_t id, double tick) {
    if (!run_of(self)->game.fog) return false;
    const bot *shooter = self->shooter;
    const figure *viewer = record_figure(&self->record, shooter->entity, moment_at_tick(tick));
    const figure *enemy = record_figure(&self->record, id, moment_at_tick(tick));
    if (!viewer || !enemy) return false;
    const stance *held = &run_of(self)->game.stances[acquaintances_stance(&shooter->others, shooter->entity, tick)];
    hit_vec3 eye = hit_add(viewer->pose.position, hit_vec(0, held->eye_height, 0));
    for (size_t hitbox = 0; hitbox < enemy->hitbox_count; hitbox++) {
        hit_shape shape = figure_hitbox(enemy, hitbox);
        if (terrain_is_clear(&run_of(self)->terrain, eye, hit_shape_center(&shape), HIT_LAYER_SIGHT)) return false;
    }
    return true;
}

static bool was_dead(dispute *self, int32_t id, double tick) {
    return !record_lives(&self->record, id, moment_at_tick(tick)) ||
           !record_lives(&self->record, id, moment_at_tick(tick + 1));
}

// Why the shooter heard of no hit on a body that its shot reached during that tick.
static cause why_untold(dispute *self, int32_t id, double tick) {
    if (was_hidden(self, id, tick)) return FOGGED;
    if (was_dead(self, id, tick)) return TARGET_DEAD;
    return was_hidden(self, id, tick + 1) ? FOGGED : UNEXPLAINED;
}

// Why a body was not drawn as the record has it. CAUSES if it was.
static cause why_drawn_otherwise(dispute *self, const picture *frame, int32_t id) {
    if (id == 0) return CAUSES;
    moment at = frame->at;
    const figure *drawn = picture_find(frame, id), *recorded = record_figure(&self->record, id, at);
    if (!drawn && !record_lives(&self->record, id, moment_at_tick(at.earlier))) return CAUSES;
    if (!drawn) return was_hidden(self, id, at.earlier) ? FOGGED : UNEXPLAINED;
    if (!recorded) return UNEXPLAINED;
    if (figure_matches(drawn, recorded, JUDGE_TOLERANCE)) return CAUSES;

    // The event that tells of a stance is resent if it is lost, and snapshots do not wait for it.
    figure informed = *drawn;
    if (!drawn->is_animated) bot_dress(self->shooter, &informed, at.earlier);
    if (figure_matches(&informed, recorded, JUDGE_TOLERANCE)) return LATE_STANCE;

    // One who is missing from the later snapshot is drawn at rest.
    const figure *earlier = record_figure(&self->record, id, moment_at_tick(at.earlier));
    if (!earlier) return UNEXPLAINED;
    if (drawn->is_animated) informed.hitboxes = earlier->hitboxes; // Its clip runs on.
    if (!figure_matches(&informed, earlier, JUDGE_TOLERANCE)) return UNEXPLAINED;
    if (!record_lives(&self->record, id, moment_at_tick(at.later))) return TARGET_DEAD;
    return was_hidden(self, id, at.later) ? FOGGED : UNEXPLAINED;
}

// CAUSES if the record gives the verdict that was told; else why some hit in it was not told.
static cause check_pellet(dispute *self, const pellet *fired) {
    picture recorded = {0};
    hit_ray sweep = fired->ray;
    sweep.radius += SHOT_MARGIN;
    record_gather(&self->record, &sweep, self->used, self->shooter->entity, &recorded);
    cause found = CAUSES;
    while (found != UNEXPLAINED) {
        verdict due = judge_shot_favouring(&recorded, &run_of(self)->terrain, &fired->ray, fired->told);
        if (same_verdict(due, fired->told)) break;
        bool is_other = due.entity && due.entity != fired->told.entity;
        // Only fog withholds a hit, on the dead too. The shot is then told as if that body were not there.
        found = is_other && run_of(self)->game.fog ? why_untold(self, due.entity, self->arrival) : UNEXPLAINED;
        picture_remove(&recorded, due.entity);
    }
    picture_free(&recorded);
    return found;
}

// Of two findings, a fault comes first, and then any cause.
static cause either(cause a, cause b) { return b == UNEXPLAINED || a == CAUSES ? b : a; }

static cause explain_pellet(dispute *self, const pellet *fired) {
    cause found = either(why_drawn_otherwise(self, self->drawn, fired->drawn.entity),
                         why_drawn_otherwise(self, self->drawn, fired->told.entity));
    if (found != CAUSES) return found;
    // The server does not interpolate across so many lost snapshots, but takes the moment between its own ticks.
    double span = self->asked.later - self->asked.earlier;
    return span > WIDEST_PAIR * run_of(self)->game.snapshot_interval ? BETWEEN_SNAPSHOTS : UNEXPLAINED;
}

// The living bodies that may come near the projectile during that tick, and the same a tick later.
static void gather_step(dispute *self, const flight *path, double tick, picture *from, picture *to) {
    const game *rules = &run_of(self)->game;
    hit_vec3 start = flight_point(path, fmax(tick, path->departure)),
             way = hit_sub(flight_point(path, tick + 1), start);
    double stride = 2 * (rules->max_speed + fmax(rules->max_rise, rules->max_fall)) / rules->tick_rate;
    if (path->leg_count > 1) stride += flight_speed(path, tick + 1); // a rebound takes it off the chord
    hit_ray sweep = {start, hit_unit_or(way, hit_vec(0, 1, 0)), hit_length(way), path->radius + SHOT_MARGIN + stride};
    *from = (picture){.at = moment_at_tick(tick)};
    *to = (picture){.at = moment_at_tick(tick + 1)};
    record_gather(&self->record, &sweep, from->at, self->shooter->entity, from);
    for (size_t i = 0; i < from->count; i++) {
        const figure *later = record_figure(&self->record, from->figures[i].id, to->at);
        if (later) self->record.lapsed |= !picture_add(to, *later);
    }
}

static bool touched_as_told(dispute *self, const flight *path) {
    verdict told = self->pellets[0].told;
    double tick = floor(self->ending);
    const figure *earlier = record_figure(&self->record, told.entity, moment_at_tick(tick));
    const figure *later = record_figure(&self->record, told.entity, moment_at_tick(ceil(self->ending)));
    if (!earlier) earlier = later; // a newcomer stands there already
    if (!earlier || (size_t)told.hitbox >= earlier->hitbox_count) return false;
    figure struck = figure_between(earlier, later, self->ending - tick);
    double gap = flight_clearance(path, self->ending, &struck, (size_t)told.hitbox);
    const figure *exact = struck.is_animated && self->ending > tick
                              ? record_figure(&self->record, told.entity, (moment){tick, tick + 1, self->ending - tick})
                              : NULL;
    if (exact && exact->is_animated) {
        // The history stops a body at the tick before its death, though it went on until it was struck.
        bool lives_on = record_lives(&self->record, told.entity, moment_at_tick(tick + 1));
        figure posed = *exact;
        if (!lives_on) posed.pose = struck.pose;
        gap = fmin(flight_clearance(path, self->ending, &posed, (size_t)told.hitbox), lives_on ? INFINITY : gap);
    }
    double overrun = (self->ending - path->departure - path->ticks) * flight_speed(path, path->departure);
    return overrun <= path->tolerance && gap <= path->tolerance;
}

// Between ticks the judge moves limbs straight, where clips curve and stances jump. So the record has the last word.
static bool was_clear(dispute *self, const flight *path, impact met) {
    if (!run_of(self)->game.skeleton) return false;
    double tick = floor(met.tick);
    const figure *exact = record_figure(&self->record, met.struck.entity, (moment){tick, tick + 1, met.tick - tick});
    return exact && flight_clearance(path, met.tick, exact, (size_t)met.struck.hitbox) > -path->tolerance / 2;
}

// Why a flight that met this body was not told to end there. One that was told to strike another really flew on.
static cause why_flew_on(dispute *self, int32_t id, double tick) {
    int32_t told = self->pellets[0].told.entity;
    if (!told) return why_untold(self, id, tick);
    return id != told && was_dead(self, id, tick) ? TARGET_DEAD : UNEXPLAINED;
}

// As check_pellet. The flight passes through the dead. From a hidden enemy it seems to fly on to the level.
static cause check_flight(dispute *self) {
    const pellet *fired = &self->pellets[0];
    double tick_rate = run_of(self)->game.tick_rate;
    const flight *path = &self->path;
    double until = self->ending - SAME_MOMENT, first = floor(fmax(path->departure, until - LONGEST_REVIEW * tick_rate));
    cause found = CAUSES;
    for (int64_t tick = (int64_t)first; (double)tick < until && found != FOGGED; tick++) {
        picture from, to;
        gather_step(self, path, (double)tick, &from, &to);
        // It goes on past a fault, so that one round of questions serves the whole flight.
        for (impact met; (met = flight_impact(path, &from, &to, until, -path->tolerance)).struck.entity;) {
            picture_remove(&from, met.struck.entity);
            if (found == UNEXPLAINED || found == FOGGED || was_clear(self, path, met)) continue;
            found = why_flew_on(self, met.struck.entity, fmax((double)tick, self->arrival));
        }
        picture_free(&from);
        picture_free(&to);
    }
    if (fired->told.entity) return touched_as_told(self, path) ? found : UNEXPLAINED;
    double shortfall = (path->departure + path->ticks - self->ending) * flight_speed(path, path->departure);
    return self->was_ended && shortfall > LEVEL_DOUBT ? UNEXPLAINED : found;
}

// The record bears the server out. If it bears out the shooter's frames too, they differ only between those.
static cause explain_flight(dispute *self) {
    int32_t id = self->first_struck;
    cause found =
        either(why_drawn_otherwise(self, &self->drawn[0], id), why_drawn_otherwise(self, &self->drawn[1], id));
    if (found != CAUSES) return found;
    return record_lives(&self->record, id, moment_at_tick(self->drawn[1].at.later)) ? BETWEEN_SNAPSHOTS : TARGET_DEAD;
}

static cause review_lock(dispute *self) {
    const pellet *fired = &self->pellets[0];
    if (fired->told.entity) return UNEXPLAINED;
    double tick = floor(self->ending);
    // It may have died and come back before the shot even came.
    if (!record_lives(&self->record, fired->drawn.entity, moment_at_tick(ceil(self->ending)))) return TARGET_DEAD;
    cause found = why_untold(self, fired->drawn.entity, fmax(tick - ARRIVAL_DOUBT, self->arrival));
    return found != UNEXPLAINED ? found : why_untold(self, fired->drawn.entity, fmax(tick + 1, self->arrival));
}

static cause review_pellet(dispute *self, const pellet *fired) {
    bool flies = self->weapon->kind == PROJECTILES;
    if (!flies && !was_moved(self) && self->shift == 0 &&
        judge_allows(self->drawn, &run_of(self)->terrain, &fired->ray, fired->told))
        return GRAZED;
    cause untold = flies ? check_flight(self) : check_pellet(self, fired);
    if (untold != CAUSES) return untold;
    // Only a datagram overtakes a shot, which then may leave from the eye as the server's trail has it.
    if (self->shift > 0)
        return run_of(self)->settings.transport == HITD_UDP && self->shift <= MUZZLE_REACH ? MOVED_MUZZLE : UNEXPLAINED;
    if (was_moved(self)) return run_of(self)->settings.no_rewind ? NOT_REWOUND : CLAMPED;
    return flies ? explain_flight(self) : explain_pellet(self, fired);
}

cause review_dispute(dispute *self) {
    if (was_moved(self) && !run_of(self)->settings.no_rewind && !clamp_was_due(self)) return UNEXPLAINED;
    if (self->weapon->kind == LOCKS) return review_lock(self);
    cause found = review_pellet(self, &self->pellets[0]);
    for (size_t i = 1; i < self->pellet_count; i++)
        if (review_pellet(self, &self->pellets[i]) == UNEXPLAINED) found = UNEXPLAINED;
    return found;
}
