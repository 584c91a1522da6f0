#include "world/steering/yielding.h"

#include "geometry/tolerance.h"
#include "world/steering/agent.h"
#include "world/steering/half_planes.h"

#define SAME_WAY 0.5      // the cosine between two who go along together
#define HORIZON 1.0       // seconds ahead that it sidesteps a meeting
#define SOONEST_PASS 0.15 // seconds in which it means to have stepped aside
#define PASSING_ROOM 1.1  // times the distance at which two touch
#define KEEP_RIGHT 0.7    // of that: an oncoming bot that is less far to its right is still passed on the right
#define HOLDING_BACK 0.7  // of its preferred velocity, while it makes way
#define MOVING_OVER 0.5   // and to its right, if that is for an oncoming bot
#define NUDGE 0.02        // of its top speed: less is not worth passing on

// An inherited priority that goes round in a ring dies out after this many.
enum { MOST_HOPS = 64 };

static bool precedes(const hit_priority *a, const hit_priority *b) {
    if (a->tier != b->tier) return a->tier < b->tier;
    if (a->distance != b->distance) return a->distance < b->distance;
    return a->id != b->id ? a->id < b->id : a->hops < b->hops;
}

static bool go_together(hit_vec3 a, hit_vec3 b) {
    double along = hit_dot(a, b);
    return along > 0 && along * along > SAME_WAY * SAME_WAY * hit_dot(a, a) * hit_dot(b, b);
}

static bool heeds(const hit_agent *agent, const hit_crowd_member *other) {
    return agent->intent.priority.tier != HIT_UNYIELDING && (agent->def.mask & other->layers);
}

// Of two who go the same way, the one in front has the right of way, which makes a queue. Two who overlap both yield.
static bool yields_to(const hit_agent *agent, const hit_crowd_member *self, const hit_crowd_neighbour *other) {
    const hit_intent *mine = &agent->intent, *theirs = &other->member->agent->intent;
    if (!heeds(other->member->agent, self) || other->gap < -HIT_SLACK) return true;
    if (mine->priority.tier == theirs->priority.tier && mine->priority.hops == 0 && theirs->priority.hops == 0 &&
        go_together(mine->preferred, theirs->preferred)) {
        double ahead = hit_dot(other->direction, hit_add(mine->preferred, theirs->preferred));
        if (ahead != 0) return ahead > 0;
    }
    return precedes(&theirs->priority, &mine->priority);
}

typedef struct meeting {
    double seconds;
    hit_vec3 left; // of the way that it closes on the other
    double offset; // of the other, to that side
    double width;  // the least offset at which they pass
    bool yields, opposes;
} meeting;

// The first that it would have if all went as they prefer. Those who queue with it do not count.
static bool next_meeting(const hit_agent *agent, const hit_surroundings *around, double seconds, meeting *first) {
    hit_vec3 mine = agent->intent.preferred;
    *first = (meeting){seconds};
    for (int i = 0; i < around->near.count; i++) {
        const hit_crowd_neighbour *each = &around->near.items[i];
        const hit_agent *other = each->member->agent;
        hit_vec3 theirs = other->intent.preferred, closing = hit_sub(mine, theirs);
        if (hit_dot(closing, each->direction) <= 0 || each->member->id == agent->def.target) continue;
        bool keeps_up = hit_dot(theirs, theirs) >= HIT_SAME_PACE * HIT_SAME_PACE * hit_dot(mine, mine);
        if (keeps_up && (go_together(mine, theirs) || hit_same_point(agent->goal, other->goal))) continue;

        // It may be at its goal before the two could touch.
        if (each->gap >= (hit_length(mine) + hit_length(theirs)) * seconds) continue;
        hit_vec3 apart = hit_sub(each->member->center, around->self->center);
        double speed = hit_length(closing), width = PASSING_ROOM * (hit_length(apart) - each->gap);
        hit_vec3 way = hit_scale(closing, 1 / speed), left = hit_left_of(way);
        double offset = hit_dot(apart, left);
        if (fabs(offset) >= width) continue;
        double until = (hit_dot(apart, way) - sqrt(width * width - offset * offset)) / speed;
        if (until < first->seconds)
            *first = (meeting){until,
                               left,
                               offset,
                               width,
                               yields_to(agent, around->self, each),
                               go_together(mine, hit_negate(theirs))};
    }
    return first->width > 0;
}

// Turns its preferred velocity to pass whom it would meet, where the level has room for that.
static hit_vec3 sidestep(const hit_agent *agent, const hit_surroundings *around, const hit_ball_mover *mover,
                         double distance) {
    hit_vec3 preferred = agent->intent.preferred;
    double speed = hit_length(preferred);
    meeting first;
    // A step aside so near to its goal would only take it round that.
    if (speed == 0 || distance < 2 * mover->radius ||
        !next_meeting(agent, around, hit_min(HORIZON, distance / speed), &first))
        return preferred;
    // All keep to the right, so that opposing streams sort themselves into lanes.
    double side = first.offset < -HIT_SKIN - (first.opposes ? KEEP_RIGHT * first.width : 0) ? 1 : -1,
           seconds = hit_max(first.seconds, SOONEST_PASS);
    for (int tries = first.yields ? 2 : 1; tries > 0; tries--, side = -side) {
        hit_vec3 aside = hit_scale(first.left, (side * first.width + first.offset) / seconds);
        hit_vec3 heading = hit_unit_or(hit_add(preferred, aside), first.left);
        hit_obstacle obstacle;
        if (!hit_ball_mover_cast(mover, heading, speed * seconds + mover->radius, INFINITY, &obstacle))
            return hit_scale(heading, speed);
    }
    return preferred;
}

// Those to whom it yields, the foremost first. Returns how many; the rest follow them in `order`.
static int sort_by_right(const hit_agent *agent, const hit_surroundings *around, int count,
                         const hit_crowd_neighbour **order) {
    int ahead = 0, behind = count;
    for (int i = 0; i < count; i++) {
        const hit_crowd_neighbour *each = &around->near.items[i];
        if (!yields_to(agent, around->self, each)) {
            order[--behind] = each;
            continue;
        }
        const hit_priority *priority = &each->member->agent->intent.priority;
        int place = ahead++;
        for (; place > 0 && precedes(priority, &order[place - 1]->member->agent->intent.priority); place--)
            order[place] = order[place - 1];
        order[place] = each;
    }
    return ahead;
}

// One that must make way takes on the priority of whom it does so for, and so others make way for it in turn.
static void inherit(hit_agent *agent, const hit_surroundings *around) {
    hit_priority *own = &agent->intent.priority, best = *own;
    for (int i = 0; i < around->near.count; i++) {
        const hit_crowd_neighbour *each = &around->near.items[i];
        const hit_intent *theirs = &each->member->agent->intent;
        double room = hit_dot(theirs->claimed, each->direction) + hit_max(each->gap, 0) / HIT_TIME_GAP;
        if (room >= -NUDGE * agent->def.max_speed || theirs->priority.hops >= MOST_HOPS ||
            theirs->priority.id == own->id || !precedes(&theirs->priority, &best))
            continue;
        if (theirs->priority.hops == 0 && theirs->priority.tier == own->tier &&
            go_together(agent->intent.preferred, theirs->preferred))
            continue;
        best = theirs->priority;
        best.hops++;
        agent->intent.passing = theirs->passing;
    }
    if (best.tier == HIT_UNYIELDING) best.tier = HIT_SCATTERING;
    *own = best;
}

hit_vec3 hit_give_way(hit_agent *agent, const hit_surroundings *around, const hit_ball_mover *mover, double distance,
                      hit_hindrance *hindrance) {
    hit_intent *intent = &agent->intent;
    double top_speed = agent->def.max_speed;
    intent->passing = intent->preferred;
    inherit(agent, around);
    hit_vec3 wanted = sidestep(agent, around, mover, distance);
    if (intent->priority.hops > 0) {
        bool is_oncoming = go_together(intent->preferred, hit_negate(intent->passing));
        wanted =
            hit_along(hit_scale(wanted, HOLDING_BACK), hit_left_of(intent->preferred), is_oncoming ? -MOVING_OVER : 0);
    }

    hit_half_plane planes[HIT_MOST_NEIGHBOURS + 1];
    int walls = agent->wall.seconds_left > 0, count = around->near.count;
    planes[0] = (hit_half_plane){hit_negate(agent->wall.normal)};
    const hit_crowd_neighbour *order[HIT_MOST_NEIGHBOURS];
    int ahead = sort_by_right(agent, around, count, order);
    *hindrance = HIT_UNHINDERED;
    for (int i = 0; i < count; i++) {
        const hit_crowd_neighbour *each = order[i];
        const hit_agent *other = each->member->agent;
        double receding = hit_dot(other->velocity, each->direction);
        if (i < ahead) receding = hit_min(receding, hit_dot(other->intent.claimed, each->direction));
        double gap = each->gap;
        if (i < ahead && gap > 0 && !agent->is_settled && each->member->id != agent->def.target)
            gap = hit_max(gap - HIT_ELBOW_ROOM * around->self->radius, 0);
        double most = hit_max(receding + gap / HIT_TIME_GAP, i < ahead ? -top_speed : 0);
        planes[walls + i] = (hit_half_plane){each->direction, most};
        if (*hindrance == HIT_UNHINDERED && hit_dot(intent->preferred, each->direction) > most)
            *hindrance = i < ahead && heeds(other, around->self) ? HIT_QUEUEING : HIT_LEADING;
    }
    if (*hindrance == HIT_UNHINDERED)
        return intent->claimed = hit_limited(hit_nearest_within(planes + walls, count, wanted), top_speed);

    intent->claimed = hit_limited(hit_nearest_within(planes, walls + ahead, wanted), top_speed);
    // It cannot go before the rest have made way, so it asks nothing now that standing still would not meet.
    for (int i = 0; i < walls + ahead; i++) planes[i].most = hit_max(planes[i].most, 0);
    return hit_nearest_within(planes, walls + count, intent->claimed);
}

hit_vec3 hit_keep_apart(const hit_neighbourhood *near, hit_vec3 velocity, double seconds) {
    hit_half_plane planes[HIT_MOST_NEIGHBOURS];
    double travel = hit_length(velocity) * seconds;
    int count = 0;
    for (; count < near->count && near->items[count].gap < travel; count++)
        planes[count] = (hit_half_plane){near->items[count].direction, hit_max(near->items[count].gap, 0) / seconds};
    return hit_limited(hit_nearest_within(planes, count, velocity), hit_max(near->clearance, 0) / seconds);
}

double hit_free_share(const hit_neighbourhood *near, hit_vec3 displacement) {
    // Rounding is let pass, but does not add up: one that has sunk this far goes no deeper.
    const double sink = HIT_SKIN, rounding = HIT_SKIN * HIT_SKIN;
    double travel = hit_length(displacement), room = hit_max(near->clearance, 0);
    double share = travel > room + sink ? room / travel : 1;
    for (int i = 0; i < near->count && near->items[i].gap < travel; i++) {
        double closing = hit_dot(displacement, near->items[i].direction), gap = near->items[i].gap;
        if (closing > hit_max(gap + sink, 0) + rounding) share = hit_min(share, hit_max(gap, 0) / closing);
    }
    return share;
}
