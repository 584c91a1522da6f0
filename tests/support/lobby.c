#include "support/lobby.h"

#include <stdlib.h>

void test_drop_event(hit_peer *peer, hit_bytes message) { (void)peer, (void)message; }

bool test_is_never_behind(const hit_peer *peer) {
    (void)peer;
    return false;
}

void test_match_start(hit_match *match, const hit_world_def *world, const hit_message_sink *sink) {
    hit_error error;
    hit_match_def def = {"test", *world, hit_rules_create((hit_bytes){0}, &error), sink};
    if (!def.rules || !hit_match_init(match, &def, &error)) abort();
}

hit_member *test_match_join(hit_match *match, hit_peer *peer, uint64_t serial, const hit_player_def *def) {
    *peer = (hit_peer){serial, HIT_PLAYER, .hears_events = true};
    hit_member *member = hit_match_attach(match, peer);
    hit_player *player = hit_player_create(match, peer, def, &(hit_error){0});
    if (!member || !player) abort();
    member->wants_snapshots = true;
    hit_player_possess(member, player);
    return member;
}
