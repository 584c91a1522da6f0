// Judges rays and sweeps.
#include "support/memory.h"
#include "support/oracle.h"
#include "support/oracle_line.h"
#include "support/oracle_math.h"

#include <stdarg.h>
#include <stdio.h>

// When something is hit, if it is: not before `earliest`, and by `latest`. If `latest` is infinite it may be missed,
// and if `earliest` is too, it must be.
typedef struct oracle_window {
    double earliest, latest;
} oracle_window;

// The engine takes an origin within 10 µm of a surface to be on it.
static const double SURELY_ON = 5e-6, PERHAPS_ON = 5e-5;
static const double POINT_TOLERANCE = 1e-4, ROUNDING = 1e-8;
static const oracle_window NEVER = {INFINITY, INFINITY}, AT_ONCE = {0, 0}, UNDECIDED = {0, INFINITY};

oracle_fault oracle_blame(const char *format, ...) {
    oracle_fault fault;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault.text, sizeof fault.text, format, arguments);
    va_end(arguments);
    return fault;
}

// The window in which the ray's centre comes to within its radius of the piece. To count, it has to go on and enter by
// `least_depth`, and is sure to count if it enters by `sure_depth`.
static oracle_window window_of_entry(const oracle_piece *piece, const hit_ray *ray, double least_depth,
                                     double sure_depth) {
    double hair = ORACLE_HAIR + piece->blur, outer = ray->radius + hair, inner = ray->radius - sure_depth - hair;
    oracle_approach closest = oracle_closest(piece, ray, outer);
    if (closest.distance > outer - least_depth) return NEVER;
    oracle_window window = {oracle_crossing(piece, ray, outer, closest.along, 0), INFINITY};
    if (closest.distance <= inner) {
        window.latest = oracle_crossing(piece, ray, inner, closest.along, 0);
    } else if (sure_depth == 0 && closest.distance <= ray->radius + ORACLE_TOUCH - piece->blur &&
               oracle_confronts(piece, ray)) {
        double parting = oracle_crossing(piece, ray, outer, closest.along, ray->max_distance);
        if (parting < ray->max_distance) window.latest = parting;
    }
    return window;
}

// A ray that starts on a solid hits it unless it leads away.
static oracle_window window_from_surface(const oracle_piece *piece, const hit_ray *ray, double height) {
    hit_ray stub = {ray->origin, ray->direction, 1e-4};
    hit_vec3 next = ahead(stub.origin, stub.direction, stub.max_distance);
    double rise = oracle_distance(piece, next) - height;
    double whole_rise = oracle_whole_distance(piece, next) - oracle_whole_distance(piece, stub.origin);
    double clear_slope = 0.02 * stub.max_distance;
    if (whole_rise < -clear_slope || (fabs(whole_rise) < 1e-13 && piece->blur == 0)) return AT_ONCE;
    // From just under one face it may come out through another, which is then a surface in its way.
    double half_rise = oracle_distance(piece, blend(stub.origin, next, 0.5)) - height;
    if (height < -ORACLE_TOUCH && fabs(rise - 2 * half_rise) > 1e-7) return UNDECIDED;
    return rise > clear_slope && oracle_closest(piece, &stub, 1).distance > height - 1e-9 ? NEVER : UNDECIDED;
}

static oracle_window window_of_ray(const oracle_piece *piece, const hit_ray *ray) {
    oracle_window window = window_of_entry(piece, ray, 0, 0);
    if (isinf(window.earliest) && apart(ray->origin, piece->center) > piece->reach + 1) return window;
    // The floor that it starts on goes on in other triangles.
    if (!oracle_is_solid(piece) && fabs(oracle_height_over(&piece->triangle, ray->origin)) < PERHAPS_ON)
        window.latest = INFINITY;
    // So does the face of a prism in other slabs, which a ray that starts on it may only graze.
    if (piece->is_slab && fabs(oracle_whole_distance(piece, ray->origin)) < PERHAPS_ON &&
        oracle_closest(piece, ray, 1).distance > -PERHAPS_ON)
        window.latest = INFINITY;
    double height = oracle_distance(piece, ray->origin);
    if (fabs(height) > PERHAPS_ON + piece->blur) return window;
    if (fabs(height) > SURELY_ON - piece->blur) return UNDECIDED;
    return oracle_is_solid(piece) ? window_from_surface(piece, ray, height) : NEVER;
}

static double gap_at_start(const oracle_piece *piece, const hit_ray *ray) {
    if (apart(ray->origin, piece->center) > piece->reach + ray->radius + 1) return INFINITY;
    return oracle_distance(piece, ray->origin) - ray->radius;
}

// Whether a sweep starts within 1 mm of touching something. If it starts deep in anything, the protocol does not say.
static oracle_verdict slides(const oracle_scene *scene, const hit_ray *ray, const hit_filter *filter) {
    double least = INFINITY;
    for (size_t i = 0; i < oracle_piece_count(scene); i++)
        if (oracle_counts(oracle_piece_at(scene, i), filter))
            least = fmin(least, gap_at_start(oracle_piece_at(scene, i), ray));
    if (least > ORACLE_SKIN + 2 * ORACLE_HAIR) return ORACLE_NO;
    return fabs(least) < ORACLE_SKIN - 2 * ORACLE_HAIR ? ORACLE_YES : ORACLE_EITHER;
}

static bool starts_deep(const oracle_piece *piece, const hit_ray *ray) {
    return gap_at_start(piece, ray) < -(ray->radius > 0 ? ORACLE_SKIN : 0) - PERHAPS_ON - piece->blur;
}

// A ray or sweep, with the window of each piece of the scene.
typedef struct trial {
    const oracle_scene *scene;
    const hit_ray *ray;
    oracle_verdict slides;
    oracle_window *windows;
} trial;

static oracle_window window_of_piece(const trial *self, const oracle_piece *piece) {
    if (self->ray->radius == 0) return window_of_ray(piece, self->ray);
    return window_of_entry(piece, self->ray, self->slides == ORACLE_YES ? ORACLE_SKIN : 0,
                           self->slides == ORACLE_NO ? 0 : ORACLE_SKIN);
}

static bool is_over_cap(const oracle_piece *slab, const hit_ray *ray, double along) {
    double height = ahead(ray->origin, ray->direction, along).y;
    return height > slab->shape.prism.top || height < slab->shape.prism.bottom;
}

// A prism's cap is one surface in all its slabs: a sliding ball that sinks into one hits where it first touches any.
static void join_caps(trial *self) {
    for (size_t i = 0; i < oracle_piece_count(self->scene); i++) {
        const oracle_piece *sunk = oracle_piece_at(self->scene, i);
        double entry = self->windows[i].earliest;
        if (!sunk->is_slab || isinf(entry) || !is_over_cap(sunk, self->ray, entry)) continue;
        for (size_t other = 0; other < oracle_piece_count(self->scene); other++) {
            const oracle_piece *slab = oracle_piece_at(self->scene, other);
            if (slab->collider != sunk->collider) continue;
            double touch = window_of_entry(slab, self->ray, 0, 0).earliest;
            if (touch < entry && is_over_cap(slab, self->ray, touch)) self->windows[other].earliest = touch;
        }
    }
}

static bool fits_piece(const trial *self, const oracle_piece *piece, const hit_contact *hit) {
    const hit_ray *ray = self->ray;
    hit_vec3 center = ahead(ray->origin, ray->direction, hit->distance);
    if (ray->radius == 0 && apart(hit->point, center) > POINT_TOLERANCE) return false;
    if (starts_deep(piece, ray))
        return ray->radius > 0 ? oracle_is_way_out(piece, ray->origin, hit->normal)
                               : apart(hit->normal, times(ray->direction, -1)) < 1e-9;
    if (hit->distance == 0 && self->slides == ORACLE_EITHER) return true;
    if (dot(hit->normal, ray->direction) > 1e-6) return false;
    if (hit->distance == 0 && ray->radius == 0) return true;
    if (ray->radius == 0) return oracle_is_surface(piece, hit->point, hit->normal, POINT_TOLERANCE);
    double allowance = POINT_TOLERANCE + (self->slides == ORACLE_NO ? 0 : ORACLE_SKIN);
    // The ball is only just touching, so a point of the piece that is on the ball is the point of contact.
    return apart(ahead(hit->point, hit->normal, ray->radius), center) <= allowance &&
           fabs(oracle_distance(piece, hit->point)) <= allowance;
}

static oracle_fault judge_hit(const trial *self, const hit_contact *hit) {
    if (!(hit->distance >= 0 && hit->distance <= self->ray->max_distance)) return oracle_blame("out of range");
    if (!(fabs(norm(hit->normal) - 1) < 1e-6)) return oracle_blame("the normal is not of unit length");
    oracle_fault fault = oracle_blame("nothing is there");
    for (size_t i = 0; i < oracle_piece_count(self->scene); i++) {
        const oracle_piece *piece = oracle_piece_at(self->scene, i);
        if (hit->distance < self->windows[i].earliest - ROUNDING || !oracle_is_named(piece, hit)) continue;
        if (fits_piece(self, piece, hit)) return ORACLE_NO_FAULT;
        fault = oracle_blame("wrong point or normal for shape %d, which the point is %.9f from", piece->shape.kind,
                             oracle_distance(piece, hit->point));
    }
    return oracle_blame("collider %d, entity %d at %.9f: %s", hit->collider, hit->body ? hit->body->id : 0,
                        hit->distance, fault.text);
}

// The level first, then the lower index or id.
static int64_t rank_of(int32_t collider, int32_t entity) { return entity ? (int64_t)entity << 32 : collider; }
static int64_t rank(const hit_contact *hit) { return rank_of(hit->collider, hit->body ? hit->body->id : 0); }

static oracle_fault judge_order(hit_contacts hits) {
    for (size_t i = 1; i < hits.count; i++) {
        const hit_contact *before = &hits.items[i - 1], *hit = &hits.items[i];
        if (before->distance > hit->distance || (before->distance == hit->distance && rank(before) > rank(hit)))
            return oracle_blame("hit %zu is out of order", i);
        for (size_t other = 0; other < i; other++)
            if (rank(&hits.items[other]) == rank(hit)) return oracle_blame("hit %zu is listed twice", i);
    }
    return ORACLE_NO_FAULT;
}

static oracle_fault judge_omissions(const trial *self, bool all, hit_contacts hits) {
    for (size_t i = 0; i < oracle_piece_count(self->scene); i++) {
        const oracle_piece *piece = oracle_piece_at(self->scene, i);
        bool answered = isinf(self->windows[i].latest);
        for (size_t hit = 0; hit < hits.count && !answered; hit++)
            answered = hits.items[hit].distance <= self->windows[i].latest + ROUNDING &&
                       (!all || rank(&hits.items[hit]) == rank_of(piece->collider, piece->entity));
        if (!answered)
            return oracle_blame("passed collider %d, entity %d (shape %d), which lies between %.9f and %.9f",
                                piece->collider, piece->entity, piece->shape.kind, self->windows[i].earliest,
                                self->windows[i].latest);
    }
    return ORACLE_NO_FAULT;
}

oracle_fault oracle_judge_ray(const oracle_scene *scene, const hit_ray *ray, const hit_filter *filter, bool all,
                              hit_contacts hits) {
    trial self = {scene, ray, ray->radius > 0 ? slides(scene, ray, filter) : ORACLE_NO,
                  test_allocate(oracle_piece_count(scene), sizeof(oracle_window))};
    for (size_t i = 0; i < oracle_piece_count(scene); i++) {
        const oracle_piece *piece = oracle_piece_at(scene, i);
        self.windows[i] = oracle_counts(piece, filter) ? window_of_piece(&self, piece) : NEVER;
    }
    if (self.slides == ORACLE_YES) join_caps(&self);
    oracle_fault fault = judge_order(hits);
    for (size_t i = 0; i < hits.count && !*fault.text; i++) fault = judge_hit(&self, &hits.items[i]);
    if (!*fault.text) fault = judge_omissions(&self, all, hits);
    free(self.windows);
    return fault;
}
