// Why a shot hit or missed, worked out from what the shot log kept. It borrows its names and hitboxes from there.
#pragma once

#include "match/forensics/shot_log.h"

enum { HIT_EXPLAINED_PATH_POINTS = 33 };

typedef enum hit_verdict { HIT_STRUCK, HIT_SPARED, HIT_STOPPED, HIT_MISSED, HIT_FLYING } hit_verdict;

typedef enum hit_miss_cause {
    HIT_NO_CAUSE,
    HIT_WENT_WIDE,
    HIT_MET_OBSTACLE,
    HIT_OUT_OF_RANGE,
    HIT_LOST_TARGET,
    HIT_CANCELLED,
} hit_miss_cause;

typedef struct hit_shot_summary {
    int64_t shot, tick, tag, projectile;
    const char *weapon, *shooter_name, *name;
    int32_t shooter, entity;
    int verdict, cause, clamp;
    double damage, millimetres;
    bool has_tag, has_millimetres;
} hit_shot_summary;

typedef struct hit_shown_ray {
    hit_vec3 origin, direction;
    double length;
} hit_shown_ray;

typedef struct hit_shown_pose {
    hit_pose pose;
    hit_list hitboxes;
    double millimetres;
    bool has_millimetres, dead, given;
} hit_shown_pose;

typedef struct hit_shown_body {
    int32_t entity;
    const char *name;
    hit_shown_pose rewound, present, asked, passing;
} hit_shown_body;

typedef struct hit_shown_splash {
    int32_t entity;
    const char *name;
    hit_damage_result dealt;
} hit_shown_splash;

typedef struct hit_miss {
    int32_t entity; // 0 if there is none
    const char *name, *hitbox_name;
    int64_t hitbox;
    double millimetres, tick;
    hit_vec3 point, surface;
    bool given;
    hit_miss_cause cause;
} hit_miss;

typedef struct hit_explanation {
    hit_shot_summary summary;
    const char *world, *text;
    double tick_rate, round_trip, range, radius, ended;
    hit_at asked;
    hit_moment at;
    hit_list rays, path, hits, splashes, bodies;
    hit_miss nearest_miss, blocked;
    hit_report obstacle;
    hit_target_loss loss;
    bool has_round_trip, has_ended, has_obstacle;
    bool is_unmeasured; // it comes from a recording's events alone, so nothing is known of what it passed
} hit_explanation;

hit_shot_summary hit_shot_summarize(const hit_logged_shot *shot);

// Its lists and text are in `scratch`. It fails only for want of memory.
bool hit_shot_explain(const hit_match *match, const hit_logged_shot *shot, hit_arena *scratch, hit_explanation *out);

enum { HIT_EXPLANATION_TEXT_SIZE = 8 * (HIT_MAX_NAME + 1) + 1024 }; // room for every name that it can mention

// The verdict in a few sentences, for people. NULL for want of memory.
const char *hit_explanation_text(const hit_explanation *explanation, hit_arena *scratch);

extern const hit_table hit_shot_summary_table, hit_explanation_table;
