#include "world/steering/ball_mover.h"

#include "geometry/tolerance.h"
#include "world/mover/walking.h"
#include "world/query/search.h"

// What the ball would enter by less than this does not stop it, so it slides over the joints of a wall.
#define GRAZE (HIT_SLACK / 5)
// The sine of an angle into a surface that is only rounding.
#define TANGENT 1e-7
// The upward part of a normal: on a horizontal floor, and on the steepest slope that the ball may be said to stand on.
#define FLAT_NORMAL 0.9999
#define SLOPE_NORMAL 0.7

enum { MOST_SLIDES = 4, MOST_OVERLAPPED_BODIES = 8 };

hit_nearest hit_obstacle_nearest(const hit_obstacle *obstacle, hit_vec3 point, double limit) {
    return obstacle->is_triangle ? hit_triangle_nearest(&obstacle->triangle, point)
                                 : hit_solid_nearest(&obstacle->solid, point, limit);
}

static double top_of(const hit_obstacle *obstacle) {
    if (!obstacle->is_triangle) return hit_shape_bounds(&obstacle->solid).high.y;
    return hit_max(hit_max(obstacle->triangle.a.y, obstacle->triangle.b.y), obstacle->triangle.c.y);
}

// Hands `meet` every collider, triangle and hitbox near a probe, all in one form.
typedef struct scan scan;
struct scan {
    hit_search search;
    const hit_ball_mover *mover;
    void (*meet)(scan *self, hit_obstacle *obstacle);
    hit_vec3 velocity; // of the entity that is being scanned; the level comes first
};

static void scan_solid(hit_search *search, const hit_shape *solid) {
    scan *self = (scan *)search;
    self->meet(self, &(hit_obstacle){hit_search_contact(search), self->velocity, .solid = *solid});
}

static void scan_triangle(hit_search *search, const hit_triangle *triangle) {
    scan *self = (scan *)search;
    // From inside a prism or hull, its faces would bar the way out.
    for (int i = 0; i < self->mover->enclosing_count; i++)
        if (self->mover->enclosing[i] == search->thing.collider) return;
    self->meet(self,
               &(hit_obstacle){hit_search_contact(search), self->velocity, .is_triangle = true, .triangle = *triangle});
}

static void scan_entity(hit_search *search, hit_motion motion) {
    scan *self = (scan *)search;
    const hit_obstacle_source *others = self->mover->others;
    hit_moving_obstacle moving = {hit_scene_entity(search->scene, motion)};
    if (others) others->update(others, &moving);
    const hit_body *body = moving.entity.body;
    hit_obstacle obstacle = {{.collider = -1, .body = body, .life = moving.entity.life}, moving.velocity};
    if (moving.radius > 0) {
        obstacle.solid = (hit_shape){
            HIT_SPHERE, .sphere = {hit_to_world(&moving.entity.pose, hit_kept(body)->anchor), moving.radius}};
        self->meet(self, &obstacle);
    }
    self->velocity = moving.velocity;
    hit_search_posed(search, &moving.entity);
}

static void run_scan(scan *self, hit_probe probe) {
    const hit_ball_mover *mover = self->mover;
    hit_filter filter = *mover->filter;
    if (mover->is_buried) filter.mask &= ~HIT_LAYER_BODY;
    self->search = (hit_search){probe, mover->scene, &filter, scan_solid, scan_triangle, scan_entity};
    if (!mover->walker) hit_search_level(&self->search);
    if (mover->others) {
        self->search.probe.half = hit_add(probe.half, hit_splat(mover->others->stray));
    }
    if (!mover->others || (mover->others->layers & filter.mask)) hit_search_entities(&self->search);
    self->search.filter = NULL;
}

typedef struct overlap_scan {
    scan scan;
    hit_ball_mover *mover;
    double overlap_top;
    const hit_body *last_body; // that it overlaps
    int bodies;
} overlap_scan;

static bool is_floor(const hit_ball_mover *mover, const hit_obstacle *obstacle, hit_nearest nearest, double top) {
    double depth = mover->radius - nearest.distance, rise = top - mover->center.y;
    bool is_floor = fabs(nearest.normal.y) > FLAT_NORMAL && top - (mover->center.y - nearest.distance) < HIT_SLACK;
    if (is_floor && depth > -HIT_SLACK && rise < mover->radius / 2 + HIT_SLACK) return true;
    // Over a crack between two tiles, neither is straight below.
    return !obstacle->contact.body && depth > HIT_SLACK && rise < HIT_SLACK;
}

static void note_nearby(scan *self, hit_obstacle *obstacle) {
    overlap_scan *look = (overlap_scan *)self;
    hit_ball_mover *mover = look->mover;
    double range = self->search.probe.half.x;
    hit_nearest nearest = hit_obstacle_nearest(obstacle, mover->center, range);
    if (nearest.distance > range) return;
    double top = top_of(obstacle), depth = mover->radius - nearest.distance;
    if (is_floor(mover, obstacle, nearest, top)) {
        mover->floor = hit_max(mover->floor, top + HIT_SLACK);
        return;
    }
    mover->clearance = hit_min(mover->clearance, -depth);
    const hit_body *body = obstacle->contact.body;
    if (mover->others && !mover->is_buried && body && body != look->last_body && depth > HIT_SLACK &&
        !hit_is_scenery(NULL, body)) {
        look->last_body = body;
        if (++look->bodies > MOST_OVERLAPPED_BODIES) hit_search_stop(&self->search);
    }
    if (nearest.distance < 0 && !obstacle->contact.body && mover->enclosing_count < HIT_MOST_ENCLOSING)
        mover->enclosing[mover->enclosing_count++] = obstacle->contact.collider;

    if (obstacle->is_triangle && depth > HIT_SLACK && fabs(nearest.normal.y) < SLOPE_NORMAL)
        mover->squeezed = hit_min(mover->squeezed, hit_max(nearest.distance, HIT_SLACK));

    bool stands_on_it = nearest.distance >= 0 && nearest.normal.y > SLOPE_NORMAL;
    if (stands_on_it || depth <= hit_max(mover->depth, HIT_SLACK)) return;
    look->overlap_top = top;
    mover->depth = depth;
    mover->overlap = obstacle->contact;
    mover->overlap.normal = nearest.normal;
    mover->overlap.point = hit_along(mover->center, nearest.normal, -nearest.distance);
}

// False if it gave up, among too many bodies.
static bool look_round(hit_ball_mover *mover, double range) {
    mover->floor = -INFINITY;
    mover->clearance = range;
    mover->depth = 0;
    mover->squeezed = mover->radius;
    mover->enclosing_count = 0;
    overlap_scan look = {{.mover = mover, .meet = note_nearby}, mover};
    run_scan(&look.scan, hit_region_probe(mover->center, hit_splat(mover->radius + range + HIT_SLACK)));
    if (look.overlap_top <= mover->floor) mover->depth = 0;
    return look.bodies <= MOST_OVERLAPPED_BODIES;
}

void hit_ball_mover_prepare(hit_ball_mover *mover, double range) {
    mover->is_buried = false;
    if (look_round(mover, range)) return;
    mover->is_buried = true;
    look_round(mover, range);
}

typedef struct feeler {
    scan scan;
    double pace;
    hit_obstacle *first;
    bool found;
} feeler;

static hit_entry entry_into(const hit_obstacle *obstacle, const hit_line *line, double radius) {
    return obstacle->is_triangle ? hit_triangle_ball_entry(&obstacle->triangle, line, radius)
                                 : hit_solid_entry(&obstacle->solid, line, radius);
}

static hit_entry ball_entry(const hit_obstacle *obstacle, const hit_line *line, double radius) {
    double core = radius - hit_min(GRAZE, radius / 2);
    hit_nearest start = hit_obstacle_nearest(obstacle, line->origin, radius + HIT_SLACK);
    // A point on a triangle is on neither side of it. If that is the face of a solid, the solid has its own say.
    if (obstacle->is_triangle && hit_max(radius, start.distance) <= HIT_ON_SURFACE) return (hit_entry){INFINITY};
    // The distance to something convex never falls once it has begun to rise. A prism's sides are tried one by one.
    if (start.distance <= core + 2 * HIT_SKIN)
        return (hit_entry){hit_dot(start.normal, line->direction) < -TANGENT ? 0 : INFINITY, start.normal};
    hit_entry sunk = entry_into(obstacle, line, core);
    if (sunk.distance == INFINITY) return sunk;
    hit_entry touch = start.distance <= radius ? (hit_entry){0, start.normal} : entry_into(obstacle, line, radius);
    return touch.distance < sunk.distance ? touch : sunk;
}

static int64_t order_of(const hit_contact *contact) {
    return contact->body ? (int64_t)contact->body->id << 32 : contact->collider;
}

static void note_ahead(scan *self, hit_obstacle *obstacle) {
    feeler *feel = (feeler *)self;
    const hit_ball_mover *mover = self->mover;
    hit_probe *probe = &self->search.probe;
    if (hit_dot(obstacle->velocity, probe->line.direction) >= feel->pace) return;
    if (mover->floor > -INFINITY && top_of(obstacle) <= mover->floor) return;
    hit_entry entry = ball_entry(obstacle, &probe->line, obstacle->is_triangle ? mover->squeezed : mover->radius);
    if (entry.distance > probe->reach) return;
    bool tie = feel->found && entry.distance == probe->reach;
    if (tie && order_of(&obstacle->contact) >= order_of(&feel->first->contact)) return;

    *feel->first = *obstacle;
    hit_contact *contact = &feel->first->contact;
    contact->distance = probe->reach = entry.distance;
    contact->normal = entry.normal;
    contact->point =
        hit_along(hit_along(mover->center, probe->line.direction, entry.distance), entry.normal, -mover->radius);
    feel->found = true;
}

static bool cast_ball(const hit_ball_mover *mover, hit_vec3 direction, double reach, double pace,
                      hit_obstacle *obstacle) {
    feeler feel = {{.mover = mover, .meet = note_ahead}, pace, obstacle};
    run_scan(&feel.scan, hit_ball_probe((hit_line){mover->center, direction}, mover->radius, reach));
    return feel.found;
}

bool hit_ball_mover_cast(const hit_ball_mover *mover, hit_vec3 direction, double reach, double pace,
                         hit_obstacle *obstacle) {
    bool found = cast_ball(mover, direction, reach, pace, obstacle);
    if (!mover->walker) return found;
    hit_mover ahead = *mover->walker;
    hit_contact contact;
    if (hit_mover_walk(&ahead, hit_scale(direction, found ? obstacle->contact.distance : reach), &contact))
        return found;
    hit_vec3 touch = hit_vec(contact.point.x, mover->center.y, contact.point.z);
    *obstacle = (hit_obstacle){contact, .solid = {HIT_SPHERE, .sphere = {touch}}};
    return true;
}

bool hit_ball_mover_can_shift(const hit_ball_mover *mover, hit_vec3 displacement) {
    double reach = hit_length(displacement);
    hit_obstacle obstacle;
    return reach < HIT_SKIN || !cast_ball(mover, hit_scale(displacement, 1 / reach), reach, INFINITY, &obstacle);
}

void hit_ball_mover_slide(hit_ball_mover *mover, hit_vec3 *velocity, double seconds) {
    hit_vec3 intended = *velocity;
    for (int slide = 0; slide < MOST_SLIDES; slide++) {
        double speed = hit_length(*velocity), reach = speed * seconds;
        if (reach < HIT_SKIN * HIT_SKIN) return;
        hit_vec3 direction = hit_scale(*velocity, 1 / speed);
        hit_obstacle obstacle;
        bool open = slide == 0 && reach <= mover->clearance;
        if (open || !cast_ball(mover, direction, reach, INFINITY, &obstacle)) {
            mover->center = hit_along(mover->center, direction, reach);
            return;
        }
        mover->center = hit_along(mover->center, direction, obstacle.contact.distance);
        seconds -= obstacle.contact.distance / speed;
        hit_vec3 out = hit_unit_or(hit_horizontal(obstacle.contact.normal), hit_negate(direction));
        *velocity = hit_along(*velocity, out, -hit_dot(*velocity, out));
        // In a corner, one wall would turn it back along the other.
        if (hit_dot(*velocity, intended) <= 0 || hit_dot(intended, out) > 0) break;
    }
    *velocity = hit_splat(0);
}
