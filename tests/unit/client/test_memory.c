// The linker sends this program's malloc and realloc through the wrappers here.
#include "rig.h"

#include "protocol/pack.h"

enum { ENTITIES = 1000, WARM_UP_TICKS = 150, TICKS = 400 };

static long allocations, allowed = INT32_MAX;

void *__real_malloc(size_t size);
void *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size) { return allocations++ < allowed ? __real_malloc(size) : NULL; }
void *__wrap_realloc(void *old, size_t size) { return allocations++ < allowed ? __real_realloc(old, size) : NULL; }

static void open_joined(rig *self) {
    rig_open(self);
    rig_exchange(self, "world.join", rig_parse(self, "{\"tick_rate\": 20}"));
    hit_buffer_reserve(&self->wire, (size_t)ENTITIES * 128);
    hit_buffer_reserve(&self->sent, 1024);
}

// A snapshot in no order of id, a draw, a move, and a shot with its reply.
static bool play_tick(rig *self, int tick) {
    self->now = tick / 20.0;
    hit_buffer *out = &self->wire;
    out->size = 0;
    hit_pack_notification(out, "snapshot");
    hit_pack_map(out, 2);
    hit_pack_text(out, "tick");
    hit_pack_int(out, tick);
    hit_pack_text(out, "entities");
    hit_pack_array(out, ENTITIES);
    for (int i = 0; i < ENTITIES; i++)
        hit_pack_doubles(out, (double[]){i * 7 % ENTITIES + 1, tick, 0, 0, 0, 0, 0, 1}, 8);
    hit_pack_response(out, tick + 3);
    hit_pack_map(out, 0);

    double place[3] = {1, 2, 3};
    if (!hitd_move(self->client, place, NULL, &self->error) ||
        !hitd_fire(self->client, "rifle", place, place, NULL, NULL, &self->error) ||
        !hitd_receive(self->client, out->bytes, out->size, &self->error))
        return false;
    hitd_view view = hitd_draw(self->client);
    for (size_t i = 0; i < view.count; i++) assert_int_equal(view.poses[i].id, i + 1);
    return hitd_update(self->client, 0, &self->error) && view.count == ENTITIES;
}

static void steady_play_allocates_nothing(void **state) {
    (void)state;
    rig self;
    open_joined(&self);
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick == WARM_UP_TICKS) allocations = 0;
        assert_true(play_tick(&self, tick));
    }
    assert_int_equal(allocations, 0);
    rig_close(&self);
}

static void any_failed_allocation_is_an_error(void **state) {
    (void)state;
    bool played = false;
    for (long budget = 0; !played; budget++) {
        rig self;
        open_joined(&self);
        allowed = allocations + budget;
        played = play_tick(&self, 0);
        allowed = INT32_MAX;
        assert_int_equal(self.error.code, played ? 0 : HITD_ERROR_MEMORY);
        assert_true(budget > 0 || !played);
        rig_close(&self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(steady_play_allocates_nothing),
                                       cmocka_unit_test(any_failed_allocation_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
