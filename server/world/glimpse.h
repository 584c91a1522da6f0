// Whether an eye sees any part of an entity, or would as both move on.
#pragma once

#include "world/screen.h"
#include "world/shelter.h"

enum { HIT_REMEMBERED_SCREENS = 6 };

typedef struct hit_screen_list {
    hit_screen_id ids[HIT_REMEMBERED_SCREENS]; // the latest first
} hit_screen_list;

// What lately hid one thing from one eye, before and after their drifts. Zeroed, it is empty.
typedef struct hit_screens {
    hit_screen_list moments[2];
} hit_screens;

// An entity, made ready to be looked at from many places.
typedef struct hit_figure {
    hit_entity entity;
    hit_vec3 center, half; // of its bounds
    hit_drum drum;         // holds every point at which it would count as seen
} hit_figure;

hit_figure hit_figure_of(const hit_entity *entity);

typedef struct hit_glimpse {
    const hit_scene *scene;
    int32_t viewer; // an id; neither it nor the figure blocks
    hit_vec3 eye, eye_drift;
    const hit_figure *figure;
    hit_vec3 drift;
    hit_screens *screens; // these two only save work
    hit_shelters *shelters;
    bool thorough;   // the moments between count too, every 20 cm, and centres count at them all
    bool level_only; // no entity blocks sight
    bool expected;   // it was seen lately, so one ray is tried before any proof that it is hidden
    size_t rays;     // goes up by those cast
} hit_glimpse;

// Yes if the centre of a hitbox shows now, or if any part shows through a gap of 20 cm, now or after the drifts.
// It is only ever yes if some line of sight reaches to within 20 cm of the figure, or the eye comes within 1 m of it.
bool hit_glimpses(hit_glimpse *glimpse);
