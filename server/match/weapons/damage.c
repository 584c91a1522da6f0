#include "match/weapons/damage.h"

#include "match/forensics/shot_log.h"
#include "match/movement/movement.h"
#include "match/weapons/guns.h"

hit_attack hit_attack_by(const hit_match *match, int32_t slot, const char *weapon) {
    hit_attack attack = {.credit.weapon = weapon, .seen = INFINITY};
    if (slot == HIT_NO_SLOT) return attack;
    const hit_body *shooter = hit_entity_in(match->world, slot).body;
    attack.credit.shooter = shooter->id;
    attack.serial = shooter->serial;
    attack.team = hit_actor_in(match, slot)->team;
    return attack;
}

static hit_protection protection_of(const hit_match *match, const hit_attack *attack, const hit_body *body,
                                    uint32_t life) {
    const hit_actor *actor = hit_actor_in(match, body->slot);
    hit_entity present = hit_entity_in(match->world, body->slot);
    if (present.dead) return HIT_ALREADY_DEAD;
    if (present.life != life || (double)actor->born > attack->seen) return HIT_NEW_LIFE;
    bool is_teammate = body->serial != attack->serial && hit_teammates(attack->team, actor->team);
    return is_teammate && !match->rules->friendly_fire ? HIT_TEAMMATE : HIT_UNPROTECTED;
}

static hit_damage_result hurt(hit_match *match, const hit_attack *attack, const hit_body *body, uint32_t life,
                              double damage) {
    hit_actor *actor = hit_actor_of(match, body);
    if (!actor) return (hit_damage_result){.protection = HIT_REMOVED};
    hit_protection protection = protection_of(match, attack, body, life);
    if (protection) damage = 0;
    // Ten hits of 0.1 must take a health of 1.
    if (match->rules->apply_damage || attack->is_direct)
        actor->health = actor->health - damage > damage * HIT_TINY ? actor->health - damage : 0;
    return (hit_damage_result){damage, actor->health, actor->has_health, (int)protection};
}

static void kill_if_spent(hit_match *match, int32_t slot, hit_credit credit, double tick) {
    hit_actor *actor = hit_actor_in(match, slot);
    hit_entity entity = hit_entity_in(match->world, slot);
    if (!actor->has_health || actor->health > 0 || entity.dead) return;
    hit_entity_event event = {{tick}, credit, .entity = entity.body->id};
    hit_entity_set_dead(match->world, slot, true);
    actor->died = match->tick;
    if (match->rules->trades)
        actor->trades_until =
            actor->player ? hit_player_heard_at(match, actor->player) : match->clock.now + match->rules->max_rewind;
    if (actor->player) actor->player->respawns_at = match->tick + hit_match_ticks(match, match->rules->player.respawn);
    hit_announce(match, &hit_on_died, &event.head, NULL);
}

hit_strike hit_attack_strike(hit_match *match, const hit_attack *attack, const hit_contact *contact, double damage,
                             double tick) {
    const hit_body *body = contact->body;
    hit_hit_event event = {{tick}, attack->credit, {hit_report_contact(match->world, contact), {damage}}, true};
    if (body) event.strike.dealt = hurt(match, attack, body, contact->life, damage);
    hit_shot_log_hit(match, attack, &(hit_logged_hit){*contact, event.strike.dealt});
    hit_announce_hit(match, &event, contact, attack->audience, attack->is_masked);
    if (body && event.strike.dealt.has_health) kill_if_spent(match, body->slot, attack->credit, tick);
    return event.strike;
}

hit_strike hit_attack_feign(hit_match *match, const hit_attack *attack, const hit_contact *contact, double damage,
                            double tick) {
    hit_hit_event event = {{tick}, attack->credit, {hit_report_contact(match->world, contact), {damage}}, true};
    const hit_actor *actor = contact->body ? hit_actor_of(match, contact->body) : NULL;
    if (contact->body) {
        hit_protection protection = actor ? protection_of(match, attack, contact->body, contact->life) : HIT_REMOVED;
        // One whom this very shot has killed was not dead already.
        bool is_spared = protection && protection != HIT_ALREADY_DEAD;
        event.strike.dealt =
            (hit_damage_result){is_spared ? 0 : damage, actor ? actor->health : 0, actor && actor->has_health};
    }
    hit_tell(hit_actor_in(match, hit_entity_find(match->world, attack->credit.shooter))->player->member, &hit_on_hit,
             &event.head);
    return event.strike;
}

hit_damage_result hit_attack_splash(hit_match *match, const hit_attack *attack, const hit_entity *entity, double damage,
                                    double tick) {
    const hit_body *body = entity->body;
    hit_entity_event event = {{tick}, attack->credit, hurt(match, attack, body, entity->life, damage), body->id};
    hit_shot_log_hit(match, attack, &(hit_logged_hit){{.body = body}, event.dealt, .is_splash = true});
    hit_announce_splash(match, &event);
    if (event.dealt.has_health) kill_if_spent(match, body->slot, attack->credit, tick);
    return event.dealt;
}

void hit_knock_back(hit_match *match, const hit_body *body, const hit_damage_result *dealt, hit_vec3 velocity) {
    if (!body || dealt->protection || dealt->health == 0 || hit_same_point(velocity, hit_splat(0))) return;
    hit_player *player = hit_actor_in(match, body->slot)->player;
    if (player) hit_player_push(match, player, velocity);
}

void hit_health_set(hit_match *match, int32_t slot, double health) {
    hit_actor *actor = hit_actor_in(match, slot);
    hit_entity entity = hit_entity_in(match->world, slot);
    actor->has_health = true;
    actor->health = health;
    if (health == 0 || !entity.dead) {
        kill_if_spent(match, slot, (hit_credit){0}, (double)match->tick);
        return;
    }
    hit_entity_event event = {hit_event_now(match), .entity = entity.body->id};
    hit_entity_set_dead(match->world, slot, false);
    hit_actor_teleport(match, slot);
    actor->born = actor->jumped;
    hit_guns_refill(match, actor);
    hit_announce(match, &hit_on_respawned, &event.head, NULL);
}
