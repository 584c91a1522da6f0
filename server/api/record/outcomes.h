// What comes of one input, packed the same way whether it is being recorded or played back.
#pragma once

#include "api/call.h"
#include "api/record/format.h"

// In a playback, what the recording says about how the present input was served.
typedef struct hit_replay_state {
    hit_bytes pending; // the recorded outcomes that have not yet had their counterpart
    bool is_skipped;   // it is a call that changes nothing, which version 1 recorded
} hit_replay_state;

typedef struct hit_outcomes {
    hit_member event_tap; // hears whatever is announced, even if nobody else does
    hit_peer tap_peer;
    hit_room *room;
    hit_buffer *out;
    hit_buffer listeners; // of the latest event, packed
    size_t listener_count;
    bool is_broadcast;              // the latest event began as the event tap's
    size_t event_start, event_size; // of its message in `out`; no size once it is closed
} hit_outcomes;

// Has the match's events pass through here on their way. They are kept while `room->outcomes` is this.
void hit_outcomes_start(hit_outcomes *self, hit_room *room, hit_buffer *out);
void hit_outcomes_stop(hit_outcomes *self);

// Ends an input's outcomes.
void hit_outcomes_close(hit_outcomes *self);

void hit_outcomes_answer(hit_outcomes *self, const hit_call *call, bool succeeded);

// How many entities there are, and a row for each of those with the given ids.
void hit_outcomes_entities(hit_outcomes *self, const int32_t *ids, size_t count);
