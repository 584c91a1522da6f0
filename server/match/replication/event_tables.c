// What each event says.
#include "match/replication/events.h"

// A field with no doc is told of once, for all events.
// clang-format off
#define ADDRESS                                                                                                        \
    {HIT_FIELD(hit_event, world, text), .optional = true},                                                             \
    {HIT_FIELD(hit_event, tag, integer), HIT_GIVEN(hit_event, has_tag)},                                               \
    {HIT_FIELD(hit_event, serial, integer), HIT_GIVEN(hit_event, has_serial)}
#define HEAD {HIT_FIELD(hit_event, tick, amount)}, ADDRESS
#define HEAD_AT(when) {HIT_FIELD(hit_event, tick, number), .doc = (when)}, ADDRESS

#define CREDIT(record, member, type) HIT_PART(offsetof(record, credit), hit_credit, member, type)
#define SHOOTER(record)                                                                                                \
    {CREDIT(record, shooter, id), .optional = true, .doc = "Who fired."},                                              \
    {CREDIT(record, weapon, text), .optional = true, .doc = "Its name in the rules."}
#define PROJECTILE(record) {CREDIT(record, projectile, integer), .doc = "Its id."}

#define KIND(name, record, doc) const hit_event_kind hit_on_##name = {#name, {NULL, name##_fields, sizeof(record)}, doc}
// clang-format on

static const hit_field fired_fields[] = {
    HEAD,
    SHOOTER(hit_fired_event),
    {HIT_FIELD(hit_fired_event, origin, vector), .doc = "The muzzle."},
    {HIT_FIELD(hit_fired_event, directions, list), HIT_LIST_OF(direction), .doc = "Of each pellet, after spread."},
    {0},
};
KIND(fired, hit_fired_event,
     "A weapon went off. It goes to all who know the shooter. A tracer runs to its `hit`, or else to the weapon's "
     "range.");

#define LAUNCHED(member, type) HIT_FIELD(hit_launched_event, member, type)
static const hit_field launched_fields[] = {
    HEAD,
    PROJECTILE(hit_launched_event),
    SHOOTER(hit_launched_event),
    {LAUNCHED(from, vector), .doc = "Where it is at `tick`."},
    {LAUNCHED(to, vector), .doc = "Where it ends, or where its target is at launch."},
    {LAUNCHED(target, id), .optional = true, .doc = "Whom it is locked on."},
    {LAUNCHED(duration, number), .doc = "Seconds."},
    {LAUNCHED(arc, number), .doc = "Metres."},
    {LAUNCHED(bend, vector), .optional = true, .doc = "In the world's axes."},
    {LAUNCHED(velocity, vector), HIT_GIVEN(hit_launched_event, is_ballistic),
     .doc =
         "Of a ballistic flight. With `drag`, the fields above give only a curve through its start, middle and end."},
    {LAUNCHED(gravity, number), .optional = true, .doc = "Downward, in metres a second squared."},
    {LAUNCHED(drag, number), .optional = true, .doc = "It slows by this times its speed squared."},
    {LAUNCHED(bounces, flag), .optional = true, .doc = "It may be followed by `bounced`."},
    {0},
};
KIND(launched, hit_launched_event, "A projectile left. This is enough to draw its flight, up to any `bounced`.");

static const hit_field bounced_fields[] = {
    HEAD_AT("The moment of contact."),
    PROJECTILE(hit_bounced_event),
    {HIT_FIELD(hit_bounced_event, point, vector), .doc = "The contact."},
    {HIT_FIELD(hit_bounced_event, normal, direction), .doc = "Of the surface."},
    {HIT_FIELD(hit_bounced_event, velocity, vector), .doc = "With which it leaves. If that is zero, it rests there."},
    {HIT_FIELD(hit_bounced_event, position, vector), .doc = "Of its centre."},
    {0},
};
KIND(bounced, hit_bounced_event, "A projectile rebounded. It goes to all who were told of the projectile.");

static const hit_field hit_fields[] = {
    HEAD_AT("The moment of contact; for a rewound shot, the one that it saw."),
    {HIT_FIELD_AT("distance", hit_hit_event, strike.hit.distance, number), HIT_GIVEN(hit_hit_event, tells_distance),
     .doc = "Metres from the start. It is left out, with `shooter`, for a player who only sees the impact."},
    HIT_PLACE_FIELDS(offsetof(hit_hit_event, strike.hit)),
    HIT_DAMAGE_RESULT_FIELDS(offsetof(hit_hit_event, strike.dealt)),
    {CREDIT(hit_hit_event, projectile, integer), .optional = true, .doc = "If a projectile struck."},
    SHOOTER(hit_hit_event),
    {0},
};
KIND(hit, hit_hit_event, "A shot or projectile struck the level or an entity.");

#define ENTITY(what) \
    { HIT_FIELD(hit_entity_event, entity, id), .doc = (what) }

static const hit_field splash_fields[] = {
    HEAD_AT("The moment of the blast."), PROJECTILE(hit_entity_event),
    ENTITY("Whom it reached."),          HIT_DAMAGE_RESULT_FIELDS(offsetof(hit_entity_event, dealt)),
    SHOOTER(hit_entity_event),           {0},
};
KIND(splash, hit_entity_event, "A blast reached a body.");

static const hit_field expired_fields[] = {
    HEAD_AT("The moment of its end."),
    PROJECTILE(hit_expired_event),
    {HIT_FIELD(hit_expired_event, point, vector), .doc = "Where it ended."},
    {0},
};
KIND(expired, hit_expired_event, "A projectile ended without a hit.");

static const hit_field died_fields[] = {HEAD, ENTITY("Who died."), SHOOTER(hit_entity_event), {0}};
KIND(died, hit_entity_event, "An entity's health reached 0. It goes to everyone.");

static const hit_field respawned_fields[] = {HEAD, ENTITY("Who lives again."), {0}};
KIND(respawned, hit_entity_event, "A dead entity has health again. It goes to everyone.");

static const hit_field vanished_fields[] = {HEAD, ENTITY("Whom to stop drawing."), {0}};
KIND(vanished, hit_entity_event, "An entity has left this client's snapshots: it died, was removed, or is hidden.");

static const hit_field entered_fields[] = {
    HEAD,
    {HIT_FIELD(hit_trigger_event, trigger, id), .doc = "The entity with `trigger`."},
    {HIT_FIELD(hit_trigger_event, entity, id), .doc = "The body."},
    {0},
};
KIND(entered, hit_trigger_event, "To hosts: a living body has touched a trigger, if only between two ticks.");
const hit_event_kind hit_on_exited = {"exited",
                                      {NULL, entered_fields, sizeof(hit_trigger_event)},
                                      "To hosts: it no longer does, or one of the two has died or is gone."};

#define BOT \
    { HIT_FIELD(hit_steering_event, entity, id), .doc = "The steered entity." }

static const hit_field arrived_fields[] = {HEAD, BOT, {0}};
KIND(arrived, hit_steering_event, "To hosts and spectators: a steered entity has reached its target.");

static const hit_field stuck_fields[] = {
    HEAD,
    BOT,
    {HIT_FIELD(hit_steering_event, reason, text),
     .doc = "It is `\"blocked\"`, and goes on trying; or its `\"target\"` is dead or removed, and it halts."},
    {0},
};
KIND(stuck, hit_steering_event, "To hosts and spectators: a steered entity is getting nowhere.");

#define PROFILE(member, type) HIT_FIELD(hit_profile_event, member, type)
// clang-format off
#define IDENTITY                                                                                                       \
    {PROFILE(entity, id), .doc = "Its id."},                                                                           \
    {PROFILE(name, text), .optional = true, .doc = "A player's comes from its `hello`."},                              \
    {HIT_FIELD_AT("team", hit_profile_event, team.number, integer), HIT_GIVEN(hit_profile_event, team.given),          \
     .doc = "If it has one."}
// clang-format on

static const hit_field joined_fields[] = {
    HEAD,
    IDENTITY,
    {PROFILE(sub, text), .optional = true, .doc = "From its token; for hosts only."},
    {0},
};
KIND(joined, hit_profile_event, "A player came. Whoever joins a world gets one for every player there.");
const hit_event_kind hit_on_left = {"left",
                                    {NULL, joined_fields, sizeof(hit_profile_event)},
                                    "A player's entity is gone: its `linger` ran out, or a host removed it."};

static const hit_field appeared_fields[] = {
    HEAD,
    IDENTITY,
    {PROFILE(kind, text), .optional = true, .doc = "As a host set it."},
    {PROFILE(state, any), .optional = true, .doc = "As a host set it."},
    {PROFILE(stance, text), .optional = true, .doc = "A player's."},
    {PROFILE(model, text), .optional = true, .doc = "If it has one."},
    {PROFILE(hitboxes, list), HIT_HITBOXES, .optional = true,
     .doc = "Those that a host has put on that model, unposed."},
    {0},
};
KIND(appeared, hit_profile_event,
     "An entity has entered this client's snapshots. It is sent before the first of them.");
const hit_event_kind hit_on_changed = {"changed",
                                       {NULL, appeared_fields, sizeof(hit_profile_event)},
                                       "A field of `appeared` has changed. All of them are sent again."};

static const hit_field snapshot_fields[] = {
    HEAD,
    {HIT_FIELD(hit_snapshot_event, part, integer), HIT_GIVEN(hit_snapshot_event, is_split), .doc = "From 0."},
    {HIT_FIELD(hit_snapshot_event, parts, integer), HIT_GIVEN(hit_snapshot_event, is_split),
     .doc = "On ENet, if it takes more than one datagram. They may come in any order."},
    {HIT_FIELD(hit_snapshot_event, seq, integer), HIT_GIVEN(hit_snapshot_event, is_compact),
     .doc = "Of a [compact](compact-snapshots.md) one, which has `delta` in place of `animations` and `entities`."},
    {HIT_FIELD(hit_snapshot_event, base, integer), HIT_GIVEN(hit_snapshot_event, has_base),
     .doc = "The `seq` of the one that `delta` changes; absent if it starts from nothing."},
    {HIT_FIELD(hit_snapshot_event, delta, bytes), HIT_GIVEN(hit_snapshot_event, is_compact),
     .doc = "The rows that differ."},
    {HIT_FIELD(hit_snapshot_event, animations, any), .optional = true,
     .doc = "For those of `entities` that have any of them, rows of `[id, pitch, stance]`; then, with a clip, `since, "
            "clip, time, speed, loop`; and then, during a fade, `weight, fade` and the last clip's four. "
            "[Characters](characters.md#drawing-the-same-pose) says how to use them."},
    {HIT_FIELD(hit_snapshot_event, entities, any), HIT_GIVEN(hit_snapshot_event, is_plain),
     .doc = "Rows of `[id, x, y, z, qx, qy, qz, qw]`, in float32. For four snapshot intervals after an entity has "
            "jumped, a ninth element is its first tick at the new place: do not interpolate across that."},
    {0},
};
KIND(snapshot, hit_snapshot_event, "Every living entity that this client knows.");

static const char *const correction_reasons[] = {"speed", "wall", "placed", "gravity", NULL};
static const hit_field correction_fields[] = {
    HEAD,
    {HIT_FIELD(hit_correction_event, position, vector), .doc = "The player's feet are here now."},
    {HIT_FIELD(hit_correction_event, epoch, integer), .doc = "To send with later moves."},
    {HIT_FIELD(hit_correction_event, reason, choice), .choices = correction_reasons,
     .doc = "A player is placed on joining, on respawning, or by a host."},
    {HIT_FIELD(hit_correction_event, seq, integer), HIT_GIVEN(hit_correction_event, has_seq),
     .doc = "Of the last move that was taken."},
    {0},
};
KIND(correction, hit_correction_event, "To a player: a move was rejected, or the server has placed it.");

static const hit_field corrected_fields[] = {
    HEAD,
    {HIT_FIELD(hit_corrected_event, entity, id), .doc = "The player's."},
    {HIT_FIELD(hit_corrected_event, reason, choice), .choices = correction_reasons, .doc = "Never `\"placed\"`."},
    {HIT_FIELD(hit_corrected_event, claimed, vector), .doc = "Where it said that its feet were."},
    {0},
};
KIND(corrected, hit_corrected_event, "To hosts: a player's move has failed.");

static const hit_field heard_fields[] = {
    HEAD,
    {HIT_FIELD(hit_heard_event, sound, text), .doc = "A weapon's name, or `\"step\"`."},
    {HIT_FIELD(hit_heard_event, position, vector), .doc = "Within 2 m of its source."},
    {0},
};
KIND(heard, hit_heard_event, "To a player: an enemy that it does not know has made a sound within earshot.");

static const hit_field pushed_fields[] = {
    HEAD,
    {HIT_FIELD(hit_pushed_event, velocity, vector), .doc = "Metres a second, to add to its own."},
    {0},
};
KIND(pushed, hit_pushed_event, "To a player, after `player.push` or a weapon's `knockback`.");

#define SPEED(name) \
    { HIT_FIELD_AT(#name, hit_updated_event, speeds.name, number), .doc = "Metres a second." }
static const hit_field updated_fields[] = {
    HEAD,
    {HIT_FIELD(hit_updated_event, loadout, list), HIT_LIST_OF(text), .doc = "The weapons that it may fire."},
    SPEED(max_speed),
    SPEED(max_rise),
    SPEED(max_fall),
    {HIT_FIELD(hit_updated_event, gravity, number), .doc = "Metres a second squared."},
    {HIT_FIELD(hit_updated_event, stance, text), .doc = "The one that it is in."},
    {HIT_FIELD(hit_updated_event, ammo, dictionary), HIT_LIST_OF(rounds), .optional = true,
     .doc = "Its reserves, for the weapons that can run out."},
    {0},
};
KIND(updated, hit_updated_event, "To a player, after `player.update` and on resuming: its current settings.");

static const hit_field message_fields[] = {
    HEAD,
    {HIT_FIELD(hit_message_event, from, id), .optional = true, .doc = "The player who sent it; none for a host."},
    {HIT_FIELD(hit_message_event, data, any), .doc = "As it was sent."},
    {0},
};
KIND(message, hit_message_event, "What was given to `send`.");

static const hit_field detached_fields[] = {
    HEAD,
    {HIT_FIELD(hit_detached_event, reason, text),
     .doc =
         "The world was `\"destroyed\"`; or the player was `\"removed\"`, `\"kicked\"`, or `\"replaced\"` by a newer "
         "connection. After the last two, the connection closes."},
    {HIT_FIELD(hit_detached_event, message, text), .optional = true, .doc = "The `reason` given to `player.kick`."},
    {0},
};
KIND(detached, hit_detached_event, "This connection is no longer in the world, and did not ask for that.");

static const hit_field slipped_fields[] = {
    HEAD,
    {HIT_FIELD(hit_slipped_event, ticks, integer), .doc = "How many it has left out since it last said so."},
    {0},
};
KIND(slipped, hit_slipped_event,
     "To hosts: a real-time world cannot keep its rate, and has lost a quarter of a second or more. At most one a "
     "second.");

static const hit_field unrecorded_fields[] = {
    HEAD,
    {HIT_FIELD(hit_unrecorded_event, reason, text), .doc = "`\"disk\"` or `\"memory\"`."},
    {0},
};
KIND(unrecorded, hit_unrecorded_event,
     "To hosts: the world's [recording](forensics.md#recording) has stopped for good.");

static const hit_field error_fields[] = {
    ADDRESS,
    {HIT_FIELD(hit_error_event, method, text), .doc = "As it was sent."},
    {HIT_FIELD(hit_error_event, code, integer), .doc = "As in a response."},
    {HIT_FIELD(hit_error_event, message, text), .doc = "As in a response."},
    {0},
};
KIND(error, hit_error_event, "A notification from this client failed. It has no `tick`.");

const hit_event_kind *const hit_event_kinds[] = {
    &hit_on_fired,
    &hit_on_launched,
    &hit_on_bounced,
    &hit_on_hit,
    &hit_on_splash,
    &hit_on_expired,
    &hit_on_died,
    &hit_on_respawned,
    &hit_on_joined,
    &hit_on_left,
    &hit_on_snapshot,
    &hit_on_appeared,
    &hit_on_changed,
    &hit_on_vanished,
    &hit_on_entered,
    &hit_on_exited,
    &hit_on_arrived,
    &hit_on_stuck,
    &hit_on_correction,
    &hit_on_corrected,
    &hit_on_pushed,
    &hit_on_heard,
    &hit_on_updated,
    &hit_on_message,
    &hit_on_detached,
    &hit_on_slipped,
    &hit_on_unrecorded,
    &hit_on_error,
    NULL,
};
