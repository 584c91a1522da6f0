// Judges lines of sight, overlaps and blasts.
#include "support/oracle.h"
#include "support/oracle_line.h"
#include "support/oracle_math.h"

// Whether `value` is below `limit`, where a difference of less than `doubt` could go either way.
static oracle_verdict is_below(double value, double limit, double doubt) {
    if (fabs(value - limit) <= doubt) return ORACLE_EITHER;
    return value < limit ? ORACLE_YES : ORACLE_NO;
}

static oracle_verdict both(oracle_verdict a, oracle_verdict b) { return a < b ? a : b; }
static oracle_verdict either(oracle_verdict a, oracle_verdict b) { return a > b ? a : b; }
static oracle_verdict opposite(oracle_verdict verdict) { return (oracle_verdict)(ORACLE_YES - verdict); }

// A triangle near an end is excused. One whose plane is near may be too, as a part of the same floor or wall.
static oracle_verdict triangle_excused(const oracle_piece *piece, hit_vec3 end) {
    double height = oracle_height_over(&piece->triangle, end);
    return either(is_below(oracle_distance(piece, end), ORACLE_SKIN, ORACLE_HAIR),
                  both(is_below(fabs(height), ORACLE_SKIN, ORACLE_HAIR), ORACLE_EITHER));
}

// Whether the line goes in through the very face that it ends at, rather than through a corner on its way there.
static bool ends_in_face(const oracle_piece *piece, const hit_ray *line, oracle_approach closest) {
    double other_end = closest.along < line->max_distance / 2 ? line->max_distance : 0;
    if (fabs(closest.along - other_end) < line->max_distance - 1e-6) return false;
    double entry = oracle_crossing(piece, line, 0, closest.along, other_end);
    double before = entry + copysign(0.01, other_end - closest.along);
    // A convex function that is straight between three places is straight all the way.
    double expected = closest.distance * (before - entry) / (closest.along - entry);
    return entry == other_end ||
           fabs(oracle_distance(piece, ahead(line->origin, line->direction, before)) - expected) < 1e-8;
}

// The surface at an end is excused, but not the body of the solid behind it.
static oracle_verdict solid_excused(const oracle_piece *piece, const hit_ray *line, hit_vec3 end,
                                    oracle_approach closest) {
    double hair = ORACLE_HAIR + piece->blur, from = oracle_whole_distance(piece, line->origin),
           to = oracle_whole_distance(piece, end);
    double deepest = fmax(from, to) < ORACLE_SKIN + hair ? 2 * ORACLE_SKIN : ORACLE_SKIN;
    if (fmin(from, to) > ORACLE_SKIN + hair || fmin(from, to) < -ORACLE_SKIN - hair ||
        closest.distance < -deepest - hair)
        return ORACLE_NO;
    // A slab is shallower than its prism.
    bool shallow = !piece->is_slab && closest.distance > hair - ORACLE_SKIN && closest.distance < -hair;
    return shallow && ends_in_face(piece, line, closest) ? ORACLE_YES : ORACLE_EITHER;
}

static oracle_verdict blocks(const oracle_piece *piece, const hit_ray *line, hit_vec3 end) {
    oracle_approach closest = oracle_closest(piece, line, ORACLE_HAIR + piece->blur);
    if (closest.distance > ORACLE_HAIR + piece->blur) return ORACLE_NO;
    bool touches = closest.distance <= ORACLE_TOUCH - piece->blur && oracle_confronts(piece, line);
    oracle_verdict excused = oracle_is_solid(piece)
                                 ? solid_excused(piece, line, end, closest)
                                 : either(triangle_excused(piece, line->origin), triangle_excused(piece, end));
    return both(touches ? ORACLE_YES : ORACLE_EITHER, opposite(excused));
}

oracle_verdict oracle_sees_point(const oracle_scene *scene, hit_vec3 from, hit_vec3 to, const hit_filter *filter) {
    hit_ray line = {from, unit(minus(to, from)), apart(from, to)};
    oracle_verdict blocked = ORACLE_NO;
    for (size_t i = 0; i < oracle_piece_count(scene) && blocked != ORACLE_YES; i++)
        if (oracle_counts(oracle_piece_at(scene, i), filter))
            blocked = either(blocked, blocks(oracle_piece_at(scene, i), &line, to));
    return opposite(blocked);
}

oracle_verdict oracle_sees_entity(const oracle_scene *scene, hit_vec3 from, int32_t id, const hit_filter *filter) {
    hit_filter others = *filter;
    others.ignored_ids[1] = id;
    oracle_verdict seen = ORACLE_NO;
    for (size_t i = 0; i < scene->hitboxes.count; i++)
        if (scene->hitboxes.items[i].entity == id)
            seen = either(seen, oracle_sees_point(scene, from, scene->hitboxes.items[i].center, &others));
    return seen;
}

static const hit_neighbour *listed(hit_neighbours found, int32_t id) {
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].entity.body->id == id) return &found.items[i];
    return NULL;
}

oracle_fault oracle_judge_overlap(const oracle_scene *scene, hit_sphere ball, const hit_filter *filter,
                                  hit_neighbours found) {
    for (size_t i = 1; i < found.count; i++)
        if (found.items[i - 1].entity.body->id >= found.items[i].entity.body->id)
            return oracle_blame("neighbour %zu is out of order", i);
    size_t accounted = 0;
    for (size_t i = 0; i < scene->hitboxes.count;) {
        const oracle_piece *first = &scene->hitboxes.items[i];
        double distance = INFINITY, hair = ORACLE_HAIR;
        for (; i < scene->hitboxes.count && scene->hitboxes.items[i].entity == first->entity; i++) {
            distance = fmin(distance, oracle_distance(&scene->hitboxes.items[i], ball.center));
            hair = fmax(hair, ORACLE_HAIR + scene->hitboxes.items[i].blur);
        }
        oracle_verdict belongs = oracle_counts(first, filter) ? is_below(distance, ball.radius, hair) : ORACLE_NO;
        const hit_neighbour *neighbour = listed(found, first->entity);
        if (!oracle_allows(belongs, neighbour))
            return oracle_blame("entity %d, %.9f away, is wrongly %s", first->entity, distance,
                                neighbour ? "listed" : "left out");
        if (neighbour && fabs(neighbour->distance - fmax(distance, 0)) > hair)
            return oracle_blame("entity %d is %.9f away, not %.9f", first->entity, distance, neighbour->distance);
        accounted += neighbour != NULL;
    }
    return accounted == found.count ? ORACLE_NO_FAULT : oracle_blame("an entity is listed that is not there");
}

// The farthest that the blast may say that the piece is, or infinity if it need not reach it.
static double farthest_exposure(const oracle_scene *scene, const oracle_piece *piece, hit_vec3 center,
                                hit_vec3 viewpoint) {
    hit_filter cover = {HIT_LAYER_SHOTS, .ignored_ids = {piece->entity}};
    double distance = oracle_distance(piece, center);
    if (oracle_sees_point(scene, viewpoint, distance > 0 ? oracle_nearest(piece, center) : center, &cover) ==
        ORACLE_YES)
        return fmax(distance, 0);
    bool shows = oracle_sees_point(scene, viewpoint, piece->center, &cover) == ORACLE_YES;
    return shows ? apart(center, piece->center) + piece->reach : INFINITY;
}

oracle_fault oracle_judge_splash(const oracle_scene *scene, hit_sphere ball, const hit_vec3 *viewpoint,
                                 hit_neighbours found) {
    const double hair = 1e-4;
    size_t accounted = 0;
    for (size_t i = 0; i < scene->hitboxes.count;) {
        int32_t id = scene->hitboxes.items[i].entity;
        double nearest = INFINITY, farthest = INFINITY;
        for (; i < scene->hitboxes.count && scene->hitboxes.items[i].entity == id; i++) {
            const oracle_piece *piece = &scene->hitboxes.items[i];
            if (!(piece->layers & HIT_LAYER_BODY)) continue;
            double distance = oracle_distance(piece, ball.center);
            nearest = fmin(nearest, distance - piece->blur);
            if (viewpoint && distance < ball.radius)
                farthest = fmin(farthest, farthest_exposure(scene, piece, ball.center, *viewpoint) + piece->blur);
        }
        const hit_neighbour *reached = listed(found, id);
        if (!reached && farthest < ball.radius - hair)
            return oracle_blame("entity %d shows within %.9f, and is spared", id, farthest);
        if (reached && (reached->distance < nearest - hair || reached->distance > fmin(farthest, ball.radius) + hair))
            return oracle_blame("entity %d is reached at %.9f, and not from %.9f to %.9f", id, reached->distance,
                                nearest, farthest);
        accounted += reached != NULL;
    }
    return accounted == found.count ? ORACLE_NO_FAULT : oracle_blame("an entity is listed that is not there");
}
