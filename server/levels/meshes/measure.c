#include "levels/meshes/measure.h"

enum { SAMPLES_A_FILE = 1 << 24, FEWEST_SAMPLES = 16 }; // faces

static void add_face(hit_measure *measure, const hit_object *object, const hit_face_run *run, hit_polygon_face face,
                     double weight) {
    hit_vec3 first = {0}, last = {0}, twice_area = {0};
    hit_bounds bounds = measure->bounds;
    for (size_t i = 0; i < face.count; i++) {
        hit_vec3 point = hit_affine_point(&object->to_world, hit_face_run_vertex(run, face.corners[i]));
        if (i == 0) first = last = point;
        twice_area = hit_add(twice_area, hit_cross(hit_sub(last, first), hit_sub(point, first)));
        bounds = hit_bounds_add(bounds, point);
        last = point;
    }
    double area = hit_length(twice_area) / 2;
    if (!(area > 0 && area < INFINITY)) return;
    *measure =
        (hit_measure){bounds, measure->area + weight * area, measure->footprint + weight * fabs(twice_area.y) / 2};
}

const hit_measure *hit_measure_object(const hit_objects *objects, hit_object *object) {
    hit_measure *measure = &object->measure;
    if (object->is_measured) return measure;
    object->is_measured = true;
    *measure = HIT_NO_MEASURE;
    size_t samples = FEWEST_SAMPLES + SAMPLES_A_FILE / objects->count;
    for (const hit_face_run *run = object->faces; run; run = run->next) {
        for (size_t step = run->count / samples + 1, i = 0; i < run->count; i += step) {
            uint32_t triangle[3];
            hit_polygon_face face = hit_face_run_face(run, i, triangle);
            if (hit_face_is_whole(face, run)) add_face(measure, object, run, face, (double)step);
        }
    }
    if (object->solid) {
        hit_bounds bounds = hit_shape_bounds(object->solid);
        hit_vec3 size = hit_sub(bounds.high, bounds.low);
        *measure = (hit_measure){bounds, 2 * hit_dot(size, hit_vec(size.y, size.z, size.x)), INFINITY};
    }
    hit_vec3 size = hit_measure_size(measure);
    measure->footprint = hit_min(measure->footprint, size.x * size.z);
    return measure;
}
