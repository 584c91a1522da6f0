#include "match/replication/report.h"

hit_report hit_report_contact(const hit_world *world, const hit_contact *contact) {
    const hit_level *level = hit_world_settings(world)->level;
    hit_report report = {contact->distance, contact->point, contact->normal,
                         .material = hit_contact_material(level, contact)};
    report.triangle = hit_contact_triangle(level, contact);
    report.on_mesh = report.triangle >= 0;
    if (contact->body) {
        report.on_entity = true;
        report.entity = contact->body->id;
        report.name = contact->body->def.name;
        report.hitbox = contact->hitbox;
        report.hitbox_name = contact->body->def.hitboxes[contact->hitbox].name;
    } else {
        report.on_level = true;
        report.collider = contact->collider;
        report.name = hit_level_contents(level)->colliders[contact->collider].name;
    }
    return report;
}

static const hit_field report_fields[] = {
    HIT_REPORT_FIELDS(0),
    {HIT_FIELD(hit_report, exit, number), HIT_GIVEN(hit_report, has_exit),
     .doc = "With `through`: the distance at which the ray leaves it, even past `max_distance`. For a mesh it is "
            "`distance`."},
    {0},
};
const hit_table hit_report_table = {"hit", report_fields, sizeof(hit_report)};

static const hit_field strike_fields[] = {
    HIT_REPORT_FIELDS(offsetof(hit_strike, hit)),
    HIT_DAMAGE_RESULT_FIELDS(offsetof(hit_strike, dealt)),
    {0},
};
const hit_table hit_strike_table = {"strike", strike_fields, sizeof(hit_strike)};
