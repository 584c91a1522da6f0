// Whether an eye sees any part of an entity as it stands.
#pragma once

#include "world/occlusion/bundle.h"

// An entity, made ready to be looked at from many places.
typedef struct hit_figure {
    hit_entity entity;
    hit_vec3 center, half; // of its bounds
} hit_figure;

hit_figure hit_figure_of(const hit_entity *entity);

// Yes if the centre of a hitbox shows, or any part through a gap of 20 cm. It is only ever yes if a line of sight ends
// within 20 cm of the figure, with nothing between there and the figure.
bool hit_figure_shows(hit_occlusion_query *query, hit_vec3 eye, const hit_figure *figure);
