// Every player knows every entity.
#include "match/knowledge.h"

#include "match/players.h"

size_t hit_knowledge_step(hit_match *match) {
    (void)match;
    return 0;
}

bool hit_knows(const hit_match *match, const hit_player *player, int32_t id) {
    (void)match, (void)player, (void)id;
    return true;
}

void hit_keep_known(const hit_match *match, const hit_player *player, uint64_t *slots, size_t words) {
    (void)match, (void)player, (void)slots, (void)words;
}

bool hit_may_hear(const hit_match *match, const hit_player *player, const hit_exposure *exposure) {
    if (!player || (exposure->hurts_subject && exposure->subject == player->id)) return true;
    return (!exposure->source || hit_knows(match, player, exposure->source)) &&
           (!exposure->subject || hit_knows(match, player, exposure->subject));
}

static bool admits_known(const void *context, const hit_body *body) {
    const hit_knower *knower = context;
    return hit_knows(knower->match, knower->player, body->id);
}

void hit_filter_known(hit_filter *filter, const hit_knower *knower) {
    if (!knower->player) return;
    filter->admits = admits_known;
    filter->context = knower;
}
