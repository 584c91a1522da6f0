// An explanation in words.
#include "match/forensics/explanation.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct prose {
    char *text;
    size_t size;
} prose;

__attribute__((format(printf, 2, 3))) static void say(prose *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text + out->size, HIT_EXPLANATION_TEXT_SIZE - out->size, format, arguments);
    va_end(arguments);
    out->size += strlen(out->text + out->size);
}

static void name(prose *out, const char *given, const char *kind, int64_t number) {
    if (given && given[0]) {
        say(out, "\"%s\"", given);
    } else {
        say(out, "%s %lld", kind, (long long)number);
    }
}

static void name_obstacle(prose *out, const hit_report *hit) {
    name(out, hit->name, hit->on_level ? "collider" : "entity", hit->on_level ? hit->collider : hit->entity);
    say(out, " at %.2f m", hit->distance);
}

static void tell_protection(prose *out, const hit_explanation *shot) {
    static const char *const causes[] = {"", "a teammate", "already dead", "in a life that began after that moment",
                                         "no longer there"};
    int protection = 0;
    for (size_t i = shot->splashes.count; i-- > 0;) {
        const hit_shown_splash *splash = &((const hit_shown_splash *)shot->splashes.items)[i];
        if (splash->entity == shot->summary.entity) protection = splash->dealt.protection;
    }
    for (size_t i = shot->hits.count; i-- > 0;) {
        const hit_strike *strike = &((const hit_strike *)shot->hits.items)[i];
        if (strike->hit.entity == shot->summary.entity) protection = strike->dealt.protection;
    }
    say(out, " but did no damage: it was %s.", causes[protection]);
}

static void say_gap(prose *out, double millimetres) {
    if (millimetres < 1000) {
        say(out, "%.1f mm", millimetres);
    } else {
        say(out, "%.2f m", millimetres / 1000);
    }
}

static void tell_shortfall(prose *out, const hit_miss *miss) {
    say(out, ", ");
    say_gap(out, miss->millimetres);
    say(out, " short of ");
    name(out, miss->name, "entity", miss->entity);
}

static void tell_miss(prose *out, const hit_explanation *shot) {
    static const char *const losses[] = {
        [HIT_TARGET_DEAD] = "died",
        [HIT_TARGET_REMOVED] = "was removed",
        [HIT_TARGET_ELSEWHERE] = "died or was teleported",
    };
    const hit_miss *miss = &shot->nearest_miss;
    switch ((hit_miss_cause)shot->summary.cause) {
    case HIT_NO_CAUSE: say(out, "%s", shot->is_unmeasured ? "It reached nobody" : "It came near nobody"); break;
    case HIT_WENT_WIDE:
        say(out, "It missed ");
        name(out, miss->name, "entity", miss->entity);
        say(out, " by ");
        say_gap(out, miss->millimetres);
        say(out, ", nearest to ");
        name(out, miss->hitbox_name, "hitbox", miss->hitbox);
        break;
    case HIT_MET_OBSTACLE:
        say(out, "It was stopped by ");
        name_obstacle(out, &shot->obstacle);
        tell_shortfall(out, miss);
        break;
    case HIT_OUT_OF_RANGE:
        say(out, "It ended at its range of %g m", shot->range);
        tell_shortfall(out, miss);
        break;
    case HIT_LOST_TARGET:
        say(out, "Its target, ");
        name(out, shot->summary.name, "entity", shot->summary.entity);
        say(out, ", %s before it arrived", losses[shot->loss]);
        break;
    case HIT_CANCELLED: say(out, "A host cancelled it in flight"); break;
    }
    if (shot->has_obstacle && shot->summary.cause != HIT_MET_OBSTACLE) {
        say(out, ", and hit ");
        name_obstacle(out, &shot->obstacle);
    }
    say(out, ".");
}

static void tell_verdict(prose *out, const hit_explanation *shot) {
    const hit_shot_summary *summary = &shot->summary;
    switch ((hit_verdict)summary->verdict) {
    case HIT_STRUCK:
        say(out, "It hit ");
        name(out, summary->name, "entity", summary->entity);
        say(out, ", and dealt %g damage in all.", summary->damage);
        break;
    case HIT_SPARED:
        say(out, "It reached ");
        name(out, summary->name, "entity", summary->entity);
        tell_protection(out, shot);
        break;
    case HIT_STOPPED:
        say(out, "It was in line with ");
        name(out, summary->name, "entity", summary->entity);
        say(out, ", but was stopped by ");
        name_obstacle(out, &shot->obstacle);
        say(out, ".");
        break;
    case HIT_MISSED: tell_miss(out, shot); break;
    case HIT_FLYING: say(out, "It is still in flight."); break;
    }
}

static void tell_moment(prose *out, const hit_explanation *shot) {
    static const char *const causes[] = {
        [HIT_PAST_MAX_REWIND] = "max_rewind allows no more",
        [HIT_PAST_ROUND_TRIP] = "its shooter's round trip allows no more",
        [HIT_PAST_HISTORY] = "the history goes no further",
        [HIT_IN_FUTURE] = "that was still to come",
        [HIT_PAIR_REFUSED] = "its two snapshots were too far apart, or not both in the history",
    };
    if (!shot->at.past) {
        say(out, " It asked for no rewind.");
        return;
    }
    double tick = (double)shot->summary.tick, milliseconds = 1000 / shot->tick_rate;
    say(out, " It was judged %.0f ms back", (tick - hit_moment_tick(shot->at)) * milliseconds);
    if (shot->summary.clamp) {
        say(out, ", though it asked for %.6g ms: %s", round((tick - shot->asked.tick) * milliseconds),
            causes[shot->summary.clamp]);
    }
    say(out, ".");
}

static void tell_what_if(prose *out, const hit_explanation *shot) {
    for (size_t i = 0; shot->summary.verdict != HIT_STRUCK && i < shot->bodies.count; i++) {
        const hit_shown_body *body = &((const hit_shown_body *)shot->bodies.items)[i];
        if (!body->asked.has_millimetres || body->asked.millimetres > 0 || body->asked.dead) continue;
        say(out, " At the moment asked for, ");
        name(out, body->name, "entity", body->entity);
        say(out, " was in its path.");
        return;
    }
}

const char *hit_explanation_text(const hit_explanation *explanation, hit_arena *scratch) {
    prose out = {hit_arena_take(scratch, HIT_EXPLANATION_TEXT_SIZE, 1)};
    if (!out.text) return NULL;
    tell_verdict(&out, explanation);
    tell_moment(&out, explanation);
    tell_what_if(&out, explanation);
    return out.text;
}
