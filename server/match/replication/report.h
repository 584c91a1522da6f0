// A hit as the protocol tells it, in results and events alike.
#pragma once

#include "protocol/fields.h"
#include "world/query/query.h"

// It borrows its names from the level or the body.
typedef struct hit_report {
    double distance;
    hit_vec3 point, normal;
    const char *name, *hitbox_name, *material;
    int64_t collider, hitbox, triangle;
    int32_t entity;
    bool on_level, on_entity, on_mesh, has_exit;
    double exit;
} hit_report;

// Why one who was struck takes no damage.
typedef enum hit_protection {
    HIT_UNPROTECTED,
    HIT_TEAMMATE,
    HIT_ALREADY_DEAD,
    HIT_NEW_LIFE,
    HIT_REMOVED
} hit_protection;

typedef struct hit_damage_result {
    double damage, health;
    bool has_health;
    int protection;
} hit_damage_result;

// A shot's hit.
typedef struct hit_strike {
    hit_report hit;
    hit_damage_result dealt;
} hit_strike;

hit_report hit_report_contact(const hit_world *world, const hit_contact *contact);

extern const hit_table hit_report_table, hit_strike_table;

// The fields of a struct that lies `base` bytes into the table's own.
#define HIT_PART(base, record, member, type) \
#member, sizeof(#member) - 1, (base) + offsetof(record, member), &hit_type_##type
#define HIT_PART_GIVEN(base, record, flag) .given = ((base) + offsetof(record, flag) + 1)

// clang-format off
#define HIT_REPORT_FIELDS(base)                                                                                        \
    {HIT_PART(base, hit_report, distance, number), .doc = "Metres from the start; 0 from inside a solid."},            \
    HIT_PLACE_FIELDS(base)

#define HIT_PLACE_FIELDS(base)                                                                                         \
    {HIT_PART(base, hit_report, point, vector), .doc = "The contact."},                                                \
    {HIT_PART(base, hit_report, normal, direction), .doc = "Unit length, facing the ray."},                            \
    {HIT_PART(base, hit_report, collider, integer), HIT_PART_GIVEN(base, hit_report, on_level),                        \
     .doc = "Its index, if the level was hit."},                                                                       \
    {HIT_PART(base, hit_report, entity, id), .optional = true, .doc = "If an entity was hit."},                        \
    {HIT_PART(base, hit_report, hitbox, integer), HIT_PART_GIVEN(base, hit_report, on_entity),                         \
     .doc = "Its index in the entity."},                                                                               \
    {HIT_PART(base, hit_report, hitbox_name, text), .optional = true, .doc = "The hitbox's `name`."},                  \
    {HIT_PART(base, hit_report, triangle, integer), HIT_PART_GIVEN(base, hit_report, on_mesh),                         \
     .doc = "Its index, if a mesh or a height field was hit."},                                                        \
    {HIT_PART(base, hit_report, material, text), .optional = true, .doc = "If what was hit has one."},                 \
    {HIT_PART(base, hit_report, name, text), .optional = true, .doc = "The collider's or entity's."}

#define HIT_DAMAGE_RESULT_FIELDS(base)                                                                                         \
    {HIT_PART(base, hit_damage_result, damage, number),                                                                        \
     .doc = "After any multiplier, and not capped by the health left; 0 where a rule protects the one struck."},       \
    {HIT_PART(base, hit_damage_result, health, number), HIT_PART_GIVEN(base, hit_damage_result, has_health), .doc = "What is left."}
// clang-format on
