#include "match/movement/muzzle.h"

#include "geometry/nearest.h"
#include "match/movement/player_record.h"
#include "match/movement/posture.h"

static const double MUZZLE_REACH = 0.5, AS_NEAR = 0.05; // metres

// It looks a little past `to`, since a shot that starts on a triangle does not hit it.
static bool is_walled_off(const hit_match *match, hit_vec3 from, hit_vec3 to) {
    double distance = hit_distance(from, to);
    if (distance < HIT_TINY) return false;
    hit_ray ray = {from, hit_scale(hit_sub(to, from), 1 / distance), distance + HIT_ROUNDING / 10};
    hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
    hit_contact contact;
    return hit_raycast(&scene, &ray, &HIT_WALLS, &contact);
}

static bool check_reach(const hit_match *match, hit_vec3 eye, hit_vec3 point, double reach, const char *subject,
                        hit_error *error) {
    if (hit_distance(eye, point) > reach + HIT_ROUNDING) {
        return hit_fail(error, HIT_FORBIDDEN, "%s: is more than %g m from the eye", subject, reach);
    }
    return !is_walled_off(match, eye, point) || hit_fail(error, HIT_FORBIDDEN, "%s: is behind a wall", subject);
}

bool hit_check_origin(const hit_match *match, hit_vec3 eye, hit_vec3 origin, const char *subject, hit_error *error) {
    return check_reach(match, eye, origin, MUZZLE_REACH, subject, error);
}

bool hit_check_camera(const hit_match *match, hit_vec3 eye, hit_vec3 camera, hit_error *error) {
    return check_reach(match, eye, camera, match->rules->camera_reach, "camera", error);
}

hit_viewpoint hit_present_viewpoint(const hit_match *match, const hit_player *player) {
    const hit_player_motion *motion = &player->motion;
    return (hit_viewpoint){motion->eye, motion->eye, match->clock.now, motion->record.places.count};
}

// Of two passes that are about as near, the first since `earliest` counts: a later one would make the next shot too
// soon.
static void try_leg(hit_viewpoint *best, double earliest, hit_vec3 start, hit_viewpoint end) {
    end.eye = hit_segment_nearest(start, end.eye, end.muzzle);
    double margin = best->time >= earliest ? -AS_NEAR : end.time >= earliest ? AS_NEAR : HIT_TINY;
    if (hit_distance(end.eye, end.muzzle) <= hit_distance(best->eye, end.muzzle) + margin) *best = end;
}

// The trail is what others were shown, so a place that fell between two snapshots cannot be fired from afterwards.
bool hit_past_viewpoint(const hit_match *match, const hit_player *player, hit_vec3 claimed, double earliest,
                        hit_viewpoint *viewpoint) {
    const hit_player_record *record = &player->motion.record;
    hit_viewpoint best = {hit_splat(INFINITY)};
    size_t first = record->trail_count > HIT_TRAIL_POINTS ? record->trail_count - HIT_TRAIL_POINTS : 0;
    hit_vec3 start = record->trail[first % HIT_TRAIL_POINTS].eye,
             lowered = record->trail[first % HIT_TRAIL_POINTS].lowered;
    for (size_t i = first; i < record->trail_count; i++) {
        const hit_trail_point *end = &record->trail[i % HIT_TRAIL_POINTS];
        if (end->time >= match->clock.now - hit_match_lag(match) - HIT_TINY) {
            try_leg(&best, earliest, start, (hit_viewpoint){end->eye, claimed, end->time, .is_played = true});
            try_leg(&best, earliest, lowered, (hit_viewpoint){end->lowered, claimed, end->time, .is_played = true});
        }
        start = end->eye;
        lowered = end->lowered;
    }
    for (size_t i = 0; i < record->places.count; i++) {
        const hit_waypoint *end = &record->places.waypoints[i];
        // At a waypoint itself it has not set out for the next.
        size_t ahead = i > 0 && hit_distance(start, claimed) < hit_distance(end->eye, claimed) ? i : i + 1;
        try_leg(&best, earliest, start, (hit_viewpoint){end->eye, claimed, end->arrival, ahead});
        start = end->eye;
    }
    hit_viewpoint present = hit_present_viewpoint(match, player);
    present.muzzle = claimed;
    try_leg(&best, earliest, start, present);
    *viewpoint = best;
    return hit_check_origin(match, best.eye, claimed, "", &(hit_error){0});
}

bool hit_check_viewpoint(const hit_match *match, const hit_player *player, const hit_viewpoint *viewpoint,
                         hit_error *error) {
    return hit_playout_can_show(&player->motion.record.places, viewpoint->ahead,
                                hit_player_record_longest_wait(match)) ||
           hit_fail(error, HIT_CONFLICT, "position: has turned back more often than snapshots can show");
}

void hit_player_expose(const hit_match *match, hit_player *player, const hit_viewpoint *viewpoint) {
    if (viewpoint->is_played) return;
    hit_player_motion *motion = &player->motion;
    hit_vec3 lean = hit_horizontal(hit_posture_eye(motion->posture));
    hit_playout_note_shot(&motion->record.places, viewpoint->ahead, lean, match->clock.now);
    hit_stance_playout_note(&motion->record.stances, match->rules, motion->posture.stance, match->clock.now, true);
}
