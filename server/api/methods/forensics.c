// The shots that a world has kept.
#include "api/call.h"

#include "match/forensics/explanation.h"

#include <assert.h>

static_assert(sizeof(hit_explanation) <= HIT_MAX_FIELDS_SIZE, "a result must fit a call's record");

// What it costs to measure a shot against its bystanders, in rays.
static size_t work_of(const hit_logged_shot *shot) {
    return 1 + 2 * HIT_COUNT(hit_pellet, shot->pellets) * HIT_COUNT(hit_bystander, shot->bystanders);
}

typedef struct list_fields {
    int64_t after, limit;
    int32_t shooter;
} list_fields;

typedef struct list_result {
    hit_list shots;
} list_result;

static bool list(hit_call *call, void *given) {
    const list_fields *fields = given;
    int64_t last = call->match->last_shot;
    hit_shot_summary *shots = hit_arena_take(call->scratch, (size_t)fields->limit, sizeof *shots);
    if (!shots) return hit_fail_no_memory(call->error);
    int64_t first = fields->limit;
    for (int64_t id = last; id > fields->after && id > last - HIT_KEPT_SHOTS && first > 0; id--) {
        const hit_logged_shot *shot = hit_shot_log_find(call->match, id);
        if (!shot || (fields->shooter && !(shot->fired.shooter && shot->fired.shooter->id == fields->shooter)))
            continue;
        shots[--first] = hit_shot_summarize(shot);
        *call->work += work_of(shot);
    }
    ((list_result *)call->result)->shots = (hit_list){shots + first, (size_t)(fields->limit - first)};
    return true;
}

static const hit_field list_table[] = {
    {HIT_FIELD(list_fields, after, integer), .range = {0, 0x1p53}, .doc = "Only shots with a higher number."},
    {HIT_FIELD(list_fields, shooter, id), .optional = true, .doc = "Only this entity's."},
    {HIT_FIELD(list_fields, limit, integer), .range = {1, HIT_KEPT_SHOTS}, .doc = "Only the latest so many."},
    {0},
};

static const hit_field listed_table[] = {
    {HIT_FIELD(list_result, shots, list), HIT_LIST_OF(record, .table = &hit_shot_summary_table),
     .doc = "Oldest first."},
    {0},
};

typedef struct explain_fields {
    int64_t shot;
} explain_fields;

static bool explain(hit_call *call, void *fields) {
    long long id = ((const explain_fields *)fields)->shot;
    const hit_logged_shot *shot = hit_shot_log_find(call->match, id);
    if (!shot && id > call->match->last_shot)
        return hit_fail(call->error, HIT_UNKNOWN, "shot: %lld has not been fired", id);
    if (!shot && id > call->match->last_shot - HIT_KEPT_SHOTS)
        return hit_fail(call->error, HIT_UNKNOWN, "shot: %lld was not kept, for want of memory", id);
    if (!shot) return hit_fail(call->error, HIT_UNKNOWN, "shot: %lld is not among the last %d", id, HIT_KEPT_SHOTS);
    *call->work += 8 * work_of(shot);
    return hit_shot_explain(call->match, shot, call->scratch, call->result) || hit_fail_no_memory(call->error);
}

static const hit_field explain_table[] = {
    {HIT_FIELD(explain_fields, shot, integer), .required = true, .range = {1, 0x1p53},
     .doc = "Its number; 404 if it is not kept."},
    {0},
};

const hit_method hit_forensic_methods[] = {
    {"shot.list", HIT_FOR_TRUSTED, HIT_QUERY, list,
     HIT_TABLE(list_table, list_fields, &(const list_fields){.limit = HIT_KEPT_SHOTS}),
     HIT_TABLE(listed_table, list_result),
     "The last 256 shots that went off, by `fire` or `entity.fire`, or with `explain`."},
    {"shot.explain", HIT_FOR_TRUSTED, HIT_QUERY, explain, HIT_TABLE(explain_table, explain_fields),
     &hit_explanation_table, "Why a shot hit or missed. See [Forensics](forensics.md)."},
    {0},
};
