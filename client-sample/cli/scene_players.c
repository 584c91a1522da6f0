// The scene in which two players connect directly.
#include "demo.h"

#include "client/system.h"

#include <math.h>

static const double RUNNING_SPEED = 6, EYE_HEIGHT = 1.6, RANGE = 8, FRAME = 1 / 60.0;
static const double RUN_UP = 0.5, PATIENCE = 10; // seconds

typedef struct duel {
    demo *demo;
    hitd_client *alice, *bob;
    int32_t alice_id, bob_id;
    double bob_x, last_frame;
    const hitd_pose *drawn; // Bob, on Alice's screen
    hitd_view view;
} duel;

static void play_frame(duel *self) {
    hitd_error *error = &self->demo->error;
    while (hitd_system_now() < self->last_frame + FRAME)
        if (!hitd_update(self->alice, FRAME / 4, error) || !hitd_update(self->bob, 0, error)) return;
    self->last_frame = hitd_system_now();
    self->bob_x += RUNNING_SPEED * FRAME;
    hitd_move(self->bob, (double[]){self->bob_x, 0, RANGE}, NULL, error);
    self->view = hitd_draw(self->alice);
    self->drawn = NULL;
    for (size_t i = 0; i < self->view.count; i++)
        if (self->view.poses[i].id == self->bob_id) self->drawn = &self->view.poses[i];
}

// False if the server had to clamp the shot's moment, as on a stalled machine it may.
static bool shoot(duel *self) {
    hitd_error *error = &self->demo->error;
    double x = self->drawn->position[0], used[3] = {0};
    const double *at = self->view.at;
    hitd_value shot = HITD_MAP({"weapon", hitd_text("rifle")}, {"direction", hitd_vector(x, 0, RANGE)});
    const hitd_value *result = hitd_call(self->alice, "fire", shot, error);
    hitd_as_numbers(hitd_get(result, "at"), used, 3);
    if (used[0] != at[0] || used[1] != at[1] || used[2] != at[2]) return false;

    demo_tell(self->demo, true,
              "Bob runs at %g m/s, and is at x = %.2f. Alice draws him at x = %.2f, and aims at his head.",
              RUNNING_SPEED, self->bob_x, x);
    const hitd_value *hit = hitd_item(hitd_get(result, "hits"), 0);
    double distance = demo_number(hit, "distance");
    demo_tell(self->demo, demo_number(hit, "entity") == self->bob_id && demo_near(distance, hypot(x, RANGE) - 0.2),
              "The server rewinds to her view, at=[%g, %g, %.2f], and finds Bob's %s at %.3f m.", at[0], at[1], at[2],
              hitd_as_text(hitd_get(hit, "hitbox_name"), "shadow"), distance);
    return true;
}

static void cheat(duel *self) {
    demo *story = self->demo;
    if (story->error.code) return;
    hitd_call(self->bob, "move", HITD_MAP({"position", hitd_vector(self->bob_x, 0, RANGE - 50)}), &story->error);
    double position[3] = {0};
    hitd_as_numbers(hitd_get(demo_do(story, "entity.get id=%d", self->bob_id), "position"), position, 3);
    demo_tell(story, demo_near(position[2], RANGE), "Bob claims to have leapt 50 m. The server moves him by %g m.",
              RANGE - position[2]);

    hitd_error refusal = {0};
    hitd_value shot = HITD_MAP({"weapon", hitd_text("rocket")}, {"direction", hitd_vector(0, -1, 0)},
                               {"origin", hitd_vector(0, 2 * EYE_HEIGHT, 0)});
    hitd_call(self->bob, "fire", shot, &refusal);
    demo_tell(story, refusal.code == 403, "He fires a rocket from above Alice's head: %d %s.", refusal.code,
              refusal.message);
}

void play_two_players(demo *self) {
    duel game = {self};
    game.alice = demo_add_player(self, "Alice", &game.alice_id);
    game.bob = demo_add_player(self, "Bob", &game.bob_id);
    demo_do(self, "entity.update id=%d position=0,0,%g teleport=true", game.bob_id, RANGE);

    bool judged = false;
    double start = hitd_system_now(), next_shot = start + RUN_UP;
    while (!judged && !self->error.code && hitd_system_now() < start + PATIENCE) {
        play_frame(&game);
        if (!game.drawn || !demo_near(game.drawn->position[2], RANGE) || hitd_system_now() < next_shot) continue;
        judged = shoot(&game);
        next_shot = hitd_system_now() + RUN_UP;
    }
    if (!judged) demo_tell(self, false, "Alice never got a shot at Bob.");
    cheat(&game);
    hitd_close(game.alice);
    hitd_close(game.bob);
}
