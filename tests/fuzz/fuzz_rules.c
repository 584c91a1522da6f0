// Rules, as a file or as msgpack. Those that are accepted can be written and read back, and a match played by them.
#include "stage.h"

#include "base/text_file.h"
#include "match/rules.h"
#include "protocol/json.h"
#include "protocol/pack.h"

enum { AS_FILE, AS_MAP, FORMS };
enum { WEAPONS_FIRED = 4 };

static void check_round_trip(const hit_buffer *written) {
    hit_buffer rewritten = {0};
    hit_error error;
    hit_rules *again = hit_rules_of_file(fuzz_bytes(written), &error);
    REQUIRE_OK(again, &error);
    hit_write_fields(&rewritten, &hit_rules_table, again);
    REQUIRE(fuzz_same_values(fuzz_bytes(written), fuzz_bytes(&rewritten)));
    hit_rules_destroy(again);
    hit_buffer_free(&rewritten);
}

static void pack_shot(hit_buffer *replay, const hit_weapon *weapon) {
    bool is_locked = weapon->kind == HIT_LOCKED;
    hit_pack_request(replay, 1, "fire");
    hit_pack_map(replay, 2);
    hit_pack_text(replay, "weapon");
    hit_pack_text(replay, weapon->name);
    hit_pack_text(replay, is_locked ? "target" : "direction");
    fuzz_pack_json(replay, is_locked ? STAGE_SECOND_PLAYER : "[0, -0.1, 1]");
    hit_pack_bool(replay, true);
}

static void play_by(const hit_rules *rules, const hit_buffer *map) {
    stage played;
    hit_buffer replay = {0};
    stage_pack_script(&replay, "[1, ['ping', {}], 2, ['ping', {}], 1]");
    for (size_t i = 0; i < rules->weapons.count && i < WEAPONS_FIRED; i++)
        pack_shot(&replay, (const hit_weapon *)rules->weapons.items + i);
    stage_pack_script(&replay, "[0, ['shot.explain', {'shot': 1}]]");
    stage_open(&played, NULL, map);
    stage_play(&played, fuzz_bytes(&replay));
    stage_close(&played);
    hit_buffer_free(&replay);
}

// A server takes its rules as a file, which is stricter than the wire, so it is given them as they are written.
static bool try_map(const hit_buffer *map, bool is_file) {
    hit_error error;
    hit_rules *rules = (is_file ? hit_rules_of_file : hit_rules_create)(fuzz_bytes(map), &error);
    if (!rules) return fuzz_refused_with_subject(&error);
    hit_buffer written = {0};
    hit_write_fields(&written, &hit_rules_table, rules);
    check_round_trip(&written);
    if (!rules->player.model.file) play_by(rules, &written); // Whether those suit their model, only that can tell.
    hit_buffer_free(&written);
    hit_rules_destroy(rules);
    return true;
}

bool fuzz_try(hit_bytes input) {
    bool is_file = fuzz_choose(&input, FORMS) == AS_FILE;
    hit_buffer given = {fuzz_copy(input), input.size, input.size}, map = {0};
    hit_error error;
    bool parsed = !is_file || (hit_text_decode(&given, &error) && hit_json_pack(given.bytes, given.size, &map, &error));
    bool accepted = parsed ? try_map(is_file ? &map : &given, is_file) : fuzz_refused(&error);
    hit_buffer_free(&given);
    hit_buffer_free(&map);
    return accepted;
}

void fuzz_make_seeds(void) {
    static const char *const samples[] = {"server/rules/arena.json", "server/rules/tactical.json",
                                          "server/rules/top-down.json", "server/characters/rules.json"};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        hit_buffer file = {0}, map = {0};
        hit_error error;
        hit_pack_int(&file, AS_FILE);
        fuzz_append_file(&file, samples[i]);
        hit_pack_int(&map, AS_MAP);
        REQUIRE_OK(hit_json_pack(file.bytes + 1, file.size - 1, &map, &error), &error);
        fuzz_sow(&file);
        fuzz_sow(&map);
    }
    static const char utf16[] = "\xff\xfe{\0\r\0\n\0}";
    hit_buffer seed = {0};
    hit_pack_int(&seed, AS_FILE);
    hit_buffer_append(&seed, utf16, sizeof utf16);
    fuzz_sow(&seed);
    hit_pack_int(&seed, AS_MAP);
    fuzz_pack_json(&seed, "{'lingre': null}");
    fuzz_sow(&seed);
}
