// Shots as `shot.list` and `shot.explain` tell them.
#include "match/forensics/explanation.h"

static const char *const verdicts[] = {"hit", "protected", "blocked", "miss", "flying", NULL};
static const char *const causes[] = {"none", "wide", "obstacle", "range", "target", "cancelled", NULL};
static const char *const clamps[] = {"none", "max_rewind", "round_trip", "history", "future", "pair", NULL};
static const char *const protections[] = {"none", "teammate", "dead", "new_life", "removed", NULL};

// A summary starts an explanation, so its fields serve both.
#define SUMMARY(member, type) HIT_FIELD(hit_shot_summary, member, type)
// clang-format off
#define SUMMARY_FIELDS                                                                                                 \
    {SUMMARY(shot, integer), .doc = "Its number in the world, from 1."},                                               \
    {SUMMARY(tick, integer), .doc = "The latest when it was fired."},                                                  \
    {SUMMARY(shooter, id), .optional = true, .doc = "The entity that fired."},                                         \
    {SUMMARY(shooter_name, text), .optional = true, .doc = "Its `name`."},                                             \
    {SUMMARY(weapon, text), .doc = "Its name in the rules; or the method that was given `explain`."},                       \
    {SUMMARY(tag, integer), HIT_GIVEN(hit_shot_summary, has_tag), .doc = "The one that it was fired with."},           \
    {SUMMARY(projectile, integer), .optional = true, .doc = "For a weapon that flies."},                               \
    {SUMMARY(verdict, choice), .choices = verdicts,                                                                    \
     .doc = "It hit a body; reached one that a rule protects; was stopped on its way to one; missed; or has not ended."},\
    {SUMMARY(cause, choice), .choices = causes, .optional = true,                                                      \
     .doc = "Of a miss: it passed `entity`; was stopped, or ran out, before it; lost it as a target; or was cancelled."},\
    {SUMMARY(entity, id), .optional = true, .doc = "Whom the verdict is about; for a miss, whom it was aimed nearest."},\
    {SUMMARY(name, text), .optional = true, .doc = "That entity's."},                                                  \
    {SUMMARY(damage, number), .doc = "To others, in all."},                                                            \
    {SUMMARY(millimetres, number), HIT_GIVEN(hit_shot_summary, has_millimetres), .doc = "By how much it went wide."},  \
    {SUMMARY(clamp, choice), .choices = clamps, .doc = "Why the `at` used is not the one asked for."}

#define DAMAGE_RESULT_FIELDS(base)                                                                                             \
    HIT_DAMAGE_RESULT_FIELDS(base),                                                                                            \
    {HIT_PART(base, hit_damage_result, protection, choice), .choices = protections, .optional = true,                          \
     .doc = "Why it took no damage."}
// clang-format on

static const hit_field summary_fields[] = {SUMMARY_FIELDS, {0}};
const hit_table hit_shot_summary_table = {"shot's summary", summary_fields, sizeof(hit_shot_summary)};

static const hit_field ray_fields[] = {
    {HIT_FIELD(hit_shown_ray, origin, vector), .doc = "The muzzle."},
    {HIT_FIELD(hit_shown_ray, direction, direction), .doc = "After any spread."},
    {HIT_FIELD(hit_shown_ray, length, number), .doc = "Metres to where it stopped; for a projectile, the range."},
    {0},
};
static const hit_table ray_table = {"shot's ray", ray_fields, sizeof(hit_shown_ray)};

static const hit_field pose_fields[] = {
    {HIT_FIELD_AT("position", hit_shown_pose, pose.position, vector), .doc = "Of the entity."},
    {HIT_FIELD_AT("rotation", hit_shown_pose, pose.rotation, rotation), .doc = "Of the entity."},
    {HIT_FIELD(hit_shown_pose, hitboxes, list), HIT_HITBOXES, .doc = "In its own space."},
    {HIT_FIELD(hit_shown_pose, millimetres, number), HIT_GIVEN(hit_shown_pose, has_millimetres),
     .doc = "From the nearest ray, as far as that got; 0 if they touch. Not for a projectile."},
    {HIT_FIELD(hit_shown_pose, dead, flag), .optional = true, .doc = "Then nothing could hit it."},
    {0},
};
static const hit_table pose_table = {"sighting", pose_fields, sizeof(hit_shown_pose)};

#define POSE(member)                                                 \
    HIT_FIELD(hit_shown_body, member, record), .table = &pose_table, \
                                               HIT_PART_GIVEN(offsetof(hit_shown_body, member), hit_shown_pose, given)
static const hit_field body_fields[] = {
    {HIT_FIELD(hit_shown_body, entity, id), .doc = "Its id."},
    {HIT_FIELD(hit_shown_body, name, text), .optional = true, .doc = "Its `name`."},
    {POSE(rewound), .doc = "As the shot was judged. Each of these is left out if it was not there."},
    {POSE(present), .doc = "As the server had it when the shot came."},
    {POSE(asked), .doc = "At the `at` asked for, if that was clamped and the history had it."},
    {POSE(passing), .doc = "At a free projectile's closest approach; only for the body that it came nearest to."},
    {0},
};
static const hit_table body_table = {"bystander", body_fields, sizeof(hit_shown_body)};

static const hit_field logged_hit_fields[] = {
    HIT_REPORT_FIELDS(offsetof(hit_strike, hit)),
    DAMAGE_RESULT_FIELDS(offsetof(hit_strike, dealt)),
    {0},
};
static const hit_table logged_hit_table = {"explained hit", logged_hit_fields, sizeof(hit_strike)};

static const hit_field splash_fields[] = {
    {HIT_FIELD(hit_shown_splash, entity, id), .doc = "Whom it reached."},
    {HIT_FIELD(hit_shown_splash, name, text), .optional = true, .doc = "Its `name`."},
    DAMAGE_RESULT_FIELDS(offsetof(hit_shown_splash, dealt)),
    {0},
};
static const hit_table splash_table = {"explained splash", splash_fields, sizeof(hit_shown_splash)};

static const hit_field miss_fields[] = {
    {HIT_FIELD(hit_miss, entity, id), .doc = "Who was not hit."},
    {HIT_FIELD(hit_miss, name, text), .optional = true, .doc = "Its `name`."},
    {HIT_FIELD(hit_miss, hitbox, integer), .doc = "The index of the nearest."},
    {HIT_FIELD(hit_miss, hitbox_name, text), .optional = true, .doc = "That hitbox's `name`."},
    {HIT_FIELD(hit_miss, millimetres, number), .doc = "The gap, less the weapon's `radius`."},
    {HIT_FIELD(hit_miss, point, vector), .doc = "Where the shot's line is nearest to it, or deepest in it."},
    {HIT_FIELD(hit_miss, surface, vector), .doc = "The point of the hitbox that is nearest to that."},
    {HIT_FIELD(hit_miss, tick, number), .doc = "The moment."},
    {0},
};
static const hit_table miss_table = {"miss", miss_fields, sizeof(hit_miss)};

#define PART(member, type) HIT_FIELD(hit_explanation, member, type)
static const hit_field explanation_fields[] = {
    SUMMARY_FIELDS,
    {PART(text, text), .doc = "All this in a few sentences, for people. Its wording may change."},
    {PART(world, text), .doc = "Its name."},
    {PART(tick_rate, amount), .doc = "Ticks a second."},
    {PART(asked, at), HIT_GIVEN(hit_explanation, asked.given), .doc = "The `at` that the shot came with."},
    {PART(at, moment), HIT_GIVEN(hit_explanation, at.past), .doc = "The one used; without it, the present."},
    {PART(round_trip, number), HIT_GIVEN(hit_explanation, has_round_trip),
     .doc = "The shooter's, in seconds, with any `extra_round_trip`."},
    {PART(range, number), .doc = "The weapon's."},
    {PART(radius, number), .doc = "The weapon's."},
    {PART(rays, list), HIT_LIST_OF(record, .table = &ray_table), .doc = "One a pellet; for a projectile, its aim."},
    {PART(path, list), HIT_LIST_OF(vector), .optional = true, .doc = "A projectile's so far, at even steps of time."},
    {PART(ended, number), HIT_GIVEN(hit_explanation, has_ended), .doc = "The tick at which a projectile did."},
    {PART(hits, list), HIT_LIST_OF(record, .table = &logged_hit_table), .doc = "All that it struck, whatever fog hid."},
    {PART(splashes, list), HIT_LIST_OF(record, .table = &splash_table), .optional = true, .doc = "Of its blast."},
    {PART(nearest_miss, record), .table = &miss_table, HIT_GIVEN(hit_explanation, nearest_miss.given),
     .doc = "Of the bodies ahead that it did not hit, the one that it was aimed nearest to."},
    {PART(blocked, record), .table = &miss_table, HIT_GIVEN(hit_explanation, blocked.given),
     .doc = "The first body that a ray would have gone on to hit, but for `obstacle`."},
    {PART(obstacle, record), .table = &hit_report_table, HIT_GIVEN(hit_explanation, has_obstacle),
     .doc = "What stood in the way of `blocked`; or for a miss, what it hit instead."},
    {PART(bodies, list), HIT_LIST_OF(record, .table = &body_table),
     .doc = "The 8 nearest of those within 2 m of its line, or up to 32 m if none ahead is nearer, and the one that a "
            "projectile passed."},
    {0},
};
const hit_table hit_explanation_table = {NULL, explanation_fields, sizeof(hit_explanation)};
