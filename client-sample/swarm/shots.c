#include "swarm/shots.h"

#include "client/system.h"
#include "swarm/aim.h"
#include "swarm/review.h"

#include <stdlib.h>

static const double HITSCAN_SHARE = 0.75;

static gun *gun_of(const shot *self) { return &self->shooter->guns[self->weapon - self->shooter->swarm->game.weapons]; }

static double one_way(const bot *shooter) { return least_round_trip(&shooter->swarm->settings.network) / 2; }

// The server took the request before its reply left.
static void note_busy(const shot *self, double seconds, double now) {
    gun *used = gun_of(self);
    used->latest_ready = fmax(used->latest_ready, now - one_way(self->shooter)) + seconds;
}

static excuse excuse_refusal(const shot *self, const char *subject, double now) {
    const bot *shooter = self->shooter;
    if (strcmp(subject, "dead") == 0) return SHOOTER_DEAD;
    if (strcmp(subject, "target") == 0) return NO_TARGET;
    if (strcmp(subject, "origin") == 0) {
        if (shooter->corrections != self->corrections) return PLACED;
        return now - self->sent - 2 * one_way(shooter) > FORGIVEN_STALL ? STALLED : NO_EXCUSE;
    }
    // Earlier shots may have been held up so long that this one, sent in good time, came too soon after them.
    bool too_soon = strcmp(subject, "cooldown") == 0 || strcmp(subject, "reload") == 0;
    double earliest = self->sent + one_way(shooter) - 1 / shooter->swarm->game.tick_rate;
    return too_soon && gun_of(self)->latest_ready - earliest > EARLY_SHOT ? STALLED : NO_EXCUSE;
}

static void count_refusal(const shot *self, const hitd_error *error, double now) {
    swarm *owner = self->shooter->swarm;
    excuse found = excuse_refusal(self, error->subject, now);
    if (found != NO_EXCUSE) {
        owner->tally.excuses[found]++;
        return;
    }
    owner->tally.honest_refusals++;
    swarm_complain(owner, "player %zu was refused: %s", self->shooter->index, error->message);
}

// A verdict that was not the shooter's.
typedef struct dispute {
    bot *shooter;
    review found;
    double at[3];
} dispute;

static void settle(const dispute *self) {
    swarm *owner = self->shooter->swarm;
    const review *found = &self->found;
    owner->tally.causes[found->cause]++;
    if (found->cause != UNEXPLAINED) return;
    const hit_vec3 *from = &found->ray.origin, *along = &found->ray.direction;
    swarm_complain(owner,
                   "unexplained: player %zu drew a hit on %d (hitbox %d), and was told %d (hitbox %d), with "
                   "origin=%.9g,%.9g,%.9g direction=%.9g,%.9g,%.9g at=%g,%g,%g%s",
                   self->shooter->index, found->drawn.entity, found->drawn.hitbox, found->told.entity,
                   found->told.hitbox, from->x, from->y, from->z, along->x, along->y, along->z, self->at[0],
                   self->at[1], self->at[2], found->clamped ? ", which was clamped without need" : "");
}

static void take_host_view(void *context, const hitd_value *result, const hitd_error *error) {
    (void)error;
    dispute *self = context;
    self->shooter->awaited--;
    if (hitd_as_hit(hitd_item(hitd_get(result, "hits"), 0)).entity) self->found.cause = FOGGED;
    settle(self);
    free(self);
}

// Fog hides nothing from the host, so its ray shows whether there was a hit to withhold.
static bool ask_host(const dispute *open) {
    swarm *owner = open->shooter->swarm;
    dispute *self = malloc(sizeof *self);
    if (!self) return false;
    *self = *open;
    char world[NAME_SIZE];
    swarm_world_name(owner, self->shooter->index / owner->settings.per_world, world);
    const hit_ray *ray = &self->found.ray;
    hitd_value shooter = hitd_integer(self->shooter->entity);
    hitd_value fields = HITD_MAP({"world", hitd_text(world)}, {"origin", hitd_numbers(HIT_XYZ(ray->origin), 3)},
                                 {"direction", hitd_numbers(HIT_XYZ(ray->direction), 3)},
                                 {"max_distance", hitd_number(ray->max_distance)}, {"mask", hitd_integer(SHOT_MASK)},
                                 {"ignore", hitd_array(&shooter, 1)}, {"at", hitd_numbers(self->at, 3)});
    if (!hitd_request(owner->host, "raycast", fields, take_host_view, self, NULL)) {
        free(self);
        return false;
    }
    open->shooter->awaited++;
    return true;
}

static void count_verdict(const shot *self, const hitd_value *result, double now) {
    swarm *owner = self->shooter->swarm;
    tally *counts = &owner->tally;
    review found = review_shot(self, result, now);
    counts->shots++;
    counts->agreed += found.agreed;
    counts->aimed += self->aimed;
    counts->aimed_agreed += self->aimed && found.agreed;
    counts->clamped += found.clamped;
    hit_histogram_add(&counts->verdict_ms, 1000 * (now - self->due), 1);
    if (found.agreed) return;
    *(found.told.entity ? &counts->false_hits : &counts->false_misses) += 1;
    dispute open = {self->shooter, found, {self->at[0], self->at[1], self->at[2]}};
    if (found.cause != UNEXPLAINED || !found.may_be_withheld || !ask_host(&open)) settle(&open);
}

static void take_outcome(void *context, const hitd_value *result, const hitd_error *error) {
    shot *self = context;
    double now = hitd_system_now();
    self->shooter->awaited--;
    if (result) {
        note_busy(self, self->weapon->cooldown, now);
        if (self->weapon->judged) count_verdict(self, result, now);
    } else if (error->code >= HIT_INVALID) {
        count_refusal(self, error, now);
    }
    free(self);
}

static void take_reload(void *context, const hitd_value *result, const hitd_error *error) {
    (void)error;
    shot *self = context;
    if (result) note_busy(self, fmax(self->weapon->reload - self->weapon->cooldown, 0), hitd_system_now());
    free(self);
}

static void spend(bot *self, const weapon *fired, gun *used, double now) {
    used->ready = now + fired->cooldown;
    if (++used->spent != fired->magazine) return;
    used->ready = fmax(used->ready, now + fired->reload);
    used->spent = 0;
    shot *reload = malloc(sizeof *reload);
    if (!reload) return;
    *reload = (shot){self, fired};
    if (!hitd_request(self->client, "reload", HITD_MAP({"weapon", hitd_text(fired->name)}), take_reload, reload, NULL))
        free(reload);
}

// One that is ready, of the wanted sort if there is any; or NULL.
static const weapon *choose_weapon(bot *self, bool judged, bool has_target, double now) {
    const game *rules = &self->swarm->game;
    const weapon *chosen = NULL;
    size_t first = dice_below(&self->dice, rules->weapon_count + 1);
    for (size_t i = 0; i < rules->weapon_count && !(chosen && chosen->judged == judged); i++) {
        size_t index = (first + i) % rules->weapon_count;
        const weapon *each = &rules->weapons[index];
        if (now >= self->guns[index].ready && (has_target || !each->locked)) chosen = each;
    }
    return chosen;
}

static void fire(bot *self, double due, double now) {
    swarm *owner = self->swarm;
    hitd_view view = hitd_draw(self->client);
    shot *fired = view.ready ? malloc(sizeof *fired + view.count * sizeof *fired->poses) : NULL;
    if (!fired) return;
    *fired = (shot){self, .due = due, .sent = now, .at = {view.at[0], view.at[1], view.at[2]}, self->corrections};
    // Those whom it knows to have died are still drawn for a moment, and may be in the way, but are no target.
    size_t living = 0, dead = view.count;
    for (size_t i = 0; i < view.count; i++)
        fired->poses[bot_recall(self, view.poses[i].id).dead ? --dead : living++] = view.poses[i];
    fired->drawn = (picture){fired->poses, living, self->entity, owner->game.hitboxes, owner->game.hitbox_count};
    hit_vec3 eye = bot_eye(self);
    aim chosen = aim_at_someone(&fired->drawn, &owner->terrain, eye, &self->dice);
    fired->drawn.count = view.count;
    const weapon *used = choose_weapon(self, dice_chance(&self->dice, HITSCAN_SHARE), chosen.target != 0, now);
    if (!used) {
        free(fired);
        return;
    }
    fired->weapon = used;
    fired->aimed = chosen.target != 0;
    fired->ray = (hit_ray){eye, chosen.direction, used->range};

    hitd_value fields =
        HITD_MAP({"weapon", hitd_text(used->name)}, {"position", hitd_numbers(HIT_XYZ(self->walker.feet), 3)},
                 {"origin", hitd_numbers(HIT_XYZ(eye), 3)},
                 {"direction", hitd_numbers(used->locked ? NULL : HIT_XYZ(chosen.direction), 3)},
                 {"target", used->locked ? hitd_integer(chosen.target) : hitd_nil()},
                 // The server takes a moment that is yet to come for its latest.
                 {"at", owner->settings.no_rewind ? hitd_integer(INT32_MAX) : hitd_nil()});
    gun *spent = gun_of(fired);
    if (!hitd_request(self->client, "fire", fields, take_outcome, fired, NULL)) {
        free(fired);
        return;
    }
    self->awaited++;
    owner->tally.fired++;
    spend(self, used, spent, now);
}

void shots_play_frame(bot *self, double due) {
    double period = 1 / self->swarm->settings.shot_rate;
    if (self->next_shot == 0) self->next_shot = due + dice_between(&self->dice, 0, period);
    if (due < self->next_shot) return;
    // After frames were skipped, it counts as due from when it should have gone.
    double shot_due = due - self->next_shot > 1.0 / MOVE_RATE ? self->next_shot : due;
    self->next_shot = fmax(self->next_shot + period, due);
    fire(self, shot_due, hitd_system_now());
}
