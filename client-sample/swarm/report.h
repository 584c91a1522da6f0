// What a run found, for people and for programs.
#pragma once

#include "swarm/swarm.h"

// Plain text, with nothing of the user's in it.
void report_summary(const swarm *run, FILE *file);
bool report_json(const swarm *run, FILE *file, hitd_error *error);
// One page that needs no other file.
void report_html(const swarm *run, FILE *file);
