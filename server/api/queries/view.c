#include "api/queries/view.h"

#include "match/movement/muzzle.h"

static bool read_place(hit_reader *reader, const hit_field *field, void *value) {
    hit_place *place = value;
    place->given = true;
    hit_value next = hit_reader_peek(*reader);
    if (next.kind == HIT_VALUE_ARRAY) return hit_type_vector.read(reader, field, &place->point);
    if (next.kind == HIT_VALUE_INTEGER || next.kind == HIT_VALUE_REAL)
        return hit_type_id.read(reader, field, &place->entity);
    return hit_fail(reader->error, HIT_INVALID, ": must be a vector or an entity's id");
}

const hit_type hit_type_place = {"vector or id", sizeof(hit_place), read_place};

bool hit_view_open(hit_call *call, const hit_view_fields *fields, hit_view *view) {
    int32_t *ignore = (int32_t *)fields->ignore.items; // the call's own, in its scratch
    if (call->player && (fields->at.given || fields->has_mask || ignore)) {
        const char *subject = fields->at.given ? "at" : ignore ? "ignore" : "mask";
        return hit_fail(call->error, HIT_FORBIDDEN, "%s: is not for a player's query", subject);
    }
    if (!hit_rewind_exactly(call->match, &fields->at, &view->at, call->error)) return false;
    hit_sort_ids(ignore, fields->ignore.count);
    view->scene = hit_world_scene(call->match->world, view->at);
    view->filter = (hit_filter){fields->mask, ignore, fields->ignore.count};
    if (call->player) {
        view->fog_filter = (hit_fog_filter){call->match, call->player, HIT_FOR_QUERY};
        view->filter.ignored_ids[0] = call->player->id;
        hit_filter_known(&view->filter, &view->fog_filter);
    }
    return true;
}

bool hit_view_origin(hit_call *call, const char *subject, bool given, hit_vec3 *origin) {
    if (!call->player) return given || hit_fail(call->error, HIT_INVALID, "%s: is required", subject);
    hit_vec3 eye = call->player->motion.eye;
    if (given) return hit_check_origin(call->match, eye, *origin, subject, call->error);
    *origin = eye;
    return true;
}
