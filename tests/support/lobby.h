// A match under the default rules, with no server round it.
#pragma once

#include "match/players.h"

// The parts of a post whose clients take no notice, and always keep up.
void test_drop_event(hit_peer *peer, hit_bytes message);
bool test_is_never_behind(const hit_peer *peer);

// The post outlives the match.
void test_match_start(hit_match *match, const hit_world_def *world, const hit_message_sink *sink);

// Makes `peer` a client that plays, and that wants events and snapshots. Detach it before the match is freed.
hit_member *test_match_join(hit_match *match, hit_peer *peer, uint64_t serial, const hit_player_def *def);
