#include "rig.h"

#include "protocol/json.h"
#include "protocol/pack.h"

static double read_clock(void *context) { return ((rig *)context)->now; }

static void keep_sent(void *context, const void *bytes, size_t size, bool reliable) {
    rig *self = context;
    self->sent.size = 0;
    hit_buffer_append(&self->sent, bytes, size);
    self->reliable = reliable;
}

static void count_event(void *context, const char *event, const hitd_value *fields) {
    assert_true(event && fields);
    ((rig *)context)->events++;
}

static hitd_value decode(rig *self, const hit_buffer *packed) {
    hitd_value value;
    assert_true(hitd_decode(packed->bytes, packed->size, &self->arena, &value));
    return value;
}

hitd_value rig_sent(rig *self) { return decode(self, &self->sent); }

hitd_value rig_parse(rig *self, const char *json) {
    self->wire.size = 0;
    assert_true(hit_json_pack(json, strlen(json), &self->wire, &(hit_error){0}));
    return decode(self, &self->wire);
}

bool rig_deliver(rig *self, hitd_value message) {
    self->wire.size = 0;
    assert_true(hitd_encode(&message, &self->wire));
    return hitd_receive(self->client, self->wire.bytes, self->wire.size, &self->error);
}

void rig_event(rig *self, const char *event, hitd_value fields) {
    hitd_value parameters = hitd_array(&fields, 1);
    assert_true(rig_deliver(self, HITD_ARRAY(hitd_integer(HIT_NOTIFICATION), hitd_text(event), parameters)));
}

static void answer(rig *self, hitd_value result) {
    hitd_value id = rig_sent(self).items[1];
    assert_true(rig_deliver(self, HITD_ARRAY(hitd_integer(HIT_RESPONSE), id, hitd_nil(), result)));
}

void rig_exchange(rig *self, const char *method, hitd_value result) {
    assert_true(hitd_request(self->client, method, hitd_nil(), NULL, NULL, NULL));
    answer(self, result);
}

void rig_open(rig *self) {
    *self = (rig){0};
    self->client = hitd_open(
        &(hitd_options){.on_event = count_event, .now = read_clock, .send = keep_sent, .context = self}, NULL);
    assert_non_null(self->client);
    answer(self, hitd_map(NULL, 0));
}

void rig_close(rig *self) {
    hitd_close(self->client);
    hit_buffer_free(&self->sent);
    hit_buffer_free(&self->wire);
    hit_arena_free(&self->arena);
}
