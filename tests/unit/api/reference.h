// The reference sections of the docs, as Markdown, from the tables that the server itself runs on.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// "methods", "events", "limits" or "rules". False for any other name.
bool reference_write(FILE *out, const char *section);
