// Compares the server's verdict on a shot with the shooter's own, and looks for the cause where they differ.
#pragma once

#include "swarm/bot.h"
#include "swarm/judge.h"

// A shot on its way, with all that the shooter saw as it fired.
typedef struct shot {
    bot *shooter;
    const weapon *weapon;
    double due, sent;
    double at[3];
    int64_t corrections; // the shooter's until then
    bool aimed;
    hit_ray ray;
    picture drawn;
    hitd_pose poses[];
} shot;

typedef struct review {
    bool agreed, clamped;
    verdict drawn, told; // of the pellet that differed
    hit_ray ray;
    bool may_be_withheld; // the reply says nothing of that pellet, as it would if it struck an enemy whom fog hides
    cause cause;
} review;

// `result` is the reply to `fire`, which came at `now`. Of a shot that goes through things, only the first counts.
review review_shot(const shot *fired, const hitd_value *result, double now);
