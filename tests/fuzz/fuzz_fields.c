// Whole requests through the server, and so every method's table of fields. The stage holds the properties.
#include "stage.h"

#include "api/call.h"

#include <stdio.h>

bool fuzz_try(hit_bytes input) {
    stage played;
    stage_open(&played, NULL, NULL);
    stage_play(&played, input);
    return stage_close(&played);
}

static void require_script_for(const char *method) {
    char call[80];
    snprintf(call, sizeof call, "['%s',", method);
    for (const char *const *replay = stage_scripts; *replay; replay++)
        if (strstr(*replay, call)) return;
    fuzz_fail("stage_scripts.c: no script calls %s", method);
}

void fuzz_make_seeds(void) {
    for (const hit_method_group *group = hit_method_groups; group->methods; group++)
        for (const hit_method *method = group->methods; method->name; method++) require_script_for(method->name);
    for (const char *const *replay = stage_scripts; *replay; replay++) {
        hit_buffer seed = {0};
        stage_pack_script(&seed, *replay);
        fuzz_sow(&seed);
    }
}
