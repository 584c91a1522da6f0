// A server with no sockets, on a clock that the test turns. Fields are written as JSON with ' for ".
#pragma once

#include "api/server.h"

#include <jansson.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { RIG_LINKS = 8, RIG_JOBS = 8 };

typedef struct rig rig;

typedef struct rig_link {
    rig *rig;
    hit_client *client;  // NULL once it is closed
    bool stalled;        // it reads nothing
    hit_buffer received; // bytes that are not yet a whole message
    json_t *responses, *events;
    size_t largest_datagram;
} rig_link;

struct rig {
    hit_server *server;
    void *context; // the test's own
    double now;
    bool holds_levels; // level jobs wait in `jobs`
    hit_level_job *jobs[RIG_JOBS];
    rig_link links[RIG_LINKS];
    size_t job_count, link_count;
};

int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

// With `role` NULL it says no hello.
rig_link *rig_connect(rig *self, const char *role, size_t datagram_size);
void rig_close(rig_link *link);

// Does all that can be done without time passing.
void rig_settle(rig *self);
// Lets time pass, waking the server whenever it asks.
void rig_wait(rig *self, double seconds);
// Takes a link's output, stalled or not.
void rig_read(rig_link *link);

// Sends a request, and no more.
__attribute__((format(printf, 3, 4))) void rig_send(rig_link *link, const char *method, const char *fields, ...);
// A `raycast.batch` of so many rays, from the origin along +Z.
void rig_send_batch(rig_link *link, size_t rays);
// Sends a request and settles. Returns the error's code, or 0.
__attribute__((format(printf, 3, 4))) int rig_call(rig_link *link, const char *method, const char *fields, ...);

// Of the latest response.
int rig_code(const rig_link *link);
const char *rig_message(const rig_link *link);
json_t *rig_result(const rig_link *link, const char *field);
double rig_number(const rig_link *link, const char *field);

size_t rig_count(const rig_link *link, const char *event);
// The fields of the latest event of that name.
json_t *rig_latest(const rig_link *link, const char *event);
