#include "replay/stored_shot.h"

static const double TOLERANCE = 0.001; // metres, ticks or health

// The new last item of the list, or NULL.
static void *extend(hit_stored_shot *shot, hit_list *list, size_t item_size) {
    char *items = hit_arena_extend(&shot->arena, (void *)list->items, list->count, item_size);
    if (!items) return NULL;
    list->items = items;
    return items + list->count++ * item_size;
}

// As it is now, for it may be renamed before the shot is told.
static const char *name_of(hit_stored_shot *shot, const hit_stored_world *world, int32_t id) {
    const char *name = hit_roster_find(&world->roster, id)->name;
    char *copy = name[0] ? hit_arena_take(&shot->arena, strlen(name) + 1, 1) : NULL;
    return copy ? memcpy(copy, name, strlen(name) + 1) : NULL;
}

static hit_at read_at(hit_reader map) {
    hit_reader value = hit_stored_field(map, "at");
    hit_error ignored;
    hit_at at;
    value.error = &ignored;
    return hit_stored_has(map, "at") && hit_type_at.read(&value, NULL, &at) ? at : (hit_at){0};
}

// No reason is stored, but each limit leaves the shot at a moment of its own.
static hit_clamp_reason clamp_of(const hit_stored_world *world, const hit_at *asked, const hit_at *used,
                                 double max_rewind) {
    if (!asked->given || !used->given) return HIT_UNCLAMPED;
    if (fabs(asked->tick - used->tick) < TOLERANCE) {
        bool is_kept = asked->pair.earlier == used->pair.earlier && asked->pair.later == used->pair.later;
        return asked->pair.past && !is_kept ? HIT_PAIR_REFUSED : HIT_UNCLAMPED;
    }
    if (asked->tick > used->tick) return HIT_IN_FUTURE;
    double rate = hit_stored_number(world->settings, "tick_rate"), back = (double)world->tick - used->tick;
    if (fabs(back - max_rewind * rate) < TOLERANCE) return HIT_PAST_MAX_REWIND;
    bool is_oldest = used->tick == (double)hit_stored_integer(world->settings, "tick") ||
                     back >= hit_stored_number(world->settings, "history") * rate - TOLERANCE;
    return is_oldest || !hit_stored_flag(world->settings, "real_time") ? HIT_PAST_HISTORY : HIT_PAST_ROUND_TRIP;
}

void hit_stored_shot_start(hit_stored_shot *shot, int64_t number, const hit_stored_world *world, hit_reader fired,
                           const hit_stored_call *call) {
    *shot = (hit_stored_shot){0};
    int32_t shooter = hit_stored_id(fired, "shooter");
    const char *name = hit_stored_text(fired, "weapon", &shot->arena);
    if (!name) name = "";
    hit_reader rules = hit_stored_field(world->settings, "rules");
    hit_reader weapon = hit_stored_field(hit_stored_field(rules, "weapons"), name);
    double max_rewind = hit_stored_number(hit_stored_has(weapon, "max_rewind") ? weapon : rules, "max_rewind");
    hit_at asked = read_at(call->params), used = read_at(call->result);
    const char *world_name = hit_stored_text(world->settings, "world", &shot->arena);
    shot->team = hit_roster_find(&world->roster, shooter)->team;
    shot->spares_teammates = !hit_stored_flag(rules, "friendly_fire");
    shot->told = (hit_explanation){
        .summary = {.shot = number,
                    .tick = world->tick,
                    .tag = hit_stored_integer(call->params, "tag"),
                    .has_tag = hit_stored_has(call->params, "tag"),
                    .weapon = name,
                    .shooter = shooter,
                    .shooter_name = name_of(shot, world, shooter),
                    .verdict = HIT_MISSED,
                    .clamp = (int)clamp_of(world, &asked, &used, max_rewind)},
        .world = world_name ? world_name : "",
        .tick_rate = hit_stored_number(world->settings, "tick_rate"),
        .range = hit_stored_number(weapon, "range"),
        .radius = hit_stored_number(weapon, "radius"),
        .asked = asked,
        .at = used.pair,
        .is_unmeasured = true,
    };
    hit_vec3 origin = hit_stored_vector(hit_stored_field(fired, "origin"));
    hit_reader directions = hit_stored_field(fired, "directions");
    hit_value list = hit_reader_next(&directions);
    for (uint32_t i = 0; list.kind == HIT_VALUE_ARRAY && i < list.size && i < HIT_MAX_PELLETS; i++) {
        hit_shown_ray *ray = extend(shot, &shot->told.rays, sizeof *ray);
        if (ray) *ray = (hit_shown_ray){origin, hit_stored_vector(directions), shot->told.range};
        hit_reader_skip(&directions);
    }
}

// Only the damage of 0 is stored. The causes are tried in the engine's order.
static hit_protection protection_of(const hit_stored_shot *shot, const hit_roster_entry *victim,
                                    hit_damage_result dealt) {
    if (dealt.damage > 0) return HIT_UNPROTECTED;
    if (victim->is_removed) return HIT_REMOVED;
    if (dealt.has_health && dealt.health == 0) return HIT_ALREADY_DEAD;
    if (shot->told.at.past && victim->born >= hit_moment_tick(shot->told.at)) return HIT_NEW_LIFE;
    bool is_teammate = victim->id != shot->told.summary.shooter && hit_teammates(shot->team, victim->team);
    return is_teammate && shot->spares_teammates ? HIT_TEAMMATE : HIT_UNPROTECTED;
}

// The verdict is about the first body that was hurt, or else the first that was touched.
static hit_damage_result note_damage(hit_stored_shot *shot, const hit_stored_world *world, hit_reader event,
                                     const char *name) {
    hit_shot_summary *summary = &shot->told.summary;
    hit_damage_result dealt = {hit_stored_number(event, "damage"), hit_stored_number(event, "health"),
                               hit_stored_has(event, "health")};
    int32_t id = hit_stored_id(event, "entity");
    if (!id) return dealt;
    const hit_roster_entry *victim = hit_roster_find(&world->roster, id);
    dealt.protection = (int)protection_of(shot, victim, dealt);
    if (id == summary->shooter || (victim->is_scenery && !dealt.has_health)) return dealt;
    summary->damage += dealt.damage;
    if (summary->verdict == HIT_STRUCK || (summary->verdict == HIT_SPARED && dealt.protection)) return dealt;
    summary->verdict = dealt.protection ? HIT_SPARED : HIT_STRUCK;
    summary->cause = HIT_NO_CAUSE;
    summary->entity = id;
    summary->name = name;
    return dealt;
}

static void note_hit(hit_stored_shot *shot, const hit_stored_world *world, hit_reader event) {
    hit_report hit = {
        .distance = hit_stored_number(event, "distance"),
        .point = hit_stored_vector(hit_stored_field(event, "point")),
        .normal = hit_stored_vector(hit_stored_field(event, "normal")),
        .name = hit_stored_text(event, "name", &shot->arena),
        .hitbox_name = hit_stored_text(event, "hitbox_name", &shot->arena),
        .material = hit_stored_text(event, "material", &shot->arena),
        .triangle = hit_stored_integer(event, "triangle"),
        .on_mesh = hit_stored_has(event, "triangle"),
        .collider = hit_stored_integer(event, "collider"),
        .hitbox = hit_stored_integer(event, "hitbox"),
        .entity = hit_stored_id(event, "entity"),
        .on_level = hit_stored_has(event, "collider"),
        .on_entity = hit_stored_has(event, "entity"),
    };
    hit_strike *strike = extend(shot, &shot->told.hits, sizeof *strike);
    if (strike) *strike = (hit_strike){hit, note_damage(shot, world, event, hit.name)};
}

void hit_stored_shot_note_explained(hit_stored_shot *shot, const hit_stored_world *world, const hit_stored_call *call,
                                    bool is_query) {
    hit_explanation *told = &shot->told;
    told->summary.weapon = is_query ? "raycast" : "projectile.launch";
    told->radius = hit_stored_number(call->params, "radius");
    double tick = told->asked.tick;
    if (told->asked.given)
        told->at = told->asked.pair.past ? told->asked.pair
                                         : (hit_moment){true, (int64_t)tick, (int64_t)ceil(tick), tick - floor(tick)};
    hit_reader hits = hit_stored_field(call->result, "hits");
    hit_value list = hit_reader_next(&hits);
    for (uint32_t i = 0; list.kind == HIT_VALUE_ARRAY && i < list.size; i++, hit_reader_skip(&hits))
        note_hit(shot, world, hits);
}

static void note_splash(hit_stored_shot *shot, const hit_stored_world *world, hit_reader event) {
    int32_t id = hit_stored_id(event, "entity");
    const char *name = name_of(shot, world, id);
    hit_shown_splash *splash = extend(shot, &shot->told.splashes, sizeof *splash);
    if (splash) *splash = (hit_shown_splash){id, name, note_damage(shot, world, event, name)};
}

static void note_launch(hit_stored_shot *shot, hit_reader event) {
    hit_vec3 bend = hit_stored_vector(hit_stored_field(event, "bend"));
    shot->told.summary.projectile = hit_stored_integer(event, "projectile");
    shot->path =
        (hit_path){hit_stored_vector(hit_stored_field(event, "from")), hit_stored_vector(hit_stored_field(event, "to")),
                   hit_add(bend, hit_vec(0, hit_stored_number(event, "arc"), 0))};
    shot->departure = hit_stored_number(event, "tick");
    shot->arrival = shot->departure + hit_stored_number(event, "duration") * shot->told.tick_rate;
    shot->target = hit_stored_id(event, "target");
}

static void note_expiry(hit_stored_shot *shot, const hit_stored_world *world, bool is_cancelled) {
    hit_shot_summary *summary = &shot->told.summary;
    if (!is_cancelled && !shot->target) return;
    summary->cause = is_cancelled ? HIT_CANCELLED : HIT_LOST_TARGET;
    summary->entity = shot->target;
    summary->name = name_of(shot, world, shot->target);
    bool is_removed = hit_roster_find(&world->roster, shot->target)->is_removed;
    shot->told.loss = is_removed ? HIT_TARGET_REMOVED : HIT_TARGET_ELSEWHERE;
}

void hit_stored_shot_note(hit_stored_shot *shot, const hit_stored_world *world, const hit_stored_events *event,
                          const hit_stored_call *call) {
    hit_explanation *told = &shot->told;
    bool is_hit = hit_stored_is(event->name, "hit"), has_expired = hit_stored_is(event->name, "expired");
    if (hit_stored_is(event->name, "launched") && !told->summary.projectile) note_launch(shot, event->fields);
    if (hit_stored_is(event->name, "splash")) note_splash(shot, world, event->fields);
    // A flight ends once. In version 1, a player who saw it late has a copy of that which looks like a broadcast.
    if (told->has_ended || !(is_hit || has_expired)) return;
    if (is_hit) note_hit(shot, world, event->fields);
    if (!told->summary.projectile) return;
    if (has_expired) note_expiry(shot, world, hit_stored_is(call->method, "projectile.cancel"));
    told->has_ended = true;
    told->ended = hit_stored_number(event->fields, "tick");
    shot->end = hit_stored_vector(hit_stored_field(event->fields, "point"));
}

// Each goes as far as the last thing that it struck.
static void shorten_rays(hit_explanation *told) {
    const hit_strike *strikes = told->hits.items;
    for (size_t i = 0; i < told->rays.count; i++) {
        hit_shown_ray *ray = (hit_shown_ray *)told->rays.items + i;
        for (size_t j = 0; j < told->hits.count; j++) {
            const hit_report *hit = &strikes[j].hit;
            double off = hit_distance(hit_along(ray->origin, ray->direction, hit->distance), hit->point);
            if (off <= told->radius + TOLERANCE) ray->length = hit->distance;
        }
    }
}

// Left out unless the launch alone accounts for where it ended.
static void trace_path(hit_stored_shot *shot, int64_t tick) {
    hit_explanation *told = &shot->told;
    double ticks = shot->arrival - shot->departure, end = told->has_ended ? told->ended : (double)tick;
    double t = ticks > 0 ? hit_clamp((end - shot->departure) / ticks, 0, 1) : 1;
    if (shot->target && told->has_ended && t > 1 - TOLERANCE) shot->path.to = shot->end;
    if (told->has_ended && hit_distance(hit_path_point(&shot->path, t), shot->end) > told->radius + 0.05) return;
    for (int i = 0; i < HIT_EXPLAINED_PATH_POINTS; i++) {
        hit_vec3 *point = extend(shot, &told->path, sizeof *point);
        if (point) *point = hit_path_point(&shot->path, t * i / (HIT_EXPLAINED_PATH_POINTS - 1));
    }
}

void hit_stored_shot_explain(hit_stored_shot *shot, const hit_stored_world *world) {
    hit_explanation *told = &shot->told;
    if (hit_stored_shot_is_flying(shot)) told->summary.verdict = HIT_FLYING;
    if (told->summary.projectile) {
        trace_path(shot, world->tick);
    } else {
        shorten_rays(told);
    }
    told->has_obstacle = told->summary.verdict == HIT_MISSED && told->hits.count > 0;
    if (told->has_obstacle) told->obstacle = ((const hit_strike *)told->hits.items)[told->hits.count - 1].hit;
    told->text = hit_explanation_text(told, &shot->arena);
}

static bool is_near(double a, double b) { return fabs(a - b) <= TOLERANCE; }
static bool is_at(hit_vec3 a, hit_vec3 b) { return hit_distance(a, b) <= TOLERANCE; }

bool hit_stored_shot_matches(const hit_stored_shot *shot, const hit_explanation *replayed) {
    const hit_explanation *told = &shot->told;
    bool same = told->summary.shooter == replayed->summary.shooter && told->at.past == replayed->at.past &&
                (!told->at.past || is_near(hit_moment_tick(told->at), hit_moment_tick(replayed->at))) &&
                is_near(told->summary.damage, replayed->summary.damage) && told->has_ended == replayed->has_ended &&
                told->rays.count == replayed->rays.count && told->hits.count == replayed->hits.count &&
                told->splashes.count == replayed->splashes.count;
    const hit_shown_ray *rays = told->rays.items, *other_rays = replayed->rays.items;
    for (size_t i = 0; same && i < told->rays.count; i++)
        same = is_at(rays[i].origin, other_rays[i].origin) && is_at(rays[i].direction, other_rays[i].direction);
    const hit_strike *hits = told->hits.items, *other_hits = replayed->hits.items;
    for (size_t i = 0; same && i < told->hits.count; i++)
        same = hits[i].hit.entity == other_hits[i].hit.entity && is_at(hits[i].hit.point, other_hits[i].hit.point);
    return same;
}
