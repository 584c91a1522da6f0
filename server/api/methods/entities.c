#include "api/game_data.h"
#include "api/methods/entity_reports.h"
#include "api/methods/skeletons/bones.h"
#include "api/methods/skeletons/models.h"
#include "match/updates.h"
#include "match/weapons/damage.h"

#define ACTOR(member, type) HIT_FIELD(hit_actor_def, member, type)
// clang-format off
#define OPTIONAL_FIELDS                                                                                                \
    {ACTOR(name, text), .optional = true, .doc = "Comes back in hits."},                                               \
    {HIT_FIELD_AT("rotation", hit_actor_def, pose.rotation, rotation), HIT_GIVEN(hit_actor_def, has_rotation),         \
     .doc = "With no rotation it faces +Z."},                                                                                 \
    {ACTOR(layers, layers), HIT_GIVEN(hit_actor_def, has_layers), .doc = "2 (a body) for a new entity, if left out."},\
    {HIT_FIELD_AT("team", hit_actor_def, team.number, integer), HIT_GIVEN(hit_actor_def, team.given),                  \
     .doc = "Without one, it is everyone's enemy."},                                                                   \
    {ACTOR(health, number), HIT_GIVEN(hit_actor_def, has_health), .range = {0, HIT_MAX_AMOUNT},                        \
     .doc = "Without it, it cannot be hurt. At 0 it is dead, until it is given more."},                                \
    {ACTOR(trigger, flag), HIT_GIVEN(hit_actor_def, has_trigger),                                                      \
     .doc = "Bodies cause `entered` and `exited`. A new trigger is on no layer, unless `layers` is given."},           \
    {ACTOR(kind, text), .optional = true, .doc = "What clients should draw; sent in `appeared`."},                     \
    {ACTOR(state, data), .optional = true, .range = {0, HIT_MAX_STATE},                                                \
     .doc = "Game data, sent in `appeared` and `changed`."}
// clang-format on
#define POSITION HIT_FIELD_AT("position", hit_actor_def, pose.position, vector), HIT_GIVEN(hit_actor_def, has_position)

typedef struct id_record {
    int32_t id;
} id_record;

static const hit_field id_table[] = {{HIT_FIELD(id_record, id, id), .required = true, .doc = "The entity's."}, {0}};

#define PLAY(member, type) HIT_FIELD(hit_clip_request, member, type)
static const hit_field animation_fields[] = {
    {PLAY(clip, text), .required = true, .doc = "The name of one of the model's."},
    {PLAY(time, number), .range = {-HIT_LONGEST_CLIP, HIT_MAX_SECONDS}, .doc = "Seconds into it at the next tick."},
    {PLAY(speed, number), .range = {-1000, 1000}, .doc = "Seconds of it that play in a second."},
    {PLAY(loop, flag), .doc = "If not, it holds its last pose."},
    {PLAY(fade, number), .range = {0, HIT_LONGEST_CLIP},
     .doc = "Seconds of cross-fade from the last clip, which runs on."},
    {0},
};
static const hit_table animation_table = {"animation", animation_fields, sizeof(hit_clip_request),
                                          &(const hit_clip_request){.speed = 1, .loop = true}};
#define ANIMATION \
    { ACTOR(animation, record), .table = &animation_table, .optional = true, .doc = "Plays a clip of its model." }

static bool check_spawn(void *record, hit_error *error) {
    const hit_actor_def *def = record;
    return def->hitboxes.items || def->model_name || hit_fail(error, HIT_INVALID, ".hitboxes: is required");
}

static const hit_field spawn_table[] = {
    {ACTOR(id, id), .optional = true, .range = {1, HIT_FIRST_SERVER_ID - 1},
     .doc = "409 if it is in use. If left out, the server picks one above these."},
    {POSITION, .required = true, .doc = "Where the entity's origin is."},
    {ACTOR(hitboxes, list), HIT_HITBOXES, .optional = true,
     .doc = "In its own space. Required, unless its model has some."},
    {HIT_FIELD_AT("model", hit_actor_def, model_name, text), .optional = true, .range = {1, HIT_MAX_NAME},
     .doc = "A rigged glTF's bare name in `--levels`. A world reads each file once."},
    ANIMATION,
    OPTIONAL_FIELDS,
    {0},
};

static bool update(hit_call *call, void *fields) {
    const hit_actor_def *def = fields;
    int32_t slot = hit_call_slot(call, def->id, "id");
    return slot != HIT_NO_SLOT && hit_actor_update(call->match, slot, def, call->error);
}

static const hit_field update_table[] = {
    {ACTOR(id, id), .required = true, .doc = "The entity's."},
    {POSITION, .doc = "A player gets a `correction`."},
    {ACTOR(hitboxes, list), HIT_HITBOXES, .optional = true,
     .doc = "Interpolated from the last tick's, if those have the same shapes in the same order."},
    OPTIONAL_FIELDS,
    ANIMATION,
    {ACTOR(teleport, flag), .doc = "The move is not interpolated, for `at` or for projectiles."},
    {0},
};

typedef struct pose_row {
    hit_vec3 position;
    float rotation[4]; // as the world keeps it
    int32_t id;
    bool has_rotation;
} pose_row;

static bool read_pose(hit_reader *reader, const hit_field *field, void *value) {
    pose_row *row = value;
    hit_value array = hit_reader_next(reader);
    if (array.kind != HIT_VALUE_ARRAY || (array.size != 4 && array.size != 8)) {
        return hit_fail(reader->error, HIT_INVALID, ": must be [id, x, y, z] or [id, x, y, z, qx, qy, qz, qw]");
    }
    if (!hit_type_id.read(reader, field, &row->id)) return hit_fail_within(reader->error, ": its id");
    double xyz[3];
    if (!hit_read_components(reader, 3, HIT_EXTENT, xyz)) return false;
    row->position = hit_vec(xyz[0], xyz[1], xyz[2]);
    row->has_rotation = array.size == 8;
    if (!row->has_rotation) return true;
    double q[4];
    if (!hit_read_unit(reader, 4, q)) return hit_fail_within(reader->error, ": its rotation");
    for (int i = 0; i < 4; i++) row->rotation[i] = (float)q[i];
    return true;
}

static const hit_type hit_type_pose = {"[id, x, y, z] or [id, x, y, z, qx, qy, qz, qw]", sizeof(pose_row), read_pose};

typedef struct move_fields {
    hit_list poses;
    bool teleport;
} move_fields;

typedef struct move_result {
    hit_list missing;
} move_result;

static bool move(hit_call *call, void *fields) {
    const hit_list *poses = &((const move_fields *)fields)->poses;
    int32_t *missing = hit_arena_take(call->scratch, poses->count, sizeof *missing);
    if (!missing) return hit_fail_no_memory(call->error);
    size_t count = 0;
    for (size_t i = 0; i < poses->count; i++) {
        const pose_row *row = (const pose_row *)poses->items + i;
        int32_t slot = hit_entity_find(call->match->world, row->id);
        if (slot == HIT_NO_SLOT) {
            missing[count++] = row->id;
        } else {
            const float *q = row->rotation;
            hit_actor_place(call->match, slot, row->position,
                            row->has_rotation ? &(hit_quat){q[0], q[1], q[2], q[3]} : NULL);
            if (((const move_fields *)fields)->teleport) hit_actor_teleport(call->match, slot);
        }
    }
    ((move_result *)call->result)->missing = (hit_list){missing, count};
    return true;
}

static const hit_field move_table[] = {
    {HIT_FIELD(move_fields, poses, list), HIT_LIST_OF(pose), .required = true, .range = {0, HIT_MAX_POSES},
     .doc = "A row with no rotation keeps the one that the entity has."},
    {HIT_FIELD(move_fields, teleport, flag), .doc = "These moves are not interpolated, for `at` or for projectiles."},
    {0},
};
static const hit_field moved_table[] = {
    {HIT_FIELD(move_result, missing, list), HIT_LIST_OF(id), .doc = "Unknown ids, which were skipped."},
    {0},
};

static bool remove_entity(hit_call *call, void *fields) {
    int32_t slot = hit_call_slot(call, ((const id_record *)fields)->id, "id");
    if (slot == HIT_NO_SLOT) return false;
    hit_player *player = hit_actor_in(call->match, slot)->player;
    if (!player) {
        hit_actor_remove(call->match, slot);
        return true;
    }
    if (player->member) hit_room_expel(player->member, "removed", NULL);
    hit_player_remove(call->match, player);
    return true;
}

typedef struct damage_fields {
    int32_t id, shooter;
    double damage;
    const char *weapon;
    hit_tag tag;
} damage_fields;

static bool damage(hit_call *call, void *given) {
    const damage_fields *fields = given;
    hit_match *match = call->match;
    hit_call_tag(call, fields->tag);
    int32_t slot = hit_call_slot(call, fields->id, "id"), shooter = HIT_NO_SLOT;
    if (slot == HIT_NO_SLOT) return false;
    if (fields->shooter && (shooter = hit_call_slot(call, fields->shooter, "shooter")) == HIT_NO_SLOT) return false;
    hit_entity entity = hit_entity_in(match->world, slot);
    if (entity.dead) return hit_fail(call->error, HIT_CONFLICT, "dead: entity %d is dead already", fields->id);

    hit_attack attack = hit_attack_by(match, shooter, fields->weapon);
    attack.is_direct = true;
    hit_contact contact = {0, hit_entity_center(&entity, 0), hit_vec(0, 1, 0), -1, 0, entity.body, entity.life};
    *(hit_damage_result *)call->result =
        hit_attack_strike(match, &attack, &contact, fields->damage, (double)match->tick).dealt;
    return true;
}

static const hit_field damage_table[] = {
    {HIT_FIELD(damage_fields, id, id), .required = true, .doc = "409 if it is dead."},
    {HIT_FIELD(damage_fields, damage, number), .required = true, .range = {0, HIT_MAX_AMOUNT},
     .doc = "No multiplier applies."},
    {HIT_FIELD(damage_fields, shooter, id), .optional = true, .doc = "Who gets the credit; `friendly_fire` applies."},
    {HIT_FIELD(damage_fields, weapon, text), .optional = true, .doc = "Any name, for the events."},
    HIT_TAG_FIELD(damage_fields),
    {0},
};
static const hit_field damage_result_table[] = {HIT_DAMAGE_RESULT_FIELDS(0), {0}};

typedef struct heal_fields {
    int32_t id;
    double amount, max;
    bool has_max;
} heal_fields;

typedef struct heal_result {
    double health;
} heal_result;

static bool heal(hit_call *call, void *given) {
    const heal_fields *fields = given;
    int32_t slot = hit_call_slot(call, fields->id, "id");
    if (slot == HIT_NO_SLOT) return false;
    hit_actor *actor = hit_actor_in(call->match, slot);
    if (!actor->has_health) return hit_fail(call->error, HIT_CONFLICT, "id: entity %d has no health", fields->id);
    if (actor->health == 0) return hit_fail(call->error, HIT_CONFLICT, "dead: entity %d is dead", fields->id);
    actor->health =
        hit_max(actor->health, hit_min(actor->health + fields->amount, fields->has_max ? fields->max : HIT_MAX_AMOUNT));
    ((heal_result *)call->result)->health = actor->health;
    return true;
}

static const hit_field heal_table[] = {
    {HIT_FIELD(heal_fields, id, id), .required = true, .doc = "409 if it is dead, or has no health."},
    {HIT_FIELD(heal_fields, amount, number), .required = true, .range = {0, HIT_MAX_AMOUNT}, .doc = "To add."},
    {HIT_FIELD(heal_fields, max, number), HIT_GIVEN(heal_fields, has_max), .range = {0, HIT_MAX_AMOUNT},
     .doc = "It is healed no higher. Health that is higher already stays."},
    {0},
};
static const hit_field healed_table[] = {{HIT_FIELD(heal_result, health, number), .doc = "What it now has."}, {0}};

const hit_method hit_entity_methods[] = {
    {"entity.spawn", HIT_FOR_HOSTS, HIT_IN_WORLD | HIT_LOADS, hit_spawn_entity,
     HIT_TABLE(spawn_table, hit_actor_def, &(const hit_actor_def){.layers = HIT_LAYER_BODY, .pose.rotation.w = 1},
               check_spawn),
     HIT_TABLE(id_table, id_record), "Adds an entity. An id that is used again is a new entity."},
    {"entity.move", HIT_FOR_HOSTS, HIT_IN_WORLD | HIT_BRIEF, move, HIT_TABLE(move_table, move_fields),
     HIT_TABLE(moved_table, move_result), "Moves many entities at once."},
    {"entity.pose", HIT_FOR_HOSTS, HIT_IN_WORLD, hit_pose_entities, &hit_pose_table,
     HIT_TABLE(moved_table, move_result),
     "Sets the bones of many entities at once, for an engine that animates. Ticks record and interpolate them."},
    {"entity.update", HIT_FOR_HOSTS, HIT_IN_WORLD, update, HIT_TABLE(update_table, hit_actor_def), NULL,
     "Changes what is given, and keeps the rest."},
    {"entity.remove", HIT_FOR_HOSTS, HIT_IN_WORLD, remove_entity, HIT_TABLE(id_table, id_record), NULL,
     "Removes an entity. If it is a player's, that player gets `detached`, and may join again."},
    {"entity.get", HIT_FOR_TRUSTED, HIT_QUERY | HIT_BRIEF, hit_get_entity, &hit_get_entity_table, &hit_entity_table,
     "One entity, now or in the past."},
    {"entity.list", HIT_FOR_TRUSTED, HIT_QUERY, hit_list_entities, &hit_list_entities_table, &hit_entity_list_table,
     "Every entity, or those of one name."},
    {"model.get", HIT_FOR_ALL, HIT_QUERY | HIT_COSTLY, hit_get_model, &hit_get_model_table, &hit_model_table,
     "A model that the world uses, for a client that poses hitboxes and has no copy of the file."},
    {"entity.damage", HIT_FOR_HOSTS, HIT_IN_WORLD | HIT_BRIEF, damage, HIT_TABLE(damage_table, damage_fields),
     HIT_TABLE(damage_result_table, hit_damage_result),
     "Hurts an entity, as by a fall or a trap. It causes a `hit` at the first hitbox's centre, and any `died`."},
    {"entity.heal", HIT_FOR_HOSTS, HIT_IN_WORLD | HIT_BRIEF, heal, HIT_TABLE(heal_table, heal_fields),
     HIT_TABLE(healed_table, heal_result),
     "Adds to an entity's health, so that no hit between a read and a write is lost."},
    {0},
};
