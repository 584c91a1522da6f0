#include "schema/level_map.h"

#include "protocol/pack.h"
#include "schema/level_arrays.h"
#include "world/entity.h"

// A bone of a model, or else of those that a host gives.
typedef struct bone_field {
    const char *name;
    int32_t index;
} bone_field;

// A collider or hitbox as its map has it: every shape's fields side by side.
typedef struct shape_fields {
    int shape;
    hit_vec3 center, a, b, size;
    hit_quat rotation;
    double radius, bottom, top, multiplier, scale, spacing, height;
    hit_vec3 position, origin;
    int64_t columns, rows;
    hit_bytes heights;
    hit_list holes;
    const char *of;
    hit_list points, vertices, indices, materials;
    const char *name, *material;
    uint32_t layers;
    bone_field bone;
    bool has_bone, has_layers;
} shape_fields;

static hit_shape shape_from(const shape_fields *fields) {
    hit_shape shape = {.kind = (hit_shape_kind)fields->shape};
    switch (shape.kind) {
    case HIT_SPHERE: shape.sphere = (hit_sphere){fields->center, fields->radius}; break;
    case HIT_CAPSULE: shape.capsule = (hit_capsule){fields->a, fields->b, fields->radius}; break;
    case HIT_BOX: shape.box = (hit_box){fields->center, fields->size, fields->rotation}; break;
    case HIT_PRISM:
        shape.prism = (hit_prism){fields->points.items, fields->points.count, fields->bottom, fields->top};
        break;
    case HIT_MESH:
    case HIT_HULL:
        shape.mesh =
            (hit_mesh){fields->vertices.items, fields->indices.items, fields->vertices.count, fields->indices.count};
        break;
    case HIT_INSTANCE:
        shape.instance = (hit_instance){fields->of, NULL, {fields->position, fields->rotation}, fields->scale};
        break;
    case HIT_HEIGHTFIELD:
        shape.field = (hit_heightfield){(const uint8_t *)fields->heights.bytes,
                                        fields->holes.items,
                                        NULL,
                                        (uint32_t)fields->columns,
                                        (uint32_t)fields->rows,
                                        (uint32_t)fields->holes.count,
                                        fields->origin,
                                        fields->spacing,
                                        fields->height};
        break;
    }
    return shape;
}

static shape_fields fields_from(const hit_shape *shape, const char *name) {
    shape_fields fields = {.shape = (int)shape->kind, .name = name};
    switch (shape->kind) {
    case HIT_SPHERE:
        fields.center = shape->sphere.center;
        fields.radius = shape->sphere.radius;
        break;
    case HIT_CAPSULE:
        fields.a = shape->capsule.a;
        fields.b = shape->capsule.b;
        fields.radius = shape->capsule.radius;
        break;
    case HIT_BOX:
        fields.center = shape->box.center;
        fields.size = shape->box.size;
        fields.rotation = shape->box.rotation;
        break;
    case HIT_PRISM:
        fields.points = (hit_list){shape->prism.points, shape->prism.point_count};
        fields.bottom = shape->prism.bottom;
        fields.top = shape->prism.top;
        break;
    case HIT_MESH:
    case HIT_HULL:
        fields.vertices = (hit_list){shape->mesh.vertices, shape->mesh.vertex_count};
        fields.indices = (hit_list){shape->mesh.indices, shape->mesh.triangle_count};
        break;
    case HIT_INSTANCE:
        fields.of = shape->instance.of;
        fields.position = shape->instance.pose.position;
        fields.rotation = shape->instance.pose.rotation;
        fields.scale = shape->instance.scale;
        break;
    case HIT_HEIGHTFIELD:
        fields.columns = shape->field.columns;
        fields.rows = shape->field.rows;
        fields.heights =
            (hit_bytes){(const char *)shape->field.heights, (size_t)(fields.columns * fields.rows) * sizeof(uint16_t)};
        fields.holes = (hit_list){shape->field.holes, shape->field.hole_count};
        fields.origin = shape->field.origin;
        fields.spacing = shape->field.spacing;
        fields.height = shape->field.height;
        break;
    }
    return fields;
}

static bool read_size(hit_reader *reader, const hit_field *field, void *value) {
    hit_vec3 *size = value;
    if (!hit_type_vector.read(reader, field, value)) return false;
    return (size->x > 0 && size->y > 0 && size->z > 0) ||
           hit_fail(reader->error, HIT_INVALID, ": each edge must be longer than 0");
}

static void write_size(hit_buffer *out, const hit_field *field, const void *value) {
    hit_type_vector.write(out, field, value);
}

static bool read_bone(hit_reader *reader, const hit_field *field, void *value) {
    static const hit_field name = {.range = {1, HIT_MAX_NAME}};
    bone_field *bone = value;
    return hit_reader_peek(*reader).kind == HIT_VALUE_STRING ? hit_type_text.read(reader, &name, (void *)&bone->name)
                                                             : hit_type_id.read(reader, field, &bone->index);
}

static void write_bone(hit_buffer *out, const hit_field *field, const void *value) {
    (void)field;
    const bone_field *bone = value;
    if (bone->name) {
        hit_pack_text(out, bone->name);
    } else {
        hit_pack_int(out, bone->index);
    }
}

static const hit_type hit_type_bone = {"index or text", sizeof(bone_field), read_bone, write_bone};
static const hit_type hit_type_size = {"vector", sizeof(hit_vec3), read_size, write_size};

enum {
    SPHERE = 1 << HIT_SPHERE,
    CAPSULE = 1 << HIT_CAPSULE,
    BOX = 1 << HIT_BOX,
    PRISM = 1 << HIT_PRISM,
    INSTANCE = 1 << HIT_INSTANCE,
    HEIGHTFIELD = 1 << HIT_HEIGHTFIELD,
    TRIANGLES = 1 << HIT_MESH | 1 << HIT_HULL,
};

#define FIELD(member, type) HIT_FIELD(shape_fields, member, type)
// clang-format off
#define SOLID_FIELDS                                                                                                   \
    {FIELD(center, vector), .kinds = SPHERE | BOX, .doc = "Its middle."},                                              \
    {FIELD(a, vector), .kinds = CAPSULE, .required = true, .doc = "The centre of one end."},                           \
    {FIELD(b, vector), .kinds = CAPSULE, .required = true, .doc = "The centre of the other."},                         \
    {FIELD(radius, number), .kinds = SPHERE | CAPSULE, .required = true, .range = {HIT_TINY, HIT_EXTENT},              \
     .doc = "Metres."},                                                                                                \
    {FIELD(size, size), .kinds = BOX, .required = true, .doc = "Full edge lengths."},                                  \
    {FIELD(rotation, rotation), .kinds = BOX | INSTANCE, .doc = "About a box's middle, or an instance's `position`."}
#define INSTANCE_FIELDS                                                                                                \
    {FIELD(of, text), .kinds = INSTANCE, .required = true, .doc = "One of the level's `shapes`."},                     \
    {FIELD(position, vector), .kinds = INSTANCE, .doc = "Where that shape's origin goes."},                            \
    {FIELD(scale, number), .kinds = INSTANCE, .range = {0.001, 1000}, .doc = "The same along every axis."}
#define POLYHEDRON_FIELDS                                                                                              \
    {FIELD(points, list), HIT_LIST_OF(point), .kinds = PRISM, .required = true, .range = {3, HIT_MAX_PRISM_POINTS},    \
     .doc = "A simple polygon, in either winding."},                                                                   \
    {FIELD(bottom, number), .kinds = PRISM, .required = true, .range = {-HIT_EXTENT, HIT_EXTENT}, .doc = "A height."}, \
    {FIELD(top, number), .kinds = PRISM, .required = true, .range = {-HIT_EXTENT, HIT_EXTENT},                         \
     .doc = "Above `bottom`."},                                                                                        \
    {FIELD(vertices, vertices), .kinds = TRIANGLES, .required = true, .doc = "Three numbers each."},                   \
    {FIELD(indices, indices), .kinds = TRIANGLES, .required = true, .doc = "Three to a triangle, counted from 0."}
// clang-format on

static const shape_fields shape_defaults = {
    .rotation = {.w = 1}, .multiplier = 1, .scale = 1, .layers = HIT_COLLIDER_LAYERS};
static const char *const solid_shapes[] = {"sphere", "capsule", "box", NULL};

#define MATERIAL \
    { FIELD(material, text), .optional = true, .doc = "Comes back in hits, and names one of the rules' `materials`." }

static const hit_field run_fields[] = {
    {HIT_FIELD(hit_material_run, from, integer), .required = true, .range = {0, UINT32_MAX},
     .doc = "The first triangle."},
    {HIT_FIELD(hit_material_run, material, text), .optional = true, .doc = "Up to the next run."},
    {0},
};
static const hit_table run_table = {"material run", run_fields, sizeof(hit_material_run)};

#define MATERIALS                                                                      \
    {                                                                                  \
        FIELD(materials, list), HIT_LIST_OF(record, .table = &run_table),              \
            .kinds = 1 << HIT_MESH, .optional = true, .range = {0, HIT_MAX_COLLIDERS}, \
            .doc = "For a mesh of several, in the order of its triangles."             \
    }

static const hit_field collider_fields[] = {
    {FIELD(shape, choice), .choices = hit_shape_names, .required = true,
     .doc =
         "A mesh and a height field are two-sided surfaces, and the rest are solid. A hull is a closed convex mesh."},
    SOLID_FIELDS,
    POLYHEDRON_FIELDS,
    INSTANCE_FIELDS,
    {FIELD(heights, heights), .kinds = HEIGHTFIELD, .required = true,
     .doc = "Row by row: little-endian uint16, or integers from 0 to 65535."},
    {FIELD(columns, integer), .kinds = HEIGHTFIELD, .required = true, .range = {2, HIT_EXTENT},
     .doc = "Samples along X."},
    {FIELD(rows, integer), .kinds = HEIGHTFIELD, .required = true, .range = {2, HIT_EXTENT}, .doc = "Samples along Z."},
    {FIELD(origin, vector), .kinds = HEIGHTFIELD, .doc = "Where the first sample lies if it is 0."},
    {FIELD(spacing, number), .kinds = HEIGHTFIELD, .required = true, .range = {0.001, HIT_EXTENT},
     .doc = "Metres between samples."},
    {FIELD(height, number), .kinds = HEIGHTFIELD, .required = true, .range = {0, HIT_EXTENT},
     .doc = "Metres that a sample of 65535 lies above one of 0."},
    {FIELD(holes, holes), .kinds = HEIGHTFIELD, .optional = true, .range = {0, HIT_MAX_HOLES},
     .doc = "Squares that are left out: each `[column, row]`, or its number `row · (columns − 1) + column`."},
    {FIELD(name, text), .optional = true, .doc = "Comes back in hits."},
    {FIELD(layers, layers), .doc = "What it blocks."},
    MATERIAL,
    MATERIALS,
    {0},
};

static const hit_field shared_fields[] = {
    {FIELD(shape, choice), .choices = hit_shape_names, .required = true,
     .doc = "Any but an instance or a height field."},
    SOLID_FIELDS,
    POLYHEDRON_FIELDS,
    MATERIAL,
    MATERIALS,
    {0},
};

static const hit_field hitbox_fields[] = {
    {FIELD(shape, choice), .choices = hit_shape_names, .required = true,
     .excluded = 1 << HIT_PRISM | 1 << HIT_MESH | 1 << HIT_HULL | 1 << HIT_HEIGHTFIELD,
     .doc = "In the entity's own space. For a prism, mesh or hull, use an instance of it."},
    SOLID_FIELDS,
    INSTANCE_FIELDS,
    {FIELD(name, text), .optional = true, .doc = "Comes back in hits as `hitbox_name`."},
    {FIELD(multiplier, number), .range = {0, HIT_MAX_AMOUNT}, .doc = "Scales the damage of a hit here."},
    {FIELD(bone, bone), HIT_GIVEN(shape_fields, has_bone), .range = {0, HIT_MAX_GIVEN_BONES - 1},
     .doc = "It is then in this bone's space: an index into the bones of `entity.pose`, or a node of the `model`."},
    {FIELD(layers, layers), HIT_GIVEN(shape_fields, has_layers), .doc = "In place of the entity's."},
    MATERIAL,
    {0},
};

// Turns its holes into squares' numbers, where they lie.
static bool check_field(const shape_fields *fields, hit_error *error) {
    if (fields->heights.size != (size_t)(fields->columns * fields->rows) * sizeof(uint16_t)) {
        return hit_fail(error, HIT_INVALID, ".heights: has %g samples, and %lld columns by %lld rows take %lld",
                        (double)fields->heights.size / 2, (long long)fields->columns, (long long)fields->rows,
                        (long long)fields->columns * fields->rows);
    }
    for (size_t i = 0; i < fields->holes.count; i++) {
        hit_given_square given = ((const hit_given_square *)fields->holes.items)[i];
        int64_t across = fields->columns - 1, square = given.row < 0 ? given.column : given.row * across + given.column;
        if (square >= across * (fields->rows - 1) || (given.row >= 0 && given.column >= across))
            return hit_fail(error, HIT_INVALID, ".holes[%zu]: is no square of the field", i);
        memcpy((char *)fields->holes.items + i * sizeof(uint32_t), &(uint32_t){(uint32_t)square}, sizeof(uint32_t));
    }
    return true;
}

static bool check_collider(void *record, hit_error *error) {
    const shape_fields *fields = record;
    if (fields->shape == HIT_HEIGHTFIELD && fields->columns > 0) return check_field(fields, error);
    const hit_material_run *runs = fields->materials.items;
    for (size_t i = 0; i < fields->materials.count; i++) {
        if ((size_t)runs[i].from >= fields->indices.count || (i > 0 && runs[i].from <= runs[i - 1].from))
            return hit_fail(error, HIT_INVALID, ".materials[%zu].from: must be a triangle after the last run's", i);
    }
    if (fields->shape != HIT_PRISM || fields->top > fields->bottom) return true;
    return hit_fail(error, HIT_INVALID, ".top: must be above bottom");
}

static const hit_table collider_table = {"collider", collider_fields, sizeof(shape_fields), &shape_defaults,
                                         check_collider};
static const hit_table hitbox_table = {"hitbox", hitbox_fields, sizeof(shape_fields), &shape_defaults};
static const hit_table shared_table = {"shared shape", shared_fields, sizeof(shape_fields), &shape_defaults,
                                       check_collider};

static bool read_collider(hit_reader *reader, const hit_field *field, void *value) {
    shape_fields fields;
    if (!hit_read_record(reader, field->table, &fields)) return false;
    *(hit_collider *)value =
        (hit_collider){shape_from(&fields),    fields.name,           fields.layers, fields.material,
                       fields.materials.items, fields.materials.count};
    return true;
}

static void write_collider(hit_buffer *out, const hit_field *field, const void *value) {
    const hit_collider *collider = value;
    shape_fields fields = fields_from(&collider->shape, collider->name);
    fields.layers = collider->layers;
    fields.material = collider->material;
    fields.materials = (hit_list){collider->runs, collider->run_count};
    hit_write_fields(out, field->table, &fields);
}

static bool read_shared(hit_reader *reader, const hit_field *field, void *value) {
    return read_collider(reader, field, &((hit_named_shape *)value)->collider);
}

static void write_shared(hit_buffer *out, const hit_field *field, const void *value) {
    write_collider(out, field, &((const hit_named_shape *)value)->collider);
}

static bool read_hitbox(hit_reader *reader, const hit_field *field, void *value) {
    shape_fields fields;
    if (!hit_read_record(reader, field->table, &fields)) return false;
    *(hit_hitbox *)value = (hit_hitbox){shape_from(&fields),
                                        fields.name,
                                        fields.multiplier,
                                        .material = fields.material,
                                        .bone_name = fields.bone.name,
                                        .bone = fields.bone.index,
                                        .layers = fields.layers,
                                        .has_bone = fields.has_bone && !fields.bone.name,
                                        .has_layers = fields.has_layers};
    return true;
}

static void write_hitbox(hit_buffer *out, const hit_field *field, const void *value) {
    const hit_hitbox *hitbox = value;
    shape_fields fields = fields_from(&hitbox->shape, hitbox->name);
    fields.multiplier = hitbox->multiplier;
    fields.bone = (bone_field){hitbox->bone_name, hitbox->bone};
    fields.has_bone = hit_hitbox_is_on_bone(hitbox);
    fields.layers = hitbox->layers;
    fields.has_layers = hitbox->has_layers;
    fields.material = hitbox->material;
    hit_write_fields(out, field->table, &fields);
}

static const hit_field solid_fields[] = {
    {FIELD(shape, choice), .choices = solid_shapes, .required = true, .doc = "In the world's space."},
    SOLID_FIELDS,
    {0},
};
const hit_table hit_solid_table = {"shape", solid_fields, sizeof(shape_fields), &shape_defaults};

static bool read_solid(hit_reader *reader, const hit_field *field, void *value) {
    shape_fields fields;
    if (!hit_read_record(reader, field->table, &fields)) return false;
    *(hit_shape *)value = shape_from(&fields);
    return true;
}

const hit_type hit_type_solid = {"map", sizeof(hit_shape), read_solid};
static const hit_type hit_type_collider = {"map", sizeof(hit_collider), read_collider, write_collider};
static const hit_type hit_type_shared = {"map", sizeof(hit_named_shape), read_shared, write_shared};
static const hit_type hit_type_hitbox = {"map", sizeof(hit_hitbox), read_hitbox, write_hitbox};

const hit_field hit_hitbox_item = {.type = &hit_type_hitbox, .table = &hitbox_table};

typedef struct entity_fields {
    hit_level_entity entity;
    hit_list hitboxes;
} entity_fields;

#define ENTITY(name, member, type) HIT_FIELD_AT(name, entity_fields, entity.member, type)
static const hit_field level_entity_fields[] = {
    {ENTITY("name", name, text), .optional = true, .doc = "Comes back in hits, and `entity.list` finds it."},
    {ENTITY("position", pose.position, vector), .doc = "Where its origin is."},
    {ENTITY("rotation", pose.rotation, rotation), .doc = "About that origin."},
    {HIT_FIELD(entity_fields, hitboxes, list), HIT_HITBOXES, .required = true, .doc = "In its own space."},
    {ENTITY("layers", layers, layers), .doc = "What it blocks."},
    {ENTITY("health", health, number), HIT_GIVEN(entity_fields, entity.has_health), .range = {0, HIT_MAX_AMOUNT},
     .doc = "Without it, it cannot be hurt."},
    {ENTITY("kind", kind, text), .optional = true, .doc = "What clients should draw; sent in `appeared`."},
    {0},
};

static bool check_entity(void *record, hit_error *error) {
    const hit_list *hitboxes = &((const entity_fields *)record)->hitboxes;
    for (size_t i = 0; i < hitboxes->count; i++)
        if (hit_hitbox_is_on_bone((const hit_hitbox *)hitboxes->items + i))
            return hit_fail(error, HIT_INVALID, ".hitboxes[%zu].bone: a level's entities have no bones", i);
    return true;
}

static const hit_table entity_table = {"level entity", level_entity_fields, sizeof(entity_fields),
                                       &(const entity_fields){{.pose.rotation.w = 1, .layers = HIT_COLLIDER_LAYERS}},
                                       check_entity};

static bool read_entity(hit_reader *reader, const hit_field *field, void *value) {
    entity_fields fields;
    if (!hit_read_record(reader, field->table, &fields)) return false;
    fields.entity.hitboxes = fields.hitboxes.items;
    fields.entity.hitbox_count = fields.hitboxes.count;
    *(hit_level_entity *)value = fields.entity;
    return true;
}

static void write_entity(hit_buffer *out, const hit_field *field, const void *value) {
    const hit_level_entity *entity = value;
    hit_write_fields(out, field->table, &(entity_fields){*entity, {entity->hitboxes, entity->hitbox_count}});
}

static const hit_type hit_type_entity = {"map", sizeof(hit_level_entity), read_entity, write_entity};

typedef struct level_fields {
    hit_list colliders, spawns, shapes, entities;
} level_fields;

static const hit_field level_map_fields[] = {
    {HIT_FIELD(level_fields, colliders, list), HIT_LIST_OF(collider, .table = &collider_table), .required = true,
     .range = {0, HIT_MAX_COLLIDERS}, .doc = "Each is known by its index."},
    {HIT_FIELD(level_fields, spawns, list), HIT_LIST_OF(vector), .range = {0, HIT_MAX_SPAWNS},
     .doc = "Where players' feet start."},
    {HIT_FIELD(level_fields, shapes, dictionary), HIT_LIST_OF(shared, .table = &shared_table), .optional = true,
     .range = {0, HIT_MAX_SHAPES}, .doc = "What instances are of. Each is stored once, however many there are."},
    {HIT_FIELD(level_fields, entities, list), HIT_LIST_OF(entity, .table = &entity_table), .optional = true,
     .range = {0, HIT_MAX_LEVEL_ENTITIES},
     .doc = "Every world on the level starts with these. Each has the id 1073741824 plus its index."},
    {0},
};

const hit_table hit_level_table = {"level", level_map_fields, sizeof(level_fields)};

static bool read_map(hit_bytes map, bool is_file, size_t max_triangles, hit_arena *arena, hit_level_def *def,
                     hit_error *error) {
    if (map.size == 0) return hit_fail(error, HIT_INVALID, "level: is empty");
    hit_level_allowance allowed = {max_triangles, max_triangles, 3 * max_triangles, HIT_MAX_SAMPLES};
    hit_reader reader = {map.bytes, map.bytes + map.size, arena, error, &allowed, is_file};
    level_fields fields;
    if (!hit_read_document(&reader, &hit_level_table, &fields)) return false;
    *def = (hit_level_def){fields.colliders.items, fields.spawns.items, fields.colliders.count, fields.spawns.count,
                           fields.shapes.items,    fields.shapes.count, fields.entities.items,  fields.entities.count};
    return true;
}

bool hit_level_map_read(hit_bytes map, size_t max_triangles, hit_arena *arena, hit_level_def *def, hit_error *error) {
    return read_map(map, true, max_triangles, arena, def, error);
}

hit_level *hit_level_map_build(hit_bytes map, size_t max_triangles, hit_error *error) {
    hit_arena arena = {0};
    hit_level_def def;
    hit_level *level = read_map(map, false, max_triangles, &arena, &def, error) ? hit_level_create(&def, error) : NULL;
    hit_arena_free(&arena);
    return level;
}

void hit_level_map_write(hit_buffer *out, const hit_level_def *def) {
    level_fields fields = {{def->colliders, def->collider_count},
                           {def->spawns, def->spawn_count},
                           {def->shape_count ? def->shapes : NULL, def->shape_count},
                           {def->entity_count ? def->entities : NULL, def->entity_count}};
    hit_write_fields(out, &hit_level_table, &fields);
}
