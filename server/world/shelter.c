#include "world/shelter.h"

#include "world/shaft.h"

// Metres: how far the eye and the figure may stray aside, from the roomiest shelter to the tightest.
static const float MARGINS[] = {1.4F, 0.6F, 0.2F};
// The room above and below is this share of that, and this much more.
#define RISE_SHARE 0.25F
#define LEAST_RISE 0.05F
// A shelter is set this many seconds ahead, so long as that leaves this many metres for a change of course.
#define HEAD_START 0.3F
#define LEEWAY 0.2F

enum {
    SIZES = sizeof MARGINS / sizeof *MARGINS,
    REST = 3, // chances let pass after a failure, since what cannot be sheltered now seldom can be soon
};

// An eye and a figure at one moment.
typedef struct site {
    const hit_scene *scene;
    const hit_outlook *outlook;
    hit_quad eye;
    hit_drum figure;
} site;

// How far to set one end aside, the way that it is going, so that it has the whole width of the shelter to cross.
static inline hit_quad head_start(hit_quad velocity, const hit_axes *axes, float margin, float rise) {
    hit_quad way = (hit_quad){q_dot(velocity, axes->right), q_dot(velocity, axes->up)} * HEAD_START;
    hit_quad most = {margin - LEEWAY, (rise - LEAST_RISE) / 2};
    way = q_max(q_min(way, most), -most);
    return axes->right * way[0] + axes->up * way[1];
}

// False if the two are too near, or one is above the other.
static bool shaft_for(const site *at, float margin, hit_shaft *shaft) {
    hit_quad way = at->figure.center - at->eye;
    if (fabsf(way[0]) + fabsf(way[2]) < HIT_LEAST_GAP) return false;
    float rise = RISE_SHARE * margin + LEAST_RISE;
    hit_axes axes = hit_axes_along(way);
    hit_quad start = at->eye + head_start(at->outlook->eye_velocity, &axes, margin, rise);
    way = at->figure.center + head_start(at->outlook->figure_velocity, &axes, margin, rise) - start;
    if (fabsf(way[0]) + fabsf(way[2]) < HIT_LEAST_GAP) return false;
    axes = hit_axes_along(way);
    float sine = fabsf(axes.ahead[1]), cosine = axes.up[1], radius = at->figure.radius, half = at->figure.half;
    float length = q_dot(way, axes.ahead) - radius * cosine - half * sine;
    *shaft = (hit_shaft){start, axes, length, margin, rise, margin + radius, rise + radius * sine + half * cosine};
    return length > HIT_LEAST_GAP;
}

static void put(hit_shelters *shelters, int moment, const hit_shaft *shaft, hit_stretch wall) {
    hit_quad start = shaft->start + shaft->axes.ahead * wall.near;
    shelters->x[moment] = start[0];
    shelters->y[moment] = start[1];
    shelters->z[moment] = start[2];
    shelters->yaw_sine[moment] = -shaft->axes.right[2];
    shelters->yaw_cosine[moment] = shaft->axes.right[0];
    shelters->pitch_sine[moment] = shaft->axes.ahead[1];
    shelters->pitch_cosine[moment] = shaft->axes.up[1];
    shelters->length[moment] = wall.far - wall.near;
    for (int end = 0; end < 2; end++) {
        float share = (end ? wall.far : wall.near) / shaft->length;
        shelters->widths[moment + 2 * end] = shaft->near_width + (shaft->far_width - shaft->near_width) * share;
        shelters->heights[moment + 2 * end] = shaft->near_height + (shaft->far_height - shaft->near_height) * share;
    }
}

static void copy(hit_shelters *shelters, int from, int to) {
    hit_duo *duos[] = {&shelters->x,
                       &shelters->y,
                       &shelters->z,
                       &shelters->yaw_sine,
                       &shelters->yaw_cosine,
                       &shelters->pitch_sine,
                       &shelters->pitch_cosine,
                       &shelters->length};
    for (size_t i = 0; i < sizeof duos / sizeof *duos; i++) (*duos[i])[to] = (*duos[i])[from];
    for (int end = 0; end < 4; end += 2) {
        shelters->widths[to + end] = shelters->widths[from + end];
        shelters->heights[to + end] = shelters->heights[from + end];
    }
    shelters->seeds[to] = shelters->seeds[from];
}

// Tries the seed, and then, if it `searches`, whatever else is in the way.
static bool find_wall(const hit_scene *scene, const hit_shaft *shaft, bool searches, hit_facet_id *seed,
                      hit_stretch *wall) {
    if (hit_shaft_is_walled(scene, shaft, seed, wall)) return true;
    if (!searches) return false;
    hit_quad end = shaft->start + shaft->axes.ahead * shaft->length;
    hit_crossings crossings = hit_facets_between(scene, q_vec(shaft->start), q_vec(end));
    for (hit_facet_id *id = crossings.ids; id < crossings.ids + crossings.count; id++) {
        if (*id == *seed || !hit_shaft_is_walled(scene, shaft, id, wall)) continue;
        *seed = *id;
        return true;
    }
    return false;
}

// The size that worked last time is tried first, or a roomier one if that worked at once.
static void build(hit_shelters *shelters, int moment, const site *at) {
    bool has_time = at->outlook->has_time;
    int last = has_time ? SIZES - 1 : SIZES - 2,
        first = shelters->sizes[moment] < last ? shelters->sizes[moment] : last;
    for (int size = first; size <= last; size++) {
        hit_shaft shaft;
        hit_stretch wall;
        if (!shaft_for(at, MARGINS[size], &shaft) ||
            !find_wall(at->scene, &shaft, has_time && size > 0, &shelters->seeds[moment], &wall))
            continue;
        put(shelters, moment, &shaft, wall);
        shelters->sizes[moment] = (uint8_t)(size - (size == first && size > 0));
        return;
    }
    shelters->sizes[moment] = SIZES - 1;
    shelters->rests[moment] = REST;
}

static hit_quad other_moments(hit_quad q) { return __builtin_shufflevector(q, q, 1, 0, 3, 2); }

void hit_shelters_mend(hit_shelters *shelters, const hit_scene *scene, const hit_sight_lines *lines, unsigned sheltered,
                       const hit_outlook *outlook) {
    hit_sight_lines swapped = {other_moments(lines->x), other_moments(lines->y), other_moments(lines->z), lines->radius,
                               lines->half};
    for (int moment = 0, other = 1; moment < 2; moment++, other--) {
        if (sheltered >> moment & 1) continue;
        if (hit_sheltered(shelters, &swapped) >> other & 1) {
            copy(shelters, other, moment);
        } else if (shelters->rests[moment] > 0) {
            shelters->rests[moment]--;
        } else {
            hit_quad eye = {lines->x[moment], lines->y[moment], lines->z[moment]};
            hit_quad center = {lines->x[moment + 2], lines->y[moment + 2], lines->z[moment + 2]};
            build(shelters, moment, &(site){scene, outlook, eye, {center, lines->radius, lines->half}});
        }
    }
}
