#include "match/movement/allowance.h"

#include "world/mover/mover.h"

// Seconds: how long a push lasts on the ground, and within which like pushes count as one.
static const double PUSH_SECONDS = 3, PUSH_MERGE_SECONDS = 0.4;
// The cosine between pushes that are alike.
static const double PUSH_MERGE_COSINE = 0.9;

static double speed_at(const hit_axis_allowance *axis, double time) {
    return time < axis->former_until ? axis->former_speed : axis->speed;
}

// A slow stance earns less but keeps as much, since the move that ends it may be one that the network is holding back.
static void earn(hit_axis_allowance *axis, const hit_match *match, double since, double pace) {
    double now = match->clock.now, changed = hit_clamp(axis->former_until, since, now);
    double earned = axis->former_speed * (changed - since) + axis->speed * (now - changed);
    axis->left = hit_min(axis->left + earned * pace, speed_at(axis, now) * hit_match_lag(match));
}

void hit_allowance_earn(hit_allowance *allowance, const hit_match *match) {
    double since = allowance->earned_until, seconds = match->clock.now - since, lag = hit_match_lag(match);
    earn(&allowance->horizontal, match, since, allowance->pace);
    earn(&allowance->rise, match, since, 1);
    earn(&allowance->fall, match, since, 1);
    allowance->carried_seconds = hit_min(allowance->carried_seconds + seconds, lag);
    for (hit_push *push = allowance->pushes; push < allowance->pushes + allowance->push_count; push++) {
        push->boost.horizontal_seconds = hit_min(push->boost.horizontal_seconds + seconds, lag);
        push->boost.vertical_seconds = hit_min(push->boost.vertical_seconds + seconds, lag);
    }
    allowance->earned_until = match->clock.now;
}

void hit_allowance_fill(hit_allowance *allowance, const hit_match *match) {
    double lag = match->rules->max_lag;
    allowance->horizontal.left = allowance->horizontal.speed * lag;
    allowance->rise.left = allowance->rise.speed * lag;
    allowance->fall.left = allowance->fall.speed * lag;
    allowance->carried_seconds = lag;
}

static double fastest_factor(const hit_player_rules *rules) {
    const hit_stance *stances = rules->stances.items;
    double fastest = rules->standing.speed_factor;
    for (size_t i = 0; i < rules->stances.count; i++) fastest = hit_max(fastest, stances[i].speed_factor);
    return fastest;
}

static void set_speed(hit_axis_allowance *axis, double speed, double now, double heard) {
    if (speed < axis->speed) {
        axis->former_speed = speed_at(axis, now);
        axis->former_until = heard;
    }
    axis->speed = speed;
    axis->former_speed = hit_max(axis->former_speed, speed);
}

void hit_allowance_set_speeds(hit_allowance *allowance, const hit_match *match, hit_speeds speeds, double heard) {
    double now = match->clock.now;
    set_speed(&allowance->horizontal, speeds.max_speed * fastest_factor(&match->rules->player), now, heard);
    set_speed(&allowance->rise, speeds.max_rise, now, heard);
    set_speed(&allowance->fall, speeds.max_fall, now, heard);
}

void hit_allowance_set_stance(hit_allowance *allowance, const hit_match *match, const hit_stance *stance) {
    allowance->pace = stance->speed_factor / fastest_factor(&match->rules->player);
}

// With no room for a push, the weakest gives way to a stronger one.
void hit_allowance_push(hit_allowance *allowance, const hit_match *match, hit_vec3 velocity, double heard) {
    double now = match->clock.now, speed = hit_length(velocity);
    hit_push *weakest = allowance->pushes;
    for (hit_push *push = allowance->pushes; push < allowance->pushes + allowance->push_count; push++) {
        double other = hit_length(push->boost.velocity);
        if (now - push->given < PUSH_MERGE_SECONDS &&
            hit_dot(velocity, push->boost.velocity) > PUSH_MERGE_COSINE * speed * other) {
            push->boost.velocity = hit_add(push->boost.velocity, velocity);
            push->heard = heard;
            return;
        }
        if (other < hit_length(weakest->boost.velocity)) weakest = push;
    }
    hit_push push = {{velocity}, now, heard};
    if (allowance->push_count < HIT_MOST_PUSHES) {
        allowance->pushes[allowance->push_count++] = push;
    } else if (speed > hit_length(weakest->boost.velocity)) {
        *weakest = push;
    }
}

void hit_allowance_end_pushes(hit_allowance *allowance, const hit_match *match, double time, bool has_landed) {
    size_t kept = 0;
    for (size_t i = 0; i < allowance->push_count; i++) {
        const hit_push *push = &allowance->pushes[i];
        double end = has_landed ? push->heard : hit_max(push->given + PUSH_SECONDS, push->heard);
        if (time < end + match->clock.grace) allowance->pushes[kept++] = *push;
    }
    allowance->push_count = kept;
}

// Takes as much off a step as a velocity covers in the seconds that are left, and spends those.
static hit_vec3 cover(hit_vec3 step, hit_vec3 velocity, double *seconds) {
    double squared = hit_dot(velocity, velocity);
    double used = squared > 0 ? hit_clamp(hit_dot(step, velocity) / squared, 0, *seconds) : 0;
    *seconds -= used;
    return hit_along(step, velocity, -used);
}

static hit_vec3 cover_by(hit_vec3 step, hit_boost *boost) {
    step = cover(step, hit_horizontal(boost->velocity), &boost->horizontal_seconds);
    return cover(step, hit_vec(0, boost->velocity.y, 0), &boost->vertical_seconds);
}

bool hit_allowance_spend(hit_allowance *allowance, hit_vec3 step, double detour, hit_boost carriage) {
    double carried = hit_min(carriage.horizontal_seconds, allowance->carried_seconds);
    carriage.horizontal_seconds = carriage.vertical_seconds = carried;
    step = cover_by(step, &carriage);
    allowance->carried_seconds -= carried - hit_min(carriage.horizontal_seconds, carriage.vertical_seconds);
    for (size_t i = 0; i < allowance->push_count; i++) step = cover_by(step, &allowance->pushes[i].boost);

    allowance->horizontal.left -= hit_length(hit_horizontal(step)) + detour;
    allowance->rise.left -= hit_max(step.y, 0);
    allowance->fall.left -= hit_max(-step.y, 0);
    // An overdraft for rounding is paid back, so it adds nothing over many moves.
    return hit_min(allowance->horizontal.left, hit_min(allowance->rise.left, allowance->fall.left)) >= -HIT_ROUNDING;
}

hit_speeds hit_allowance_speeds(const hit_allowance *allowance, const hit_match *match, hit_vec3 direction) {
    double now = match->clock.now;
    hit_speeds speeds = {speed_at(&allowance->horizontal, now), speed_at(&allowance->rise, now),
                         speed_at(&allowance->fall, now)};
    for (size_t i = 0; i < allowance->push_count; i++) {
        hit_vec3 velocity = allowance->pushes[i].boost.velocity;
        speeds.max_speed += hit_max(hit_dot(velocity, direction), 0);
        speeds.max_rise += hit_max(velocity.y, 0);
        speeds.max_fall += hit_max(-velocity.y, 0);
    }
    return speeds;
}
