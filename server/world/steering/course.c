#include "world/steering/course.h"

#include "geometry/tolerance.h"
#include "world/steering/route.h"

#define WIDEST_FLIGHT 1.75 // radians: a bot in flight goes along a wall, but never back at what it flees
#define GIVING_UP 2        // radii that it goes away from its goal before others take it that there is no opening
#define ESCAPE_SECONDS 0.1 // in which it means to be out of what it overlaps

// Whether the goal lies in the obstacle, or too near this side of it for the ball: going round would not help.
static bool takes_up_goal(const hit_ball_mover *mover, const hit_obstacle *obstacle, const hit_desired_velocity *want) {
    if (want->distance == INFINITY) return false;
    hit_vec3 goal = hit_along(mover->center, want->direction, want->distance);
    hit_nearest nearest = hit_obstacle_nearest(obstacle, goal, mover->radius);
    if (obstacle->is_triangle && !obstacle->contact.body &&
        !hit_contact_is_on_sheet(mover->scene->level, &obstacle->contact)) {
        const hit_shape *whole = &hit_level_contents(mover->scene->level)->colliders[obstacle->contact.collider].shape;
        nearest = hit_solid_nearest(whole, goal, mover->radius);
    }
    return nearest.distance <= 0 ||
           (nearest.distance < mover->radius && hit_dot(nearest.normal, obstacle->contact.normal) > 0);
}

static bool is_target(const hit_agent *agent, const hit_obstacle *obstacle) {
    const hit_body *body = obstacle->contact.body;
    return body && body->id == agent->def.target && !hit_is_on_route(agent) && !hit_flees(agent);
}

// Whether its momentum is carrying it into something, though the way that it wants is clear.
static bool drifts(const hit_agent *agent, const hit_ball_mover *mover, const hit_desired_velocity *want) {
    double speed = hit_length(agent->velocity);
    if (hit_dot(agent->velocity, want->direction) >= 0.99 * speed) return false;
    double reach = hit_min(speed * speed / hit_max(2 * agent->def.max_force, HIT_SKIN), agent->def.look_ahead);
    hit_obstacle obstacle;
    return hit_ball_mover_cast(mover, hit_scale(agent->velocity, 1 / speed), reach, HIT_SAME_PACE * speed, &obstacle);
}

// On a detour it looks farther, by as much as it has lost: a way that only leads back into the pocket is not clear.
static double sight_of(const hit_agent *agent) {
    return agent->def.look_ahead + (agent->detour.angle > 0 ? hit_max(-agent->progress.gain, 0) : 0);
}

static hit_steering_course go_round(hit_agent *agent, const hit_ball_mover *mover, const hit_desired_velocity *want,
                                    const hit_obstacle *obstacle, double seconds) {
    const hit_steering_def *def = &agent->def;
    hit_blocked_way way = {want->direction,
                           want->distance,
                           def->look_ahead,
                           HIT_SAME_PACE * want->speed,
                           hit_flees(agent) ? WIDEST_FLIGHT : 2 * M_PI,
                           obstacle};
    // A waypoint that is in sight lies in an opening that is wide enough, however narrow that looks from the side.
    bool nears_waypoint = hit_is_on_route(agent) && want->distance < def->look_ahead;
    if (agent->is_jostled) hit_detour_turn_to_opening(&agent->detour, mover, &way, nears_waypoint, sight_of(agent));
    hit_vec3 heading;
    bool open = hit_detour_heading(&agent->detour, mover, &way, &heading);
    double gone = hit_max(hit_dot(agent->velocity, heading), 0) * seconds;
    agent->detour.receded = agent->detour.angle >= M_PI / 2 ? agent->detour.receded + gone : 0;
    double room = open ? agent->detour.feeler : obstacle->contact.distance;
    if (def->behavior == HIT_WANDER) {
        agent->wander.heading = heading;
        agent->detour.angle = 0;
    }
    double speed = hit_min(want->speed, hit_stopping_speed(room, def->max_avoid + def->max_force, seconds));
    return (hit_steering_course){hit_scale(heading, speed), .swerves = true};
}

hit_steering_course hit_set_course(hit_agent *agent, const hit_ball_mover *mover, const hit_desired_velocity *want,
                                   double seconds) {
    double reach = want->speed > 0 ? hit_min(sight_of(agent), want->distance) : 0;
    hit_obstacle obstacle;
    bool blocked =
        reach > 0 && hit_ball_mover_cast(mover, want->direction, reach, HIT_SAME_PACE * want->speed, &obstacle);
    agent->view.blocked = blocked;
    agent->is_jostled |= (blocked && obstacle.contact.body) || (mover->depth > 0 && mover->overlap.body);
    agent->view.from = mover->center;
    agent->view.to = hit_along(mover->center, want->direction, blocked ? obstacle.contact.distance : reach);

    bool halts = blocked && is_target(agent, &obstacle);
    bool taken = halts || (blocked && takes_up_goal(mover, &obstacle, want));
    if (blocked && !taken && hit_avoids(agent)) return go_round(agent, mover, want, &obstacle, seconds);

    agent->detour.angle = 0;
    double speed = want->speed;
    if (halts) {
        double receding = hit_dot(obstacle.velocity, want->direction);
        speed = hit_min(speed, hit_arrival_speed(agent, obstacle.contact.distance, receding, seconds));
    }
    return (hit_steering_course){hit_scale(want->direction, speed), hit_avoids(agent) && drifts(agent, mover, want),
                                 taken && obstacle.contact.distance < HIT_AT_THE_POINT, taken && obstacle.contact.body};
}

static hit_vec3 leaving(const hit_agent *agent, hit_vec3 velocity, hit_vec3 out, double depth) {
    double lacking = hit_min(depth / ESCAPE_SECONDS, agent->def.max_speed) - hit_dot(velocity, out);
    return hit_limited(hit_along(velocity, out, hit_max(lacking, 0)), agent->def.max_speed);
}

hit_vec3 hit_escape(const hit_agent *agent, const hit_ball_mover *mover, hit_vec3 velocity) {
    hit_vec3 out = hit_unit_or(hit_horizontal(mover->overlap.normal), hit_splat(0));
    hit_obstacle other;
    if (agent->view.blocked && agent->detour.angle == 0 && hit_length(out) > 0 &&
        hit_ball_mover_cast(mover, out, HIT_SLACK, INFINITY, &other)) {
        // Wedged between two things, it slips out along them.
        hit_vec3 along = hit_left_of(out), onward = hit_unit_or(agent->velocity, velocity);
        if (hit_dot(along, onward) < 0) along = hit_negate(along);
        if (hit_ball_mover_cast(mover, along, HIT_SLACK, INFINITY, &other)) along = hit_negate(along);
        return hit_scale(along, agent->def.max_speed);
    }
    return leaving(agent, velocity, out, mover->depth);
}

static bool loses_ground(const hit_agent *agent) {
    return agent->detour.angle > 0 && agent->detour.receded > GIVING_UP * agent->def.radius;
}

static hit_vec3 look_of(const hit_agent *agent) { return hit_sub(agent->view.to, agent->view.from); }

// Two who go round an obstacle by opposite sides may meet. If one has begun to lose ground, there is no opening between
// them, and so the other turns and goes with it.
static void agree_on_side(hit_agent *agent, const hit_neighbourhood *near) {
    for (int i = 0; agent->detour.angle > 0 && i < near->count && near->items[i].gap < agent->def.radius; i++) {
        const hit_agent *other = near->items[i].member->agent;
        hit_vec3 towards = near->items[i].direction;
        bool meets = other->detour.side == -agent->detour.side && hit_dot(agent->intent.preferred, towards) > 0 &&
                     hit_dot(other->intent.preferred, towards) < 0 && hit_dot(look_of(other), look_of(agent)) >= 0;
        if (meets && loses_ground(other) && (!loses_ground(agent) || other->nearest <= agent->nearest))
            agent->detour = (hit_detour){other->detour.side};
    }
}

void hit_heed_neighbours(hit_agent *agent, const hit_ball_mover *mover, const hit_surroundings *around, double passing,
                         hit_steering_course *next) {
    hit_intent *intent = &agent->intent;
    intent->preferred = intent->claimed = next->velocity;
    // Its neighbours may carry it past the opening that it was making for, so it chooses its side again.
    if (agent->is_jostled && !agent->view.blocked) agent->detour.side = 0;
    if (around->near.count == 0) return;
    const hit_crowd_neighbour *nearest = around->near.items;
    if (intent->priority.tier >= HIT_TRAVELLING) {
        next->velocity = hit_give_way(agent, around, mover, passing, &next->hindrance);
        next->yields = !hit_same_point(next->velocity, intent->preferred);
    } else if (nearest->gap < -HIT_SLACK && !agent->is_piled && agent->def.behavior != HIT_STOP) {
        next->velocity = leaving(agent, next->velocity, hit_negate(nearest->direction), -nearest->gap);
    }
    agent->is_jostled |= next->yields || nearest->gap < HIT_AT_THE_POINT;
    if (next->hindrance != HIT_UNHINDERED) agree_on_side(agent, &around->near);
}
