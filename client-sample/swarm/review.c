#include "swarm/review.h"

static const double SAME_POINT = 1e-3, SAME_MOMENT = 1e-6;

static double moment_of(const double at[3]) { return at[0] + at[2] * (at[1] - at[0]); }

// Whether the shot can have been older, as it reached the server, than the protocol lets a shot be.
static bool clamp_was_due(const shot *fired, double used, double now) {
    const bot *shooter = fired->shooter;
    const game *rules = &shooter->swarm->game;
    const settings *run = &shooter->swarm->settings;
    double least_allowed = fired->weapon->max_rewind * rules->tick_rate;
    if (run->transport != HITD_TCP)
        least_allowed = fmin(least_allowed, (least_round_trip(&run->network) + REWIND_MARGIN) * rules->tick_rate +
                                                2 * rules->snapshot_interval);
    // The reply can have come quicker than the quickest snapshot yet, but only by the jitter.
    double latest_tick = (now + 2 * run->network.jitter) * rules->tick_rate + shooter->clock_offset + 1;
    return used > moment_of(fired->at) && latest_tick - used >= least_allowed;
}

// Only what events had said by the time of the reply counts.
static cause explain_by_events(const shot *fired, verdict drawn, verdict told) {
    const bot *shooter = fired->shooter;
    acquaintance target = bot_recall(shooter, drawn.entity), struck = bot_recall(shooter, told.entity);
    double since = fired->at[0];
    if (target.died >= since && told.entity != drawn.entity) return TARGET_DEAD;
    // The snapshot that was drawn lacked one who lived. Its `appeared` may be yet to come.
    bool unseen = told.entity && !(struck.dead && struck.died < since);
    for (size_t i = 0; i < fired->drawn.count; i++) unseen &= fired->drawn.poses[i].id != told.entity;
    bool fogged = unseen || target.vanished > since || struck.vanished > since;
    return shooter->swarm->game.fog && fogged ? FOGGED : UNEXPLAINED;
}

// Hits come pellet by pellet, nearest first, and each lies on its own pellet's ray.
static hitd_hit first_hit_on(const hit_ray *ray, const hitd_value *hits, bool only_pellet) {
    for (size_t i = 0; i < hitd_length(hits); i++) {
        hitd_hit hit = hitd_as_hit(hitd_item(hits, i));
        hit_vec3 point = hit_vec(hit.point[0], hit.point[1], hit.point[2]);
        if (only_pellet || hit_distance(point, hit_along(ray->origin, ray->direction, hit.distance)) < SAME_POINT)
            return hit;
    }
    return (hitd_hit){0};
}

review review_shot(const shot *fired, const hitd_value *result, double now) {
    const swarm *owner = fired->shooter->swarm;
    double used[3] = {-1, -1, 0};
    hitd_as_numbers(hitd_get(result, "at"), used, 3);
    bool moved = fabs(moment_of(used) - moment_of(fired->at)) > SAME_MOMENT;
    review found = {.agreed = true, .clamped = moved && !owner->settings.no_rewind};

    const hitd_value *directions = hitd_get(result, "directions"); // where the weapon has spread
    size_t pellets = directions ? hitd_length(directions) : 1;
    for (size_t pellet = 0; pellet < pellets && (found.agreed || found.cause != UNEXPLAINED); pellet++) {
        hit_ray ray = fired->ray;
        hitd_as_numbers(hitd_item(directions, pellet), HIT_XYZ(ray.direction), 3);
        double wall = terrain_distance(&owner->terrain, &ray, SHOT_MASK);
        hitd_hit hit = first_hit_on(&ray, hitd_get(result, "hits"), pellets == 1);
        verdict drawn = judge_shot(&fired->drawn, &ray, wall), told = {hit.entity, hit.entity ? hit.hitbox : 0};
        if (drawn.entity == told.entity && drawn.hitbox == told.hitbox) continue;
        found = (review){false, found.clamped, drawn, told, ray};
        found.may_be_withheld = owner->game.fog && !moved && !hit.found;
        if (owner->settings.no_rewind)
            found.cause = NOT_REWOUND;
        else if (moved)
            found.cause = clamp_was_due(fired, moment_of(used), now) ? CLAMPED : UNEXPLAINED;
        else if (judge_allows(&fired->drawn, &ray, wall, told))
            found.cause = GRAZED;
        else
            found.cause = explain_by_events(fired, drawn, told);
    }
    return found;
}
