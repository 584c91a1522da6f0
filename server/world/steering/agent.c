#include "world/steering/agent.h"

#include "geometry/tolerance.h"
#include "world/steering/locomotion.h"
#include "world/steering/pile.h"
#include "world/steering/progress.h"
#include "world/steering/route.h"

#define SAME_GOAL 2.0      // metres
#define NOTICE_SECONDS 0.8 // at its top speed: how far off it heeds other bots
#define LEAD_LOST 0.1      // of its top speed

void hit_agent_order(hit_agent *agent, const hit_steering_def *def, const hit_pose *pose) {
    const hit_steering_def *old = &agent->def;
    bool same_behavior = def->behavior == old->behavior;
    hit_vec3 first = def->waypoint_count > 0 ? def->waypoints[0] : def->point;
    bool same_goal =
        def->target ? def->target == old->target : hit_length(hit_horizontal(hit_sub(first, agent->goal))) < SAME_GOAL;
    if (!same_behavior || !same_goal) {
        hit_start_afresh(agent);
        agent->leg_start = pose->position;
    }
    agent->is_settled &= same_behavior && same_goal && def->waypoint_count == 0;
    agent->beyond_goal = hit_route_length(def);
    agent->last_leg.through = hit_splat(0);
    if (!same_behavior || def->seed != old->seed) {
        agent->wander.random = def->seed;
        agent->wander.heading =
            hit_unit_or(hit_horizontal(hit_rotate(pose->rotation, hit_vec(0, 0, 1))), hit_vec(0, 0, 1));
        agent->wander.seconds_left = 0;
    }
    agent->def = *def;
    agent->view.behavior = def->behavior;
    agent->view.waypoint = 0;
    agent->view.arrived = false;
}

void hit_agent_halt(hit_agent *agent) {
    hit_start_afresh(agent);
    agent->velocity = agent->view.force = agent->view.avoidance = hit_splat(0);
    agent->rise = 0;
}

// While it swerves, its behaviour only keeps up its speed: a pull towards the goal would fight the avoidance force.
static void accelerate(hit_agent *agent, const hit_steering_course *next, double seconds) {
    hit_steering_view *view = &agent->view;
    hit_vec3 needed = hit_scale(hit_sub(next->velocity, agent->velocity), 1 / seconds), own = needed;
    view->avoidance = hit_splat(0);
    if (next->swerves || next->yields) {
        hit_vec3 heading = hit_unit_or(next->velocity, hit_splat(0));
        view->avoidance =
            hit_limited(hit_along(needed, heading, -hit_max(hit_dot(needed, heading), 0)), agent->def.max_avoid);
        own = hit_sub(needed, view->avoidance);
    }
    view->force = hit_limited(own, agent->def.max_force);
    agent->velocity =
        hit_limited(hit_along(agent->velocity, hit_add(view->force, view->avoidance), seconds), agent->def.max_speed);
}

static int32_t tier_of(const hit_agent *agent, const hit_desired_velocity *want) {
    if (agent->is_piled) return HIT_SCATTERING;
    if (!hit_avoids(agent) || agent->def.behavior == HIT_STOP) return HIT_UNYIELDING;
    if (want->speed == 0) return HIT_RESTING;
    return agent->is_settled ? HIT_RETURNING : HIT_TRAVELLING + agent->progress.stalls;
}

// The one with the least way left goes first. Its lead grows as the other backs off, so the two do not take turns; and
// a detour costs it that lead only slowly.
static hit_priority own_priority(hit_agent *agent, const hit_desired_velocity *want, int32_t id, double seconds) {
    agent->nearest =
        hit_min(want->distance + agent->beyond_goal, agent->nearest + LEAD_LOST * agent->def.max_speed * seconds);
    agent->away += seconds;
    return (hit_priority){tier_of(agent, want), agent->is_settled ? -agent->away : agent->nearest, id};
}

static void look_around(const hit_agent *agent, const hit_agent_input *input, double travel, hit_surroundings *around) {
    const hit_steering_def *def = &agent->def;
    double range = hit_avoids(agent) ? hit_min(def->look_ahead, NOTICE_SECONDS * def->max_speed) : 0;
    uint32_t mask = hit_agent_stands(agent) ? 0 : def->mask;
    around->crowd = input->crowd;
    around->self = input->self;
    hit_crowd_find(around->crowd, &(hit_crowd_query){around->self, mask, range, travel, agent->is_piled},
                   &around->near);
}

hit_bot_news hit_agent_step(hit_agent *agent, hit_ball_mover *mover, const hit_agent_input *input, double seconds) {
    const hit_steering_def *def = &agent->def;
    hit_vec3 start = mover->center;
    hit_desired_velocity want = hit_find_desired_velocity(agent, input, hit_sub(start, input->offset), seconds);
    double fastest = hit_length(agent->velocity) + (def->max_force + def->max_avoid) * seconds;
    double travel = hit_min(fastest, def->max_speed) * seconds + HIT_SKIN;
    hit_ball_mover_prepare(mover, travel);
    hit_surroundings around;
    look_around(agent, input, travel, &around);
    agent->overlaps = around.near.count > 0 && around.near.items[0].gap < -HIT_SLACK;

    hit_gathering gathering = {want.direction, INFINITY};
    if (want.distance < INFINITY && !hit_is_on_route(agent) && (around.near.count > 0 || agent->orbit.radius > 0))
        gathering = hit_join_gathering(agent, &around, mover, want.direction, want.distance, seconds);
    hit_desired_velocity aim = {gathering.direction, want.distance, hit_min(want.speed, gathering.speed)};
    if (hit_route_lane(agent, mover, input, &aim.direction)) aim.distance = mover->radius;
    agent->intent.priority = own_priority(agent, &(hit_desired_velocity){want.direction, want.distance, aim.speed},
                                          input->self->id, seconds);

    bool scatters = agent->is_piled && def->behavior != HIT_STOP;
    hit_steering_course next = scatters ? (hit_steering_course){hit_pile_scatter(agent, &around.near), true}
                                        : hit_set_course(agent, mover, &aim, seconds);
    if (mover->depth > 0 && def->behavior != HIT_STOP) next.velocity = hit_escape(agent, mover, next.velocity);
    hit_heed_neighbours(agent, mover, &around, gathering.speed < INFINITY ? 0 : want.distance, &next);
    accelerate(agent, &next, seconds);
    hit_agent_move(agent, mover, &around.near, seconds);

    if (def->behavior == HIT_STOP || scatters) return HIT_NO_NEWS;
    next.at_taken_goal |= gathering.touches;
    next.by_entity |= gathering.touches;
    next.among_settled = gathering.is_near;
    return hit_review_step(agent, mover, input, &want, &next, start, seconds);
}
