#include "match/forensics/explanation.h"

static bool is_body(const hit_body *body) { return body && body->def.layers & HIT_LAYER_BODY; }

static double millimetres(const hit_logged_shot *shot, double gap) {
    return round(hit_max(gap - shot->fired.radius, 0) * 1e4) / 10;
}

static hit_miss miss_of(const hit_logged_shot *shot, const hit_body *body, const hit_approach *approach, double tick) {
    return (hit_miss){body->id,
                      body->def.name,
                      body->def.hitboxes[approach->hitbox].name,
                      approach->hitbox,
                      millimetres(shot, approach->gap),
                      tick,
                      approach->point,
                      approach->surface,
                      true};
}

static double judged_tick(const hit_logged_shot *shot) {
    return shot->fired.at.past ? hit_moment_tick(shot->fired.at) : (double)shot->tick;
}

static hit_vec3 along(const hit_logged_shot *shot, const hit_pellet *pellet, double distance) {
    return hit_along(shot->fired.origin, pellet->direction, distance);
}

// Over the way that the pellets went.
static bool approach(const hit_logged_shot *shot, const hit_entity *entity, hit_approach *nearest) {
    bool nearer = false;
    for (size_t i = 0; i < HIT_COUNT(hit_pellet, shot->pellets); i++) {
        const hit_pellet *pellet = &HIT_ITEMS(hit_pellet, shot->pellets)[i];
        nearer |= hit_approach_entity(entity, shot->fired.origin, along(shot, pellet, pellet->length), nearest);
    }
    return nearer;
}

static bool was_struck(const hit_logged_shot *shot, const hit_body *body) {
    for (size_t i = 0; i < HIT_COUNT(hit_logged_hit, shot->logged_hits); i++) {
        const hit_logged_hit *logged = &HIT_ITEMS(hit_logged_hit, shot->logged_hits)[i];
        if (!logged->is_splash && logged->contact.body && logged->contact.body->serial == body->serial) return true;
    }
    return false;
}

// The bystander as the shot saw it, if it could have been hit and was not.
static const hit_entity *missed(const hit_logged_shot *shot, size_t index) {
    const hit_entity *entity = &HIT_ITEMS(hit_bystander, shot->bystanders)[index].rewound;
    return is_body(entity->body) && !entity->dead && !was_struck(shot, entity->body) ? entity : NULL;
}

// A flight that was nearest at its very end was still on its way there.
static hit_miss find_miss_in_flight(const hit_logged_shot *shot) {
    const double last_moment = 1e-3; // ticks
    const hit_logged_flight *flown = &shot->flown;
    if (!flown->passed.body || was_struck(shot, flown->passed.body)) return (hit_miss){0};
    hit_miss miss = miss_of(shot, flown->passed.body, &flown->approach, flown->passed_at);
    miss.cause = flown->ended - flown->passed_at > last_moment     ? HIT_WENT_WIDE
                 : flown->ended < flown->flight.arrival - HIT_TINY ? HIT_MET_OBSTACLE
                                                                   : HIT_OUT_OF_RANGE;
    return miss;
}

// Over the lines of the pellets, had nothing ended them.
static hit_approach approach_unstopped(const hit_logged_shot *shot, const hit_entity *entity) {
    hit_approach nearest = HIT_NO_APPROACH;
    for (size_t i = 0; i < HIT_COUNT(hit_pellet, shot->pellets); i++) {
        hit_vec3 end = along(shot, &HIT_ITEMS(hit_pellet, shot->pellets)[i], shot->fired.range + 2 * HIT_FAR_METRES);
        hit_approach_entity(entity, shot->fired.origin, end, &nearest);
    }
    return nearest;
}

// It is about the body that was most nearly aimed at, even if the shot ended far short of it.
static hit_miss find_nearest_miss(const hit_logged_shot *shot) {
    const double same_gap = 1e-3; // metres
    if (shot->flown.flight.id) return find_miss_in_flight(shot);
    double best = INFINITY;
    hit_miss miss = {0};
    for (size_t i = 0; i < HIT_COUNT(hit_bystander, shot->bystanders); i++) {
        const hit_entity *entity = missed(shot, i);
        hit_approach went = HIT_NO_APPROACH;
        if (!entity || !hit_is_ahead_of_shot(shot, entity) || !approach(shot, entity, &went)) continue;
        hit_approach line = approach_unstopped(shot, entity);
        double score = line.gap + HIT_PER_METRE_BEYOND * hit_distance(went.point, line.point);
        if (score >= best) continue;
        best = score;
        miss = miss_of(shot, entity->body, &went, judged_tick(shot));
        miss.cause = went.gap - line.gap < same_gap                                                ? HIT_WENT_WIDE
                     : hit_distance(shot->fired.origin, went.point) < shot->fired.range - same_gap ? HIT_MET_OBSTACLE
                                                                                                   : HIT_OUT_OF_RANGE;
    }
    return miss;
}

// The first body that a pellet would have gone on to hit. `stop` is set to how far that pellet got.
static hit_miss find_blocked(const hit_logged_shot *shot, double *stop) {
    hit_miss first = {0};
    for (size_t i = 0; !shot->flown.flight.id && i < HIT_COUNT(hit_bystander, shot->bystanders); i++) {
        const hit_entity *entity = missed(shot, i);
        for (size_t j = 0; entity && j < HIT_COUNT(hit_pellet, shot->pellets); j++) {
            const hit_pellet *pellet = &HIT_ITEMS(hit_pellet, shot->pellets)[j];
            hit_approach deepest = {shot->fired.radius};
            if (pellet->length >= shot->fired.range ||
                !hit_approach_entity(entity, along(shot, pellet, pellet->length),
                                     along(shot, pellet, shot->fired.range), &deepest) ||
                (first.given &&
                 hit_distance(shot->fired.origin, deepest.point) >= hit_distance(shot->fired.origin, first.point))) {
                continue;
            }
            first = miss_of(shot, entity->body, &deepest, judged_tick(shot));
            *stop = pellet->length;
        }
    }
    return first;
}

// The hit that decides the verdict: the first that hurt a body, or else the first that touched one.
static const hit_logged_hit *decisive_hit(const hit_logged_shot *shot, double *damage) {
    const hit_body *shooter = shot->fired.shooter;
    const hit_logged_hit *decisive = NULL;
    for (size_t i = 0; i < HIT_COUNT(hit_logged_hit, shot->logged_hits); i++) {
        const hit_logged_hit *logged = &HIT_ITEMS(hit_logged_hit, shot->logged_hits)[i];
        const hit_body *body = logged->contact.body;
        if (!body || (shooter && body->serial == shooter->serial) || !(is_body(body) || logged->dealt.has_health))
            continue;
        *damage += logged->dealt.damage;
        if (!decisive || (decisive->dealt.protection && !logged->dealt.protection)) decisive = logged;
    }
    return decisive;
}

// A locked projectile's target, as it was at the launch; or NULL.
static const hit_body *target_of(const hit_logged_shot *shot) {
    for (size_t i = 0; i < HIT_COUNT(hit_bystander, shot->bystanders); i++) {
        const hit_bystander *near = &HIT_ITEMS(hit_bystander, shot->bystanders)[i];
        if (near->id == shot->flown.flight.target) return near->rewound.body ? near->rewound.body : near->present.body;
    }
    return NULL;
}

hit_shot_summary hit_shot_summarize(const hit_logged_shot *shot) {
    const hit_body *shooter = shot->fired.shooter;
    hit_shot_summary summary = {shot->id,
                                shot->tick,
                                shot->tag,
                                shot->flown.flight.id,
                                shot->fired.weapon,
                                shooter ? shooter->def.name : NULL,
                                .shooter = shooter ? shooter->id : 0,
                                .clamp = (int)shot->fired.clamp,
                                .has_tag = shot->has_tag};
    const hit_logged_hit *logged = decisive_hit(shot, &summary.damage);
    if (logged) {
        summary.verdict = logged->dealt.protection ? HIT_SPARED : HIT_STRUCK;
        summary.entity = logged->contact.body->id;
        summary.name = logged->contact.body->def.name;
    } else if (summary.projectile && isinf(shot->flown.ended)) {
        summary.verdict = HIT_FLYING;
    } else if (shot->flown.cancelled || shot->flown.loss) {
        const hit_body *target = target_of(shot);
        summary.verdict = HIT_MISSED;
        summary.cause = shot->flown.cancelled ? HIT_CANCELLED : HIT_LOST_TARGET;
        summary.entity = shot->flown.flight.target;
        summary.name = target ? target->def.name : NULL;
    } else {
        double stop;
        hit_miss miss = find_blocked(shot, &stop);
        summary.verdict = miss.given ? HIT_STOPPED : HIT_MISSED;
        if (!miss.given) miss = find_nearest_miss(shot);
        summary.entity = miss.entity;
        summary.name = miss.name;
        summary.millimetres = miss.millimetres;
        summary.cause = (int)miss.cause;
        summary.has_millimetres = miss.cause == HIT_WENT_WIDE;
    }
    return summary;
}

static hit_shown_pose show_pose(const hit_logged_shot *shot, const hit_entity *entity, hit_arena *scratch) {
    hit_hitbox *room = entity->body ? hit_arena_take(scratch, entity->body->def.hitbox_count, sizeof *room) : NULL;
    if (!room) return (hit_shown_pose){0};
    hit_approach nearest = HIT_NO_APPROACH;
    bool measured = !shot->flown.flight.id && approach(shot, entity, &nearest);
    return (hit_shown_pose){entity->pose,
                            {hit_entity_hitboxes(entity, room), entity->body->def.hitbox_count},
                            measured ? millimetres(shot, nearest.gap) : 0,
                            measured,
                            entity->dead,
                            true};
}

static bool show_bodies(const hit_logged_shot *shot, hit_arena *scratch, hit_list *list) {
    size_t count = HIT_COUNT(hit_bystander, shot->bystanders);
    hit_shown_body *bodies = hit_arena_take(scratch, count + 1, sizeof *bodies);
    if (!bodies) return false;
    for (size_t i = 0; i < count; i++) {
        const hit_bystander *near = &HIT_ITEMS(hit_bystander, shot->bystanders)[i];
        const hit_body *body = near->rewound.body ? near->rewound.body : near->present.body;
        bodies[i] = (hit_shown_body){near->id, body ? body->def.name : NULL, show_pose(shot, &near->rewound, scratch),
                                     show_pose(shot, &near->present, scratch), show_pose(shot, &near->asked, scratch)};
    }
    const hit_entity *passed = &shot->flown.passed;
    if (passed->body) {
        size_t place = 0;
        while (place < count && bodies[place].entity != passed->body->id) place++;
        if (place == count) bodies[count++] = (hit_shown_body){passed->body->id, passed->body->def.name};
        bodies[place].passing = show_pose(shot, passed, scratch);
    }
    *list = (hit_list){bodies, count};
    return !scratch->failed;
}

static bool show_blows(const hit_match *match, const hit_logged_shot *shot, hit_arena *scratch, hit_explanation *out) {
    size_t count = HIT_COUNT(hit_logged_hit, shot->logged_hits);
    hit_strike *hits = hit_arena_take(scratch, count + 1, sizeof *hits);
    hit_shown_splash *splashes = hit_arena_take(scratch, count + 1, sizeof *splashes);
    if (!hits || !splashes) return false;
    out->hits.items = hits;
    for (size_t i = 0; i < count; i++) {
        const hit_logged_hit *logged = &HIT_ITEMS(hit_logged_hit, shot->logged_hits)[i];
        const hit_body *body = logged->contact.body;
        if (logged->is_splash) {
            out->splashes.items = splashes;
            splashes[out->splashes.count++] = (hit_shown_splash){body->id, body->def.name, logged->dealt};
        } else {
            hits[out->hits.count++] = (hit_strike){hit_report_contact(match->world, &logged->contact), logged->dealt};
        }
    }
    return true;
}

static bool show_rays(const hit_logged_shot *shot, hit_arena *scratch, hit_list *list) {
    size_t count = HIT_COUNT(hit_pellet, shot->pellets);
    hit_shown_ray *rays = hit_arena_take(scratch, count, sizeof *rays);
    for (size_t i = 0; rays && i < count; i++) {
        const hit_pellet *pellet = &HIT_ITEMS(hit_pellet, shot->pellets)[i];
        rays[i] = (hit_shown_ray){shot->fired.origin, pellet->direction, pellet->length};
    }
    *list = (hit_list){rays, count};
    return rays != NULL;
}

// At even steps of time, and at the start of each later leg, so that no rebound is cut short.
static bool show_path(const hit_match *match, const hit_logged_flight *flown, hit_arena *scratch, hit_list *list) {
    if (!flown->flight.id) return true;
    const hit_logged_leg *legs = HIT_ITEMS(hit_logged_leg, flown->legs);
    size_t leg = 0, leg_count = HIT_COUNT(hit_logged_leg, flown->legs), count = 0;
    hit_vec3 *points = hit_arena_take(scratch, HIT_EXPLAINED_PATH_POINTS + leg_count, sizeof *points);
    double start = flown->flight.departure, end = hit_min(flown->ended, (double)match->tick);
    for (int i = 0; points && i < HIT_EXPLAINED_PATH_POINTS; i++) {
        double tick = start + (end - start) * i / (HIT_EXPLAINED_PATH_POINTS - 1);
        for (; leg < leg_count && legs[leg].start < tick; leg++) points[count++] = legs[leg].path.from;
        points[count++] = hit_flight_point(flown, tick);
    }
    *list = (hit_list){points, count};
    return points != NULL;
}

// What stopped the pellet that got as far as `stop`; or else, if nobody was touched, what the shot hit nearest to
// the miss if it fell short, and otherwise last.
static void find_obstacle(hit_explanation *out, double stop) {
    bool touched_nobody = out->summary.verdict == HIT_MISSED, out_of_memory = out->summary.cause == HIT_MET_OBSTACLE;
    hit_vec3 end = out->nearest_miss.point;
    for (size_t i = 0; i < out->hits.count; i++) {
        const hit_report *hit = &((const hit_strike *)out->hits.items)[i].hit;
        if (out->blocked.given ? hit->distance != stop : !touched_nobody) continue;
        if (out_of_memory && out->has_obstacle &&
            hit_distance(hit->point, end) > hit_distance(out->obstacle.point, end))
            continue;
        out->obstacle = *hit;
        out->has_obstacle = true;
    }
}

bool hit_shot_explain(const hit_match *match, const hit_logged_shot *shot, hit_arena *scratch, hit_explanation *out) {
    double stop = 0;
    *out = (hit_explanation){
        hit_shot_summarize(shot),
        match->name,
        .tick_rate = match->tick_rate,
        .round_trip = shot->round_trip,
        .range = shot->fired.range,
        .radius = shot->fired.radius,
        .ended = shot->flown.ended,
        .asked = shot->fired.asked,
        .at = shot->fired.at,
        .nearest_miss = find_nearest_miss(shot),
        .blocked = find_blocked(shot, &stop),
        .loss = shot->flown.loss,
        .has_round_trip = shot->has_round_trip,
        .has_ended = shot->flown.flight.id && isfinite(shot->flown.ended),
    };
    if (!show_rays(shot, scratch, &out->rays) || !show_path(match, &shot->flown, scratch, &out->path) ||
        !show_blows(match, shot, scratch, out) || !show_bodies(shot, scratch, &out->bodies)) {
        return false;
    }
    find_obstacle(out, stop);
    out->text = hit_explanation_text(out, scratch);
    return out->text != NULL;
}
