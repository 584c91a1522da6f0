#include "audit.h"

static const double ROUNDING = 1e-6;

// A host sets health with no event to show for it, so while it may be doing so the sum starts afresh.
static bool is_being_set(const sim *self, int32_t id) {
    for (const sim_client *client = self->clients; client < self->clients + self->client_count; client++) {
        for (size_t i = 0; client->kind == SIM_HOST && i < client->link.unanswered_count; i++) {
            if (client->link.unanswered[i].heals == id) return true;
        }
    }
    return false;
}

static bool agree(double a, double b) { return isnan(a) ? isnan(b) : fabs(a - b) <= ROUNDING && (a == 0) == (b == 0); }

static void wound(sim *self, sim_entity *entity, const msgpack_object *event) {
    double damage = get_number(event, "damage"), told = get_number(event, "health"), left = entity->health - damage;
    if (!(damage >= 0)) sim_fail(self, "health: entity %d took %g damage", entity->id, damage);
    if (entity->dead && damage > 0) sim_fail(self, "health: entity %d was hurt while it was dead", entity->id);
    // A rewound shot may strike one who had the id before, and has no health to lose.
    if (isnan(told) && damage == 0) return;
    if (!agree(left <= damage * HIT_TINY ? 0 : left, told))
        sim_fail(self, "health: entity %d had %g and took %g, but has %g left", entity->id, entity->health, damage,
                 told);
    entity->health = told;
    sim_note(self, SIM_WOUNDS);
}

void health_hear(sim *self, sim_watch *watch, const msgpack_object *name, const msgpack_object *event) {
    sim_entity *entity = watch_entity(watch, get_id(event, "entity"));
    if (!entity || is_being_set(self, entity->id)) return;
    if (is_text(name, "hit") || is_text(name, "splash")) {
        wound(self, entity, event);
    } else if (is_text(name, "died")) {
        if (entity->dead || entity->health != 0)
            sim_fail(self, "health: entity %d died twice, or with some left", entity->id);
        entity->dead = true;
    } else if (is_text(name, "respawned")) {
        if (!entity->dead || !entity->is_player)
            sim_fail(self, "health: entity %d had no cause to respawn", entity->id);
        entity->dead = false;
        entity->health = watch->room->match.rules->player.health;
    }
}

void health_judge(sim *self, sim_entity *entity, double health, bool dead) {
    if (dead != (health == 0))
        sim_fail(self, "health: entity %d has %g, yet is %s", entity->id, health, dead ? "dead" : "alive");
    if (agree(entity->health, health) && entity->dead == dead) return;
    if (!is_being_set(self, entity->id)) {
        sim_fail(self, "health: by the events entity %d is %s with %g, but it has %g", entity->id,
                 entity->dead ? "dead" : "alive", entity->health, health);
    }
    entity->health = health;
    entity->dead = dead;
}
