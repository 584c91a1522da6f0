#include "match/movement/move_check.h"

#include "match/movement/posture.h"
#include "world/mover/footing.h"

// Metres: how far the feet may sink, and within which an entity may matter to a move at some other moment.
static const double DEEPEST_SINKING = 0.25, NEARBY = 20;
// Seconds for which what a player has jumped from still carries it.
static const double LONGEST_CARRIED_JUMP = 5;

enum { MOST_MOMENTS = 32 };

// A walker, with what it points to.
typedef struct trial {
    hit_move_context walker;
    hit_scene scene;
    hit_filter obstacles;
} trial;

static void start_trial(trial *self, hit_match *match, const hit_player *player, hit_moment at, size_t *queries) {
    self->scene = hit_world_scene(match->world, at);
    self->obstacles = (hit_filter){HIT_LAYER_MOVEMENT, .ignored_ids = {player->id}};
    hit_character body = hit_stance_body(match->rules, player->motion.posture.stance);
    self->walker = (hit_move_context){
        match, player, at, {&self->scene, &self->obstacles, body, player->motion.pose.position, queries}};
}

static double tick_of(const hit_move_context *walker) {
    return walker->at.past ? hit_moment_tick(walker->at) : (double)walker->match->tick;
}

static hit_carrier carrier_of(const hit_move_context *walker, int32_t id, double until) {
    hit_entity entity = id ? hit_entity_at(walker->match->world, id, walker->at) : (hit_entity){0};
    if (!entity.body || entity.dead || until < walker->match->clock.now) return (hit_carrier){0};
    return (hit_carrier){id, entity.body->serial, entity.pose, tick_of(walker), until};
}

static hit_carrier carrier_under(const hit_move_context *walker, const hit_support *support) {
    return carrier_of(walker, support->body ? support->body->id : 0, INFINITY);
}

// How the carrier has moved the place where the player was. `carrier` becomes what it is at this moment.
static hit_boost carriage_of(const hit_move_context *walker, hit_carrier *carrier) {
    hit_carrier before = *carrier;
    *carrier = carrier_of(walker, before.id, before.until);
    if (carrier->serial != before.serial) *carrier = (hit_carrier){0};
    // A player carries nobody, or two could add up their speeds.
    if (!carrier->id || hit_entity_at(walker->match->world, carrier->id, walker->at).body->def.has_eye)
        return (hit_boost){0};
    hit_vec3 feet = walker->mover.feet,
             moved = hit_sub(hit_to_world(&carrier->pose, hit_to_local(&before.pose, feet)), feet);
    double seconds = hit_max(fabs(carrier->tick - before.tick), 1) / walker->match->tick_rate;
    return (hit_boost){hit_scale(moved, 1 / seconds), seconds, seconds};
}

// What moves may be another part of the same vehicle.
static bool stands_still(const void *context, const hit_body *body) {
    const hit_move_context *walker = context;
    return hit_same_point(hit_entity_velocity(walker->match->world, body, walker->at), hit_splat(0));
}

// A platform does not carry its rider through a wall.
static hit_mover carried(const hit_move_context *walker, hit_boost carriage) {
    hit_mover mover = walker->mover;
    mover.filter =
        &(hit_filter){HIT_LAYER_MOVEMENT, .ignored_ids = {walker->player->id, walker->player->motion.carrier.id},
                      stands_still, walker};
    hit_mover_slide(&mover, hit_scale(carriage.velocity, carriage.horizontal_seconds), NULL);
    mover.filter = walker->mover.filter;
    return mover;
}

// `detour` is how much longer the way is than a straight one, horizontally.
static bool find_way(hit_mover mover, hit_vec3 to, double height, hit_mover_path *path, double *detour) {
    // It changes stance at whichever end leaves it the shorter body for the way.
    double growth = height - mover.body.height;
    mover.body.height = hit_min(mover.body.height, height);
    hit_contact obstacle;
    if (!hit_mover_find_path(&mover, to, path, &obstacle)) return false;
    *detour = -hit_length(hit_horizontal(hit_sub(to, mover.feet)));
    for (size_t i = 0; i < path->count; i++) {
        *detour += hit_length(hit_horizontal(hit_sub(path->points[i], mover.feet)));
        mover.feet = path->points[i];
    }
    return growth <= 0 || !hit_mover_cast(&mover, hit_vec(0, growth, 0), &obstacle);
}

// A body that is only a ball on the floor meets every slope, so it may ride a little higher.
static bool find_way_or_lift(hit_mover mover, hit_vec3 to, double height, hit_mover_path *path, double *detour) {
    if (find_way(mover, to, height, path, detour)) return true;
    double lowest = hit_min(mover.body.height, height), lifted = 2.5 * hit_min(mover.body.radius, lowest / 2);
    mover.body.height = hit_max(mover.body.height, lifted);
    return lowest < lifted && find_way(mover, to, hit_max(height, lifted), path, detour);
}

// In whole skins, so that small moves cannot add up.
static double sinking(const hit_mover *mover, const hit_contact *ground) {
    return ceil((ground->point.y - mover->feet.y - DEEPEST_SINKING - HIT_ROUNDING) / HIT_MOVER_SKIN);
}

static bool sinks(const hit_mover *before, const hit_mover *after, const hit_contact *ground) {
    hit_contact former;
    return sinking(after, ground) > 0 &&
           !(hit_mover_ground(before, 0, &former) && sinking(before, &former) >= sinking(after, ground));
}

static bool refuse(hit_checked_move *checked, hit_correction_reason reason) {
    checked->reason = reason;
    return false;
}

static bool check_at(trial *self, hit_vec3 to, const hit_stance *stance, hit_checked_move *checked) {
    hit_move_context *walker = &self->walker;
    const hit_player_motion *motion = &walker->player->motion;
    hit_mover start = walker->mover;
    checked->at = walker->at;
    checked->carrier = motion->carrier;
    checked->allowance = motion->allowance;
    hit_boost carriage = carriage_of(walker, &checked->carrier);
    checked->carriage = carriage.velocity;
    checked->carried_seconds = carriage.horizontal_seconds;
    if (!hit_allowance_spend(&checked->allowance, hit_sub(to, start.feet), 0, carriage))
        return refuse(checked, HIT_TOO_FAST);

    hit_character body = hit_stance_body(walker->match->rules, stance);
    double detour;
    bool is_carried = !hit_same_point(carriage.velocity, hit_splat(0));
    if (!(is_carried && find_way_or_lift(carried(walker, carriage), to, body.height, &checked->path, &detour)) &&
        !find_way_or_lift(start, to, body.height, &checked->path, &detour)) {
        return refuse(checked, HIT_THROUGH_WALL);
    }
    // A way round that it cannot pay for is no way.
    if (checked->path.count > 1 && !hit_allowance_spend(&checked->allowance, hit_splat(0), detour, (hit_boost){0}))
        return refuse(checked, HIT_THROUGH_WALL);

    walker->mover.body = body;
    walker->mover.feet = to;
    hit_contact ground;
    bool has_ground = hit_mover_ground(&walker->mover, HIT_FOOTING_REACH, &ground);
    if (has_ground && sinks(&start, &walker->mover, &ground)) return refuse(checked, HIT_THROUGH_WALL);

    hit_support support = hit_move_support(walker, has_ground ? &ground : NULL);
    checked->jump = motion->jump;
    if (!hit_move_follow(walker, start.feet, &support, &checked->jump)) return refuse(checked, HIT_TOO_HIGH);
    checked->has_landed = support.is_firm && to.y <= start.feet.y + HIT_ROUNDING;
    if (support.is_found) {
        checked->carrier = carrier_under(walker, &support);
    } else {
        checked->carrier.until = hit_min(checked->carrier.until, walker->match->clock.now + LONGEST_CARRIED_JUMP);
    }
    return true;
}

// How many ticks back a player may be drawing.
static int64_t window_of(const hit_match *match) {
    double kept = (double)hit_world_tick(match->world) - ceil(hit_world_oldest(match->world));
    return (int64_t)hit_min(ceil(hit_match_lag(match) * match->tick_rate), kept);
}

static hit_moment moment_back(const hit_match *match, int64_t ticks) {
    int64_t tick = hit_world_tick(match->world) - ticks;
    return ticks > 0 ? (hit_moment){true, tick, tick} : HIT_PRESENT;
}

// Whether another moment could give another answer.
static bool has_company(hit_match *match, const hit_player *player, uint32_t layers) {
    hit_filter filter = {layers | HIT_LAYER_MOVEMENT | match->rules->player.climbable, .ignored_ids = {player->id}};
    hit_shape_cast around = {{NEARBY, 1, {player->motion.pose.position}}, .part = HIT_ENTITY_PART};
    hit_shape_contact found;
    for (int64_t end = 0; end < 2; end++) {
        hit_scene scene = hit_world_scene(match->world, moment_back(match, end * window_of(match)));
        if (hit_cast_shape(&scene, &around, &filter, &found)) return true;
    }
    return false;
}

bool hit_check_move(hit_match *match, const hit_player *player, hit_vec3 to, const hit_stance *stance, const hit_at *at,
                    size_t *queries, hit_checked_move *checked) {
    const hit_player_motion *motion = &player->motion;
    int64_t window = window_of(match), usual = motion->drawn_ticks < window ? motion->drawn_ticks : window;
    hit_moment moment = moment_back(match, usual);
    if (at->given) {
        hit_at fair = hit_rewind_since(match, at, hit_max(motion->drawn_tick, (double)(match->tick - window)));
        hit_rewind_exactly(match, &fair, &moment, &(hit_error){0});
    }
    trial self;
    start_trial(&self, match, player, moment, queries);
    if (check_at(&self, to, stance, checked)) return true;
    hit_correction_reason reason = checked->reason;
    if (at->given || (reason == HIT_TOO_FAST && !motion->carrier.id) ||
        !has_company(match, player, reason == HIT_TOO_HIGH ? HIT_LAYER_BODY : 0)) {
        return false;
    }
    for (int64_t back = 0; back <= window; back += 1 + window / MOST_MOMENTS) {
        start_trial(&self, match, player, moment_back(match, back), queries);
        if (back != usual && check_at(&self, to, stance, checked)) return true;
    }
    return refuse(checked, reason);
}

bool hit_check_footing(hit_match *match, const hit_player *player, bool only_present, hit_jump *jump,
                       hit_carrier *carrier) {
    int64_t window = only_present ? 0 : window_of(match);
    for (int64_t back = 0; back <= window; back += 1 + window / MOST_MOMENTS) {
        trial self;
        start_trial(&self, match, player, moment_back(match, back), NULL);
        hit_support support = hit_move_find_support(&self.walker);
        if (support.is_found) {
            hit_move_stand(&self.walker, &support, jump);
            *carrier = carrier_under(&self.walker, &support);
            return true;
        }
        if (back == 0 && window > 0 && !has_company(match, player, HIT_LAYER_BODY)) break;
    }
    return false;
}

hit_vec3 hit_player_drop(hit_match *match, const hit_player *player) {
    trial self;
    start_trial(&self, match, player, HIT_PRESENT, NULL);
    return hit_move_drop(&self.walker);
}

bool hit_player_is_over_ground(hit_match *match, const hit_player *player) {
    trial self;
    start_trial(&self, match, player, HIT_PRESENT, NULL);
    hit_contact ground;
    if (!hit_mover_ground(&self.walker.mover, 2 * HIT_EXTENT, &ground)) return false;
    if (ground.distance > 0) return true;
    // A wall that it is in does not lie below it.
    hit_ray upward = {hit_raised(ground.point, -2 * HIT_EXTENT), hit_vec(0, 1, 0), 2 * HIT_EXTENT};
    hit_contact lowest;
    return hit_raycast(&self.scene, &upward, &self.obstacles, &lowest) &&
           (lowest.collider != ground.collider || lowest.body != ground.body);
}
