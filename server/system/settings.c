#include "system/settings.h"

bool hit_settings_finish(hit_settings *settings, const hit_flag *flags, const char *dashes, hit_error *error) {
    settings->importer.hidden[HIT_HIDDEN_SECRET] = settings->secret_file;
    return hit_flag_needs(flags, "record-quota", dashes, "record", error) &&
           hit_flag_needs(flags, "audience", dashes, "secret-file", error);
}
