#include "world/pilot.h"

#include "geometry/tolerance.h"

#define LONGEST_LEAD 2.0   // seconds ahead of a target that a pursuer aims
#define BRAKING_SHARE 0.8  // of `max_force` that an arrival counts on; the rest corrects its course
#define AT_THE_POINT 0.02  // metres
#define LEFT_AGAIN 1.0     // metres farther off, where a bot has no longer arrived
#define SAME_GOAL 2.0      // metres
#define SAME_PACE 0.9      // of its speed: what goes ahead as fast is followed, not passed
#define WANDER_TURN 1.5    // radians a second, at most
#define WANDER_SPELL 0.5   // seconds between changes of mind
#define WIDEST_FLIGHT 1.75 // radians: a bot in flight goes along a wall, but never back at what it flees
#define ESCAPE_SECONDS 0.1 // in which it means to be out of what it overlaps
#define STALL_SECONDS 1.0
#define LONGEST_DETOUR 30.0 // metres, or look-aheads of 5 m; it doubles with each reversal

enum { MOST_DOUBLINGS = 6 };

// Where a behaviour would go if nothing were in the way.
typedef struct wish {
    hit_vec3 direction; // level; unit length
    double distance;    // infinite if it has no goal to reach
    double speed;
} wish;

// How it will go instead.
typedef struct course {
    hit_vec3 velocity;
    bool swerves;       // it is the avoidance force that turns it
    bool at_taken_goal; // it touches what stands on its goal
    bool by_entity;     // which is no part of the level
} course;

static hit_vec3 limited(hit_vec3 v, double most) {
    double length = hit_length(v);
    return length > most ? hit_scale(v, most / length) : v;
}

static bool flees(const hit_pilot *pilot) {
    return pilot->def.behavior == HIT_FLEE || pilot->def.behavior == HIT_EVADE;
}

static bool on_route(const hit_pilot *pilot) { return pilot->view.waypoint < (int64_t)pilot->def.waypoint_count; }

static void start_afresh(hit_pilot *pilot) {
    pilot->detour = (hit_detour){0};
    pilot->progress = (hit_progress){0};
    pilot->view.stuck = false;
}

void hit_pilot_order(hit_pilot *pilot, const hit_steering_def *def, hit_vec3 facing) {
    const hit_steering_def *old = &pilot->def;
    bool same_behavior = def->behavior == old->behavior;
    hit_vec3 first = def->waypoint_count > 0 ? def->waypoints[0] : def->point;
    bool same_goal =
        def->target ? def->target == old->target : hit_length(hit_horizontal(hit_sub(first, pilot->goal))) < SAME_GOAL;
    if (!same_behavior || !same_goal) start_afresh(pilot);
    if (!same_behavior || def->seed != old->seed) {
        pilot->wander.random = def->seed;
        pilot->wander.heading = hit_unit_or(hit_horizontal(facing), hit_vec(0, 0, 1));
        pilot->wander.seconds_left = 0;
    }
    pilot->def = *def;
    pilot->view.behavior = def->behavior;
    pilot->view.waypoint = 0;
    pilot->view.arrived = false;
}

void hit_pilot_halt(hit_pilot *pilot) {
    start_afresh(pilot);
    pilot->velocity = pilot->view.force = pilot->view.avoidance = hit_splat(0);
}

// From -1 to 1, by the top bits of Knuth's linear congruential generator.
static double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static wish wander(hit_pilot *pilot, double seconds) {
    if (pilot->wander.seconds_left <= 0) {
        pilot->wander.turn_rate = WANDER_TURN * next_random(&pilot->wander.random);
        pilot->wander.seconds_left += WANDER_SPELL;
    }
    pilot->wander.seconds_left -= seconds;
    pilot->wander.heading = hit_turn_left(pilot->wander.heading, pilot->wander.turn_rate * seconds);
    return (wish){pilot->wander.heading, INFINITY, pilot->def.max_speed};
}

// The fastest from which steps of this length can brake to a halt within the distance.
static double stopping_speed(double distance, double braking, double seconds) {
    double half_step = braking * seconds / 2;
    return hit_min(sqrt(half_step * half_step + 2 * braking * distance) - half_step, distance / seconds);
}

// Where the target will be when the two could meet.
static hit_vec3 lead(const hit_pilot *pilot, const hit_briefing *briefing, hit_vec3 position) {
    hit_vec3 apart = hit_horizontal(hit_sub(position, briefing->target));
    double approach = hit_dot(briefing->target_velocity, hit_unit_or(apart, hit_splat(0)));
    double closing = pilot->def.max_speed + hit_max(approach, 0);
    double ahead = hit_min(hit_length(apart) / hit_max(closing, HIT_SKIN), LONGEST_LEAD);
    // Short of the meeting, so that an evader is never led to flee towards its pursuer.
    return hit_along(briefing->target, briefing->target_velocity, flees(pilot) ? ahead / 2 : ahead);
}

static wish make_wish(hit_pilot *pilot, const hit_briefing *briefing, hit_vec3 position, double seconds) {
    const hit_steering_def *def = &pilot->def;
    hit_vec3 onward = hit_unit_or(pilot->velocity, pilot->wander.heading);
    if (def->behavior == HIT_WANDER) return wander(pilot, seconds);
    if (def->behavior == HIT_STOP || (briefing->target_lost && !on_route(pilot))) return (wish){onward, INFINITY, 0};

    bool leads = def->behavior == HIT_PURSUE || def->behavior == HIT_EVADE;
    pilot->goal = on_route(pilot) ? def->waypoints[pilot->view.waypoint]
                  : leads         ? lead(pilot, briefing, position)
                                  : briefing->target;
    hit_vec3 way = hit_horizontal(hit_sub(pilot->goal, position));
    if (flees(pilot)) return (wish){hit_unit_or(hit_negate(way), onward), INFINITY, def->max_speed};

    wish want = {hit_unit_or(way, onward), hit_length(way), def->max_speed};
    // A seeker runs through its target once, and then comes back to rest on it.
    if (!on_route(pilot) && (def->behavior == HIT_ARRIVE || pilot->view.arrived)) {
        double receding = hit_max(hit_dot(briefing->target_velocity, want.direction), 0);
        want.speed =
            hit_min(want.speed, receding + stopping_speed(want.distance, BRAKING_SHARE * def->max_force, seconds));
    }
    return want;
}

// Whether the goal lies in the obstacle, or too near this side of it for the ball: going round would not help.
static bool takes_up_goal(const hit_rover *rover, const hit_obstacle *obstacle, const wish *want) {
    if (want->distance == INFINITY) return false;
    hit_vec3 goal = hit_along(rover->center, want->direction, want->distance);
    hit_nearest nearest = hit_obstacle_nearest(obstacle, goal, rover->radius);
    if (obstacle->is_triangle) {
        const hit_shape *whole = &hit_level_contents(rover->scene->level)->colliders[obstacle->contact.collider].shape;
        if (whole->kind != HIT_MESH) nearest = hit_solid_nearest(whole, goal, rover->radius);
    }
    return nearest.distance <= 0 ||
           (nearest.distance < rover->radius && hit_dot(nearest.normal, obstacle->contact.normal) > 0);
}

// Whether the obstacle is the target, or a bot that has come to rest on its way to the same place. Without this, all
// but the first of a crowd would circle it for ever.
static bool ends_the_way(const hit_pilot *pilot, const hit_briefing *briefing, const hit_obstacle *obstacle) {
    const hit_body *body = obstacle->contact.body;
    if (!body || on_route(pilot) || flees(pilot) || pilot->def.behavior == HIT_WANDER) return false;
    if (body->id == pilot->def.target) return true;
    const hit_pilot *other = briefing->pilot_of(briefing->context, body);
    return other && other->view.arrived &&
           hit_length(hit_horizontal(hit_sub(other->goal, pilot->goal))) < pilot->def.radius;
}

// Whether its momentum is carrying it into something, though the way that it wants is clear.
static bool drifts(const hit_pilot *pilot, const hit_rover *rover, const wish *want) {
    double speed = hit_length(pilot->velocity);
    if (hit_dot(pilot->velocity, want->direction) >= 0.99 * speed) return false;
    double reach = hit_min(speed * speed / hit_max(2 * pilot->def.max_force, HIT_SKIN), pilot->def.look_ahead);
    hit_obstacle obstacle;
    return hit_rover_feel(rover, hit_scale(pilot->velocity, 1 / speed), reach, SAME_PACE * speed, &obstacle);
}

static course go_round(hit_pilot *pilot, const hit_rover *rover, const wish *want, const hit_obstacle *obstacle,
                       double seconds) {
    const hit_steering_def *def = &pilot->def;
    hit_blocked_way way = {want->direction,
                           want->distance,
                           def->look_ahead,
                           SAME_PACE * want->speed,
                           flees(pilot) ? WIDEST_FLIGHT : 2 * M_PI,
                           obstacle};
    hit_vec3 heading;
    bool open = hit_detour_heading(&pilot->detour, rover, &way, &heading);
    double room = open ? pilot->detour.feeler : obstacle->contact.distance;
    if (def->behavior == HIT_WANDER) {
        pilot->wander.heading = heading;
        pilot->detour.angle = 0;
    }
    double speed = hit_min(want->speed, stopping_speed(room, def->max_avoid + def->max_force, seconds));
    return (course){hit_scale(heading, speed), .swerves = true};
}

static course set_course(hit_pilot *pilot, const hit_rover *rover, const hit_briefing *briefing, const wish *want,
                         double seconds) {
    const hit_steering_def *def = &pilot->def;
    // On a detour it looks farther, by as much as it has lost: a way that only leads back into the pocket is not clear.
    double lost = pilot->detour.angle > 0 ? hit_max(-pilot->progress.gain, 0) : 0;
    double reach = want->speed > 0 ? hit_min(def->look_ahead + lost, want->distance) : 0;
    hit_obstacle obstacle;
    bool blocked = reach > 0 && hit_rover_feel(rover, want->direction, reach, SAME_PACE * want->speed, &obstacle);
    pilot->view.blocked = blocked;
    pilot->view.from = rover->center;
    pilot->view.to = hit_along(rover->center, want->direction, blocked ? obstacle.contact.distance : reach);

    bool avoids = def->max_avoid > 0 && def->look_ahead > 0;
    bool halts = blocked && ends_the_way(pilot, briefing, &obstacle);
    bool taken = halts || (blocked && takes_up_goal(rover, &obstacle, want));
    if (blocked && !taken && avoids) return go_round(pilot, rover, want, &obstacle, seconds);

    pilot->detour.angle = 0;
    double speed = want->speed;
    if (halts) {
        double receding = hit_max(hit_dot(obstacle.velocity, want->direction), 0);
        speed = hit_min(speed,
                        receding + stopping_speed(obstacle.contact.distance, BRAKING_SHARE * def->max_force, seconds));
    }
    return (course){hit_scale(want->direction, speed), avoids && drifts(pilot, rover, want),
                    taken && obstacle.contact.distance < AT_THE_POINT, taken && obstacle.contact.body};
}

// Adds the way out of whatever it overlaps.
static hit_vec3 escape(const hit_pilot *pilot, const hit_rover *rover, hit_vec3 velocity) {
    hit_vec3 out = hit_unit_or(hit_horizontal(rover->overlap.normal), hit_splat(0));
    hit_obstacle other;
    if (pilot->view.blocked && pilot->detour.angle == 0 && hit_length(out) > 0 &&
        hit_rover_feel(rover, out, HIT_SLACK, INFINITY, &other)) {
        // Wedged between two things, it slips out along them.
        hit_vec3 along = hit_left_of(out), onward = hit_unit_or(pilot->velocity, velocity);
        if (hit_dot(along, onward) < 0) along = hit_negate(along);
        if (hit_rover_feel(rover, along, HIT_SLACK, INFINITY, &other)) along = hit_negate(along);
        return hit_scale(along, pilot->def.max_speed);
    }
    double lacking = hit_min(rover->depth / ESCAPE_SECONDS, pilot->def.max_speed) - hit_dot(velocity, out);
    return limited(hit_along(velocity, out, hit_max(lacking, 0)), pilot->def.max_speed);
}

// While it swerves, its behaviour only keeps up its speed: a pull towards the goal would fight the avoidance force.
static void accelerate(hit_pilot *pilot, const course *next, double seconds) {
    hit_steering_view *view = &pilot->view;
    hit_vec3 needed = hit_scale(hit_sub(next->velocity, pilot->velocity), 1 / seconds), own = needed;
    view->avoidance = hit_splat(0);
    if (next->swerves) {
        hit_vec3 heading = hit_unit_or(next->velocity, hit_splat(0));
        view->avoidance =
            limited(hit_along(needed, heading, -hit_max(hit_dot(needed, heading), 0)), pilot->def.max_avoid);
        own = hit_sub(needed, view->avoidance);
    }
    view->force = limited(own, pilot->def.max_force);
    pilot->velocity =
        limited(hit_along(pilot->velocity, hit_add(view->force, view->avoidance), seconds), pilot->def.max_speed);
}

// True if it has got nowhere for too long. It then tries the other side.
static bool is_thwarted(hit_pilot *pilot, const wish *want, hit_vec3 step, hit_vec3 center, double seconds) {
    const hit_steering_def *def = &pilot->def;
    hit_progress *progress = &pilot->progress;
    progress->strayed += hit_length(step);
    progress->gain += want->distance == INFINITY
                          ? hit_dot(step, want->direction)
                          : want->distance - hit_distance(hit_scale(want->direction, want->distance), step);
    double possible = hit_min(def->max_speed, def->max_force * STALL_SECONDS / 2) * STALL_SECONDS;
    double noticeable = hit_min(possible / 10, def->radius);
    if (progress->gain > def->radius) {
        *progress = (hit_progress){.anchor = center};
        pilot->view.stuck = false;
        if (pilot->detour.angle == 0) pilot->detour.side = 0;
    }
    progress->idle += seconds;
    if (hit_distance(center, progress->anchor) >= noticeable) {
        progress->anchor = center;
        progress->idle = 0;
    }
    bool stalled = progress->idle >= STALL_SECONDS;
    if (!stalled && progress->strayed < hit_max(def->look_ahead / 5, 1) * ldexp(LONGEST_DETOUR, progress->reversals))
        return false;
    if (!stalled && progress->reversals < MOST_DOUBLINGS) progress->reversals++;
    progress->idle = progress->strayed = 0;
    pilot->detour = (hit_detour){-pilot->detour.side};
    return true;
}

// How near to its goal counts as there.
static double near_enough(const hit_pilot *pilot) {
    bool exact = pilot->def.behavior == HIT_ARRIVE && !pilot->def.target && !on_route(pilot);
    return exact ? AT_THE_POINT : hit_max(pilot->def.radius, AT_THE_POINT);
}

static hit_bot_news reach_goal(hit_pilot *pilot) {
    hit_steering_view *view = &pilot->view;
    start_afresh(pilot);
    if (on_route(pilot)) {
        if (++view->waypoint == (int64_t)pilot->def.waypoint_count && pilot->def.loop) view->waypoint = 0;
        return HIT_NO_NEWS;
    }
    bool first = !view->arrived;
    view->arrived = true;
    return first ? HIT_ARRIVED : HIT_NO_NEWS;
}

static hit_bot_news get_stuck(hit_pilot *pilot, hit_bot_news why) {
    bool first = !pilot->view.stuck || why != pilot->trouble;
    pilot->trouble = why;
    pilot->view.stuck = true;
    return first ? why : HIT_NO_NEWS;
}

hit_bot_news hit_pilot_step(hit_pilot *pilot, hit_rover *rover, const hit_briefing *briefing, double seconds) {
    const hit_steering_def *def = &pilot->def;
    hit_vec3 start = rover->center;
    wish want = make_wish(pilot, briefing, hit_sub(start, briefing->offset), seconds);
    double fastest = hit_length(pilot->velocity) + (def->max_force + def->max_avoid) * seconds;
    hit_rover_survey(rover, hit_min(fastest, def->max_speed) * seconds + HIT_SKIN);

    course next = set_course(pilot, rover, briefing, &want, seconds);
    if (rover->depth > 0 && def->behavior != HIT_STOP) next.velocity = escape(pilot, rover, next.velocity);
    accelerate(pilot, &next, seconds);
    hit_rover_slide(rover, &pilot->velocity, seconds);

    if (def->behavior == HIT_STOP) return HIT_NO_NEWS;
    if (briefing->target_lost && !on_route(pilot)) return get_stuck(pilot, HIT_TARGET_LOST);
    hit_vec3 step = hit_sub(rover->center, start);
    if (want.distance < INFINITY) {
        hit_vec3 goal = hit_scale(want.direction, want.distance);
        double missed_by = hit_distance(goal, hit_segment_nearest(hit_splat(0), step, goal));
        bool as_near_as_can_be = next.at_taken_goal && (next.by_entity || on_route(pilot) || missed_by <= def->radius);
        if (missed_by <= near_enough(pilot) || as_near_as_can_be) return reach_goal(pilot);
        if (pilot->view.arrived) {
            double overshoot = def->max_speed * def->max_speed / hit_max(def->max_force, HIT_SKIN);
            bool jostled = missed_by < near_enough(pilot) + overshoot + LEFT_AGAIN;
            pilot->view.arrived = jostled || (pilot->view.blocked && !next.swerves);
            if (!next.swerves) return HIT_NO_NEWS;
        }
    }
    return is_thwarted(pilot, &want, step, rover->center, seconds) ? get_stuck(pilot, HIT_BLOCKED) : HIT_NO_NEWS;
}
