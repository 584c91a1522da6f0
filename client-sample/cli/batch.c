#include "batch.h"

#include "client/failure.h"
#include "words.h"

#include <math.h>

enum { RAY_NUMBERS = 7 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the protocol's bins are little-endian");

bool batch_pack_rays(hitd_value *fields, hit_arena *arena, hitd_error *error) {
    const hitd_value *rays = hitd_get(fields, "rays");
    if (!rays) return true;
    bool nested = hitd_length(hitd_item(rays, 0)) > 0;
    size_t count = hitd_length(rays) * (nested ? RAY_NUMBERS : 1);
    float *packed = hit_arena_take(arena, count, sizeof *packed);
    if (!packed) return hitd_fail_no_memory(error);
    bool valid = rays->type == HITD_TYPE_ARRAY;
    for (size_t i = 0; i < count && valid; i++) {
        const hitd_value *ray = nested ? hitd_item(rays, i / RAY_NUMBERS) : rays;
        packed[i] = (float)hitd_as_number(hitd_item(ray, nested ? i % RAY_NUMBERS : i), NAN);
        valid = !isnan(packed[i]) && (!nested || ray->count == RAY_NUMBERS);
    }
    if (!valid) return hitd_fail(error, HITD_ERROR_USAGE, "rays: must be numbers, %d for each ray", RAY_NUMBERS);
    return words_set(fields, "rays", hitd_bytes(packed, count * sizeof *packed), arena, error);
}

static bool unpack(hitd_value *result, const char *name, bool floats, hit_arena *arena, hitd_error *error) {
    const hitd_value *bin = hitd_get(result, name);
    if (!bin || bin->type != HITD_TYPE_BYTES) return true;
    size_t count = bin->count / sizeof(int32_t);
    hitd_value *items = hit_arena_take(arena, count, sizeof *items);
    if (!items) return hitd_fail_no_memory(error);
    for (size_t i = 0; i < count; i++)
        items[i] =
            floats ? hitd_number(((const float *)bin->bytes)[i]) : hitd_integer(((const int32_t *)bin->bytes)[i]);
    return words_set(result, name, hitd_array(items, count), arena, error);
}

bool batch_unpack_result(hitd_value *result, hit_arena *arena, hitd_error *error) {
    return unpack(result, "distances", true, arena, error) && unpack(result, "entities", false, arena, error) &&
           unpack(result, "colliders", false, arena, error);
}
