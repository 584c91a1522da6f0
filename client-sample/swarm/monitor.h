// Watches the server, through `stats`, and the swarm itself, once a second.
#pragma once

#include "swarm/swarm.h"

typedef struct monitor {
    swarm *swarm;
    size_t awaited; // answers
    bool begun, shows_progress;
    server_counts first, previous;
    double first_cpu;
    int64_t previous_shots, previous_agreed;
    hit_histogram previous_verdicts;
} monitor;

// The first answer is the baseline. Each later one brings the tally up to date, and adds a sample to it.
void monitor_ask(monitor *self);
