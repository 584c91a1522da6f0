// Recordings: a file as it is, or a list of records that are given their checksums here, so that they get played.
#include "stage.h"

#include "api/record/playback.h"
#include "base/hash.h"
#include "protocol/pack.h"
#include "replay/comparison.h"
#include "replay/record_reader.h"
#include "replay/shot_list.h"

#include <endian.h>

enum { AS_FILE, AS_RECORDS, FORMS };
enum { SAMPLE_SIZE = 4096 }; // of the old recording, whose whole would be slow to play

// Reads a file as far as it goes, and appends its whole records as arrays of their parts, if `records` is not NULL.
static hit_read_status read_file(hit_bytes file, hit_buffer *records, size_t *whole_size) {
    hit_record_reader reader = {fmemopen((void *)file.bytes, file.size, "rb")};
    REQUIRE(reader.file);
    hit_error error;
    hit_read_status status = hit_record_reader_start(&reader, &error) ? HIT_READ_WHOLE : HIT_READ_DAMAGED;
    while (status == HIT_READ_WHOLE && (status = hit_record_reader_next(&reader, &error)) == HIT_READ_WHOLE)
        if (records) stage_pack_record(records, fuzz_bytes(&reader.record));
    if (status == HIT_READ_DAMAGED) fuzz_refused(&error);
    *whole_size = reader.offset;
    REQUIRE(*whole_size <= file.size);
    hit_buffer_free(&reader.record);
    fclose(reader.file);
    return status;
}

// The next of a list of records, less the array that holds its parts.
static hit_bytes take_record(hit_bytes *records) {
    hit_bytes record = fuzz_take_value(records);
    hit_reader parts = fuzz_reader(record);
    bool has_parts = hit_reader_next(&parts).kind == HIT_VALUE_ARRAY && parts.at < parts.end;
    return has_parts ? fuzz_after(record, (size_t)(parts.at - record.bytes)) : record;
}

// Sealed records are read to their end. Nothing is read past a cut, or past a bit that has changed.
static void check_sealed(hit_bytes records) {
    hit_buffer file = {0};
    hit_buffer_append(&file, HIT_RECORDING_MAGIC, HIT_MAGIC_SIZE);
    hit_buffer_append(&file, &(uint32_t){htole32(HIT_RECORDING_VERSION)}, sizeof(uint32_t));
    while (records.size > 0) {
        hit_bytes record = take_record(&records);
        hit_buffer_append(&file, &(hit_record_head){htole32((uint32_t)record.size)}, sizeof(hit_record_head));
        hit_buffer_append(&file, record.bytes, record.size);
    }
    REQUIRE(file.size >= HIT_PREAMBLE_SIZE);
    hit_records_seal(file.bytes + HIT_PREAMBLE_SIZE, file.size - HIT_PREAMBLE_SIZE, 0);
    size_t whole, place = hit_hash(file.bytes, file.size) % file.size;
    REQUIRE(read_file(fuzz_bytes(&file), NULL, &whole) == HIT_READ_CUT_SHORT && whole == file.size);
    if (place >= HIT_PREAMBLE_SIZE) {
        REQUIRE(read_file((hit_bytes){file.bytes, place}, NULL, &whole) == HIT_READ_CUT_SHORT);
        file.bytes[place] = (char)(file.bytes[place] ^ 1 << place % 8);
        read_file(fuzz_bytes(&file), NULL, &whole);
        REQUIRE(whole <= place);
    }
    hit_buffer_free(&file);
}

// As hitd-replay --list does. Clears `same` at a difference.
static bool play_record(hit_playback *playback, hit_bytes record, hit_shot_list *shots, bool *same) {
    hit_played played;
    hit_error error;
    if (!hit_playback_play(playback, record, &played, &error)) return fuzz_refused(&error);
    const hit_match *match = hit_playback_match(playback);
    if (match) {
        hit_comparison how = {match->tick_rate, strcmp(hit_playback_release(playback), HITD_VERSION) != 0};
        REQUIRE_OK(hit_outcomes_match(&how, played.replayed, played.replayed, &error), &error);
        if (!hit_outcomes_match(&how, played.recorded, played.replayed, &error)) {
            REQUIRE(error.text[0]);
            shots->difference = "somewhere";
            *same = false;
        }
    }
    REQUIRE_OK(hit_shot_list_note(shots, &played, match, &error), &error);
    return true;
}

// `same` is cleared if it replays otherwise, as one of an older release may.
static bool play(hit_bytes records, bool *same) {
    hit_error error;
    hit_playback *playback = hit_playback_create(NULL, &error);
    REQUIRE_OK(playback, &error);
    hit_shot_list shots = {{.only = records.size % 4 == 0, .as_json = records.size % 2},
                           .version = 1 + (uint32_t)(records.size / 4 % HIT_RECORDING_VERSION),
                           .difference = records.size % 3 ? NULL : "from the start"};
    bool playable = true;
    while (playable && records.size > 0) {
        hit_bytes record = take_record(&records);
        char *copy = fuzz_copy(record);
        playable = play_record(playback, (hit_bytes){copy, record.size}, &shots, same);
        free(copy);
    }
    if (playable) REQUIRE_OK(hit_shot_list_finish(&shots, hit_playback_match(playback), &error), &error);
    REQUIRE(!playable || shots.printed == shots.count);
    hit_shot_list_free(&shots);
    hit_playback_destroy(playback);
    return playable;
}

bool fuzz_try(hit_bytes input) {
    static bool is_quiet; // shots are printed on standard output
    if (!is_quiet) is_quiet = freopen("/dev/null", "w", stdout) != NULL;
    bool same = true;
    if (fuzz_choose(&input, FORMS) == AS_RECORDS) {
        check_sealed(input);
        return play(input, &same) && same;
    }
    hit_buffer records = {0};
    size_t whole;
    bool accepted = read_file(input, &records, &whole) != HIT_READ_DAMAGED && records.size > 0;
    accepted = accepted && play(fuzz_bytes(&records), &same);
    hit_buffer_free(&records);
    return accepted;
}

void fuzz_make_seeds(void) {
    hit_buffer file = {0}, seed = {0};
    hit_pack_int(&file, AS_FILE);
    fuzz_append_file(&file, "tests/support/version-1.hitrec");
    file.size = SAMPLE_SIZE;
    fuzz_sow(&file);

    for (const char *const *replay = stage_scripts; *replay; replay++) {
        stage played;
        hit_pack_int(&seed, AS_RECORDS);
        stage_open(&played, NULL, NULL);
        played.recording = &seed;
        stage_play_json(&played, *replay);
        stage_close(&played);
        fuzz_sow(&seed);
    }
}
