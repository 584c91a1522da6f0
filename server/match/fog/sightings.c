#include "match/fog/sightings.h"

#include "world/mover/mover.h"

// Metres: the travel that is promised, what a sample of it needs beyond that, and the most that there ever is.
static const double PROMISED_TRAVEL = 2, MARGIN = 0.35, LONGEST_TRAVEL = 2.7;
// How far a player may go before its reach is found again, and how far an ordinary body stands out from its eye.
static const double REUSED_WITHIN = 0.25, USUAL_BULK = 0.9;
// How much stairs can add to a player's height within that travel.
static const double STAIRS = 1.2;
// Seconds: the round trip that is promised, and that a reach is used for.
static const double PROMISED_ROUND_TRIP = 0.2, REUSED_FOR = 0.04;

// A client draws two snapshots late, and needs one more to draw between.
enum { SNAPSHOTS_AHEAD = 3 };

// How much later than a snapshot the server hears where the player was when it drew it.
static double lead_of(const hit_match *match, const hit_player *player) {
    const hit_peer *peer = hit_measured_peer(match, player);
    double round_trip = peer ? peer->round_trip : PROMISED_ROUND_TRIP;
    return round_trip + player->extra_round_trip +
           (double)(SNAPSHOTS_AHEAD * match->snapshot_interval) / match->tick_rate;
}

// How far any change of stance or yaw can take the eye, sideways and upward.
static hit_vec3 stretch_of(const hit_rules *rules, const hit_stance *present) {
    const hit_stance *stances = rules->player.stances.items;
    hit_vec3 most = rules->player.standing.eye;
    for (size_t i = 0; i < rules->player.stances.count; i++)
        most =
            hit_vec(hit_max(most.x, hit_length(hit_horizontal(stances[i].eye))), hit_max(most.y, stances[i].eye.y), 0);
    return hit_vec(most.x + hit_length(hit_horizontal(present->eye)), most.y - present->eye.y, 0);
}

static hit_reach_def reach_of(const hit_fog_pass *pass, const hit_player *player) {
    const hit_match *match = pass->match;
    const hit_player_motion *motion = &player->motion;
    hit_speeds speeds = hit_allowance_speeds(&motion->allowance, match, hit_splat(0));
    hit_vec3 stretch = stretch_of(match->rules, motion->posture.stance);
    double seconds = lead_of(match, player), horizontal = speeds.max_speed * seconds + stretch.x,
           rise = speeds.max_rise * seconds;
    if (motion->jump.gravity > 0 && !match->rules->player.climbable)
        rise = hit_min(rise, hit_max(speeds.max_rise * speeds.max_rise / (2 * motion->jump.gravity), STAIRS));
    if (motion->allowance.push_count > 0 || motion->carrier.id) horizontal = rise = PROMISED_TRAVEL;
    double spare = MARGIN + speeds.max_speed * pass->staleness;
    return (hit_reach_def){motion->eye, hit_min(PROMISED_TRAVEL + spare, LONGEST_TRAVEL), horizontal + spare,
                           rise + stretch.y + MARGIN, pass->directions};
}

void hit_sightings_reach(hit_sightings *sightings, const hit_fog_pass *pass, const hit_player *player) {
    const hit_match *match = pass->match;
    hit_reach *reaches = sightings->reaches;
    hit_vec3 eye = player->motion.eye, camera = hit_add(eye, player->camera);
    int64_t now = hit_world_tick(match->world) + 1;
    if (pass->is_round && sightings->is_of_round && sightings->reached_at == now) return;
    if (pass->staleness > 0 && (double)(now - sightings->reached_at) <= REUSED_FOR * match->tick_rate &&
        sightings->reached_at > hit_steady_since(hit_actor_in(match, player->slot)) &&
        hit_distance(eye, reaches[0].def.origin) <= REUSED_WITHIN &&
        hit_distance(camera, reaches[1].def.origin) <= REUSED_WITHIN) {
        return;
    }
    sightings->reached_at = now;
    sightings->is_of_round = pass->is_round;
    hit_reach_def def = reach_of(pass, player);
    // In a crowd, each ray would pass many players, none of whom is in its way.
    bool has_obstacles = hit_entity_layers(match->world) & HIT_LAYER_MOVEMENT;
    hit_scene scene = has_obstacles ? pass->scene : hit_scene_of_level(&pass->scene);
    hit_reach_find(&reaches[0], &scene, def);
    def.origin = camera;
    if (!hit_has_camera(player)) def.directions = 0;
    hit_reach_find(&reaches[1], &scene, def);
    *pass->rays += pass->directions + def.directions;
}

void hit_figure_reach(hit_reach *reach, const hit_fog_pass *pass, const hit_figure *figure) {
    double travel = PROMISED_TRAVEL + MARGIN + hit_max(hit_largest(figure->half) - USUAL_BULK, 0);
    hit_reach_find(reach, &pass->scene,
                   (hit_reach_def){hit_actor_eye(&figure->entity), travel, travel, travel, pass->directions});
    *pass->rays += pass->directions;
}

// What is left to try once the two eyes' reaches have found nothing.
static bool sees_anyway(hit_occlusion_query *look, hit_fog_observer observer, const hit_fog_target *target) {
    const hit_player *player = observer.player;
    if (hit_figure_shows(look, player->motion.eye, &target->figure)) return true;
    return hit_has_camera(player) &&
           (hit_reaches_see(look, &observer.sightings->reaches[1], target->reach) ||
            hit_figure_shows(look, hit_add(player->motion.eye, player->camera), &target->figure));
}

static void note(const hit_fog_pass *pass, hit_sighting *sighting, bool seen) {
    sighting->sought = (uint32_t)(hit_world_tick(pass->match->world) + 1);
    if (seen) sighting->seen = sighting->sought;
}

void hit_seek(const hit_fog_pass *pass, hit_fog_observer observer, const hit_fog_target *target,
              const hit_fog_observer *back) {
    hit_filter filter = {HIT_LAYER_SIGHT, .ignored_ids = {observer.player->id, target->figure.entity.body->id}};
    hit_occlusion_query look;
    hit_occlusion_start(&look, &pass->scene, pass->level_only ? NULL : &filter, observer.player->motion.eye,
                        &observer.sighting->occluders);
    bool is_mutual = hit_reaches_see(&look, &observer.sightings->reaches[0], target->reach);
    note(pass, observer.sighting, is_mutual || sees_anyway(&look, observer, target));
    if (back && !is_mutual) {
        hit_entity entity = hit_entity_in(pass->match->world, observer.player->slot);
        note(pass, back->sighting,
             sees_anyway(&look, *back, &(hit_fog_target){hit_figure_of(&entity), &observer.sightings->reaches[0]}));
    } else if (back) {
        note(pass, back->sighting, true);
    }
    hit_occlusion_remember(&look, &observer.sighting->occluders);
    *pass->rays += 1 + look.rays;
}
