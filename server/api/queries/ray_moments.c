#include "api/queries/ray_moments.h"

#include <endian.h>
#include <search.h>
#include <stdlib.h>

// Each pair of ticks that is kept copies every entity, and costs as much as a few besides.
enum { MOST_KEPT_ENTITIES = 1 << 20, ENTITIES_PER_PAIR = 64 };

typedef struct tick_pair {
    hit_moment at; // with no fraction
    hit_scene *kept;
} tick_pair;

typedef struct ray_moment {
    tick_pair *pair;
    double fraction;
} ray_moment;

struct hit_ray_moments {
    hit_world *world;
    void *pairs; // a search tree
    size_t pair_count, count;
    ray_moment rays[];
};

static int by_ticks(const void *left, const void *right) {
    const hit_moment *a = left, *b = right;
    if (a->earlier != b->earlier) return a->earlier < b->earlier ? -1 : 1;
    return (a->later > b->later) - (a->later < b->later);
}

static tick_pair *pair_of(hit_ray_moments *moments, hit_moment at) {
    tick_pair *const *found = tfind(&at, &moments->pairs, by_ticks);
    if (found) return *found;
    tick_pair *pair = malloc(sizeof *pair);
    if (pair) *pair = (tick_pair){{at.past, at.earlier, at.later}};
    moments->pair_count++;
    if (pair && tsearch(pair, &moments->pairs, by_ticks)) return pair;
    free(pair);
    return NULL;
}

static double load(const char *bytes, size_t index) {
    union {
        uint64_t bits;
        double real;
    } value;
    memcpy(&value, bytes + index * sizeof value, sizeof value);
    value.bits = le64toh(value.bits);
    return value.real;
}

static bool read_moment(hit_ray_moments *moments, const char *bytes, ray_moment *ray, hit_error *error) {
    double a = load(bytes, 0), b = load(bytes, 1), f = load(bytes, 2);
    if (!(a == floor(a) && b == floor(b) && a >= -0x1p53 && a <= b && b <= 0x1p53 && f >= 0 && f <= 1))
        return hit_fail(error, HIT_INVALID, "at: must be whole a <= b, and f from 0 to 1");
    hit_moment at;
    if (!hit_world_moment_between(moments->world, (int64_t)a, (int64_t)b, f, &at, error)) return false;
    *ray = (ray_moment){pair_of(moments, at), at.fraction};
    return ray->pair || hit_fail_no_memory(error);
}

hit_ray_moments *hit_ray_moments_read(hit_world *world, hit_bytes packed, hit_error *error) {
    size_t count = packed.size / HIT_PACKED_MOMENT_SIZE;
    hit_ray_moments *moments = malloc(sizeof *moments + count * sizeof(ray_moment));
    if (!moments) {
        hit_fail_no_memory(error);
        return NULL;
    }
    *moments = (hit_ray_moments){world, .count = count};
    for (size_t i = 0; i < count; i++) {
        if (read_moment(moments, packed.bytes + i * HIT_PACKED_MOMENT_SIZE, &moments->rays[i], error)) continue;
        hit_fail_within(error, "at_each: in ray %zu, ", i);
        hit_ray_moments_destroy(moments);
        return NULL;
    }
    return moments;
}

bool hit_ray_moments_keep(hit_ray_moments *moments, hit_error *error) {
    size_t most = MOST_KEPT_ENTITIES / ((size_t)hit_entity_slots(moments->world) + ENTITIES_PER_PAIR);
    if (moments->pair_count > most) {
        return hit_fail(error, HIT_TOO_LARGE,
                        "at_each: has %zu pairs of ticks, and the limit in a world of this size is %zu",
                        moments->pair_count, most);
    }
    for (size_t i = 0; i < moments->count; i++) {
        tick_pair *pair = moments->rays[i].pair;
        if (pair->kept) continue;
        hit_scene scene = hit_world_scene(moments->world, pair->at);
        if (!(pair->kept = hit_scene_keep(&scene))) return hit_fail_no_memory(error);
    }
    return true;
}

hit_scene hit_ray_moments_scene(const hit_ray_moments *moments, size_t ray) {
    const tick_pair *pair = moments->rays[ray].pair;
    hit_scene scene = pair->kept ? *pair->kept : hit_world_scene(moments->world, pair->at);
    scene.fraction = moments->rays[ray].fraction;
    return scene;
}

static void free_pair(void *pair) {
    hit_scene_release(((tick_pair *)pair)->kept);
    free(pair);
}

void hit_ray_moments_destroy(hit_ray_moments *moments) {
    if (moments) tdestroy(moments->pairs, free_pair);
    free(moments);
}
