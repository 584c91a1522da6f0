#include "world/projectile/flight.h"

#include "geometry/inlining.h"
#include "world/projectile/limb_sweep.h"
#include "world/query/filter.h"
#include "world/query/search.h"

// A curve is cast as chords that stray no farther from it than this.
#define FINEST_SAG 1e-5
// A ball thicker than this would touch too much to tell anything.
#define COARSEST_SAG 0.1

// How a stride changes when its thick ball touches something, and when it is clear.
enum { SHORTEN_BY = 32, LENGTHEN_BY = 2 };

// A flight as something that it may hit sees it: in the world's space for the level, in its own for an entity.
typedef struct curve curve;
struct curve {
    const hit_swept_path *swept;
    hit_vec3 (*point)(const curve *curve, double t);
    bool (*cast)(const curve *curve, const hit_cast *cast, hit_contact *contact);
};

typedef struct chord {
    double t[2];
    hit_vec3 end[2];
    double sag; // the most by which the curve strays from it
} chord;

static hit_cast cast_along(const chord *piece, double radius) {
    return (hit_cast){.line = hit_line_towards(piece->end[0], piece->end[1]),
                      .reach = hit_distance(piece->end[0], piece->end[1]),
                      .radius = radius};
}

static double t_along(const chord *piece, const hit_cast *cast, double distance) {
    return piece->t[0] + (cast->reach > 0 ? (piece->t[1] - piece->t[0]) * distance / cast->reach : 0);
}

static bool chord_hits(const curve *flight, const chord *piece, hit_impact *impact) {
    hit_cast cast = cast_along(piece, flight->swept->radius);
    double lasts = piece->t[1] - piece->t[0];
    cast.continues = piece->t[0] > 0 || flight->swept->continues;
    cast.sliding = flight->swept->sliding;
    cast.span = lasts > 0 ? cast.reach * (1 - piece->t[0]) / lasts : 0;
    if (!flight->cast(flight, &cast, &impact->contact)) return false;
    impact->t = t_along(piece, &cast, impact->contact.distance);
    return true;
}

// Strides along with a ball thick enough to hold the curve, and casts exact chords only from where that touches
// something. So a miss is quick, and a hit exact. A stride of `t` sags by `bend` times its square.
static inline bool follow(const curve *flight, double t, double end_t, double bend, hit_impact *impact) {
    double shortest = bend > 0 ? sqrt(FINEST_SAG / bend) : 1, longest = shortest * sqrt(COARSEST_SAG / FINEST_SAG);
    hit_vec3 from = flight->point(flight, t);
    for (double stride = hit_min(longest, end_t - t);;) {
        double next_t = hit_min(t + stride, end_t);
        if (end_t - next_t < 1e-3 * stride) next_t = end_t;
        chord piece = {{t, next_t}, {from, flight->point(flight, next_t)}, bend * (next_t - t) * (next_t - t)};
        if (stride <= shortest) {
            if (chord_hits(flight, &piece, impact)) return true;
        } else {
            hit_cast thick = cast_along(&piece, flight->swept->radius + piece.sag + FINEST_SAG);
            if (flight->cast(flight, &thick, &impact->contact)) {
                t = t_along(&piece, &thick, impact->contact.distance);
                from = flight->point(flight, t);
                stride = hit_max(stride / SHORTEN_BY, shortest);
                continue;
            }
        }
        if (next_t == end_t) return false;
        t = next_t;
        from = piece.end[1];
        stride = hit_min(stride * LENGTHEN_BY, longest);
    }
}

static void measure_from_start(const hit_swept_path *swept, hit_impact *impact) {
    impact->contact.distance = hit_distance(swept->path.from, hit_path_point(&swept->path, impact->t));
}

bool hit_trajectory_turn(hit_trajectory *trajectory, const hit_impact *impact) {
    hit_ballistic next = trajectory->flight;
    if (impact) {
        if (!next.bounce.given || (impact->contact.body && !hit_is_scenery(NULL, impact->contact.body))) return false;
        hit_ballistic_rebound(&next, &trajectory->leg, impact->t, impact->contact.normal);
    } else if (!hit_ballistic_advance(&next, &trajectory->leg)) {
        return false;
    }
    *trajectory = hit_trajectory_start(&next);
    return true;
}

typedef struct level_curve {
    curve curve;
    hit_scene scene; // with nobody in it
    uint32_t mask;
} level_curve;

static hit_vec3 point_in_world(const curve *flight, double t) { return hit_path_point(&flight->swept->path, t); }

static bool cast_at_level(const curve *flight, const hit_cast *cast, hit_contact *contact) {
    const level_curve *level = (const level_curve *)flight;
    if (cast->radius > 0 || cast->continues) return hit_cast_level(&level->scene, cast, level->mask, contact);
    hit_ray ray = {cast->line.origin, cast->line.direction, cast->reach};
    return hit_raycast(&level->scene, &ray, &(hit_filter){level->mask}, contact);
}

bool hit_flight_meets_level(const hit_scene *scene, const hit_swept_path *swept, uint32_t mask, hit_impact *impact) {
    static const hit_broadphase nobody = {.built = true};
    level_curve level = {
        {swept, point_in_world, cast_at_level}, {scene->level, scene->simd, .broadphase = &nobody}, mask};
    if (!follow(&level.curve, 0, 1, hit_length(swept->path.bulge), impact)) return false;
    measure_from_start(swept, impact);
    return true;
}

typedef struct entity_curve {
    curve curve;
    const hit_tick_span *span;
    hit_motion motion;
} entity_curve;

static hit_pose pose_at(const entity_curve *entity, double t) {
    return hit_motion_pose(entity->motion, hit_tick_span_fraction(entity->span, t));
}

HIT_FLATTEN static hit_vec3 point_in_entity(const curve *flight, double t) {
    hit_pose pose = pose_at((const entity_curve *)flight, t);
    return hit_to_local(&pose, point_in_world(flight, t));
}

HIT_FLATTEN static bool cast_at_entity(const curve *flight, const hit_cast *cast, hit_contact *contact) {
    const hit_state *state = ((const entity_curve *)flight)->motion.from;
    hit_touch touch;
    int32_t hitbox = hit_body_cast(&state->kept->body, cast, &touch);
    if (hitbox < 0) return false;
    *contact = (hit_contact){
        touch.distance, hit_touch_point(cast, &touch), touch.normal, -1, hitbox, &state->kept->body, state->life,
        touch.face};
    return true;
}

typedef struct span_search {
    hit_search search;
    const hit_swept_path *swept;
    const hit_tick_span *span;
    const chord *whole;
    hit_impact *first;
    bool found;
} span_search;

// The part of a line, from 0 to 1, that is within `reach` of the origin. False if there is none.
static bool part_near_origin(hit_vec3 from, hit_vec3 travel, double reach, double part[2]) {
    double travel_squared = hit_dot(travel, travel);
    double closest = travel_squared > 1e-12 ? -hit_dot(from, travel) / travel_squared : 0;
    hit_vec3 off = hit_along(from, travel, closest);
    double spare_squared = reach * reach - hit_dot(off, off);
    if (spare_squared < 0) return false;
    double half = travel_squared > 1e-12 ? sqrt(spare_squared / travel_squared) : 1;
    part[0] = hit_max(closest - half, 0);
    part[1] = hit_min(closest + half, 1);
    return part[0] <= part[1];
}

// The farthest that turning moves any of an entity's hitboxes.
static double sway(hit_motion motion) {
    hit_quad from = q_load(motion.from->rotation), to = q_load(motion.to->rotation);
    hit_quad near = (from - to) * (from - to), far = (from + to) * (from + to);
    double apart = sqrt(hit_min(near[0] + near[1] + near[2] + near[3], far[0] + far[1] + far[2] + far[3]));
    const hit_kept_body *kept = motion.from->kept;
    return 2 * (apart + 1e-6) * (hit_motion_leans(motion) ? kept->reach : kept->cylinder.radius);
}

// Whether it may touch the entity before what it has met so far. `from` and `to` are measured from the pivot.
static bool may_come_first(const span_search *flight, hit_motion motion, hit_vec3 from, hit_vec3 to) {
    const double *t = flight->span->t;
    if (flight->found && t[1] > t[0]) to = hit_lerp(from, to, (flight->first->t - t[0]) / (t[1] - t[0]));
    hit_quat rotation = hit_quat_refine(hit_state_rotation(motion.from));
    double radius = flight->swept->radius + flight->whole->sag + sway(motion) + HIT_BOUNDS_MARGIN;
    return hit_body_may_touch(&motion.from->kept->body, hit_unrotate(rotation, from), hit_unrotate(rotation, to),
                              radius);
}

// What it finds of an entity does not depend on the others, so neither does the first hit on the order of a walk.
HIT_FLATTEN HIT_SELDOM static void try_entity(hit_search *search, hit_motion motion) {
    span_search *flight = (span_search *)search;
    const hit_tick_span *span = flight->span;
    const chord *whole = flight->whole;
    hit_vec3 from = hit_sub(whole->end[0], hit_lerp(motion.from->position, motion.to->position, span->fraction[0]));
    hit_vec3 to = hit_sub(whole->end[1], hit_lerp(motion.from->position, motion.to->position, span->fraction[1]));
    bool is_plain = hit_motion_is_plain(motion);
    if (is_plain && !may_come_first(flight, motion, from, to)) return;
    double reach = hit_motion_reach(motion) + flight->swept->radius + whole->sag + HIT_BOUNDS_MARGIN, part[2];
    if (!part_near_origin(from, hit_sub(to, from), reach, part)) return;

    // A curve strays from its chord by an eighth of its acceleration at most. In a turning entity's space there are
    // a centripetal and a Coriolis part besides the path's own.
    double sag = whole->sag;
    if (hit_motion_turns(motion)) {
        double turn = hit_quat_angle(hit_state_rotation(motion.from), hit_state_rotation(motion.to)) *
                      (span->fraction[1] - span->fraction[0]);
        sag += turn * (turn * (reach + whole->sag) + 2 * (hit_distance(from, to) + 4 * whole->sag)) / 8;
    }
    entity_curve entity = {{flight->swept, point_in_entity, cast_at_entity}, span, motion};
    double lasts = span->t[1] - span->t[0], tie = 1e-9 * lasts;
    double from_t = span->t[0] + part[0] * lasts, to_t = span->t[0] + part[1] * lasts;
    hit_impact impact;
    double bend = lasts > 0 ? sag / (lasts * lasts) : 0;
    if (is_plain ? !follow(&entity.curve, from_t, to_t, bend, &impact)
                 : !hit_sweep_limbs(
                       &(hit_limb_sweep){search->scene, flight->swept, span, motion, search->filter->mask, bend},
                       from_t, to_t, &impact))
        return;

    if (flight->found) {
        double lead = flight->first->t - impact.t;
        if (fabs(lead) <= tie ? impact.contact.body->id > flight->first->contact.body->id : lead < 0) return;
    }
    hit_pose pose = pose_at(&entity, impact.t);
    impact.contact.point = hit_to_world(&pose, impact.contact.point);
    impact.contact.normal = hit_rotate(pose.rotation, impact.contact.normal);
    *flight->first = impact;
    flight->found = true;
    if (lasts > 0) search->probe.reach = hit_distance(whole->end[0], whole->end[1]) * (impact.t - span->t[0]) / lasts;
}

HIT_FLATTEN bool hit_flight_meets_entity(const hit_scene *scene, const hit_swept_path *swept, const hit_tick_span *span,
                                         const hit_filter *filter, hit_impact *impact) {
    double lasts = span->t[1] - span->t[0];
    chord whole = {{span->t[0], span->t[1]},
                   {hit_path_point(&swept->path, span->t[0]), hit_path_point(&swept->path, span->t[1])},
                   hit_length(swept->path.bulge) * lasts * lasts};
    span_search flight = {{.scene = scene, filter, .entity = try_entity}, swept, span, &whole, impact};
    if (span->candidates) {
        for (size_t i = 0; i < span->candidate_count; i++) {
            hit_motion motion = hit_filtered_motion(scene, filter, span->candidates[i]);
            if (motion.from) try_entity(&flight.search, motion);
        }
    } else {
        hit_cast thick = cast_along(&whole, swept->radius + whole.sag);
        flight.search.probe = (hit_probe){thick.line, hit_splat(thick.radius), thick.reach};
        hit_search_entities(&flight.search);
    }
    if (flight.found) measure_from_start(swept, impact);
    return flight.found;
}
