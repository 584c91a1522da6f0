#include "world/body.h"

#include "geometry/inlining.h"
#include "geometry/tolerance.h"
#include "world/query/pieces.h"

#include <stdlib.h>
#include <string.h>

// From the vertical through the origin.
static double level_reach(const hit_shape *shape) {
    hit_shape flat = *shape;
    if (shape->kind == HIT_SPHERE) {
        flat.sphere.center.y = 0;
    } else if (shape->kind == HIT_CAPSULE) {
        flat.capsule.a.y = flat.capsule.b.y = 0;
    } else {
        hit_bounds bounds = hit_shape_bounds(shape);
        return hypot(hit_max(-bounds.low.x, bounds.high.x), hit_max(-bounds.low.z, bounds.high.z));
    }
    return hit_shape_reach(&flat, hit_splat(0));
}

hit_sphere hit_sphere_around(const hit_shape *shape) {
    hit_vec3 center = hit_shape_center(shape);
    return (hit_sphere){center, hit_shape_reach(shape, center)};
}

// How far some shapes go from a body's pivot.
typedef struct extent {
    hit_bounds bounds;
    double across, reach;
} extent;

static void add_shape(extent *all, const hit_shape *shape) {
    all->bounds = hit_bounds_join(all->bounds, hit_shape_bounds(shape));
    all->reach = hit_max(all->reach, hit_shape_reach(shape, hit_splat(0)));
    all->across = hit_max(all->across, level_reach(shape));
}

static void add_ball(extent *all, hit_sphere ball) {
    double level = ball.center.x * ball.center.x + ball.center.z * ball.center.z;
    all->bounds = hit_bounds_join(all->bounds, hit_bounds_around(ball.center, hit_splat(ball.radius)));
    all->reach = hit_max(all->reach, sqrt(level + ball.center.y * ball.center.y) + ball.radius);
    all->across = hit_max(all->across, sqrt(level) + ball.radius);
}

static hit_cylinder cylinder_of(const extent *all) {
    double half_height = (all->bounds.high.y - all->bounds.low.y) / 2;
    return hit_cylinder_make(hit_vec(0, all->bounds.low.y + half_height, 0), all->across, half_height, all->reach);
}

// It holds a hitbox that is on a bone, however that turns.
static hit_sphere range_of(const hit_kept_body *kept, size_t hitbox) {
    const hit_body_def *def = &kept->body.def;
    if (def->rig) return hit_rig_range(def->rig, hitbox, def->eye);
    size_t bone = (size_t)def->hitboxes[hitbox].bone;
    return (hit_sphere){bone < def->bone_count ? q_vec(def->bones[bone].position) : hit_splat(0),
                        (hit_length(kept->spheres[hitbox].center) + kept->spheres[hitbox].radius) * (1 + 1e-5)};
}

static void measure(hit_kept_body *kept) {
    const hit_body_def *def = &kept->body.def;
    extent still = {HIT_EMPTY_BOUNDS};
    for (size_t i = 0; i < def->hitbox_count; i++) {
        if (hit_hitbox_is_on_bone(&def->hitboxes[i])) {
            add_ball(&still, range_of(kept, i));
        } else {
            add_shape(&still, &def->hitboxes[i].shape);
        }
    }
    extent swinging = still;
    for (size_t i = 0; i < def->hitbox_count; i++) {
        const hit_shape *shape = &def->hitboxes[i].shape;
        if (shape->kind < HIT_BOX || hit_hitbox_is_on_bone(&def->hitboxes[i])) continue;
        hit_vec3 pivot = shape->kind == HIT_BOX ? shape->box.center : shape->instance.pose.position;
        add_ball(&swinging, (hit_sphere){pivot, hit_shape_reach(shape, pivot)});
    }
    kept->reach = still.reach;
    kept->low = q_of(still.bounds.low);
    kept->high = q_of(still.bounds.high);
    kept->cylinder = cylinder_of(&still);
    kept->swing = cylinder_of(&swinging);
    kept->swing_reach = swinging.reach;
}

static hit_vec3 find_anchor(const hit_kept_body *kept) {
    const hit_body_def *def = &kept->body.def;
    const hit_hitbox *first = def->hitboxes;
    hit_bone_frame frames[HIT_MAX_HITBOXES];
    if (first->bone_name) {
        hit_rig_pose(def->rig, &HIT_AT_REST, def->eye, frames);
    } else if (first->has_bone && (size_t)first->bone < def->bone_count) {
        frames[0] = def->bones[first->bone];
    } else {
        return kept->spheres[0].center;
    }
    hit_pose bone = hit_bone_frame_pose(frames);
    return hit_to_world(&bone, kept->spheres[0].center);
}

hit_kept_body *hit_body_create(const hit_body *body) {
    const hit_body_def *def = &body->def;
    size_t count = def->hitbox_count, copied = def->rig ? 0 : count;
    size_t bytes = sizeof(hit_kept_body) + def->bone_count * sizeof(hit_bone_frame) + copied * sizeof(hit_sphere) +
                   copied * sizeof(hit_hitbox) + hit_hitbox_names_size(def->hitboxes, copied) +
                   hit_text_size(def->name);
    hit_kept_body *kept = malloc(bytes);
    if (!kept) return NULL;

    hit_bone_frame *bones = (hit_bone_frame *)(kept + 1);
    hit_sphere *spheres = (hit_sphere *)(bones + def->bone_count);
    hit_hitbox *hitboxes = (hit_hitbox *)(spheres + copied);
    char *texts = (char *)(hitboxes + copied);
    *kept = (hit_kept_body){.body = *body, .spheres = spheres, .is_plain = true, .refcount = 1, .bytes = bytes};
    if (def->bone_count > 0) kept->body.def.bones = memcpy(bones, def->bones, def->bone_count * sizeof *bones);
    hit_hitboxes_copy(hitboxes, def->hitboxes, copied, &texts);
    kept->body.def.name = hit_text_copy(&texts, def->name);
    kept->body.def.hitboxes = def->rig ? hit_rig_contents(def->rig)->hitboxes : hitboxes;
    if (def->rig) {
        kept->bytes += hit_rig_size(def->rig);
        kept->spheres = hit_rig_spheres(hit_rig_hold(def->rig));
    }
    kept->body.layers = 0;
    for (size_t i = 0; i < count; i++) {
        const hit_hitbox *hitbox = &kept->body.def.hitboxes[i];
        if (i < copied) spheres[i] = hit_sphere_around(&hitbox->shape);
        kept->body.layers |= hit_hitbox_layers(&kept->body, i);
        kept->is_on_bones |= hit_hitbox_is_on_bone(hitbox);
        kept->is_plain &= !hit_hitbox_is_on_bone(hitbox) && !hitbox->has_layers;
    }
    measure(kept);
    kept->anchor = find_anchor(kept);
    return kept;
}

hit_kept_body *hit_body_with_bones(hit_kept_body *kept, const hit_bone_frame *bones, size_t count,
                                   hit_kept_body *spare) {
    size_t bytes = sizeof *kept + count * sizeof *bones;
    if (spare && spare->bytes != bytes) {
        free(spare);
        spare = NULL;
    }
    hit_kept_body *posed = spare ? spare : malloc(bytes);
    if (!posed) return NULL;
    *posed = *kept;
    if (!posed->base) posed->base = kept;
    posed->base->refcount++;
    posed->refcount = 1;
    posed->bytes = bytes;
    posed->body.def.bones = memcpy(posed + 1, bones, count * sizeof *bones);
    posed->body.def.bone_count = count;
    measure(posed);
    posed->anchor = find_anchor(posed);
    return posed;
}

static void release_base(hit_kept_body *base) {
    if (--base->refcount > 0) return;
    hit_rig_release(base->body.def.rig);
    free(base);
}

hit_kept_body *hit_body_recycle(hit_kept_body *kept) {
    if (!kept->base) {
        release_base(kept);
        return NULL;
    }
    if (--kept->refcount > 0) return NULL;
    release_base(kept->base);
    return kept;
}

void hit_body_release(hit_kept_body *kept) { free(hit_body_recycle(kept)); }

static bool is_on_same_bone(const hit_hitbox *a, const hit_hitbox *b) {
    if (a->bone_name && b->bone_name) return strcmp(a->bone_name, b->bone_name) == 0;
    return !a->bone_name && !b->bone_name && a->has_bone == b->has_bone && a->bone == b->bone;
}

bool hit_bodies_match(const hit_body *a, const hit_body *b) {
    if (a->def.stance != b->def.stance || a->def.hitbox_count != b->def.hitbox_count) return false;
    for (size_t i = 0; a->def.hitboxes != b->def.hitboxes && i < a->def.hitbox_count; i++) {
        const hit_hitbox *from = &a->def.hitboxes[i], *to = &b->def.hitboxes[i];
        if (from->shape.kind != to->shape.kind || !is_on_same_bone(from, to)) return false;
        if (from->shape.kind == HIT_INSTANCE && from->shape.instance.shared != to->shape.instance.shared) return false;
    }
    return true;
}

HIT_SELDOM HIT_FLATTEN static bool cast_from_near(hit_cast cast, const hit_shape *shape, hit_touch *touch) {
    return hit_cast_solid(&cast, shape, touch);
}

HIT_SELDOM static bool cast_at_instance(const hit_simd *simd, hit_cast cast, const hit_shape *shape, hit_touch *touch) {
    return hit_cast_pieces(simd, &cast, cast.reach, shape, touch);
}

// The sphere round a hitbox rules out most casts, and shows that most others need no rule for how they start.
bool hit_hitbox_cast(const hit_simd *simd, const hit_cast *cast, const hit_shape *shape, const hit_sphere *sphere,
                     hit_touch *touch) {
    hit_vec3 to = hit_sub(sphere->center, cast->line.origin), off = hit_cross(to, cast->line.direction);
    double reach = sphere->radius + cast->radius + 2 * HIT_ON_SURFACE;
    if (hit_dot(off, off) > reach * reach) return false;
    if (shape->kind == HIT_INSTANCE) return cast_at_instance(simd, *cast, shape, touch);
    bool afar = hit_dot(to, to) > reach * reach && !cast->sliding;
    return afar ? hit_cast_solid_from_afar(cast, shape, touch) : cast_from_near(*cast, shape, touch);
}

int32_t hit_body_cast(const hit_body *body, const hit_cast *cast, hit_touch *touch) {
    int32_t nearest = -1;
    for (size_t i = 0; i < body->def.hitbox_count; i++) {
        hit_touch candidate;
        if (!hit_hitbox_cast(body->simd, cast, &body->def.hitboxes[i].shape, &hit_kept(body)->spheres[i], &candidate))
            continue;
        if (nearest >= 0 && !hit_touch_precedes(&candidate, touch)) continue;
        *touch = candidate;
        nearest = (int32_t)i;
    }
    return nearest;
}

static inline bool passes_origin(hit_vec3 from, hit_vec3 way, double within) {
    double closest = hit_clamp(-hit_dot(from, way) / (hit_dot(way, way) + 1e-100), 0, 1);
    hit_vec3 off = hit_along(from, way, closest);
    return hit_dot(off, off) <= within * within;
}

// It must pass through the sphere round a hitbox; and near a capsule's axis, as seen along that.
bool hit_body_may_touch(const hit_body *body, hit_vec3 from, hit_vec3 to, double radius) {
    hit_vec3 way = hit_sub(to, from);
    for (size_t i = 0; i < body->def.hitbox_count; i++) {
        const hit_sphere *sphere = &hit_kept(body)->spheres[i];
        const hit_shape *shape = &body->def.hitboxes[i].shape;
        hit_vec3 start = hit_sub(from, sphere->center);
        if (!passes_origin(start, way, sphere->radius + radius)) continue;
        if (shape->kind != HIT_CAPSULE) return true;
        hit_vec3 axis = hit_sub(shape->capsule.b, shape->capsule.a);
        double within = (shape->capsule.radius + radius) * hit_length(axis);
        if (passes_origin(hit_cross(start, axis), hit_cross(way, axis), within)) return true;
    }
    return false;
}

double hit_body_reach(const hit_body *body) { return hit_max(hit_kept(body)->reach, hit_kept(body)->swing_reach); }
