// hitd-level: reads a level from any editor, and shows or converts what it read.
#include "base/array.h"
#include "base/flags.h"
#include "levels/drawing.h"
#include "levels/export.h"
#include "levels/import.h"
#include "levels/models/model_file.h"
#include "levels/models/model_report.h"
#include "levels/sandbox.h"
#include "levels/summary.h"
#include "levels/warnings.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: hitd-level COMMAND FILE [OUTPUT] [OPTIONS]\n"
    "\n"
    "Reads a level as hitd does, from .json, .gltf, .glb, .obj, .fbx, .tmx or .tmj, or from a\n"
    "height map in .png, .raw or .r16; or a character's model, from .gltf, .glb or .json.\n"
    "\n"
    "  check     report its bounds and counts, what is solid and why, and what looks wrong;\n"
    "            of a model, its bones, its clips, and the capsules fitted to its skin\n"
    "  draw      write an SVG of it from above\n"
    "  convert   write it as a JSON level or model, with the options below applied\n"
    "  pack      write it as msgpack, which is what hitd asks for\n"
    "\n"
    "The options scale, up, unmarked, layers and solid may also stand in FILE" HIT_OPTIONS_SUFFIX ", which hitd\n"
    "reads too: {\"scale\": 0.01, \"up\": \"z\"}. A flag overrides that file. It alone has the options\n"
    "terrain, spawns and instances.\n"
    "\n";

typedef struct command {
    const char *name;
    bool (*inspect)(hit_builder *builder); // or NULL
    bool (*write)(hit_builder *builder, FILE *out);
    bool (*write_model)(hit_builder *builder, FILE *out); // or NULL
    bool detects_models;
} command;

static const command commands[] = {
    {"check", hit_warn_of_spawns, hit_write_report, hit_write_model_report, true},
    {"draw", NULL, hit_write_drawing},
    {"convert", hit_builder_check, hit_write_json, hit_write_json, true},
    {"pack", NULL, hit_write_packed, hit_write_packed},
    {0},
};

typedef struct request {
    const command *command;
    const char *input, *output;
    bool reports, is_model, is_level;
    hit_import_options options;
    hit_buffer solid, layers; // the items of the options' lists
    hit_buffer hidden;        // of paths
    hit_arena arena;
} request;

static bool read_up(const hit_flag *flag, const char *text, hit_error *error) {
    *(const char **)flag->value = text;
    return hit_length(hit_axis_from_text(text)) > 0 || hit_fail(error, HIT_INVALID, "\"%s\" is not x, y or z", text);
}

static bool read_unmarked(const hit_flag *flag, const char *text, hit_error *error) {
    hit_import_options *options = flag->value;
    options->has_unmarked = true;
    for (options->unmarked = 0; hit_unmarked_names[options->unmarked]; options->unmarked++)
        if (strcmp(text, hit_unmarked_names[options->unmarked]) == 0) return true;
    return hit_fail(error, HIT_INVALID, "\"%s\" is not auto, solid or ignored", text);
}

static bool read_solid(const hit_flag *flag, const char *text, hit_error *error) {
    request *asked = flag->value;
    hit_buffer_append(&asked->solid, &text, sizeof text);
    asked->options.solid = (hit_list){asked->solid.bytes, HIT_COUNT(const char *, asked->solid)};
    return !asked->solid.failed || hit_fail_no_memory(error);
}

static bool read_hidden(const hit_flag *flag, const char *text, hit_error *error) {
    hit_buffer *hidden = flag->value;
    hit_buffer_append(hidden, &text, sizeof text);
    return !hidden->failed || hit_fail_no_memory(error);
}

static bool read_pattern(const hit_flag *flag, const char *text, hit_error *error) {
    request *asked = flag->value;
    const char *sign = strrchr(text, '=');
    if (!sign) return hit_fail(error, HIT_INVALID, "\"%s\" is not PATTERN=N, such as 'glass*=12'", text);
    char *name = hit_arena_take(&asked->arena, (size_t)(sign - text) + 1, 1);
    if (!name) return hit_fail_no_memory(error);
    *(char *)mempcpy(name, text, (size_t)(sign - text)) = '\0';
    hit_layer_pattern pattern = {name};
    if (!hit_layers_from_text(sign + 1, &pattern.layers, error)) return false;
    hit_buffer_append(&asked->layers, &pattern, sizeof pattern);
    asked->options.layers = (hit_list){asked->layers.bytes, HIT_COUNT(hit_layer_pattern, asked->layers)};
    return !asked->layers.failed || hit_fail_no_memory(error);
}

static bool read_flags(int count, char **words, request *asked, hit_error *error) {
    hit_import_options *options = &asked->options;
    hit_flag flags[] = {
        {"output", "FILE", "write here, and not to standard output", &asked->output, hit_flag_text, .letter = 'o'},
        {"scale", "N", "metres to a unit of the file, or to a tile (0.01 for centimetres)", &options->scale,
         hit_flag_number, .least = HIT_TINY, .most = HIT_EXTENT},
        {"up", "AXIS", "the axis of the file that points up: x, y or z, with or without a minus", &options->up,
         read_up},
        {"unmarked", "CHOICE", "what meshes that are not marked for collision are: auto, solid or ignored", options,
         read_unmarked},
        {"layers", "PATTERN=N", "give colliders whose names match these layers, as in 'glass*=12'; may be repeated",
         asked, read_pattern},
        {"solid", "NAME", "make this layer of a Tiled map solid too; may be repeated", asked, read_solid},
        {"model", NULL, "read it as a model; check and convert do so anyway if all its meshes are on a skeleton",
         &asked->is_model},
        {"level", NULL, "read it as a level even then", &asked->is_level},
        {"report", NULL, "with pack: first write the warnings and the files that were read", &asked->reports},
        {"hide", "FILE", "keep the level from reading this, and write only to standard output; may be repeated",
         &asked->hidden, read_hidden},
        {0},
    };
    return hit_flags_read(&(hit_program){"hitd-level", usage, flags}, count, words, error);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool read_operands(char **words, request *asked, hit_error *error) {
    if (!*words) return hit_fail(error, HIT_INVALID, "which command: check, draw, convert or pack?");
    asked->command = commands;
    while (asked->command->name && strcmp(asked->command->name, *words) != 0) asked->command++;
    if (!asked->command->name) return hit_fail(error, HIT_INVALID, "%s: unknown command", *words);
    if (asked->is_model && asked->is_level) return hit_fail(error, HIT_INVALID, "--model: cannot go with --level");
    if (asked->is_model && !asked->command->write_model)
        return hit_fail(error, HIT_INVALID, "%s: is for levels alone", *words);
    asked->input = *++words;
    if (!asked->input) return hit_fail(error, HIT_INVALID, "%s: which file?", asked->command->name);
    // `check *.glb` must not write its report over a level.
    if (*++words && !asked->output && asked->command->write != hit_write_report) asked->output = *words++;
    if (*words) return hit_fail(error, HIT_INVALID, "%s: one level at a time", *words);
    if (asked->output && strcmp(asked->output, "-") == 0) asked->output = NULL;
    if (!asked->output) return true;
    if (asked->hidden.size > 0) return hit_fail(error, HIT_INVALID, "--hide: cannot go with an output file");
    if (is_same_file(asked->input, asked->output))
        return hit_fail(error, HIT_INVALID, "%s: is the level itself, so it is not overwritten", asked->output);
    return !hit_is_editor_file(asked->output) ||
           hit_fail(error, HIT_INVALID, "%s: that format is read, but never written", asked->output);
}

static void clear_progress(const hit_builder *builder) {
    if (builder->progress) fputs("\r\033[K", stderr);
}

static void show_progress(const char *stage, double part) {
    fprintf(stderr, part > 0 ? "\r\033[K%s: %.0f%%" : "\r\033[K%s...", stage, 100 * part);
}

static bool save(request *asked, hit_builder *builder) {
    FILE *out = asked->output ? fopen(asked->output, "wb") : stdout;
    if (out && isatty(fileno(out))) {
        clear_progress(builder);
        builder->progress = NULL;
    }
    bool written = out && (asked->reports   ? hit_write_reported
                           : builder->model ? asked->command->write_model
                                            : asked->command->write)(builder, out),
         lost = !out || ferror(out);
    if (out && fclose(out) != 0) lost = true;
    if (!lost) return written;
    return hit_fail(builder->error, HIT_INVALID, "%s: %s", asked->output ? asked->output : "standard output",
                    strerror(errno));
}

// A level that is refused leaves the output as it was.
static bool run(request *asked, hit_error *error) {
    size_t hidden = HIT_COUNT(const char *, asked->hidden);
    if (hidden > 0 && !hit_sandbox_enter(asked->input, (const char *const *)asked->hidden.bytes, hidden, error))
        return false;
    hit_builder builder = {asked->input, asked->options, error, isatty(STDERR_FILENO) ? show_progress : NULL};
    hit_model_def model;
    if (asked->is_model || (!asked->is_level && asked->command->detects_models && hit_is_model_file(asked->input)))
        builder.model = &model;
    bool read = builder.model ? hit_import_model(&builder, &model)
                              : hit_import(&builder) && (!asked->command->inspect || asked->command->inspect(&builder));
    bool done = read ? save(asked, &builder) : hit_fail_within(error, "%s: ", asked->input);
    hit_builder_free(&builder);
    clear_progress(&builder);
    return done;
}

int main(int count, char **words) {
    request asked = {0};
    hit_error error = {0};
    int status = HIT_EXIT_USAGE;
    if (read_flags(count, words, &asked, &error) && read_operands(words, &asked, &error))
        status = run(&asked, &error) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (status == EXIT_FAILURE && asked.reports && error.is_no_memory) status = HIT_EXIT_NO_MEMORY;

    bool needs_hint = status == HIT_EXIT_USAGE && !strstr(error.text, "--help");
    if (status != EXIT_SUCCESS) fprintf(stderr, "hitd-level: %s%s\n", error.text, needs_hint ? "; see --help" : "");
    hit_buffer_free(&asked.solid);
    hit_buffer_free(&asked.layers);
    hit_buffer_free(&asked.hidden);
    hit_arena_free(&asked.arena);
    return status;
}
