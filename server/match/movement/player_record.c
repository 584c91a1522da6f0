#include "match/movement/player_record.h"

#include "match/movement/posture.h"

// Metres a second: a player who may not move at all still has its rounding to play.
static const double SLOWEST = 0.1;
// Seconds between points of the trail, where snapshots are rarer.
static const double LONGEST_TRAIL_GAP = 0.1;

// A burst of all that a player may save up takes two thirds of `max_lag` to play. The rest is for a delay or a wait.
static double spare_seconds(const hit_match *match) { return match->rules->max_lag * (1 - 1 / HIT_CATCH_UP); }

double hit_player_record_longest_wait(const hit_match *match) {
    return hit_min((double)match->snapshot_interval / match->tick_rate, spare_seconds(match));
}

static void extend_trail(hit_player_motion *motion, hit_posture shown, double time) {
    hit_player_record *record = &motion->record;
    hit_vec3 eye = hit_posture_eye(shown), held = hit_posture_eye(motion->posture);
    double drop = held.x == eye.x && held.z == eye.z ? hit_max(eye.y - held.y, 0) : 0;
    eye = hit_to_world(&record->places.pose, eye);
    record->trail[record->trail_count++ % HIT_TRAIL_POINTS] = (hit_trail_point){eye, hit_raised(eye, -drop), time};
}

void hit_player_record_restart(hit_match *match, hit_player *player) {
    hit_player_motion *motion = &player->motion;
    hit_player_record *record = &motion->record;
    hit_playout_reset(&record->places, motion->pose);
    record->places.pitch = motion->pitch;
    if (record->stances.shown != motion->posture.stance) {
        hit_actor_in(match, player->slot)->changed |= record->stances.shown != NULL;
        hit_stance_playout_reset(&record->stances, motion->posture.stance);
    }
    record->trail_count = 0;
    extend_trail(motion, motion->posture, match->clock.now);
}

// Seconds that a step takes at the record's top speed.
static double least_seconds(const hit_match *match, const hit_player *player, hit_vec3 step, hit_vec3 carriage) {
    double length = hit_length(hit_horizontal(step));
    hit_vec3 direction = length > 0 ? hit_scale(hit_horizontal(step), 1 / length) : hit_splat(0);
    hit_speeds speeds = hit_allowance_speeds(&player->motion.allowance, match, direction);
    double horizontal = speeds.max_speed + hit_max(hit_dot(carriage, direction), 0);
    double vertical = step.y > 0 ? speeds.max_rise + hit_max(carriage.y, 0) : speeds.max_fall + hit_max(-carriage.y, 0);
    return hit_max(length / hit_max(horizontal, SLOWEST), fabs(step.y) / hit_max(vertical, SLOWEST)) / HIT_CATCH_UP;
}

static double time_path(const hit_match *match, const hit_player *player, hit_vec3 from, const hit_mover_path *path,
                        hit_vec3 carriage, double legs[HIT_MOST_PATH_POINTS]) {
    double total = 0;
    for (size_t i = 0; i < path->count; i++)
        total += legs[i] =
            least_seconds(match, player, hit_sub(path->points[i], i > 0 ? path->points[i - 1] : from), carriage);
    return total;
}

bool hit_player_record_can_follow(const hit_match *match, const hit_player *player, const hit_mover_path *path,
                                  hit_vec3 carriage) {
    double legs[HIT_MOST_PATH_POINTS],
        seconds = time_path(match, player, player->motion.pose.position, path, carriage, legs);
    seconds += hit_playout_backlog(&player->motion.record.places, hit_player_record_longest_wait(match));
    return seconds <= hit_match_lag(match) + 1 / match->tick_rate;
}

void hit_player_record_follow(const hit_match *match, hit_player *player, hit_vec3 from, const hit_mover_path *path,
                              hit_vec3 carriage, const double *sent) {
    hit_player_motion *motion = &player->motion;
    hit_playout *places = &motion->record.places;
    double now = match->clock.now, wait = hit_player_record_longest_wait(match), legs[HIT_MOST_PATH_POINTS];
    double due = hit_jitter_buffer_add(&motion->record.jitter, now, sent, hit_distance(from, motion->pose.position),
                                       hit_min(HIT_LONGEST_DELAY, spare_seconds(match)));
    double total = time_path(match, player, from, path, carriage, legs), left = total;
    double span = due - (places->count > 0 ? places->waypoints[places->count - 1].due : now);
    span = hit_clamp(span, 0, due - now);
    hit_vec3 eye = hit_sub(motion->eye, motion->pose.position);
    for (size_t i = 0; i < path->count; i++) {
        left -= legs[i];
        hit_waypoint waypoint = {{path->points[i], motion->pose.rotation},
                                 hit_add(path->points[i], eye),
                                 now,
                                 total > 0 ? due - span * left / total : due,
                                 legs[i],
                                 .pitch = motion->pitch};
        hit_playout_add(places, waypoint, wait);
    }
    // Only a stall of the server's, or a fall that it has dealt, leaves the record so far behind.
    if (hit_playout_backlog(places, 0) > match->rules->max_lag + 1 / match->tick_rate)
        hit_playout_bring_up(places, places->count);
    hit_stance_playout_note(&motion->record.stances, match->rules, motion->posture.stance, now, false);
}

static void reshape(hit_match *match, hit_player *player, hit_posture posture) {
    hit_player_record *record = &player->motion.record;
    record->is_reshaped =
        hit_same_posture(posture, record->alternate) && hit_entity_swap_bodies(match->world, player->slot);
    if (record->is_reshaped) return;
    hit_hitbox hitboxes[HIT_MAX_HITBOXES];
    hit_body_def body = hit_posture_body(posture, hit_entity_in(match->world, player->slot).body->def, hitboxes);
    if (hit_entity_set_alternate(match->world, player->slot, &body, &(hit_error){0})) {
        record->alternate = posture;
        record->is_reshaped = hit_entity_swap_bodies(match->world, player->slot);
    } else {
        match->out_of_memory = true;
    }
}

static bool is_trail_due(const hit_match *match, const hit_player_record *record, double time) {
    double gap = time - record->trail[(record->trail_count - 1) % HIT_TRAIL_POINTS].time;
    return gap >= LONGEST_TRAIL_GAP ||
           (match->tick % match->snapshot_interval == 0 && gap >= match->rules->max_lag / (HIT_TRAIL_POINTS - 1));
}

static void show(hit_match *match, hit_player *player, double time) {
    hit_player_motion *motion = &player->motion;
    hit_player_record *record = &motion->record;
    hit_playout *places = &record->places;
    hit_playout_advance(places, time, 1 / match->tick_rate, hit_player_record_longest_wait(match));
    if (hit_stance_playout_advance(&record->stances, match->rules, motion->posture.stance, time))
        hit_actor_in(match, player->slot)->changed = true;

    hit_posture posture = {record->stances.shown, INFINITY};
    if (places->count == 0 && posture.stance == motion->posture.stance) {
        posture = motion->posture;
    } else if (hit_stance_leans(posture.stance)) {
        hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
        posture = hit_posture_at(&scene, posture.stance, &places->pose);
    }
    if (!hit_same_posture(posture, motion->posture)) reshape(match, player, posture);
    record->is_moved = places->count > 0;
    if (record->is_moved) hit_entity_move(match->world, player->slot, places->pose.position, &places->pose.rotation);
    if (record->is_moved) hit_entity_animation(match->world, player->slot)->pitch = (float)places->pitch;

    double visited = time - (record->is_moved ? record->jitter.delay : 0);
    if (is_trail_due(match, record, visited)) extend_trail(motion, posture, visited);
    if (match->tick % match->snapshot_interval == 0) hit_playout_shown(places);
}

void hit_player_records_show(hit_match *match) {
    // A tick in real time runs a little late, and by a different amount each time.
    double time = floor(match->clock.now * match->tick_rate + 1e-6) / match->tick_rate;
    for (size_t i = 0; i < match->players.count; i++) show(match, match->players.items[i], time);
}

void hit_player_record_hide(hit_match *match, hit_player *player) {
    hit_player_motion *motion = &player->motion;
    if (motion->record.is_reshaped) hit_entity_swap_bodies(match->world, player->slot);
    if (motion->record.is_moved)
        hit_entity_move(match->world, player->slot, motion->pose.position, &motion->pose.rotation);
    hit_entity_animation(match->world, player->slot)->pitch = (float)motion->pitch;
    motion->record.is_reshaped = motion->record.is_moved = false;
}

void hit_player_records_hide(hit_match *match) {
    for (size_t i = 0; i < match->players.count; i++) hit_player_record_hide(match, match->players.items[i]);
}
