#include "system/inputs.h"

#include "base/text_file.h"
#include "built_in_arena.h"
#include "protocol/fields.h"
#include "protocol/json.h"
#include "protocol/token.h"
#include "system/clock.h"
#include "system/level_folder.h"

#include <errno.h>
#include <sys/random.h>

enum { LARGEST_RULES_FILE = 4 << 20 };

static bool read_rules(const char *path, hit_buffer *rules, hit_error *error) {
    hit_buffer text = {0};
    bool valid = hit_text_file_read(path, LARGEST_RULES_FILE, &text, error) &&
                 hit_json_pack(text.bytes, text.size, rules, error);
    hit_buffer_free(&text);
    return valid || hit_fail_within(error, "%s: ", path);
}

bool hit_inputs_read(const hit_settings *settings, hit_inputs *inputs, hit_error *error) {
    if (settings->secret_file && !hit_secret_read(settings->secret_file, &inputs->secret, error))
        return hit_fail_within(error, "--secret-file: ");
    return !settings->rules || read_rules(settings->rules, &inputs->rules, error);
}

static bool import_level(const char *path, const hit_importer *importer, hit_inputs *inputs, hit_error *error) {
    if (!path) return hit_json_pack((const char *)built_in_arena, sizeof built_in_arena, &inputs->level, error);
    return hit_import_file(importer, path, false, &inputs->level, &inputs->level_report, error);
}

static bool import_player_model(const hit_settings *settings, hit_inputs *inputs, hit_error *error) {
    char name[HIT_MAX_NAME + 1], path[PATH_MAX];
    if (!hit_model_of_rules(&inputs->rules, name, sizeof name)) return true;
    hit_buffer report = {0};
    bool read = hit_level_folder_find(settings->levels, name, path, error) &&
                hit_import_file(&settings->importer, path, true, &inputs->model, &report, error);
    hit_buffer_free(&report);
    return read || hit_fail_within(error, "%s: player.model.file: ", settings->rules);
}

bool hit_inputs_import(const hit_settings *settings, hit_inputs *inputs, hit_error *error) {
    return import_level(settings->level, &settings->importer, inputs, error) &&
           import_player_model(settings, inputs, error);
}

static double read_clock(void *context) {
    (void)context;
    return hit_now();
}

hit_server *hit_inputs_create_server(const hit_settings *settings, const hit_inputs *inputs,
                                     hit_server_callbacks callbacks, hit_error *error) {
    callbacks.clock = read_clock;
    hit_server_def def = {
        .callbacks = callbacks,
        .simd = settings->simd,
        .unix_epoch = hit_unix_epoch(),
        .level_keep = settings->level_keep,
        .level = &inputs->level,
        .level_report = &inputs->level_report,
        .level_name = settings->level ? settings->level : "the built-in arena",
        .rules = settings->rules ? &inputs->rules : NULL,
        .rules_name = settings->rules,
        .model = &inputs->model,
        .secret = settings->secret_file ? &inputs->secret : NULL,
        .audience = settings->audience,
    };
    if (getentropy(&def.seed, sizeof def.seed) == 0) return hit_server_create(&def, hit_now(), error);
    hit_fail(error, HIT_FULL, "seed: the system gives no random one: %s", strerror(errno));
    return NULL;
}

void hit_inputs_free(hit_inputs *inputs) {
    hit_buffer_free(&inputs->level);
    hit_buffer_free(&inputs->level_report);
    hit_buffer_free(&inputs->rules);
    hit_buffer_free(&inputs->model);
    hit_buffer_free(&inputs->secret);
}
