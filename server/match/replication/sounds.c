#include "match/replication/sounds.h"

#include "match/fog/fog.h"
#include "match/players.h"
#include "match/replication/events.h"

// Metres. A sound comes from the middle of a cell of a fixed grid, and carries from all of the cell. So neither hearing
// it often nor finding where it fades tells more.
static const hit_vec3 CELL = {2, 1, 2};
static const double STRIDE = 1.5;

static double snapped(double value, double size) { return (floor(value / size) + 0.5) * size; }

static double distance_to_cell(hit_vec3 point, hit_vec3 middle) {
    hit_vec3 beyond = hit_along(hit_abs(hit_sub(point, middle)), CELL, -0.5);
    return hit_length(hit_vec(hit_max(beyond.x, 0), hit_max(beyond.y, 0), hit_max(beyond.z, 0)));
}

// Halfway from the feet to the eye, and so near both.
static hit_vec3 middle_of(const hit_match *match, int32_t slot) {
    hit_entity entity = hit_entity_in(match->world, slot);
    return hit_lerp(entity.pose.position, hit_actor_eye(&entity), 0.5);
}

void hit_sound(hit_match *match, int32_t slot, const char *name, double range) {
    if (!match->fog || range == 0) return;
    hit_vec3 source = middle_of(match, slot);
    hit_heard_event event = {
        hit_event_now(match), name, {snapped(source.x, CELL.x), snapped(source.y, CELL.y), snapped(source.z, CELL.z)}};
    hit_disclosure disclosure = {.source = hit_entity_in(match->world, slot).body->id};
    for (size_t i = 0; i < match->players.count; i++) {
        const hit_player *player = match->players.items[i];
        if (player->member &&
            distance_to_cell(middle_of(match, hit_fog_viewer(match, player)->slot), event.position) <= range &&
            !hit_may_hear(match, player, &disclosure)) {
            hit_tell_soon(player->member, &hit_on_heard, &event.head);
        }
    }
}

void hit_footsteps_step(hit_match *match) {
    for (size_t i = 0; i < match->players.count; i++) {
        hit_player *player = match->players.items[i];
        const hit_jump *jump = &player->motion.jump;
        if (player->motion.walked < STRIDE || (!jump->is_footed && jump->gravity > 0)) continue;
        player->motion.walked = 0;
        const hit_stance *stance = player->motion.posture.stance;
        hit_sound(match, player->slot, "step",
                  stance->has_footsteps ? stance->footsteps : match->rules->player.footsteps);
    }
}
