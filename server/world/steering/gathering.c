#include "world/steering/gathering.h"

#include "world/steering/agent.h"

#define AHEAD 0.3     // the cosine to a neighbour that bars its way
#define TOUCHING 0.02 // metres
#define PACKING 0.6   // the share of the ground that a crowd at rest covers
// In radii from the edge of the crowd's disc: where a newcomer turns aside, where it goes round, and where it may
// settle.
#define APPROACH 30
#define LANE 3
#define FRINGE 4
#define PATIENCE 3.0   // seconds without gaining, after which it settles where it can
#define FORGETTING 1.0 // metres a second by which the disc that it has heard of shrinks

static double spacing_of(const hit_surroundings *around, const hit_crowd_neighbour *each) {
    return hit_distance(each->member->center, around->self->center) - each->gap;
}

// Whether there is no room for both at their goals, or the other has stopped in a crowd that reaches to this one's.
static bool shares_goal(const hit_agent *agent, const hit_agent *other, double spacing) {
    double apart = hit_length(hit_horizontal(hit_sub(other->goal, agent->goal)));
    return apart < spacing - TOUCHING + (other->is_settled ? other->short_by : 0);
}

// Those at the edge of the crowd measure it, and the rest hear of it from those ahead of them.
static void size_up(hit_agent *agent, const hit_surroundings *around, hit_vec3 direction, double distance) {
    hit_orbit *own = &agent->orbit;
    for (int i = 0; i < around->near.count; i++) {
        const hit_crowd_neighbour *each = &around->near.items[i];
        const hit_agent *other = each->member->agent;
        if ((!other->is_settled && other->orbit.radius <= own->radius) || hit_dot(each->direction, direction) < AHEAD ||
            !shares_goal(agent, other, spacing_of(around, each)))
            continue;
        if (!other->is_settled) {
            own->radius = other->orbit.radius;
            continue;
        }
        double area = hit_crowd_settled_area(around->crowd, around->self, hit_horizontal(agent->goal), distance);
        own->radius = hit_max(own->radius, sqrt(area / (PACKING * M_PI)));
        return;
    }
}

// Along the tangent, on the side to which it has been jostled, if the level lets it.
static hit_vec3 skirt(const hit_agent *agent, const hit_ball_mover *mover, hit_vec3 direction, double distance) {
    double radius = agent->orbit.radius;
    if (radius == 0 || distance > radius + APPROACH * mover->radius || agent->view.blocked) return direction;
    double side = hit_dot(agent->velocity, hit_left_of(direction)) > 0 ? 1 : -1;
    hit_vec3 tangent = hit_turn_left(direction, side * asin((radius + LANE * mover->radius) / distance));
    hit_obstacle obstacle;
    bool blocked = hit_ball_mover_cast(mover, tangent, hit_min(agent->def.look_ahead, distance), INFINITY, &obstacle);
    return blocked ? direction : tangent;
}

hit_gathering hit_join_gathering(hit_agent *agent, const hit_surroundings *around, const hit_ball_mover *mover,
                                 hit_vec3 direction, double distance, double seconds) {
    hit_orbit *own = &agent->orbit;
    own->radius -= FORGETTING * seconds;
    if (own->radius <= 0 || agent->is_settled) *own = (hit_orbit){0};
    if (!agent->is_settled) size_up(agent, around, direction, distance);

    bool goes_on = !agent->is_settled && distance > own->radius + FRINGE * mover->radius && own->waited < PATIENCE;
    hit_gathering result = {goes_on ? skirt(agent, mover, direction, distance) : direction, INFINITY};
    for (int i = 0; i < around->near.count; i++) {
        const hit_crowd_neighbour *each = &around->near.items[i];
        const hit_agent *other = each->member->agent;
        double gap = each->gap;
        if (each->member->id != agent->def.target) {
            if (!other->is_settled || !shares_goal(agent, other, spacing_of(around, each))) continue;
            result.is_near = true;
            if (goes_on || hit_dot(each->direction, direction) < AHEAD || gap >= distance) continue;
            gap -= HIT_ELBOW_ROOM * mover->radius;
        }
        // Slower than the gap allows, so that it pushes nobody.
        double receding = hit_max(hit_dot(other->intent.preferred, direction), 0);
        bool touches = gap < TOUCHING;
        result.speed = hit_min(result.speed, receding + (touches ? 0 : gap / (2 * HIT_TIME_GAP)));
        result.touches |= touches;
    }
    if (result.is_near) own->waited = hit_min(own->waited + seconds, agent->progress.waited);
    return result;
}
