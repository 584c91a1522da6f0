// Command lines, read by a table that also gives the help.
#pragma once

#include "hitd/client.h"

enum { EXIT_USAGE = 2 };

// It sets one of `text`, `number` and `on`.
typedef struct flag {
    const char *name;     // without its dashes; NULL ends a table
    const char *argument; // its name in the help
    const char *help;
    const char **text;
    double *number;
    double low, high;
    bool whole;
    bool *on;
} flag;

typedef struct program {
    const char *name;
    const char *usage; // the help, up to the flags
    const flag *flags;
} program;

// Sets the flags, and moves the other arguments to the front, returning how many there are.
// It ends the process for --help, for --version, and for a mistake.
int flags_read(const program *self, int count, char **arguments);

// Says what is wrong with the command line, and ends the process.
__attribute__((format(printf, 2, 3))) _Noreturn void flags_reject(const program *self, const char *format, ...);
