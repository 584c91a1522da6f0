#include "world/steering/progress.h"

#include "geometry/tolerance.h"
#include "world/steering/route.h"

#define LEFT_AGAIN 1.0   // metres farther off, where a bot has no longer arrived
#define PUSHED_AWAY 10.0 // and more, if it has made way for others
#define STALL_SECONDS 1.0
#define LONGEST_DETOUR 30.0 // metres, or look-aheads of 5 m; it doubles with each reversal

enum { MOST_DOUBLINGS = 6, MOST_STALLS = 1 << 20 };

void hit_start_afresh(hit_agent *agent) {
    agent->detour = (hit_detour){0};
    agent->progress = (hit_progress){0};
    agent->nearest = INFINITY;
    agent->away = 0;
    agent->orbit = (hit_orbit){0};
    agent->view.stuck = agent->is_jostled = false;
}

// True if it has got nowhere for too long. It then lets others go first, and if they are not the cause, tries the
// other side.
static bool is_thwarted(hit_agent *agent, const hit_desired_velocity *want, const hit_steering_course *next,
                        hit_vec3 step, hit_vec3 center, double seconds) {
    static const double impatience[] = {[HIT_UNHINDERED] = 1, [HIT_LEADING] = 0.25, [HIT_QUEUEING] = 0.05};
    const hit_steering_def *def = &agent->def;
    hit_progress *progress = &agent->progress;
    if (next->hindrance == HIT_UNHINDERED) progress->strayed += hit_length(step);
    progress->waited += seconds;
    progress->gain += want->distance == INFINITY
                          ? hit_dot(step, want->direction)
                          : want->distance - hit_distance(hit_scale(want->direction, want->distance), step);
    double possible = hit_min(def->max_speed, def->max_force * STALL_SECONDS / 2) * STALL_SECONDS;
    double noticeable = hit_min(possible / 10, def->radius);
    if (progress->gain > def->radius) {
        *progress = (hit_progress){.anchor = center};
        agent->view.stuck = false;
        if (agent->detour.angle == 0) agent->detour.side = 0;
    }
    progress->idle += impatience[next->hindrance] * seconds;
    if (hit_distance(center, progress->anchor) >= noticeable) {
        progress->anchor = center;
        progress->idle = 0;
    }
    bool stalled = progress->idle >= STALL_SECONDS;
    if (!stalled && progress->strayed < hit_max(def->look_ahead / 5, 1) * ldexp(LONGEST_DETOUR, progress->reversals))
        return false;
    if (!stalled && progress->reversals < MOST_DOUBLINGS) progress->reversals++;
    progress->idle = progress->strayed = 0;
    if (progress->stalls < MOST_STALLS) progress->stalls++;
    if (next->hindrance == HIT_UNHINDERED) agent->detour = (hit_detour){-agent->detour.side};
    return true;
}

// How near to its goal counts as there.
static double near_enough(const hit_agent *agent) {
    bool exact = agent->def.behavior == HIT_ARRIVE && !agent->def.target && !hit_is_on_route(agent);
    return exact ? HIT_AT_THE_POINT : hit_max(agent->def.radius, HIT_AT_THE_POINT);
}

// Whether it is at its goal, or as near as it can be.
static bool has_got_there(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input,
                          const hit_steering_course *next, double missed_by) {
    if (!hit_is_on_route(agent))
        return missed_by <= near_enough(agent) ||
               (next->at_taken_goal && (next->by_entity || missed_by <= agent->def.radius));
    return missed_by <= HIT_AT_THE_POINT || next->at_taken_goal ||
           (missed_by <= near_enough(agent) && !hit_route_is_hemmed_in(agent, mover, input)) ||
           hit_route_is_abreast(agent, mover, input);
}

static hit_bot_news reach_goal(hit_agent *agent, const hit_agent_input *input, double missed_by) {
    hit_steering_view *view = &agent->view;
    hit_start_afresh(agent);
    if (hit_is_on_route(agent)) {
        hit_route_advance(agent, input);
        return HIT_NO_NEWS;
    }
    agent->is_settled = true;
    agent->short_by = missed_by > near_enough(agent) ? missed_by : 0;
    bool first = !view->arrived;
    view->arrived = true;
    return first ? HIT_ARRIVED : HIT_NO_NEWS;
}

static hit_bot_news get_stuck(hit_agent *agent, hit_bot_news why) {
    bool first = !agent->view.stuck || why != agent->trouble;
    agent->trouble = why;
    agent->view.stuck = true;
    return first ? why : HIT_NO_NEWS;
}

hit_bot_news hit_review_step(hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input,
                             const hit_desired_velocity *want, const hit_steering_course *next, hit_vec3 start,
                             double seconds) {
    const hit_steering_def *def = &agent->def;
    if (hit_route_retreat(agent, mover, input)) {
        hit_start_afresh(agent);
        return HIT_NO_NEWS;
    }
    if (input->target_lost && !hit_is_on_route(agent)) return get_stuck(agent, HIT_TARGET_LOST);
    hit_vec3 step = hit_horizontal(hit_sub(mover->center, start));
    if (want->distance < INFINITY) {
        hit_vec3 goal = hit_scale(want->direction, want->distance);
        double missed_by = hit_distance(goal, hit_segment_nearest(hit_splat(0), step, goal));
        if (has_got_there(agent, mover, input, next, missed_by)) return reach_goal(agent, input, missed_by);
        if (agent->is_settled) {
            double overshoot = def->max_speed * def->max_speed / hit_max(def->max_force, HIT_SKIN);
            double pushed = agent->is_jostled && !def->target ? PUSHED_AWAY : 0;
            bool jostled = missed_by < agent->short_by + near_enough(agent) + overshoot + LEFT_AGAIN + pushed;
            agent->is_settled = jostled || next->among_settled || (agent->view.blocked && !next->swerves);
            agent->view.arrived &= agent->is_settled;
            if (!next->swerves) return HIT_NO_NEWS;
        }
    }
    return is_thwarted(agent, want, next, step, mover->center, seconds) ? get_stuck(agent, HIT_BLOCKED) : HIT_NO_NEWS;
}
