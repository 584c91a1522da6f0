// Every program's command line: one table, over getopt_long, which also gives --help.
#pragma once

#include "base/error.h"

enum { HIT_EXIT_USAGE = 2, HIT_EXIT_NO_MEMORY = 3, HIT_MAX_FLAGS = 64 };

typedef struct hit_flag hit_flag;

// Stores `text` in the flag's value, each time that the flag is given. An error need not name the flag.
typedef bool hit_flag_reader(const hit_flag *flag, const char *text, hit_error *error);

struct hit_flag {
    const char *name;     // without its dashes; NULL ends a table
    const char *argument; // its name in the help; NULL for a switch, whose value is a bool
    const char *help;
    void *value;
    hit_flag_reader *read;
    const char *fallback; // the default, as it would be typed; or NULL
    double least, most;   // of a number
    char letter;          // its short form, if any
    char source[48];      // the flag or variable that set it; empty if none did
};

// For a `const char *`, which borrows the text; a double; an int; and an int64_t.
hit_flag_reader hit_flag_text, hit_flag_number, hit_flag_int, hit_flag_int64;
// For text that is not empty; the same for a folder that can be read; and a uint64_t of bytes, such as "500M".
hit_flag_reader hit_flag_nonempty, hit_flag_folder, hit_flag_size;

typedef struct hit_program {
    const char *name;
    const char *usage; // the help, up to the flags
    hit_flag *flags;
    void (*print_more_help)(void); // or NULL
} hit_program;

// Sets the flags, and leaves the other arguments at the front of `arguments`, in order, with NULL after them.
// For --help and --version it prints the answer and ends the process.
bool hit_flags_read(const hit_program *program, int count, char **arguments, hit_error *error);

// Sets a flag from elsewhere, such as a variable. An error starts with `source`.
bool hit_flag_set(hit_flag *flag, const char *source, const char *text, hit_error *error);

// The table must have it.
const hit_flag *hit_flag_named(const hit_flag *flags, const char *name);

// Fails if the flag `name` was set, and `needed` was not. `dashes` go before the latter in the error.
bool hit_flag_needs(const hit_flag *flags, const char *name, const char *dashes, const char *needed, hit_error *error);
