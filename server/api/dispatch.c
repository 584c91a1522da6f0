#include "api/dispatch.h"

#include "api/record/outcomes.h"
#include "api/record/recorder.h"
#include "api/reply.h"
#include "match/movement/muzzle.h"

#include <stdalign.h>

enum { MESSAGE_WORK = 2 };

typedef struct record {
    alignas(max_align_t) char bytes[HIT_MAX_FIELDS_SIZE];
} record;

static hit_call start_call(hit_client *client, hit_seat *seat, hit_ticket ticket, hit_error *error) {
    hit_server *server = client->server;
    return (hit_call){ticket,
                      server,
                      client,
                      seat,
                      .scratch = seat ? &seat->room->scratch : &server->scratch,
                      .work = seat ? &seat->room->work : &server->work,
                      .error = error};
}

static bool read_params(hit_call *call, record *fields) {
    static const hit_field end = {0};
    static const hit_table no_fields = {NULL, &end};
    static const char empty_map[] = {(char)0x80};
    hit_reader reader = {call->params.bytes, call->params.bytes + call->params.size, call->scratch, call->error};
    hit_value params = hit_reader_next(&reader);
    if (params.kind != HIT_VALUE_ARRAY || params.size > 1) {
        return hit_fail(call->error, HIT_INVALID, "params: must be an array of one map of fields");
    }
    if (params.size == 0 || hit_reader_peek(reader).kind == HIT_VALUE_NIL) {
        reader.at = empty_map;
        reader.end = empty_map + 1;
    }
    const hit_method *method = call->ticket.method;
    if (!hit_read_fields_with(&reader, method->fields ? method->fields : &no_fields, fields,
                              method->traits & HIT_GREETS ? NULL : &hit_world_field, (void *)&call->world))
        return false;
    if (method->lost_traits) call->traits &= ~method->lost_traits(fields);
    return true;
}

static bool enter_world(hit_call *call) {
    const hit_seat *seat = call->seat;
    const char *name = call->world;
    if (name && call->client->peer.role == HIT_HOST) return hit_call_enter(call, name);
    if (!seat && call->client->attached.count > 1)
        return hit_fail(call->error, HIT_INVALID, "world: is required of a host that is attached to several");
    if (!seat || !seat->member) return hit_fail(call->error, HIT_CONFLICT, "world: none has been joined");
    if (name && strcmp(name, seat->room->name) != 0)
        return hit_fail(call->error, HIT_FORBIDDEN, "world: only a host may name one that it is not in");
    call->room = seat->room;
    call->match = &seat->room->match;
    call->player = seat->member->player;
    return true;
}

static void clear_result(const hit_call *call) {
    if (call->ticket.method->result) memset(call->result, 0, call->ticket.method->result->size);
}

static bool run(hit_call *call, record *fields) {
    const hit_method *method = call->ticket.method;
    if (call->room && !(call->traits & HIT_LOADS)) hit_record_call(call);
    clear_result(call);
    if (!call->player || !(call->traits & HIT_LOOKS)) return method->run(call, fields);
    hit_viewpoint viewpoint = hit_present_viewpoint(call->match, call->player);
    if (!hit_check_viewpoint(call->match, call->player, &viewpoint, call->error) || !method->run(call, fields))
        return false;
    hit_record_look(call->seat);
    hit_player_expose(call->match, call->player, &viewpoint);
    return true;
}

static void conclude(hit_call *call, bool succeeded, const hit_envelope *message) {
    hit_seat *seat = call->seat;
    if (call->cause.sender) call->match->cause = (hit_cause){0};
    if (seat) hit_record_answer(call, succeeded);
    if (!succeeded || !call->unfinished) {
        hit_call_reply(call, succeeded, message);
        hit_job **job = seat ? &seat->job : &call->client->job;
        if (*job && (*job)->launch) {
            (*job)->is_done = true;
        } else {
            hit_job_end(job);
        }
    }
    hit_blob_release(call->packed);
    hit_arena_reset(call->scratch);
}

bool hit_call_serve(hit_client *client, hit_seat *seat, const hit_envelope *message, unsigned needed) {
    hit_error error;
    record fields, result;
    hit_call call = start_call(client, seat, message->ticket, &error);
    call.traits = message->ticket.method->traits;
    call.params = message->params;
    call.result = &result;
    bool succeeded = read_params(&call, &fields);
    hit_replay_state *replay = call.server->replay;
    if (replay) replay->is_skipped = !hit_is_recorded(call.traits);
    if ((call.traits & needed) != needed || (replay && replay->is_skipped)) {
        hit_arena_reset(call.scratch);
        return replay != NULL;
    }
    succeeded = succeeded && (!(call.traits & HIT_IN_WORLD) || enter_world(&call)) && run(&call, &fields);
    *call.work += MESSAGE_WORK + message->size / HIT_VALUE_BYTES_PER_WORK;
    conclude(&call, succeeded, message);
    return true;
}

void hit_call_resume(hit_client *client, hit_seat *seat) {
    hit_error error;
    record result;
    hit_job *job = seat ? seat->job : client->job;
    const hit_method *method = job->ticket.method;
    hit_call call = start_call(client, seat, job->ticket, &error);
    call.traits = method->traits;
    call.result = &result;
    if (seat && !seat->room->is_closed) {
        call.room = seat->room;
        call.match = &seat->room->match;
    }
    clear_result(&call);
    *call.work += MESSAGE_WORK;
    hit_envelope message = {job->ticket, {method->name, strlen(method->name)}};
    conclude(&call, job->resume(job, &call), &message);
}

void hit_call_refuse(hit_client *client, const hit_envelope *message, hit_error *error) {
    hit_call call = start_call(client, NULL, message->ticket, error);
    *call.work += MESSAGE_WORK + message->size / HIT_VALUE_BYTES_PER_WORK;
    hit_call_reply(&call, false, message);
    hit_arena_reset(call.scratch);
}
