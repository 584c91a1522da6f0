// hitd-replay: runs a recording through the engine again, and says whether the same came of it.
#include "api/record/playback.h"
#include "base/utf8.h"
#include "replay/comparison.h"
#include "replay/parts.h"
#include "replay/record_reader.h"
#include "replay/shot_list.h"
#include "system/simd_flag.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

static const char usage[] =
    "usage: hitd-replay [FLAGS] FILE\n\n"
    "Runs a recording from `hitd --record` through the engine again. With FILE as -, it reads standard input.\n"
    "The status is 0 if every outcome is the same, 1 if one differs, and 2 for a bad flag or file.\n";

typedef struct replay {
    const char *path;
    const hit_simd *simd;
    bool lists;
    hit_shot_list shots;
    hit_record_reader reader;
    hit_playback *playback;
    hit_played latest;
    int64_t calls;
    char difference[2 * HIT_ERROR_TEXT_SIZE]; // the first
    bool differs, is_refused;
} replay;

static bool read_arguments(replay *self, int count, char **words, hit_error *error) {
    hit_flag flags[] = {
        {"list", NULL, "print a line for each shot", &self->lists},
        {"json", NULL, "with --list: each line as shot.list tells it", &self->shots.printer.as_json},
        {"explain", "SHOT", "print that shot as shot.explain tells it, in JSON, and stop there",
         &self->shots.printer.only, hit_flag_int64, NULL, 1, 1e15},
        {"with-level", NULL, "with --explain: add the level, for the viewer to draw", &self->shots.printer.with_level},
        hit_simd_flag(&self->simd),
        {0},
    };
    if (!hit_flags_read(&(hit_program){"hitd-replay", usage, flags}, count, words, error)) return false;
    if (self->lists && self->shots.printer.only)
        return hit_fail(error, HIT_INVALID, "--explain: cannot go with --list");
    if (self->shots.printer.with_level && !self->shots.printer.only)
        return hit_fail(error, HIT_INVALID, "--with-level: needs --explain");
    if (self->shots.printer.as_json && !self->lists && !self->shots.printer.only)
        return hit_fail(error, HIT_INVALID, "--json: needs --list");
    self->path = words[0];
    return (words[0] && !words[1]) || hit_fail(error, HIT_INVALID, "it takes one recording; see --help");
}

static bool prints_shots(const replay *self) { return self->lists || self->shots.printer.only; }

// Standard output is the shots', if they are asked for.
__attribute__((format(printf, 2, 3))) static void report(const replay *self, const char *format, ...) {
    char text[2 * HIT_ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hit_make_printable(text);
    fprintf(prints_shots(self) ? stderr : stdout, "%s\n", text);
}

static bool is_from_other_release(const replay *self) {
    return self->reader.version != HIT_RECORDING_VERSION ||
           strcmp(hit_playback_release(self->playback), HITD_VERSION) != 0;
}

static void diverge(replay *self, int64_t tick, const char *place) {
    snprintf(self->difference, sizeof self->difference, "at tick %lld (offset %llu), in %s", (long long)tick,
             (unsigned long long)self->reader.offset, place);
    self->differs = true;
    self->shots.difference = self->difference;
    report(self, "different: %s", self->difference);
    if (is_from_other_release(self)) {
        report(self, "It was recorded by hitd %s in format %u, and this is " HITD_VERSION " with format %d.",
               hit_playback_release(self->playback), self->reader.version, HIT_RECORDING_VERSION);
    }
    if (prints_shots(self)) report(self, "From there on, shots are told as they were recorded, without near misses.");
}

static void compare(replay *self, const hit_match *match) {
    const hit_played *played = &self->latest;
    hit_comparison how = {match->tick_rate, is_from_other_release(self)};
    hit_error difference;
    if (self->differs || hit_outcomes_match(&how, played->recorded, played->replayed, &difference)) return;
    if (played->kind == HIT_INPUT_STEP) {
        hit_fail_within(&difference, "a step: ");
    } else if (played->kind == HIT_INPUT_CALL) {
        hit_fail_within(&difference, "%.*s by client %lld: ", (int)played->text.size, played->text.bytes,
                        (long long)played->client);
    } else {
        hit_fail_within(&difference, "an input of kind %d: ", (int)played->kind);
    }
    diverge(self, match->tick, difference.text);
}

// A list has no use for an engine that has gone its own way.
static bool play_record(replay *self, hit_bytes record, hit_error *error) {
    if (self->is_refused || (self->differs && self->lists)) return hit_record_open(record, &self->latest, error);
    if (!hit_playback_play(self->playback, record, &self->latest, error)) {
        self->is_refused = self->latest.is_refused && !error->is_no_memory;
        if (!self->is_refused) return false;
        hit_fail_within(error, "its world, which this release refuses: ");
        diverge(self, 0, error->text);
    }
    const hit_match *match = hit_playback_match(self->playback);
    if (match) compare(self, match);
    return true;
}

// After a difference it goes on only for the sake of the shots.
static bool has_enough(const replay *self) {
    return self->shots.printer.only ? self->shots.printed >= self->shots.printer.only : self->differs && !self->lists;
}

static void report_ending(const replay *self) {
    hit_bytes reason = self->latest.text;
    if (self->latest.kind != HIT_INPUT_END) {
        report(self, "cut short: its last whole record ends at offset %llu", (unsigned long long)self->reader.offset);
    } else if (reason.size != strlen("closed") || memcmp(reason.bytes, "closed", reason.size) != 0) {
        report(self, "stopped before the world ended: %.*s", (int)reason.size, reason.bytes);
    }
}

static bool play(replay *self, hit_error *error) {
    if (!hit_record_reader_start(&self->reader, error)) return false;
    self->shots.version = self->reader.version;
    while (!has_enough(self)) {
        hit_read_status status = hit_record_reader_next(&self->reader, error);
        if (status == HIT_READ_DAMAGED) return false;
        if (status == HIT_READ_CUT_SHORT) {
            if (self->latest.kind != HIT_INPUT_END) report_ending(self);
            break;
        }
        hit_bytes record = {self->reader.record.bytes, self->reader.record.size};
        if (!play_record(self, record, error)) return false;
        if (self->latest.kind == HIT_INPUT_END) report_ending(self);
        self->calls += self->latest.kind == HIT_INPUT_CALL;
        const hit_match *match = hit_playback_match(self->playback);
        if (prints_shots(self) && !hit_shot_list_note(&self->shots, &self->latest, match, error)) return false;
    }
    return true;
}

static bool conclude(replay *self, hit_error *error) {
    const hit_match *match = hit_playback_match(self->playback);
    long long shots = self->shots.count;
    if (self->shots.printer.only > shots) {
        return hit_fail(error, HIT_UNKNOWN, "there is no shot %lld: it has %lld", (long long)self->shots.printer.only,
                        shots);
    }
    if (!hit_shot_list_finish(&self->shots, match, error)) return false;
    if (match && !self->differs && !self->shots.printer.only) {
        report(self, "same: world \"%s\", %lld ticks in %.1f s, %lld calls, %lld shots", match->name,
               (long long)(match->tick - hit_world_settings(match->world)->first_tick), self->latest.time,
               (long long)self->calls, (long long)match->last_shot);
    }
    return true;
}

static bool run(replay *self, hit_error *error) {
    self->reader.file = strcmp(self->path, "-") == 0 ? stdin : hit_parts_open(self->path);
    if (!self->reader.file) {
        size_t stem = hit_recording_stem_size(self->path);
        return hit_fail(error, HIT_INVALID, "%.*s%s: %s", stem ? (int)stem : INT_MAX, self->path,
                        stem ? HIT_RECORDING_SUFFIX : "", strerror(errno));
    }
    self->playback = hit_playback_create(self->simd, error);
    bool done =
        self->playback &&
        (play(self, error) || hit_fail_within(error, "offset %llu: ", (unsigned long long)self->reader.offset)) &&
        conclude(self, error);
    hit_shot_list_free(&self->shots);
    hit_playback_destroy(self->playback);
    hit_buffer_free(&self->reader.record);
    fclose(self->reader.file);
    return done || hit_fail_within(error, "%s: ", self->path);
}

int main(int count, char **words) {
    replay self = {.path = ""};
    hit_error error;
    bool done = read_arguments(&self, count, words, &error) && run(&self, &error);
    if (done && (fflush(stdout) != 0 || ferror(stdout)))
        done = hit_fail(&error, HIT_INVALID, "standard output: %s", strerror(errno));
    if (!done) fprintf(stderr, "hitd-replay: %s\n", error.text);
    return !done ? EXIT_TROUBLE : self.differs ? EXIT_DIFFERENT : EXIT_SUCCESS;
}
