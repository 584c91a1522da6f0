// A match whose players, each the enemy of all, run about a level at full speed; and the judge of its fog of war.
#pragma once

#include "match/players.h"
#include "support/random.h"

enum { TEST_REMEMBERED_TICKS = HIT_MAX_TICK_RATE };

typedef struct test_runner {
    hit_peer peer;
    hit_member *member;
    hit_vec3 heading;
    hit_vec3 trail[TEST_REMEMBERED_TICKS]; // where its feet were, by tick
} test_runner;

typedef struct test_runners {
    hit_match match;
    test_runner *items;
    size_t count;
    test_random random;
} test_runners;

// They start on the floor below the `places`, under the default rules. With `hitboxes` above 2 their bodies are made
// of that many balls.
test_runners *test_runners_create(const hit_world_def *world, const hit_vec3 *places, size_t count, size_t hitboxes);
void test_runners_destroy(test_runners *runners);

// Moves everyone on by a tick; step the match afterwards.
void test_runners_run(test_runners *runners);

typedef struct test_fog_verdict {
    size_t pairs, withheld, judged;
    size_t missing;     // withheld, though dense rays show what the protocol says must be known
    size_t unexplained; // known, though dense rays find no line of sight that allows it
} test_fog_verdict;

// Adds the snapshot just sent to the verdict. Rays judge about `share` of its pairs.
void test_judge_fog(test_runners *runners, double share, test_fog_verdict *verdict);
