#include "levels/report.h"

static void write_notes(FILE *out, const char *label, const hit_notes *notes) {
    for (size_t i = 0; i < notes->count && i < HIT_MAX_KEPT_NOTES; i++)
        fprintf(out, "%-11s%s\n", label, notes->kept[i].text);
    if (notes->count > HIT_MAX_KEPT_NOTES)
        fprintf(out, "%-11sand %zu more\n", label, notes->count - HIT_MAX_KEPT_NOTES);
}

static double to_millimetre(double metres) { return rint(metres * 1000) / 1000 + 0.0; }

static void write_vector(FILE *out, const char *before, hit_vec3 v, const char *between) {
    for (int axis = 0; axis < 3; axis++)
        fprintf(out, "%s%.9g", axis == 0 ? before : between, to_millimetre(hit_axis(v, axis)));
}

static void write_counts(FILE *out, const hit_draft *draft) {
    static const char *const names[][2] = {{"sphere", "spheres"}, {"capsule", "capsules"}, {"box", "boxes"},
                                           {"prism", "prisms"},   {"mesh", "meshes"},      {"hull", "hulls"}};
    size_t counts[HIT_HULL + 1] = {0};
    for (size_t i = 0; i < draft->collider_count; i++) counts[draft->colliders[i].shape.kind]++;
    fprintf(out, "colliders: %zu", draft->collider_count);
    const char *before = " (";
    for (size_t kind = 0; kind <= HIT_HULL; kind++) {
        if (counts[kind] == 0) continue;
        fprintf(out, "%s%zu %s", before, counts[kind], names[kind][counts[kind] > 1]);
        before = ", ";
    }
    fprintf(out, ")\ntriangles: %zu\nspawns:    %zu\n", draft->triangle_count, draft->spawn_count);
}

bool hit_write_report(hit_draft *draft, FILE *out) {
    write_notes(out, "format:", &draft->notes[HIT_FORMAT]);
    hit_bounds bounds = hit_draft_bounds(draft);
    write_vector(out, "bounds:    [", bounds.low, ", ");
    write_vector(out, "] to [", bounds.high, ", ");
    write_vector(out, "]\nsize:      ", hit_sub(bounds.high, bounds.low), " x ");
    fputs(" m\n", out);
    write_counts(out, draft);
    write_notes(out, "solid:", &draft->notes[HIT_RULE]);
    write_notes(out, "left out:", &draft->notes[HIT_LEFT_OUT]);
    if (draft->degenerate_count > 0)
        fprintf(out, "left out:  %zu degenerate triangle%s\n", draft->degenerate_count,
                draft->degenerate_count > 1 ? "s" : "");
    write_notes(out, "warning:", &draft->notes[HIT_WARNING]);
    return true;
}
