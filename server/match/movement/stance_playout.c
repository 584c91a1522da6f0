#include "match/movement/stance_playout.h"

#include "world/mover/mover.h"

#include <assert.h>

// A stance stays in the record this many seconds, less a little for rounding.
static const double SHORTEST_STAY = 0.15 - 1e-6;

static const hit_stance *stance_at(const hit_rules *rules, size_t index) {
    assert(rules && index <= rules->player.stances.count);
    return index == 0 ? &rules->player.standing : (const hit_stance *)rules->player.stances.items + (index - 1);
}

static uint32_t bit_of(const hit_rules *rules, const hit_stance *stance) {
    return stance == &rules->player.standing ? 1 : 2U << (stance - (const hit_stance *)rules->player.stances.items);
}

// A lean shows more of a player, as height does.
static double disclosure(const hit_stance *stance) { return stance->eye.y + hit_length(hit_horizontal(stance->eye)); }

static const hit_stance *tallest_of(const hit_rules *rules, uint32_t bits) {
    const hit_stance *tallest = NULL;
    for (; bits; bits &= bits - 1) {
        const hit_stance *stance = stance_at(rules, (size_t)__builtin_ctz(bits));
        if (!tallest || disclosure(stance) > disclosure(tallest)) tallest = stance;
    }
    return tallest;
}

// Those of the stances whose eye is neither at the one shown nor straight below it.
static uint32_t unshown(const hit_rules *rules, uint32_t bits, const hit_stance *shown) {
    for (uint32_t rest = bits; rest; rest &= rest - 1) {
        hit_vec3 eye = stance_at(rules, (size_t)__builtin_ctz(rest))->eye;
        if (eye.x == shown->eye.x && eye.z == shown->eye.z && eye.y <= shown->eye.y) bits &= ~(rest & -rest);
    }
    return bits;
}

void hit_stance_playout_reset(hit_stance_playout *playout, const hit_stance *stance) {
    *playout = (hit_stance_playout){stance, -INFINITY, -INFINITY};
}

void hit_stance_playout_note(hit_stance_playout *playout, const hit_rules *rules, const hit_stance *stance, double now,
                             bool fired) {
    playout->held |= bit_of(rules, stance);
    if (fired) playout->fired |= bit_of(rules, stance);
    if (stance == playout->shown) playout->last_held = now;
}

bool hit_stance_playout_advance(hit_stance_playout *playout, const hit_rules *rules, const hit_stance *present,
                                double now) {
    hit_stance_playout_note(playout, rules, present, now, false);
    if (now - playout->shown_since < SHORTEST_STAY) return false;
    uint32_t owed = unshown(rules, playout->fired, playout->shown);
    const hit_stance *next = tallest_of(rules, owed ? owed : playout->held);
    // A lower stance must last before it counts, so that a quick duck merges into the taller ones around it.
    if (!owed && disclosure(next) < disclosure(playout->shown) && now - playout->last_held < SHORTEST_STAY)
        next = playout->shown;
    playout->fired = unshown(rules, owed, next);
    playout->held = 0;
    if (next == playout->shown) return false;
    playout->shown = next;
    playout->shown_since = playout->last_held = now;
    return true;
}
