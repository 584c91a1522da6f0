#include "match/movement/movement.h"

#include "match/movement/move_check.h"
#include "match/movement/muzzle.h"
#include "match/movement/player_record.h"
#include "match/movement/posture.h"
#include "world/mover/footing.h"

// The most seconds that a client can claim by answering pings late.
static const double LONGEST_ROUND_TRIP = 1;

static double round_trip_or(const hit_match *match, const hit_player *player, double unmeasured) {
    const hit_peer *peer = hit_measured_peer(match, player);
    return peer ? hit_min(peer->round_trip, LONGEST_ROUND_TRIP) + HIT_JITTER : unmeasured;
}

double hit_player_heard_at(const hit_match *match, const hit_player *player) {
    double round_trip = round_trip_or(match, player, match->rules->max_rewind);
    return match->clock.now + round_trip + player->extra_round_trip;
}

static double max_rise(const hit_match *match, const hit_player_motion *motion) {
    return hit_allowance_speeds(&motion->allowance, match, hit_splat(0)).max_rise;
}

// As if it had jumped from where it is, at that time.
static void restart_jump(const hit_match *match, hit_player *player, double time) {
    hit_player_motion *motion = &player->motion;
    hit_jump_stand(&motion->jump, match, motion->pose.position.y, max_rise(match, motion));
    hit_jump_leave(&motion->jump, match, time);
}

// A push cannot be saved by staying silent. A move that used it would have come within `max_lag`.
static void end_unused_pushes(const hit_match *match, hit_player_motion *motion) {
    if (motion->allowance.push_count == 0 || !(motion->jump.is_footed || motion->jump.gravity == 0)) return;
    double before = max_rise(match, motion);
    hit_allowance_end_pushes(&motion->allowance, match, match->clock.now - match->rules->max_lag, false);
    double after = max_rise(match, motion);
    if (after < before) motion->jump.arc.speed = hit_max(motion->jump.arc.speed - (before - after), after);
}

static void catch_up(const hit_match *match, hit_player *player) {
    hit_player_motion *motion = &player->motion;
    hit_allowance_earn(&motion->allowance, match);
    end_unused_pushes(match, motion);
    if (match->clock.now < motion->restart_at) return;
    motion->restart_at = INFINITY;
    motion->jump.gravity = player->gravity;
    motion->jump.max_fall = player->speeds.max_fall;
    if (!motion->jump.is_footed) restart_jump(match, player, match->clock.now);
}

void hit_player_set_speeds(hit_match *match, hit_player *player, hit_speeds speeds, double gravity) {
    hit_player_motion *motion = &player->motion;
    double heard = hit_player_heard_at(match, player);
    catch_up(match, player);
    hit_allowance_set_speeds(&motion->allowance, match, speeds, heard);
    bool changes_jump = gravity != player->gravity || speeds.max_rise != player->speeds.max_rise ||
                        speeds.max_fall != player->speeds.max_fall;
    player->speeds = speeds;
    player->gravity = gravity;
    if (!changes_jump) return;
    // Until it can have heard, whichever is kinder holds.
    motion->jump.gravity = hit_min(motion->jump.gravity, gravity);
    motion->jump.max_fall = hit_min(motion->jump.max_fall, speeds.max_fall);
    motion->jump.arc.speed = hit_max(motion->jump.arc.speed, speeds.max_rise);
    motion->restart_at = heard;
    if (!motion->jump.is_footed) restart_jump(match, player, heard);
}

void hit_player_push(hit_match *match, hit_player *player, hit_vec3 velocity) {
    hit_player_motion *motion = &player->motion;
    double heard = hit_player_heard_at(match, player);
    catch_up(match, player);
    // The news may be lost and sent again, and a landing meanwhile must not end a push that has yet to begin.
    hit_allowance_push(&motion->allowance, match, velocity, heard + round_trip_or(match, player, 0));
    hit_jump_push(&motion->jump, match, velocity.y, motion->pose.position.y, heard);
    hit_pushed_event event = {hit_event_now(match), velocity};
    hit_tell(player->member, &hit_on_pushed, &event.head);
}

const hit_stance *hit_stance_named(const hit_match *match, const char *name, hit_error *error) {
    const hit_stance *stance = hit_rules_stance(match->rules, name);
    if (!stance) hit_fail(error, HIT_UNKNOWN, "stance: the rules have none named \"%s\"", name);
    return stance;
}

// Gives the entity that stance as it can be taken at that pose and moment.
static bool wear(hit_match *match, hit_player *player, const hit_stance *stance, const hit_pose *pose, hit_moment at,
                 hit_error *error) {
    hit_posture posture = {stance, INFINITY};
    if (hit_stance_leans(stance)) {
        hit_scene scene = hit_world_scene(match->world, at);
        posture = hit_posture_at(&scene, stance, pose);
    }
    if (hit_same_posture(posture, player->motion.posture)) return true;
    hit_hitbox hitboxes[HIT_MAX_HITBOXES];
    hit_body_def body = hit_posture_body(posture, hit_entity_in(match->world, player->slot).body->def, hitboxes);
    if (!hit_entity_update(match->world, player->slot, &body, error)) return false;
    hit_stance_playout_note(&player->motion.record.stances, match->rules, player->motion.posture.stance,
                            match->clock.now, false);
    player->motion.posture = posture;
    return true;
}

static void put(hit_match *match, hit_player *player, hit_pose pose) {
    hit_player_motion *motion = &player->motion;
    motion->pose = pose;
    motion->eye = hit_to_world(&pose, hit_posture_eye(motion->posture));
    hit_allowance_set_stance(&motion->allowance, match, motion->posture.stance);
    hit_entity_move(match->world, player->slot, pose.position, &pose.rotation);
    hit_entity_animation(match->world, player->slot)->pitch = (float)motion->pitch;
}

bool hit_player_set_stance(hit_match *match, hit_player *player, const hit_stance *stance, hit_error *error) {
    hit_player_motion *motion = &player->motion;
    if (stance == motion->posture.stance) return true;
    hit_player_record_hide(match, player);
    if (!wear(match, player, stance, &motion->pose, HIT_PRESENT, error)) return false;
    catch_up(match, player);
    put(match, player, motion->pose);
    hit_actor_in(match, player->slot)->changed |= stance != motion->record.stances.shown;
    hit_stance_playout_reset(&motion->record.stances, stance);
    return true;
}

static void tell_correction(hit_match *match, hit_player *player, hit_correction_reason reason) {
    hit_player_motion *motion = &player->motion;
    if (!player->member) return;
    hit_correction_event event = {hit_event_now(match), motion->pose.position, ++motion->epoch,
                                  (int)reason,          motion->taken_seq,     motion->has_taken_seq};
    hit_tell(player->member, &hit_on_correction, &event.head);
}

void hit_player_tell_place(hit_match *match, hit_player *player) {
    tell_correction(match, player, HIT_PLACED);
    player->motion.placed_epoch = player->motion.epoch;
}

static void correct(hit_match *match, hit_player *player, hit_correction_reason reason, hit_vec3 claimed) {
    if (!player->member) return;
    match->counts.corrections++;
    tell_correction(match, player, reason);
    hit_corrected_event event = {hit_event_now(match), player->id, (int)reason, claimed};
    hit_tell_hosts(match, &hit_on_corrected, &event.head);
}

// For one whom the server has moved.
static void settle(hit_match *match, hit_player *player) {
    hit_player_motion *motion = &player->motion;
    motion->carrier = (hit_carrier){0};
    motion->footed_at = match->clock.now;
    motion->last_rise = 0;
    motion->has_flown = false;
    if (!hit_check_footing(match, player, true, &motion->jump, &motion->carrier))
        restart_jump(match, player, hit_player_heard_at(match, player));
}

// Without memory for another body, its lean stays as it was.
static void shift(hit_match *match, hit_player *player, hit_pose pose) {
    match->out_of_memory |= !wear(match, player, player->motion.posture.stance, &pose, HIT_PRESENT, &(hit_error){0});
    put(match, player, pose);
    player->camera = hit_splat(0);
}

void hit_player_place(hit_match *match, hit_player *player, hit_vec3 position, const hit_quat *rotation) {
    hit_player_motion *motion = &player->motion;
    hit_player_record_hide(match, player);
    catch_up(match, player);
    hit_allowance_fill(&motion->allowance, match);
    if (rotation) motion->pitch = hit_pitch_of(*rotation);
    shift(match, player, (hit_pose){position, rotation ? hit_yaw_of(*rotation) : motion->pose.rotation});
    motion->floor = hit_player_is_over_ground(match, player) ? -INFINITY : position.y;
    settle(match, player);
    hit_player_record_restart(match, player);
    hit_player_tell_place(match, player);
}

static void bring_down(hit_match *match, hit_player *player) {
    hit_player_motion *motion = &player->motion;
    hit_vec3 from = motion->pose.position, to = hit_player_drop(match, player);
    shift(match, player, (hit_pose){to, motion->pose.rotation});
    settle(match, player);
    hit_player_record_follow(match, player, from, &(hit_mover_path){1, {to}}, hit_splat(0), NULL);
}

static void take(hit_match *match, hit_player *player, const hit_move *move, hit_pose pose,
                 const hit_checked_move *checked) {
    hit_player_motion *motion = &player->motion;
    hit_vec3 from = motion->pose.position;
    motion->allowance = checked->allowance;
    motion->jump = checked->jump;
    motion->carrier = checked->carrier;
    motion->last_rise = pose.position.y - from.y;
    // Riding is no walking, and a hop saves no step.
    double ridden = hit_length(hit_horizontal(checked->carriage)) * checked->carried_seconds;
    motion->walked += fabs(hit_length(hit_horizontal(hit_sub(pose.position, from))) - ridden);
    if (move->at.given) {
        motion->drawn_tick = hit_moment_tick(checked->at);
    } else {
        motion->drawn_ticks = checked->at.past ? match->tick - checked->at.earlier : 0;
    }
    if (move->has_rotation) motion->pitch = hit_pitch_of(move->rotation);
    put(match, player, pose);
    hit_player_record_follow(match, player, from, &checked->path, checked->carriage,
                             move->has_time ? &move->time : NULL);

    if (motion->jump.is_footed) {
        motion->footed_at = match->clock.now;
        hit_allowance_end_pushes(&motion->allowance, match, match->clock.now, checked->has_landed && motion->has_flown);
    } else if (motion->jump.gravity == 0) {
        hit_allowance_end_pushes(&motion->allowance, match, match->clock.now, false);
    }
    motion->has_flown = !checked->has_landed && (motion->has_flown || !motion->jump.is_footed);
    if (move->has_seq) motion->taken_seq = move->seq;
    motion->has_taken_seq |= move->has_seq;
}

static bool judge(hit_match *match, hit_player *player, const hit_move *move, size_t *work, hit_error *error) {
    hit_player_motion *motion = &player->motion;
    const hit_stance *stance = move->stance ? hit_rules_stance(match->rules, move->stance) : motion->posture.stance;
    hit_pose pose = {move->has_position ? move->position : motion->pose.position,
                     move->has_rotation ? hit_yaw_of(move->rotation) : motion->pose.rotation};
    catch_up(match, player);
    hit_checked_move checked;
    if (!hit_check_move(match, player, pose.position, stance, &move->at, work, &checked)) {
        if (checked.reason == HIT_TOO_HIGH) bring_down(match, player);
        correct(match, player, checked.reason, pose.position);
    } else if (!hit_player_record_can_follow(match, player, &checked.path, checked.carriage)) {
        correct(match, player, HIT_TOO_FAST, pose.position);
    } else {
        if (!wear(match, player, stance, &pose, checked.at, error)) return false;
        take(match, player, move, pose, &checked);
        bool keeps_camera = move->has_camera && hit_check_camera(match, motion->eye, move->camera, &(hit_error){0});
        player->camera = keeps_camera ? hit_sub(move->camera, motion->eye) : hit_splat(0);
    }
    return true;
}

static void note_seq(hit_player_motion *motion, const hit_move *move) {
    if (move->has_seq) motion->seq = move->seq;
    motion->has_seq |= move->has_seq;
}

static bool check_stances(const hit_match *match, const hit_move *move, hit_error *error) {
    const hit_move *recent = move->recent.items;
    for (size_t i = 0; i < move->recent.count; i++) {
        if (recent[i].stance && !hit_stance_named(match, recent[i].stance, error))
            return hit_fail_within(error, "recent[%zu].", i);
    }
    return !move->stance || hit_stance_named(match, move->stance, error);
}

bool hit_player_move(hit_match *match, hit_player *player, const hit_move *move, size_t *work, hit_error *error) {
    hit_player_motion *motion = &player->motion;
    if (!check_stances(match, move, error)) return false;
    if (!(move->has_position || move->has_rotation || move->stance) || hit_move_is_overtaken(player, move)) return true;
    bool counts =
        !(move->has_epoch && move->epoch < motion->epoch) && hit_actor_may_act(match, player->slot, &move->at);
    int64_t epoch = motion->epoch;
    for (size_t i = 0; counts && motion->has_seq && i < move->recent.count; i++) {
        const hit_move *lost = (const hit_move *)move->recent.items + i;
        if (lost->seq <= motion->seq || lost->seq >= move->seq) continue;
        if (!judge(match, player, lost, work, error)) return false;
        note_seq(motion, lost);
        counts = motion->epoch == epoch;
    }
    if (counts && !judge(match, player, move, work, error)) return false;
    note_seq(motion, move);
    return true;
}

static void check_silent(hit_match *match, hit_player *player) {
    hit_player_motion *motion = &player->motion;
    double now = match->clock.now;
    if (now >= motion->restart_at) catch_up(match, player);
    if (motion->jump.gravity == 0) return;
    // What it stood on may have gone since.
    bool is_doubtful = motion->jump.is_footed
                           ? motion->carrier.id && now - motion->footed_at > hit_match_lag(match)
                           : motion->pose.position.y > hit_jump_ceiling(&motion->jump, match) + HIT_ROUNDING;
    if (!is_doubtful || hit_entity_in(match->world, player->slot).dead) return;
    hit_carrier carrier;
    hit_vec3 claimed = motion->pose.position;
    if (hit_check_footing(match, player, false, &motion->jump, &carrier)) {
        motion->footed_at = now;
        if (carrier.serial != motion->carrier.serial) motion->carrier = carrier;
    } else if (motion->jump.is_footed || hit_distance(hit_player_drop(match, player), claimed) < HIT_FOOTING_REACH) {
        // It has only just lost its footing, or is wedged between things too steep to stand on.
        restart_jump(match, player, now);
    } else {
        bring_down(match, player);
        correct(match, player, HIT_TOO_HIGH, claimed);
    }
}

void hit_movement_step(hit_match *match) {
    for (size_t i = 0; i < match->players.count; i++) check_silent(match, match->players.items[i]);
}
