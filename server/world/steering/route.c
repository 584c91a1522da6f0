#include "world/steering/route.h"

// In a bot's radii: how near to a waypoint a lane begins, and how far past it one must be clear.
#define LANE_RANGE 10
#define LANE_OVERREACH 2
// A cosine. A sharper bend has no way through, only a way back.
#define SHARPEST_BEND (-0.5)

static double horizontal_distance(hit_vec3 a, hit_vec3 b) { return hit_length(hit_horizontal(hit_sub(a, b))); }

double hit_route_length(const hit_steering_def *def) {
    size_t count = def->waypoint_count;
    double length =
        count > 0 && !def->loop && !def->target ? horizontal_distance(def->waypoints[count - 1], def->point) : 0;
    for (size_t i = 1; i < count; i++) length += horizontal_distance(def->waypoints[i - 1], def->waypoints[i]);
    return length;
}

static hit_vec3 next_goal(const hit_agent *agent, const hit_agent_input *input) {
    const hit_steering_def *def = &agent->def;
    size_t next = (size_t)agent->view.waypoint + 1;
    return next < def->waypoint_count || def->loop ? def->waypoints[next % def->waypoint_count] : input->target;
}

static hit_vec3 heading(hit_vec3 from, hit_vec3 to) {
    return hit_unit_or(hit_horizontal(hit_sub(to, from)), hit_splat(0));
}

// Midway between the legs that meet at its waypoint.
static hit_vec3 way_through(const hit_agent *agent, const hit_agent_input *input) {
    hit_vec3 in = heading(agent->leg_start, agent->goal), out = heading(agent->goal, next_goal(agent, input));
    return hit_dot(in, out) < SHARPEST_BEND ? in : hit_unit_or(hit_add(in, out), in);
}

void hit_route_advance(hit_agent *agent, const hit_agent_input *input) {
    const hit_steering_def *def = &agent->def;
    agent->last_leg.start = agent->leg_start;
    agent->last_leg.through = way_through(agent, input);
    agent->last_leg.beyond_goal = agent->beyond_goal;
    agent->leg_start = agent->goal;
    if (++agent->view.waypoint == (int64_t)def->waypoint_count && def->loop) agent->view.waypoint = 0;
    // What is left to go does not jump, or one who has got through a door would yield to those still behind it.
    agent->beyond_goal -= hit_is_on_route(agent)
                              ? horizontal_distance(agent->goal, def->waypoints[agent->view.waypoint])
                              : agent->beyond_goal;
}

bool hit_route_retreat(hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input) {
    if (!agent->view.blocked || agent->intent.priority.hops == 0 || agent->is_settled ||
        hit_dot(hit_sub(hit_sub(mover->center, input->offset), agent->leg_start), agent->last_leg.through) >= 0 ||
        horizontal_distance(hit_sub(mover->center, input->offset), agent->leg_start) > LANE_RANGE * mover->radius)
        return false;
    agent->view.waypoint = (agent->view.waypoint > 0 ? agent->view.waypoint : (int64_t)agent->def.waypoint_count) - 1;
    agent->leg_start = agent->last_leg.start;
    agent->beyond_goal = agent->last_leg.beyond_goal;
    agent->last_leg.through = hit_splat(0);
    return true;
}

static bool level_is_clear(const hit_ball_mover *mover, hit_vec3 direction, double reach) {
    hit_filter walls = *mover->filter;
    walls.mask &= ~HIT_LAYER_BODY;
    hit_ball_mover alone = *mover;
    alone.filter = &walls;
    hit_obstacle obstacle;
    return !hit_ball_mover_cast(&alone, direction, reach, INFINITY, &obstacle);
}

static hit_vec3 past_goal(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input) {
    return hit_horizontal(hit_sub(hit_sub(mover->center, input->offset), agent->goal));
}

bool hit_route_lane(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input, hit_vec3 *lane) {
    if (!hit_is_on_route(agent) || !agent->is_jostled) return false;
    hit_vec3 past = past_goal(agent, mover, input);
    if (hit_length(past) > LANE_RANGE * mover->radius) return false;
    hit_vec3 through = way_through(agent, input);
    double short_by = -hit_dot(past, through);
    hit_obstacle obstacle;
    if (short_by <= 0 ||
        hit_ball_mover_cast(mover, through, short_by + LANE_OVERREACH * mover->radius, INFINITY, &obstacle))
        return false;
    *lane = through;
    return true;
}

static hit_vec3 way_on(const hit_agent *agent, const hit_agent_input *input, hit_vec3 past) {
    return hit_sub(hit_horizontal(hit_sub(next_goal(agent, input), agent->goal)), past);
}

bool hit_route_is_hemmed_in(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input) {
    hit_vec3 past = past_goal(agent, mover, input), way = way_on(agent, input, past);
    return hit_dot(past, way_through(agent, input)) < 0 &&
           !level_is_clear(mover, hit_unit_or(way, hit_vec(0, 0, 1)),
                           hit_min(hit_length(way), LANE_OVERREACH * mover->radius));
}

bool hit_route_is_abreast(const hit_agent *agent, const hit_ball_mover *mover, const hit_agent_input *input) {
    if (!agent->is_jostled) return false;
    hit_vec3 past = past_goal(agent, mover, input);
    bool is_near = hit_length(past) <= LANE_RANGE * mover->radius;
    if (hit_dot(past, hit_sub(agent->goal, agent->leg_start)) < 0 &&
        !(is_near && hit_dot(past, way_through(agent, input)) >= 0))
        return false;
    hit_vec3 way = way_on(agent, input, past);
    return level_is_clear(mover, hit_unit_or(way, hit_vec(0, 0, 1)), hit_length(way));
}
