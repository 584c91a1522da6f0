// A body as the engine keeps it: one allocation that never changes, shared by every tick in which it appears.
#pragma once

#include "geometry/cast.h"
#include "world/broadphase/cylinders.h"
#include "world/entity.h"

typedef struct hit_kept_body {
    hit_body body;
    const hit_sphere *spheres;  // one round each hitbox, in its own or its bone's space
    double reach;               // from its pivot
    hit_quad low, high;         // the bounds of its hitboxes, in its own space
    hit_cylinder cylinder;      // and however it turns about Y
    hit_cylinder swing;         // the same, however its boxes and bones turn
    double swing_reach;         // and `reach` for that
    hit_vec3 anchor;            // its first hitbox's centre, with any model at rest
    struct hit_kept_body *base; // or NULL: it holds that one, whose hitboxes and names it shares
    uint32_t refcount, bytes;
    int64_t made_at;               // the latest tick then: until the next, no record has it
    struct hit_kept_body *retired; // the next that was replaced after the same tick
    bool is_on_bones;              // some hitbox is
    bool is_plain;                 // none is, and none has layers of its own
} hit_kept_body;

static inline const hit_kept_body *hit_kept(const hit_body *body) { return (const hit_kept_body *)body; }

// With one owner. NULL for want of memory.
hit_kept_body *hit_body_create(const hit_body *body);
// The same as `kept` but for its bones; it shares the hitboxes. It takes `spare`, which is NULL or came from
// hit_body_recycle.
hit_kept_body *hit_body_with_bones(hit_kept_body *kept, const hit_bone_frame *bones, size_t count,
                                   hit_kept_body *spare);
void hit_body_release(hit_kept_body *kept);
// Releases it, and returns its memory, to be used again or freed, if that would serve for other bones. Else NULL.
hit_kept_body *hit_body_recycle(hit_kept_body *kept);

// Whether they have the same shapes on the same bones, so that the one can turn into the other.
bool hit_bodies_match(const hit_body *a, const hit_body *b);

hit_sphere hit_sphere_around(const hit_shape *shape);

// A cast at one hitbox, which `sphere` holds.
bool hit_hitbox_cast(const hit_simd *simd, const hit_cast *cast, const hit_shape *shape, const hit_sphere *sphere,
                     hit_touch *touch);

// These two are for a plain body.

// The nearest hitbox that a cast in the body's own space touches, the lower index first; or -1.
int32_t hit_body_cast(const hit_body *body, const hit_cast *cast, hit_touch *touch);

// A quick look at a ball's straight way through the body's own space, which errs towards yes.
bool hit_body_may_touch(const hit_body *body, hit_vec3 from, hit_vec3 to, double radius);
