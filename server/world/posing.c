#include "world/posing.h"

#include "geometry/inlining.h"
#include "world/body.h"
#include "world/query/pieces.h"

static double lerp(double a, double b, double t) { return a + (b - a) * t; }

static hit_shape shape_between(hit_shape shape, const hit_shape *to, double t) {
    if (shape.kind == HIT_SPHERE) {
        shape.sphere = (hit_sphere){hit_lerp(shape.sphere.center, to->sphere.center, t),
                                    lerp(shape.sphere.radius, to->sphere.radius, t)};
    } else if (shape.kind == HIT_CAPSULE) {
        shape.capsule =
            (hit_capsule){hit_lerp(shape.capsule.a, to->capsule.a, t), hit_lerp(shape.capsule.b, to->capsule.b, t),
                          lerp(shape.capsule.radius, to->capsule.radius, t)};
    } else if (shape.kind == HIT_INSTANCE) {
        hit_pose *pose = &shape.instance.pose;
        *pose = (hit_pose){hit_lerp(pose->position, to->instance.pose.position, t),
                           hit_slerp(pose->rotation, to->instance.pose.rotation, t)};
        shape.instance.scale = lerp(shape.instance.scale, to->instance.scale, t);
    } else {
        shape.box = (hit_box){hit_lerp(shape.box.center, to->box.center, t), hit_lerp(shape.box.size, to->box.size, t),
                              hit_slerp(shape.box.rotation, to->box.rotation, t)};
    }
    return shape;
}

// A bone that no host has given yet is the entity's own space.
static hit_bone_frame given_frame(const hit_entity *entity, size_t bone) {
    const hit_body_def *from = &entity->body->def, *to = entity->next ? &entity->next->def : NULL;
    if (bone >= from->bone_count) return (hit_bone_frame){.rotation = Q_NO_ROTATION};
    hit_bone_frame frame = from->bones[bone];
    if (!to || bone >= to->bone_count) return frame;
    return (hit_bone_frame){q_lerp(frame.position, to->bones[bone].position, (float)entity->fraction),
                            q_slerp(frame.rotation, to->bones[bone].rotation, (float)entity->fraction)};
}

static hit_vec3 eye_of(const hit_entity *entity) {
    hit_vec3 eye = entity->body->def.eye;
    return entity->next ? hit_lerp(eye, entity->next->def.eye, entity->fraction) : eye;
}

// The frames of the hitboxes that are on bones, by hitbox.
static void pose_bones(const hit_entity *entity, hit_bone_frame frames[HIT_MAX_HITBOXES]) {
    const hit_body_def *def = &entity->body->def;
    if (def->rig) {
        hit_rig_pose(def->rig, &entity->phase, eye_of(entity), frames);
        return;
    }
    for (size_t i = 0; i < def->hitbox_count; i++)
        if (def->hitboxes[i].has_bone) frames[i] = given_frame(entity, (size_t)def->hitboxes[i].bone);
}

static hit_shape unposed_shape(const hit_entity *entity, size_t i) {
    const hit_hitbox *from = entity->body->def.hitboxes, *to = entity->next ? entity->next->def.hitboxes : from;
    return to == from ? from[i].shape : shape_between(from[i].shape, &to[i].shape, entity->fraction);
}

static hit_shape posed_shape(const hit_entity *entity, const hit_bone_frame *frames, size_t i) {
    hit_shape shape = unposed_shape(entity, i);
    if (!hit_hitbox_is_on_bone(&entity->body->def.hitboxes[i])) return shape;
    hit_pose bone = hit_bone_frame_pose(&frames[i]);
    return hit_shape_place(&shape, &bone);
}

static bool needs_posing(const hit_entity *entity) { return entity->next || hit_kept(entity->body)->is_on_bones; }

size_t hit_entity_shapes(const hit_entity *entity, hit_shape shapes[HIT_MAX_HITBOXES]) {
    hit_bone_frame frames[HIT_MAX_HITBOXES];
    pose_bones(entity, frames);
    for (size_t i = 0; i < entity->body->def.hitbox_count; i++) shapes[i] = posed_shape(entity, frames, i);
    return entity->body->def.hitbox_count;
}

const hit_hitbox *hit_entity_hitboxes(const hit_entity *entity, hit_hitbox *room) {
    if (!needs_posing(entity)) return entity->body->def.hitboxes;
    hit_shape shapes[HIT_MAX_HITBOXES];
    for (size_t i = 0, count = hit_entity_shapes(entity, shapes); i < count; i++) {
        room[i] = entity->body->def.hitboxes[i];
        room[i].shape = shapes[i];
        room[i].bone_name = NULL;
        room[i].has_bone = false;
    }
    return room;
}

size_t hit_entity_solids(const hit_entity *entity, uint32_t mask, hit_placed_hitbox solids[HIT_MAX_HITBOXES]) {
    hit_hitbox room[HIT_MAX_HITBOXES];
    const hit_hitbox *hitboxes = hit_entity_hitboxes(entity, room);
    size_t count = 0;
    for (size_t i = 0; i < entity->body->def.hitbox_count; i++) {
        if (hit_hitbox_layers(entity->body, i) & mask)
            solids[count++] = (hit_placed_hitbox){hit_shape_place(&hitboxes[i].shape, &entity->pose), (int32_t)i};
    }
    return count;
}

size_t hit_entity_centers(const hit_entity *entity, hit_vec3 centers[HIT_MAX_HITBOXES]) {
    hit_hitbox room[HIT_MAX_HITBOXES];
    const hit_hitbox *hitboxes = hit_entity_hitboxes(entity, room);
    for (size_t i = 0; i < entity->body->def.hitbox_count; i++)
        centers[i] = hit_to_world(&entity->pose, hit_shape_center(&hitboxes[i].shape));
    return entity->body->def.hitbox_count;
}

HIT_SELDOM static hit_vec3 posed_center(hit_entity entity, size_t hitbox) {
    hit_bone_frame frames[HIT_MAX_HITBOXES];
    pose_bones(&entity, frames);
    hit_shape shape = posed_shape(&entity, frames, hitbox);
    return hit_shape_center(&shape);
}

hit_vec3 hit_entity_center(const hit_entity *entity, size_t hitbox) {
    return hit_to_world(&entity->pose, needs_posing(entity) ? posed_center(*entity, hitbox)
                                                            : hit_kept(entity->body)->spheres[hitbox].center);
}

// Poses at least the hitboxes that the cast may touch, and returns a bit for each of those.
static uint64_t pose_near(const hit_entity *entity, const hit_cast *cast, hit_bone_frame frames[HIT_MAX_HITBOXES]) {
    const hit_body_def *def = &entity->body->def;
    if (def->rig && (!entity->next || entity->next->def.rig == def->rig))
        return hit_rig_pose_near(def->rig, &entity->phase, eye_of(entity), &cast->line, cast->radius, frames);
    pose_bones(entity, frames);
    return UINT64_MAX >> (HIT_MAX_HITBOXES - def->hitbox_count);
}

HIT_SELDOM HIT_FLATTEN int32_t hit_entity_cast(const hit_entity *entity, uint32_t mask, const hit_cast *cast,
                                               hit_touch *touch) {
    hit_bone_frame frames[HIT_MAX_HITBOXES];
    int32_t nearest = -1;
    for (uint64_t left = pose_near(entity, cast, frames); left; left &= left - 1) {
        size_t i = (size_t)__builtin_ctzll(left);
        if (!(hit_hitbox_layers(entity->body, i) & mask)) continue;
        hit_shape shape = posed_shape(entity, frames, i);
        hit_sphere sphere = hit_sphere_around(&shape);
        hit_touch candidate;
        if (!hit_hitbox_cast(entity->body->simd, cast, &shape, &sphere, &candidate)) continue;
        if (nearest >= 0 && !hit_touch_precedes(&candidate, touch)) continue;
        *touch = candidate;
        nearest = (int32_t)i;
    }
    return nearest;
}

double hit_entity_distance(const hit_entity *entity, uint32_t mask, hit_vec3 point) {
    hit_hitbox room[HIT_MAX_HITBOXES];
    const hit_hitbox *hitboxes = hit_entity_hitboxes(entity, room);
    hit_vec3 local = hit_to_local(&entity->pose, point);
    double distance = INFINITY;
    for (size_t i = 0; i < entity->body->def.hitbox_count; i++) {
        if (hit_hitbox_layers(entity->body, i) & mask)
            distance =
                hit_min(distance, hit_hitbox_nearest(entity->body->simd, &hitboxes[i].shape, local, distance).distance);
    }
    return distance;
}

void hit_entity_hold(const hit_entity *entity) {
    if (entity->body) ((hit_kept_body *)entity->body)->refcount++;
    if (entity->next) ((hit_kept_body *)entity->next)->refcount++;
}

void hit_entity_release(const hit_entity *entity) {
    if (entity->body) hit_body_release((hit_kept_body *)entity->body);
    if (entity->next) hit_body_release((hit_kept_body *)entity->next);
}
