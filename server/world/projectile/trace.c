#include "world/projectile/trace.h"

#include "geometry/tolerance.h"
#include "world/projectile/aim.h"
#include "world/query/search.h"

#define CHORD_SAG 0.01

void hit_tracer_sweep(hit_tracer *tracer) {
    const hit_scene *scene = &tracer->scene;
    hit_impact impact;
    tracer->struck = hit_flight_meets_level(scene, &tracer->swept, tracer->filter.mask, &impact);
    tracer->end = tracer->struck ? impact : (hit_impact){1};
    hit_tick_span span = {{hit_min(tracer->first_t, tracer->end.t), tracer->end.t}, {scene->fraction, scene->fraction}};
    // The level wins a tie.
    if (hit_flight_meets_entity(scene, &tracer->swept, &span, &tracer->filter, &impact) &&
        !(tracer->struck && impact.t > tracer->end.t - HIT_SKIN * HIT_SLACK)) {
        tracer->struck = true;
        tracer->end = impact;
    }
    tracer->end.contact.distance = hit_distance(tracer->origin, hit_path_point(&tracer->swept.path, tracer->end.t));
}

static void check_sliding(hit_tracer *tracer) {
    hit_swept_path *swept = &tracer->swept;
    swept->sliding =
        swept->radius > 0 && hit_ball_rests(&tracer->scene, swept->path.from, swept->radius, &tracer->filter);
}

static bool is_not_passed(const void *context, const hit_body *body) {
    const hit_pass_filter *pass_filter = context;
    return !pass_filter->passes || !pass_filter->passes(pass_filter, body);
}

bool hit_tracer_launch(hit_world *world, const hit_launch_def *def, hit_tracer *tracer, hit_error *error) {
    hit_aim aim;
    if (!hit_launch_aim(world, def, &aim, error)) return false;
    *tracer = (hit_tracer){.origin = aim.path.from, {aim.path, def->radius}, .duration = aim.duration, .end.t = 1};
    if (def->target) {
        hit_entity target = hit_entity_in(world, aim.target);
        tracer->struck = true;
        tracer->end.contact = hit_locked_contact(&aim.path, &target);
        return true;
    }
    tracer->scene = hit_world_scene(world, def->at);
    tracer->filter =
        (hit_filter){def->mask, def->ignore, def->ignore_count, {def->shooter}, is_not_passed, &def->pass_filter};
    tracer->is_ballistic = def->ballistic != NULL;
    if (def->ballistic) {
        tracer->trajectory = hit_trajectory_start(def->ballistic);
        tracer->swept.path = tracer->trajectory.leg.path;
        tracer->duration = tracer->trajectory.leg.seconds;
    }
    check_sliding(tracer);
    hit_tracer_sweep(tracer);
    return true;
}

bool hit_tracer_next_leg(hit_tracer *tracer) {
    if (!tracer->is_ballistic || !hit_trajectory_turn(&tracer->trajectory, tracer->struck ? &tracer->end : NULL))
        return false;
    tracer->start = hit_tracer_seconds(tracer);
    tracer->duration = tracer->trajectory.leg.seconds;
    tracer->first_t = 0;
    tracer->swept.path = tracer->trajectory.leg.path;
    tracer->swept.continues = !tracer->struck || tracer->swept.radius == 0;
    if (tracer->trajectory.flight.rests) tracer->filter.mask = 0;
    if (tracer->struck) check_sliding(tracer);
    hit_tracer_sweep(tracer);
    return true;
}

hit_vec3 *hit_tracer_points(hit_tracer *tracer, hit_arena *scratch, size_t *count) {
    hit_vec3 *points = NULL;
    *count = 0;
    do {
        const hit_path *path = &tracer->swept.path;
        // A chord over a share of the path strays from it by the bulge times that share squared.
        size_t chords = (size_t)hit_max(ceil(tracer->end.t * sqrt(hit_length(path->bulge) / CHORD_SAG)), 1);
        for (size_t i = *count > 0; i <= chords; i++) {
            if (!(points = hit_arena_extend(scratch, points, *count, sizeof *points))) return NULL;
            points[(*count)++] = hit_path_point(path, tracer->end.t * ((double)i / (double)chords));
        }
    } while (hit_tracer_next_leg(tracer));
    return points;
}
