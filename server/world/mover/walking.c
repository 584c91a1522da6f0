#include "world/mover/walking.h"

#include "geometry/tolerance.h"
#include "world/mover/footing.h"

// The upward part of the normal of the steepest ramp that it climbs, at 55 degrees.
#define STEEPEST_RAMP 0.5735
// Metres between looks at the ground, at least; a long walk takes longer strides.
#define STRIDE 1.0

enum { STRIDES = 8, MOST_CLIMBS = 32 };

// What holds the body up, within `depth` of the feet: the ground below, or the edges of a crack too narrow to fall
// into. A steep wall that it brushes, or a ledge at its waist, does not.
static bool find_support(const hit_mover *mover, double depth, hit_contact *support) {
    if (hit_mover_ground(mover, depth, support)) return true;
    hit_capsule capsule = hit_character_capsule(mover->body, mover->feet);
    hit_shape_cast cast = {{capsule.radius - HIT_MOVER_SKIN / 2, 1, {capsule.a}},
                           hit_vec(0, -1, 0),
                           capsule.a.y - mover->feet.y + depth,
                           HIT_WHOLE_SCENE,
                           .escapes = true};
    hit_shape_contact found;
    if (!hit_cast_shape(mover->scene, &cast, mover->filter, &found)) return false;
    *support = found.contact;
    support->point.y = hit_min(support->point.y, mover->feet.y);
    hit_mover resting = *mover;
    resting.feet.y = support->point.y;
    return found.contact.point.y <= mover->feet.y + mover->body.step && resting.feet.y >= mover->feet.y - depth &&
           hit_mover_footing(&resting, mover->filter, &found.contact);
}

// False if the ground is too steep to climb, or there is no headroom over it.
static bool step_onto(hit_mover *mover, const hit_contact *ground, hit_contact *obstacle) {
    double rise = ground->point.y - mover->feet.y;
    if (rise > HIT_SLACK && (ground->normal.y < STEEPEST_RAMP || rise > mover->body.step + HIT_MOVER_SKIN)) {
        *obstacle = *ground;
        return false;
    }
    if (fabs(rise) > HIT_SLACK) return hit_mover_advance(mover, hit_vec(0, rise, 0), obstacle) || rise < 0;
    mover->feet.y = ground->point.y;
    return true;
}

// Puts the feet on ground that is within a step of them. False if there is none.
static bool settle(hit_mover *mover) {
    hit_contact ground, obstacle;
    if (!find_support(mover, mover->body.step, &ground)) return false;
    step_onto(mover, &ground, &obstacle);
    return true;
}

bool hit_mover_walk(hit_mover *mover, hit_vec3 displacement, hit_contact *contact) {
    double length = hit_length(displacement), gone = 0, stride = hit_max(STRIDE, length / STRIDES);
    for (int i = 0; i < STRIDES + MOST_CLIMBS && length - gone > HIT_SKIN * HIT_SKIN; i++) {
        hit_vec3 start = mover->feet;
        bool is_clear =
            hit_mover_advance(mover, hit_scale(displacement, hit_min(stride, length - gone) / length), contact);
        double went = hit_distance(start, mover->feet);
        hit_contact ground;
        if (find_support(mover, mover->body.step, &ground) && !step_onto(mover, &ground, contact)) {
            mover->feet = start;
            // It comes nearer to that ground in shorter strides.
            stride = went / 2;
            if (went > mover->body.radius) continue;
            contact->distance = gone;
            return false;
        }
        gone += went;
        // The body meets stairs and ramps ahead of the feet, and clears them once the feet are up.
        if (!is_clear && mover->feet.y < start.y + HIT_SLACK) {
            contact->distance = gone;
            return false;
        }
    }
    return true;
}

static void walk_and_slide(hit_mover *mover, hit_vec3 *velocity, double seconds) {
    hit_vec3 intended = hit_horizontal(*velocity), horizontal = intended;
    hit_contact contact;
    for (int slides = 0; !hit_mover_walk(mover, hit_scale(horizontal, seconds), &contact); slides++) {
        seconds -= contact.distance / hit_length(horizontal);
        hit_vec3 out = hit_unit_or(hit_horizontal(contact.normal), hit_unit_or(hit_negate(horizontal), horizontal));
        horizontal = hit_along(horizontal, out, -hit_dot(horizontal, out));
        // In a corner, one wall would turn it back along the other.
        if (slides == HIT_MOST_SLIDES || hit_dot(horizontal, intended) <= 0 || hit_dot(intended, out) > 0)
            horizontal = hit_splat(0);
    }
    *velocity = hit_raised(horizontal, velocity->y);
}

// Returns whether it lands.
static bool fly(hit_mover *mover, hit_vec3 *velocity, double gravity, double seconds) {
    hit_contact ground, obstacle;
    double start = mover->feet.y, rise = (velocity->y - gravity * seconds / 2) * seconds;
    velocity->y -= gravity * seconds;
    hit_mover_slide(mover, hit_scale(hit_horizontal(*velocity), seconds), NULL);
    mover->feet.y = hit_min(mover->feet.y, start + mover->body.step);
    if (find_support(mover, -rise, &ground) && step_onto(mover, &ground, &obstacle)) {
        if (rise > 0) return false;
        velocity->y = 0;
        return true;
    }
    start = mover->feet.y;
    if (hit_mover_slide(mover, hit_vec(0, rise, 0), NULL) > 0)
        velocity->y = rise > 0 ? 0 : hit_min(mover->feet.y - start, 0) / seconds;
    return false;
}

// The body floats, so a flight can leave the feet under the ground. False if there is no headroom to lift them out.
static bool lift_out(hit_mover *mover) {
    hit_contact ground;
    return !hit_mover_ground(mover, 0, &ground) ||
           hit_mover_advance(mover, hit_vec(0, ground.point.y - mover->feet.y, 0), &ground);
}

bool hit_mover_step(hit_mover *mover, hit_vec3 *velocity, double gravity, double seconds) {
    hit_contact ground;
    bool is_standing = velocity->y <= 0 && find_support(mover, HIT_SLACK, &ground) && settle(mover);
    if (is_standing) {
        velocity->y = 0;
        walk_and_slide(mover, velocity, seconds);
        return find_support(mover, HIT_SLACK, &ground);
    }
    hit_vec3 start = mover->feet;
    double upward = velocity->y;
    bool lands = fly(mover, velocity, gravity, seconds);
    if (lands || lift_out(mover)) return lands;
    mover->feet = start;
    *velocity = hit_vec(0, upward, 0);
    return fly(mover, velocity, gravity, seconds);
}
