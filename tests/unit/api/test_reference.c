// Holds the docs to the tables. Run it with --write to bring them up to date.
#include "reference.h"
#include "rig.h"

#include "api/call.h"

#define OPENING "<!-- generated: "
#define CLOSING "<!-- end -->\n"

static const char *const pages[] = {DOCS_DIR "/protocol.md", DOCS_DIR "/rules.md"};

// The page as it stands, or with its generated sections made afresh.
static char *read_page(const char *path, bool regenerate) {
    char *text = NULL, *line = NULL, section[32];
    size_t size, capacity = 0;
    FILE *in = fopen(path, "r"), *out = open_memstream(&text, &size);
    assert_true(in && out);
    for (bool skipping = false; getline(&line, &capacity, in) > 0;) {
        if (skipping && strcmp(line, CLOSING) != 0) continue;
        fputs(line, out);
        skipping = regenerate && sscanf(line, OPENING "%31s", section) == 1;
        if (!skipping) continue;
        fputs("\n", out);
        assert_true(reference_write(out, section));
    }
    free(line);
    fclose(in);
    fclose(out);
    return text;
}

static void the_docs_are_current(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof pages / sizeof *pages; i++) {
        char *found = read_page(pages[i], false), *expected = read_page(pages[i], true);
        assert_non_null(strstr(found, OPENING));
        if (strcmp(found, expected) != 0) fail_msg("%s is out of date: run ./dev reference", pages[i]);
        free(found);
        free(expected);
    }
}

static void assert_fits_and_is_documented(const hit_table *table) {
    if (!table) return;
    assert_in_range(table->size, 1, HIT_MAX_FIELDS_SIZE);
    for (const hit_field *field = table->fields; field->name; field++) {
        assert_non_null(field->doc);
        assert_in_range(field->offset + field->type->size, 0, table->size);
    }
}

static void every_method_fits_a_call_and_says_what_it_takes(void **state) {
    (void)state;
    for (const hit_method_group *group = hit_method_groups; group->methods; group++) {
        for (const hit_method *method = group->methods; method->name; method++) {
            assert_fits_and_is_documented(method->fields);
            assert_fits_and_is_documented(method->result);
        }
    }
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && strcmp(argv[1], "--write") == 0 && i < sizeof pages / sizeof *pages; i++) {
        char *text = read_page(pages[i], true);
        FILE *out = fopen(pages[i], "w");
        assert_true(out && fputs(text, out) >= 0 && fclose(out) == 0);
        free(text);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_docs_are_current),
        cmocka_unit_test(every_method_fits_a_call_and_says_what_it_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
