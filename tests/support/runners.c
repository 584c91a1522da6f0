#include "support/runners.h"

#include "match/movement/movement.h"
#include "match/movement/posture.h"
#include "support/lobby.h"
#include "support/memory.h"
#include "world/mover/walking.h"

static const double SPEED = 7.9, JUMP = 7, GRAVITY = 15, RADIUS = 0.3, LONGEST_FALL = 25; // the last in metres a second
// How many times a second each happens.
static const double TURNS = 0.7, STOPS = 0.15, STARTS = 1.5, JUMPS = 0.2, STANCES = 0.4;

static const hit_filter obstacles = {HIT_LAYER_MOVEMENT};

static void drop_snapshot(hit_peer *peer, hit_bytes message, size_t part) { (void)peer, (void)message, (void)part; }

static const hit_message_sink sink = {test_drop_event, drop_snapshot, test_is_never_behind};

static hit_stance make_stance(const char *name, hit_vec3 eye, hit_hitbox *hitboxes, size_t count) {
    hitboxes[0] = (hit_hitbox){{HIT_CAPSULE, .capsule = {{0, 0.3, 0}, {eye.x / 2, eye.y - 0.5, 0}, 0.3}}, NULL, 1};
    hitboxes[1] = (hit_hitbox){{HIT_SPHERE, .sphere = {eye, 0.2}}, NULL, 1};
    for (size_t i = 0; count > 2 && i < count; i++) {
        double turn = 2.4 * (double)i, share = (double)i / (double)(count - 1);
        hit_vec3 center = hit_lerp(hit_vec(0, 0.15, 0), eye, share);
        hitboxes[i] = (hit_hitbox){
            {HIT_SPHERE, .sphere = {hit_add(center, hit_vec(0.15 * cos(turn), 0, 0.15 * sin(turn))), 0.15}}, NULL, 1};
    }
    return (hit_stance){name, {hitboxes, count}, eye, 1};
}

test_runners *test_runners_create(const hit_world_def *world, const hit_vec3 *places, size_t count, size_t hitboxes) {
    test_runners *runners = test_allocate(1, sizeof *runners);
    runners->items = test_allocate(count, sizeof(test_runner));
    runners->count = count;
    hit_match *match = &runners->match;
    test_match_start(match, world, &sink);
    runners->stances[0] = make_stance("crouch", hit_vec(0, 0.9, 0), runners->hitboxes[0], hitboxes);
    runners->stances[1] = make_stance("left", hit_vec(0.4, 1.5, 0), runners->hitboxes[1], hitboxes);
    runners->stances[2] = make_stance("right", hit_vec(-0.4, 1.5, 0), runners->hitboxes[2], hitboxes);
    match->rules->player.standing = make_stance("stand", hit_vec(0, 1.6, 0), runners->hitboxes[3], hitboxes);
    match->rules->player.stances = (hit_list){runners->stances, 3};
    for (size_t i = 0; i < count; i++) {
        test_runner *runner = &runners->items[i];
        runner->member = test_match_join(match, &runner->peer, i + 1, &(hit_player_def){0});
        hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
        hit_contact ground;
        bool lands =
            hit_raycast(&scene, &(hit_ray){hit_raised(places[i], 0.01), hit_vec(0, -1, 0), 100}, &obstacles, &ground);
        runner->start = lands ? ground.point : places[i];
        hit_player_place(match, runner->member->player, runner->start, NULL);
        for (size_t tick = 0; tick < TEST_REMEMBERED_TICKS; tick++)
            runner->eyes[tick] = runner->member->player->motion.eye;
    }
    return runners;
}

void test_runners_destroy(test_runners *runners) {
    for (size_t i = 0; i < runners->count; i++) hit_match_detach(runners->items[i].member);
    hit_match_free(&runners->match);
    free(runners->items);
    free(runners);
}

static bool happens(test_runners *runners, double rate) {
    return random_chance(&runners->random, rate / runners->match.tick_rate);
}

// It always leaves room to stand up.
static void run(test_runners *runners, test_runner *runner) {
    hit_match *match = &runners->match;
    hit_player *player = runner->member->player;
    if (happens(runners, runner->rests ? STARTS : STOPS)) runner->rests = !runner->rests;
    hit_scene scene = hit_world_scene(match->world, HIT_PRESENT);
    hit_mover mover = {&scene, &obstacles, {RADIUS, 0.45, 1.75}, player->motion.pose.position};
    hit_vec3 velocity = hit_raised(hit_scale(runner->heading, runner->rests ? 0 : SPEED), runner->rise);
    bool stands = hit_mover_step(&mover, &velocity, GRAVITY, 1 / match->tick_rate);
    runner->rise = stands && happens(runners, JUMPS) ? JUMP : velocity.y;
    double went = hit_length(hit_horizontal(hit_sub(mover.feet, player->motion.pose.position))) * match->tick_rate;
    if (happens(runners, TURNS) || (!runner->rests && went < SPEED / 2))
        runner->heading = hit_rotate(random_yaw(&runners->random), hit_vec(0, 0, 1));

    double yaw = atan2(runner->heading.x, runner->heading.z);
    hit_move move = {mover.feet, .rotation = {0, sin(yaw / 2), 0, cos(yaw / 2)}, .has_position = true,
                     .has_rotation = true};
    if (happens(runners, STANCES))
        move.stance = player->motion.posture.stance == &match->rules->player.standing
                          ? runners->stances[random_below(&runners->random, 3)].name
                          : "stand";
    if (!hit_player_move(match, player, &move, &(size_t){0}, &(hit_error){0})) abort();
    if (runner->rise < -LONGEST_FALL) {
        runner->rise = 0;
        hit_player_place(match, player, runner->start, NULL);
        hit_actor_teleport(match, player->slot);
    }
    runner->eyes[(uint64_t)(match->tick + 1) % TEST_REMEMBERED_TICKS] = player->motion.eye;
}

void test_runners_run(test_runners *runners) {
    for (size_t i = 0; i < runners->count; i++) run(runners, &runners->items[i]);
}
