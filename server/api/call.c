#include "api/call.h"

#include <assert.h>

const hit_field hit_world_field = {"world", sizeof "world" - 1, 0, &hit_type_text, {1, HIT_MAX_NAME}};

bool hit_call_start(hit_call *call, hit_job *job) {
    hit_job **place = call->seat ? &call->seat->job : &call->client->job;
    assert(!*place);
    *place = job;
    job->ticket = call->ticket;
    job->client = call->client;
    job->seat = call->seat;
    return job->resume(job, call);
}

void hit_job_end(hit_job **job) {
    if (*job) (*job)->destroy(*job);
    *job = NULL;
}

bool hit_call_keep(hit_call *call, hit_bytes *part, hit_buffer *keeper) {
    hit_inbox *inbox = call->seat && call->seat->room->serving ? &call->seat->calls : &call->client->inbox;
    return hit_inbox_keep(inbox, part, keeper) || hit_fail_no_memory(call->error);
}

bool hit_call_has_world(hit_call *call) {
    return call->match || hit_fail(call->error, HIT_UNKNOWN, "world: was destroyed before the call was done");
}

bool hit_call_may_use(hit_call *call, const char *world) {
    const char *only = call->client->identity.world;
    return !only[0] || strcmp(only, world) == 0 ||
           hit_fail(call->error, HIT_FORBIDDEN, "world: the token is for \"%s\" alone", only);
}

bool hit_call_enter(hit_call *call, const char *world) {
    if (!hit_call_may_use(call, world)) return false;
    hit_room *room = call->seat ? call->seat->room : NULL;
    if (!room || room->is_closed || strcmp(room->name, world) != 0)
        return hit_fail(call->error, HIT_UNKNOWN, "world: there is no \"%s\"", world);
    call->room = room;
    call->match = &room->match;
    return true;
}

hit_player *hit_call_player(hit_call *call, int32_t id, const char *subject) {
    int32_t slot = hit_entity_find(call->match->world, id);
    hit_player *player = slot == HIT_NO_SLOT ? NULL : hit_actor_in(call->match, slot)->player;
    if (!player) hit_fail(call->error, HIT_UNKNOWN, "%s: there is no player %d", subject, id);
    return player;
}

int32_t hit_call_slot(hit_call *call, int32_t id, const char *subject) {
    int32_t slot = hit_entity_find(call->match->world, id);
    if (slot == HIT_NO_SLOT) hit_fail(call->error, HIT_UNKNOWN, "%s: there is no entity %d", subject, id);
    return slot;
}

void hit_call_tag(hit_call *call, hit_tag tag) {
    if (tag.given) call->match->cause = call->cause = (hit_cause){call->seat->peer.serial, tag.value};
}
