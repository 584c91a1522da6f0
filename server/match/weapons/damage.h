// Health: who may hurt whom, death, and new lives.
#pragma once

#include "match/replication/combat.h"

// A shot as it was when fired. It outlives its shooter.
typedef struct hit_attack {
    hit_credit credit;
    hit_team team;
    uint64_t serial;              // of the shooter's entity, or 0
    double seen;                  // the tick that a rewound shot saw, so that it spares later lives; else infinity
    int64_t shot;                 // its number, if a weapon fired it
    const hit_audience *audience; // of its projectile, or NULL
    bool is_masked;               // its shooter is not told of its hits
    bool is_direct;               // a host deals it, whatever `apply_damage` says
} hit_attack;

// With HIT_NO_SLOT it is nobody's.
hit_attack hit_attack_by(const hit_match *match, int32_t slot, const char *weapon);

static inline double hit_multiplier(const hit_contact *contact) {
    return contact->body ? contact->body->def.hitboxes[contact->hitbox].multiplier : 1;
}

// Deals `damage` at a contact. Announces `hit` and then any `died`.
hit_strike hit_attack_strike(hit_match *match, const hit_attack *attack, const hit_contact *contact, double damage,
                             double tick);

// Tells a player's own shot to it as if it had struck there. Nothing is hurt.
hit_strike hit_attack_feign(hit_match *match, const hit_attack *attack, const hit_contact *contact, double damage,
                            double tick);

// The same as a strike, for one whom a blast has reached, with `splash`.
hit_damage_result hit_attack_splash(hit_match *match, const hit_attack *attack, const hit_entity *entity, double damage,
                                    double tick);

// Pushes one who has taken that damage, if it is a player and lives.
void hit_knock_back(hit_match *match, const hit_body *body, const hit_damage_result *dealt, hit_vec3 velocity);

// Announces any `died` or `respawned`.
void hit_health_set(hit_match *match, int32_t slot, double health);
