// Halves the time until a hitbox all but keeps its shape and goes straight, and then casts at it exactly. Hitboxes that
// a ball thick enough to allow for the rest of their motion misses are dropped on the way.
#include "world/projectile/limb_sweep.h"

#include "geometry/inlining.h"
#include "geometry/instance.h"
#include "world/posing.h"
#include "world/query/pieces.h"

// Metres by which a hitbox may then still stray.
#define FINEST_STRAY 5e-5
// Three poses tell how a clip moves only over so many seconds.
#define LONGEST_SLICE (1.0 / 120)
// A hitbox that still strays after so many halvings jumps, as at a step key.
enum { DEEPEST = 18, MOST_SLICES = 128 };

// The projectile and the hitboxes at one moment, in the entity's space.
typedef struct instant {
    double t;
    hit_vec3 point;
    hit_shape shapes[HIT_MAX_HITBOXES];
} instant;

typedef struct limb_search {
    const hit_limb_sweep *sweep;
    hit_impact *first;
    double depth; // of that impact
    bool found;
} limb_search;

static void look(const hit_limb_sweep *sweep, double t, instant *now) {
    hit_entity entity = hit_frames_entity(sweep->scene->earlier, sweep->scene->later, sweep->motion,
                                          hit_tick_span_fraction(sweep->span, t));
    now->t = t;
    now->point = hit_to_local(&entity.pose, hit_path_point(&sweep->swept->path, t));
    hit_entity_shapes(&entity, now->shapes);
}

// The most that a shape's surface moves between two poses, apart from the move of its centre.
static double deformation(const hit_shape *a, const hit_shape *b) {
    if (a->kind == HIT_SPHERE) return fabs(a->sphere.radius - b->sphere.radius);
    if (a->kind == HIT_CAPSULE)
        return hit_distance(hit_sub(a->capsule.b, a->capsule.a), hit_sub(b->capsule.b, b->capsule.a)) / 2 +
               fabs(a->capsule.radius - b->capsule.radius);
    hit_box from = a->kind == HIT_BOX ? a->box : hit_instance_box(&a->instance).box;
    hit_box to = b->kind == HIT_BOX ? b->box : hit_instance_box(&b->instance).box;
    return (hit_distance(from.size, to.size) + hit_quat_angle(from.rotation, to.rotation) * hit_length(from.size)) / 2;
}

static bool cast_at(const limb_search *search, const hit_cast *cast, const hit_shape *shape, hit_touch *touch) {
    return shape->kind == HIT_INSTANCE ? hit_cast_pieces(search->sweep->scene->simd, cast, cast->reach, shape, touch)
                                       : hit_cast_solid(cast, shape, touch);
}

static void offer(limb_search *search, size_t hitbox, const instant *from, const instant *to, const hit_cast *cast,
                  const hit_touch *touch, const hit_vec3 shift[2]) {
    double share = cast->reach > 0 ? hit_min(touch->distance / cast->reach, 1) : 0;
    double t = from->t + share * (to->t - from->t), lead = search->first->t - t;
    double tie = 1e-9 * (search->sweep->span->t[1] - search->sweep->span->t[0]);
    if (search->found && (fabs(lead) <= tie ? touch->depth <= search->depth : lead < 0)) return;
    const hit_state *state = search->sweep->motion.from;
    hit_vec3 point = hit_add(hit_touch_point(cast, touch), hit_lerp(shift[0], shift[1], share));
    *search->first =
        (hit_impact){t, {0, point, touch->normal, -1, (int32_t)hitbox, &state->kept->body, state->life, touch->face}};
    search->depth = touch->depth;
    search->found = true;
}

// Whether the hitbox needs a closer look. It stands still as it is in the middle, and the chord takes on its move.
static bool try_hitbox(limb_search *search, size_t i, const instant *from, const instant *middle, const instant *to,
                       bool is_deepest) {
    const hit_swept_path *swept = search->sweep->swept;
    const hit_shape *shape = &middle->shapes[i];
    hit_vec3 center = hit_shape_center(shape);
    hit_vec3 shift[2] = {hit_sub(hit_shape_center(&from->shapes[i]), center),
                         hit_sub(hit_shape_center(&to->shapes[i]), center)};
    double lasts = to->t - from->t;
    double stray = 1.5 * hit_max(deformation(shape, &from->shapes[i]), deformation(shape, &to->shapes[i])) +
                   hit_length(hit_add(shift[0], shift[1])) + search->sweep->bend * lasts * lasts;
    bool is_exact = stray <= FINEST_STRAY;
    if (is_deepest && !is_exact) shift[0] = shift[1] = hit_splat(0);
    hit_vec3 start = hit_sub(from->point, shift[0]), end = hit_sub(to->point, shift[1]);
    hit_cast cast = {hit_line_towards(start, end), hit_distance(start, end), swept->radius};
    hit_touch touch;
    if (!is_exact && !is_deepest) {
        cast.radius += stray + FINEST_STRAY;
        return cast_at(search, &cast, shape, &touch);
    }
    cast.continues = from->t > 0 || swept->continues;
    cast.sliding = swept->sliding;
    cast.span = lasts > 0 ? cast.reach * (1 - from->t) / lasts : 0;
    if (cast_at(search, &cast, shape, &touch)) offer(search, i, from, to, &cast, &touch, shift);
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void try_slice(limb_search *search, uint64_t hitboxes, const instant *from, const instant *to, int depth) {
    if (search->found && search->first->t < from->t) return;
    instant middle;
    look(search->sweep, (from->t + to->t) / 2, &middle);
    uint64_t near = 0;
    for (; hitboxes; hitboxes &= hitboxes - 1) {
        int i = __builtin_ctzll(hitboxes);
        near |= (uint64_t)try_hitbox(search, (size_t)i, from, &middle, to, depth == DEEPEST) << i;
    }
    if (!near) return;
    try_slice(search, near, from, &middle, depth + 1);
    try_slice(search, near, &middle, to, depth + 1);
}

static int slice_count(const hit_limb_sweep *sweep, double from_t, double to_t) {
    if (!sweep->motion.from->kept->body.def.rig) return 1;
    double ticks = hit_tick_span_fraction(sweep->span, to_t) - hit_tick_span_fraction(sweep->span, from_t);
    double seconds = ticks * (sweep->scene->later->seconds - sweep->scene->earlier->seconds);
    return (int)hit_clamp(ceil(seconds / LONGEST_SLICE), 1, MOST_SLICES);
}

HIT_SELDOM bool hit_sweep_limbs(const hit_limb_sweep *sweep, double from_t, double to_t, hit_impact *impact) {
    _Static_assert(HIT_MAX_HITBOXES <= 64, "a set of hitboxes is one word");
    const hit_body *body = &sweep->motion.from->kept->body;
    uint64_t hitboxes = 0;
    for (size_t i = 0; i < body->def.hitbox_count; i++)
        hitboxes |= (uint64_t)((hit_hitbox_layers(body, i) & sweep->mask) != 0) << i;
    impact->t = to_t;
    limb_search search = {sweep, impact};
    instant ends[2];
    look(sweep, from_t, &ends[0]);
    for (int i = 1, count = slice_count(sweep, from_t, to_t); i <= count && !search.found; i++) {
        look(sweep, i == count ? to_t : from_t + (to_t - from_t) * i / count, &ends[i % 2]);
        try_slice(&search, hitboxes, &ends[1 - i % 2], &ends[i % 2], 0);
    }
    return search.found;
}
