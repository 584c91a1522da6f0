// Judges the engine's answers by brute force: in doubles, with no grid, and with none of the engine's code. Where the
// engine solves equations, the oracle searches a distance function by minimisation and bisection.
//
// Where a query is within a hair of grazing, either verdict is right. So the oracle asks each question twice, of a
// slightly larger piece and of a slightly smaller one, and accepts what lies between the two answers.
#pragma once

#include "support/oracle_piece.h"

// The level and the living entities at one moment.
typedef struct oracle_scene {
    const oracle_pieces *level;
    oracle_pieces hitboxes; // an entity's are together
} oracle_scene;

static inline size_t oracle_piece_count(const oracle_scene *scene) {
    return scene->level->count + scene->hitboxes.count;
}

static inline const oracle_piece *oracle_piece_at(const oracle_scene *scene, size_t index) {
    size_t colliders = scene->level->count;
    return index < colliders ? &scene->level->items[index] : &scene->hitboxes.items[index - colliders];
}

typedef enum oracle_verdict { ORACLE_NO, ORACLE_EITHER, ORACLE_YES } oracle_verdict;

static inline bool oracle_allows(oracle_verdict verdict, bool answer) {
    return verdict != (answer ? ORACLE_NO : ORACLE_YES);
}

// What is wrong with an answer, in words; empty if nothing is.
typedef struct oracle_fault {
    char text[200];
} oracle_fault;

#define ORACLE_NO_FAULT ((oracle_fault){""})
__attribute__((format(printf, 1, 2))) oracle_fault oracle_blame(const char *format, ...);

// `hits` is the nearest hit or none; with `all`, the nearest of every collider and entity.
oracle_fault oracle_judge_ray(const oracle_scene *scene, const hit_ray *ray, const hit_filter *filter, bool all,
                              hit_contacts hits);

oracle_verdict oracle_sees_point(const oracle_scene *scene, hit_vec3 from, hit_vec3 to, const hit_filter *filter);
oracle_verdict oracle_sees_entity(const oracle_scene *scene, hit_vec3 from, int32_t id, const hit_filter *filter);

oracle_fault oracle_judge_overlap(const oracle_scene *scene, hit_sphere ball, const hit_filter *filter,
                                  hit_neighbours found);

// A blast reaches a body no nearer than its nearest part, and just that near if `viewpoint` sees that part. It reaches
// one whose hitbox's middle is in sight. With `viewpoint` NULL, what is in sight is not known.
oracle_fault oracle_judge_splash(const oracle_scene *scene, hit_sphere ball, const hit_vec3 *viewpoint,
                                 hit_neighbours found);
