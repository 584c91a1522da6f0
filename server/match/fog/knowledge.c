#include "match/fog/knowledge.h"

#include "match/fog/witnesses.h"
#include "match/players.h"

static bool knows(const hit_match *match, const hit_player *player, int32_t id, hit_fog_purpose purpose,
                  const hit_scene *present) {
    int32_t slot = player && match->fog && id ? hit_entity_find(match->world, id) : HIT_NO_SLOT;
    if (slot != HIT_NO_SLOT) player = hit_fog_viewer(match, player);
    return slot == HIT_NO_SLOT || !hit_fog_applies(match, player, hit_entity_in(match->world, slot).body) ||
           hit_fog_shows(match, player, slot, purpose, present);
}

bool hit_knows(const hit_match *match, const hit_player *player, int32_t id) {
    return knows(match, player, id, HIT_FOR_QUERY, NULL);
}

bool hit_keep_known(const hit_match *match, const hit_player *player, uint64_t *slots) {
    return !player || !match->fog || hit_fog_hide(match, player, slots);
}

static bool is_witness(const hit_player *player, const hit_disclosure *disclosure) {
    const hit_witness *found = hit_witness_find(disclosure->witnesses, player);
    return found && !(disclosure->tells_distance && found->late);
}

bool hit_may_hear(const hit_match *match, const hit_player *player, const hit_disclosure *disclosure) {
    if (player && player->id == disclosure->excluded) return false;
    if (!player || (disclosure->hurts_subject && disclosure->subject == player->id)) return true;
    bool knows_source = disclosure->witnesses ? is_witness(player, disclosure)
                                              : knows(match, player, disclosure->source, HIT_FOR_BYSTANDER, NULL);
    if (knows_source && match->fog && disclosure->last_place)
        return hit_fog_shows_point(match, player, *disclosure->last_place);
    hit_fog_purpose purpose = disclosure->source == player->id ? HIT_FOR_PARTY : HIT_FOR_BYSTANDER;
    return knows_source && knows(match, player, disclosure->subject, purpose, NULL);
}

const hit_vec3 *hit_last_place(const hit_match *match, const hit_contact *contact) {
    const hit_body *body = contact->body;
    return match->fog && body && body->def.layers & HIT_LAYER_BODY && !hit_actor_of(match, body) ? &contact->point
                                                                                                 : NULL;
}

static bool is_known(const void *context, const hit_body *body) {
    const hit_fog_filter *fog_filter = context;
    return knows(fog_filter->match, fog_filter->player, body->id, fog_filter->purpose, &fog_filter->present);
}

void hit_filter_known(hit_filter *filter, hit_fog_filter *fog_filter) {
    if (!fog_filter->player || !fog_filter->match->fog) return;
    fog_filter->present = hit_world_scene(fog_filter->match->world, HIT_PRESENT);
    filter->predicate = is_known;
    filter->context = fog_filter;
}
