// A client with no socket, whose server and clock are the test.
#pragma once

#include "client/codec.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct rig {
    hitd_client *client;
    double now;
    hit_buffer sent; // the latest message
    bool reliable;   // and how it was sent
    hit_buffer wire;
    hit_arena arena;
    int events;
    hitd_error error; // of the latest delivery
} rig;

// It has said hello, and had the answer.
void rig_open(rig *self);
void rig_close(rig *self);

hitd_value rig_parse(rig *self, const char *json);
hitd_value rig_sent(rig *self);
bool rig_deliver(rig *self, hitd_value message);
void rig_event(rig *self, const char *event, hitd_value fields);
// Has the client make a request, and answers it.
void rig_exchange(rig *self, const char *method, hitd_value result);
