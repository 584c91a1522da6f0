// hitd-swarm: a load test that also judges every verdict.
#include "common/flags.h"
#include "swarm/report.h"

#include <errno.h>
#include <stdlib.h>

static const char usage[] =
    "usage: hitd-swarm [FLAGS]\n\n"
    "Simulates players on a bad network, and reports how much the server holds, and how often its verdict on a shot\n"
    "was the one that the shooter saw. It fails if a verdict is unexplained, or a player cannot join or is cut off.\n";

enum { MOST_PLAYERS = 100000, MOST_PER_WORLD = 1024 };

typedef struct outputs {
    const char *html;
    bool json;
} outputs;

static hitd_transport transport_named(const program *self, const char *name) {
    for (hitd_transport each = HITD_TCP; each <= HITD_WEBSOCKET; each++)
        if (strcmp(name, hitd_transport_name(each)) == 0) return each;
    flags_reject(self, "--transport must be tcp, udp or ws, not \"%s\"", name);
}

static void read_flags(int count, char **arguments, settings *run, outputs *wanted) {
    double players = 20, per_world = 20, cheaters = 0, rtt = 0, jitter = 0, loss = 0, seed = 1;
    const char *transport = "udp";
    *run = (settings){.seconds = 10, .shot_rate = 2};
    const flag flags[] = {
        {"players", "N", "how many, cheaters included (20)", .number = &players, 1, MOST_PLAYERS, true},
        {"per-world", "N", "players in each world (20)", .number = &per_world, 1, MOST_PER_WORLD, true},
        {"seconds", "S", "how long they play, once all have joined (10)", .number = &run->seconds, 0.1, 1e6},
        {"transport", "NAME", "tcp, udp or ws (udp)", &transport},
        {"rtt", "MS", "the round trip (0)", .number = &rtt, 0, 2000},
        {"jitter", "MS", "each packet comes up to this much sooner or later (0)", .number = &jitter, 0, 1000},
        {"loss", "PERCENT", "packets lost each way; on a stream a loss is a stall (0)", .number = &loss, 0, 50},
        {"seed", "N", "for the players' choices and the network's (1)", .number = &seed, 0, 1e15, true},
        {"no-rewind", NULL, "the control: shots are judged at the server's latest tick", .on = &run->no_rewind},
        {"cheaters", "N", "how many of the players cheat; six give one of each kind (0)", .number = &cheaters, 0,
         MOST_PLAYERS, true},
        {"shot-rate", "N", "shots a second from each player, as cooldowns allow (2)", .number = &run->shot_rate, 0.01,
         MOVE_RATE},
        {"level", "FILE", "any file that hitd-level reads (the server's default world's)", &run->level},
        {"rules", "FILE", "as JSON (the server's default world's)", &run->rules},
        {"server", "HOST[:PORT]", "with the port of that transport (it starts the hitd beside it)", &run->server},
        {"secret-file", "FILE", "make tokens with the server's secret", &run->secret_file},
        {"html", "FILE", "also write a page with plots", &wanted->html},
        {"json", NULL, "print one JSON object in place of the summary", .on = &wanted->json},
        {0},
    };
    const program self = {"hitd-swarm", usage, flags};
    if (flags_read(&self, count, arguments) > 0) flags_reject(&self, "%s is no flag", arguments[0]);
    if (cheaters > players) flags_reject(&self, "--cheaters cannot be more than --players");
    run->players = (size_t)players;
    run->per_world = (size_t)per_world;
    run->cheaters = (size_t)cheaters;
    run->transport = transport_named(&self, transport);
    run->network = (conditions){rtt / 1000, jitter / 1000, loss / 100};
    run->seed = (uint64_t)seed;
}

static int fail_to_write(const char *path) {
    fprintf(stderr, "hitd-swarm: %s: %s\n", path, strerror(errno));
    return EXIT_FAILURE;
}

int main(int count, char **arguments) {
    swarm run = {0};
    outputs wanted = {0};
    read_flags(count, arguments, &run.settings, &wanted);
    FILE *page = wanted.html ? fopen(wanted.html, "we") : NULL; // now, so that no long run ends in vain
    if (wanted.html && !page) return fail_to_write(wanted.html);

    bool passed = swarm_run(&run) && run.tally.causes[UNEXPLAINED] == 0;
    if (wanted.json)
        passed &= report_json(&run, stdout, &run.error);
    else if (run.error.code != HITD_ERROR_USAGE)
        report_summary(&run, stdout);
    if (page) report_html(&run, page);
    hit_buffer_free(&run.tally.samples);
    fflush(stdout);
    if (run.error.code) fprintf(stderr, "hitd-swarm: %s\n", run.error.message);
    if (page && fclose(page) != 0) return fail_to_write(wanted.html);
    return passed ? EXIT_SUCCESS : run.error.code == HITD_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
