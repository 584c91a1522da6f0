// Firing only takes holds on bodies. Distances are worked out when somebody asks, in explanation.c.
#include "match/forensics/shot_log.h"

#include "match/players.h"
#include "world/body.h"

#include <stdlib.h>

static const double PASS_PRECISION = 2e-4; // metres along a flight

struct hit_shot_log {
    hit_logged_shot *shots[HIT_KEPT_SHOTS]; // a ring, by id; each is made when first needed
    uint64_t followed[HIT_KEPT_SHOTS / 64]; // a bit for each that is a free projectile in flight
};

static void set_followed(struct hit_shot_log *log, int64_t id, bool followed) {
    size_t place = (size_t)id % HIT_KEPT_SHOTS;
    uint64_t *word = &log->followed[place / 64], bit = UINT64_C(1) << place % 64;
    *word = followed ? *word | bit : *word & ~bit;
}

hit_logged_shot *hit_shot_log_find(const hit_match *match, int64_t id) {
    hit_logged_shot *shot = match->shot_log && id > 0 ? match->shot_log->shots[id % HIT_KEPT_SHOTS] : NULL;
    return shot && shot->id == id ? shot : NULL;
}

// Makes a body, which may be NULL, last until it is dropped.
static const hit_body *keep_body(const hit_body *body) {
    if (body) ((hit_kept_body *)body)->refcount++;
    return body;
}

static void drop_body(const hit_body *body) {
    if (body) hit_body_release((hit_kept_body *)body);
}

// Its buffers keep their room.
static void forget(hit_logged_shot *shot) {
    drop_body(shot->fired.shooter);
    hit_entity_release(&shot->flown.passed);
    for (size_t i = 0; i < HIT_COUNT(hit_logged_hit, shot->logged_hits); i++)
        drop_body(HIT_ITEMS(hit_logged_hit, shot->logged_hits)[i].contact.body);
    for (size_t i = 0; i < HIT_COUNT(hit_bystander, shot->bystanders); i++) {
        const hit_bystander *bystander = &HIT_ITEMS(hit_bystander, shot->bystanders)[i];
        hit_entity_release(&bystander->rewound);
        hit_entity_release(&bystander->present);
        hit_entity_release(&bystander->asked);
    }
    hit_buffer_clear(&shot->pellets);
    hit_buffer_clear(&shot->logged_hits);
    hit_buffer_clear(&shot->bystanders);
    hit_buffer_free(&shot->ignored);
    hit_buffer_free(&shot->flown.legs);
    *shot =
        (hit_logged_shot){.pellets = shot->pellets, .logged_hits = shot->logged_hits, .bystanders = shot->bystanders};
}

// A shot that is kept only in part would be explained wrongly, so for want of memory all of it goes.
static void discard(hit_match *match, hit_logged_shot *shot) {
    set_followed(match->shot_log, shot->id, false);
    forget(shot);
}

// The bodies that are nearest to a shot, best first.
typedef struct shortlist {
    hit_ray ray;
    double length; // as far as the shot got
    size_t count;
    struct candidate {
        int32_t id;
        double score;
    } best[HIT_MAX_BYSTANDERS], aimed_at; // the best of those ahead
} shortlist;

static void nominate(shortlist *list, int32_t id, double score) {
    size_t place = 0;
    while (place < list->count && list->best[place].id != id) place++;
    if (place == HIT_MAX_BYSTANDERS) place--;
    if (place < list->count && list->best[place].score <= score) return;
    if (place == list->count) list->count++;
    for (; place > 0 && list->best[place - 1].score > score; place--) list->best[place] = list->best[place - 1];
    list->best[place] = (struct candidate){id, score};
}

// How far its nearest hitbox's centre is off the ray. Of those past the shot's end, the first count most.
static double score_of(const shortlist *list, const hit_entity *entity) {
    double score = INFINITY;
    hit_vec3 centers[HIT_MAX_HITBOXES];
    for (size_t i = 0, count = hit_entity_centers(entity, centers); i < count; i++) {
        hit_vec3 way = hit_sub(centers[i], list->ray.origin);
        double along = hit_max(hit_dot(way, list->ray.direction), 0);
        double off = hit_distance(way, hit_scale(list->ray.direction, along));
        score = hit_min(score, off + HIT_PER_METRE_BEYOND * hit_max(along - list->length, 0));
    }
    return score;
}

bool hit_is_ahead_of_shot(const hit_logged_shot *shot, const hit_entity *entity) {
    hit_vec3 aim = HIT_ITEMS(hit_pellet, shot->pellets)->direction;
    hit_vec3 centers[HIT_MAX_HITBOXES];
    for (size_t i = 0, count = hit_entity_centers(entity, centers); i < count; i++)
        if (hit_dot(hit_sub(centers[i], shot->fired.origin), aim) > 0) return true;
    return false;
}

static hit_filter bystanders_of(const hit_logged_shot *shot) {
    const hit_body *shooter = shot->fired.shooter;
    return (hit_filter){HIT_LAYER_BODY,
                        HIT_ITEMS(int32_t, shot->ignored),
                        HIT_COUNT(int32_t, shot->ignored),
                        {shooter ? shooter->id : 0}};
}

// Nominates the bodies that `sweep` touches. False for want of memory.
static bool look_around(hit_match *match, const hit_logged_shot *shot, hit_ray sweep, hit_moment at, double handicap,
                        shortlist *list) {
    hit_scene scene = hit_world_scene(match->world, at);
    hit_filter bodies = bystanders_of(shot);
    hit_contacts near = hit_raycast_all(&scene, &sweep, &bodies, &match->scratch);
    for (size_t i = 0; i < near.count; i++) {
        if (!near.items[i].body) continue;
        hit_entity entity = hit_entity_at(match->world, near.items[i].body->id, at);
        if (!entity.body) continue;
        struct candidate found = {entity.body->id, handicap + score_of(list, &entity)};
        nominate(list, found.id, found.score);
        if (found.score < list->aimed_at.score && hit_is_ahead_of_shot(shot, &entity)) list->aimed_at = found;
    }
    bool is_whole = !match->scratch.failed;
    hit_arena_reset(&match->scratch);
    return is_whole;
}

// At the moment that was judged. It looks wider only while nobody is near, so a crowd costs no more for it.
static bool look_for_target(hit_match *match, const hit_logged_shot *shot, shortlist *list) {
    const double widening = 4;
    hit_ray sweep = list->ray;
    while (look_around(match, shot, sweep, shot->fired.at, 0, list)) {
        if (list->aimed_at.score <= sweep.radius || sweep.radius >= HIT_FAR_METRES) return true;
        sweep.radius = hit_min(widening * sweep.radius, HIT_FAR_METRES);
        sweep.origin = hit_along(list->ray.origin, sweep.direction, sweep.radius); // which leaves out all behind
    }
    return false;
}

static hit_entity sight(const hit_match *match, int32_t id, hit_moment at) {
    hit_entity entity = hit_entity_at(match->world, id, at);
    hit_entity_hold(&entity);
    return entity;
}

static bool keep_bystanders(hit_match *match, hit_logged_shot *kept, int32_t target, double spread) {
    const double other_moments = 0.5; // metres by which they count for less than the one that was judged
    const hit_pellet *first = HIT_ITEMS(hit_pellet, kept->pellets);
    const hit_shot_params *fired = &kept->fired;
    // Wide enough for every pellet, unless they scatter very far.
    double scatter = hit_min(2 * spread * fired->range, 4 * HIT_NEAR_METRES);
    shortlist list = {{kept->fired.origin, first->direction, fired->range, HIT_NEAR_METRES + fired->radius + scatter},
                      first->length,
                      .aimed_at.score = INFINITY};
    hit_moment asked;
    hit_error ignored;
    bool has_asked =
        kept->fired.clamp != HIT_UNCLAMPED && hit_rewind_exactly(match, &kept->fired.asked, &asked, &ignored);
    if (target) {
        list.aimed_at = (struct candidate){target, -1};
        nominate(&list, target, -1);
    }
    if (!look_for_target(match, kept, &list) ||
        (kept->fired.at.past && !look_around(match, kept, list.ray, HIT_PRESENT, other_moments, &list)) ||
        (has_asked && !look_around(match, kept, list.ray, asked, other_moments, &list)) ||
        !hit_buffer_reserve(&kept->bystanders, list.count * sizeof(hit_bystander))) {
        return false;
    }
    for (size_t i = 0; i < list.count; i++) {
        int32_t id = list.best[i].id;
        hit_bystander bystander = {id, sight(match, id, kept->fired.at), sight(match, id, HIT_PRESENT)};
        if (has_asked) bystander.asked = sight(match, id, asked);
        hit_buffer_append(&kept->bystanders, &bystander, sizeof bystander);
    }
    kept->flown.aimed_at = list.aimed_at.id;
    return true;
}

static hit_logged_shot *make_room(hit_match *match, int64_t id) {
    if (!match->shot_log && !(match->shot_log = calloc(1, sizeof *match->shot_log))) return NULL;
    hit_logged_shot **place = &match->shot_log->shots[id % HIT_KEPT_SHOTS];
    if (!*place && !(*place = calloc(1, sizeof **place))) return NULL;
    forget(*place);
    set_followed(match->shot_log, id, false);
    return *place;
}

void hit_shot_log_add(hit_match *match, const hit_shot_entry *entry) {
    hit_logged_shot *kept = make_room(match, ++match->last_shot);
    if (!kept || !hit_buffer_reserve(&kept->pellets, entry->directions.count * sizeof(hit_pellet))) return;
    const hit_peer *peer = hit_measured_peer(match, entry->viewer);
    const hit_flight *flight = entry->flight;
    kept->id = match->last_shot;
    kept->tick = match->tick;
    kept->tag = match->cause.tag;
    kept->has_tag = match->cause.sender != 0;
    kept->fired = entry->fired;
    keep_body(entry->fired.shooter);
    kept->has_round_trip = peer != NULL;
    kept->round_trip = peer ? peer->round_trip + entry->viewer->extra_round_trip : 0;
    for (size_t i = 0; i < entry->directions.count; i++) {
        hit_pellet pellet = {((const hit_vec3 *)entry->directions.items)[i],
                             entry->lengths ? entry->lengths[i] : entry->fired.range};
        hit_buffer_append(&kept->pellets, &pellet, sizeof pellet);
    }
    hit_buffer_append(&kept->ignored, entry->ignore.items, entry->ignore.count * sizeof(int32_t));
    if (flight) {
        kept->flown =
            (hit_logged_flight){*flight, .followed = flight->departure, INFINITY, .approach = HIT_NO_APPROACH};
        set_followed(match->shot_log, kept->id, !flight->target);
    }
    if (kept->ignored.failed || !keep_bystanders(match, kept, flight ? flight->target : 0, entry->spread))
        discard(match, kept);
}

void hit_shot_log_hit(hit_match *match, const hit_attack *attack, const hit_logged_hit *logged) {
    enum { MOST_BLOWS = 1024 }; // more than any pellets deal; only a blast in a crowd is cut short
    hit_logged_shot *shot = hit_shot_log_find(match, attack->shot);
    if (!shot || HIT_COUNT(hit_logged_hit, shot->logged_hits) == MOST_BLOWS) return;
    if (!hit_buffer_reserve(&shot->logged_hits, sizeof *logged)) {
        discard(match, shot);
        return;
    }
    keep_body(logged->contact.body);
    hit_buffer_append(&shot->logged_hits, logged, sizeof *logged);
}

void hit_shot_log_leg(hit_match *match, const hit_attack *attack, const hit_ending *ending) {
    hit_logged_shot *shot = hit_shot_log_find(match, attack->shot);
    hit_flight flight;
    if (!shot || !hit_projectile_get(match->projectiles, ending->id, &flight, &(double){0})) return;
    hit_buffer_append(&shot->flown.legs, &(hit_logged_leg){flight.path, flight.leg[0], flight.leg[1]},
                      sizeof(hit_logged_leg));
    shot->flown.has_rebounded |= ending->struck;
    if (shot->flown.legs.failed) discard(match, shot);
}

void hit_shot_log_ending(hit_match *match, const hit_attack *attack, const hit_ending *ending) {
    hit_logged_shot *shot = hit_shot_log_find(match, attack->shot);
    if (!shot) return;
    hit_flight *flight = &shot->flown.flight;
    shot->flown.ended = ending->tick;
    bool arrived = ending->tick >= flight->arrival - HIT_TINY;
    shot->flown.cancelled = !ending->struck && !ending->splashes && !arrived;
    if (!flight->target || !arrived) return;
    flight->path.to = ending->point;
    if (ending->struck) return;
    hit_entity target = hit_entity_at(match->world, flight->target, HIT_PRESENT);
    shot->flown.loss = !target.body ? HIT_TARGET_REMOVED : target.dead ? HIT_TARGET_DEAD : HIT_TARGET_ELSEWHERE;
}

hit_vec3 hit_flight_point(const hit_logged_flight *flown, double tick) {
    hit_logged_leg leg = {flown->flight.path, flown->flight.leg[0], flown->flight.leg[1]};
    const hit_logged_leg *later = HIT_ITEMS(hit_logged_leg, flown->legs);
    for (size_t low = 0, high = HIT_COUNT(hit_logged_leg, flown->legs); low < high;) {
        size_t middle = (low + high) / 2;
        if (later[middle].start <= tick) {
            leg = later[middle];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return hit_path_point(&leg.path,
                          leg.end > leg.start ? hit_clamp((tick - leg.start) / (leg.end - leg.start), 0, 1) : 1);
}

// A projectile and a body, within one tick.
typedef struct encounter {
    const hit_world *world;
    const hit_logged_flight *flight;
    int32_t id;
    int64_t tick; // the earlier
} encounter;

static hit_entity entity_at(const encounter *meeting, double tick) {
    hit_moment at = {true, meeting->tick, meeting->tick + 1, tick - (double)meeting->tick};
    return hit_entity_at(meeting->world, meeting->id, at);
}

static double gap_at(const void *context, double tick) {
    const encounter *meeting = context;
    hit_entity entity = entity_at(meeting, tick);
    hit_approach approach = HIT_NO_APPROACH;
    if (entity.body) hit_approach_point(&entity, hit_flight_point(meeting->flight, tick), &approach);
    return approach.gap;
}

static void pass(hit_logged_flight *flown, const encounter *meeting, double from, double to, double length) {
    double tick = hit_minimize(gap_at, meeting, from, to, PASS_PRECISION / hit_max(length, 1));
    hit_entity entity = entity_at(meeting, tick);
    if (!entity.body || !hit_approach_point(&entity, hit_flight_point(flown, tick), &flown->approach)) return;
    hit_entity_hold(&entity);
    hit_entity_release(&flown->passed);
    flown->passed = entity;
    flown->passed_at = tick;
}

// Measures the body that was aimed at, on the leg that draws level with it or ends short of it.
static void pass_aim(const hit_match *match, hit_logged_flight *flown, hit_moment at, double from, double to) {
    hit_entity entity = hit_entity_at(match->world, flown->aimed_at, at);
    if (!entity.body || entity.dead) return;
    hit_vec3 start = hit_flight_point(flown, from), end = hit_flight_point(flown, to);
    bool was_past = flown->is_past_aim;
    flown->is_past_aim = hit_dot(hit_sub(hit_entity_center(&entity, 0), end), hit_sub(end, start)) <= 0;
    if (was_past || !(flown->is_past_aim || to >= flown->ended)) return;
    encounter meeting = {match->world, flown, flown->aimed_at, (int64_t)floor(from)};
    pass(flown, &meeting, from, to, hit_distance(start, end));
}

// `from` and `to` lie within one tick.
static void follow_leg(hit_match *match, hit_logged_shot *shot, double from, double to) {
    const double stride = 0.25; // metres that a body may move meanwhile and still be found
    hit_logged_flight *flown = &shot->flown;
    double middle = (from + to) / 2;
    hit_moment at;
    hit_error ignored;
    if (!hit_world_moment(match->world, floor(from), &at, &ignored) ||
        !hit_world_moment(match->world, middle, &at, &ignored)) {
        return;
    }
    double length = hit_distance(hit_flight_point(flown, from), hit_flight_point(flown, to));
    double reach = hit_clamp(flown->approach.gap, 0, HIT_NEAR_METRES + shot->fired.radius) + length / 2 + stride;
    hit_scene scene = hit_world_scene(match->world, at);
    hit_filter bodies = bystanders_of(shot);
    hit_neighbours near =
        hit_overlap(match->world, &scene, hit_flight_point(flown, middle), reach, &bodies, &match->scratch);
    for (size_t i = 0; i < near.count; i++) {
        if (near.items[i].distance - length / 2 - stride >= flown->approach.gap ||
            !(flown->has_rebounded || hit_is_ahead_of_shot(shot, &near.items[i].entity))) {
            continue;
        }
        encounter meeting = {match->world, flown, near.items[i].entity.body->id, (int64_t)floor(from)};
        pass(flown, &meeting, from, to, length);
    }
    if (flown->aimed_at) pass_aim(match, flown, at, from, to);
    hit_arena_reset(&match->scratch);
}

static void follow(hit_match *match, hit_logged_shot *shot) {
    hit_logged_flight *flown = &shot->flown;
    double end = hit_min(flown->ended, (double)match->tick);
    while (shot->id && flown->followed < end) {
        double from = flown->followed;
        flown->followed = hit_min(floor(from) + 1, end);
        follow_leg(match, shot, from, flown->followed);
    }
    if (shot->id && flown->ended <= end) set_followed(match->shot_log, shot->id, false);
}

void hit_shot_log_step(hit_match *match) {
    struct hit_shot_log *log = match->shot_log;
    for (size_t word = 0; log && word < HIT_KEPT_SHOTS / 64; word++) {
        for (uint64_t bits = log->followed[word]; bits; bits &= bits - 1)
            follow(match, log->shots[64 * word + (size_t)__builtin_ctzll(bits)]);
    }
}

void hit_shot_log_free(hit_match *match) {
    for (size_t i = 0; match->shot_log && i < HIT_KEPT_SHOTS; i++) {
        hit_logged_shot *shot = match->shot_log->shots[i];
        if (!shot) continue;
        forget(shot);
        hit_buffer_free(&shot->pellets);
        hit_buffer_free(&shot->logged_hits);
        hit_buffer_free(&shot->bystanders);
        free(shot);
    }
    free(match->shot_log);
}
