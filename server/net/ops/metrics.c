#include "net/ops/metrics.h"

#include "api/operation.h"
#include "system/clock.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdarg.h>
#include <sys/resource.h>

enum { LONGEST_LINE = 256, FIRST_OCTAVE = 4, LAST_OCTAVE = 20 }; // bounds from 16 µs to about a second

__attribute__((format(printf, 2, 3))) static void print(hit_buffer *text, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    hit_buffer_append(text, line, strlen(line));
}

static void describe(hit_buffer *text, const char *name, const char *type, const char *help) {
    print(text, "# HELP hitd_%s %s\n# TYPE hitd_%s %s\n", name, help, name, type);
}

static void write_value(hit_buffer *text, const char *name, const char *type, double value, const char *help) {
    describe(text, name, type, help);
    print(text, "hitd_%s %.15g\n", name, value);
}

static void write_gauge(hit_buffer *text, const char *name, int64_t value, const char *help) {
    write_value(text, name, "gauge", (double)value, help);
}

static void write_counter(hit_buffer *text, const char *name, int64_t value, const char *help) {
    write_value(text, name, "counter", (double)value, help);
}

// Its bounds are some of the histogram's own, so the counts are exact.
static void write_histogram(hit_buffer *text, const char *name, const hit_histogram *times, const char *help) {
    describe(text, name, "histogram", help);
    uint64_t count = 0;
    for (int bucket = 0; bucket <= LAST_OCTAVE * HIT_BUCKETS_PER_OCTAVE; bucket++) {
        count += times->buckets[bucket];
        if (bucket >= FIRST_OCTAVE * HIT_BUCKETS_PER_OCTAVE && bucket % HIT_BUCKETS_PER_OCTAVE == 0)
            print(text, "hitd_%s_bucket{le=\"%.7g\"} %" PRIu64 "\n", name, hit_histogram_bound(bucket) / 1000, count);
    }
    print(text, "hitd_%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, times->count);
    print(text, "hitd_%s_sum %.15g\nhitd_%s_count %" PRIu64 "\n", name, times->sum / 1000, name, times->count);
}

static void write_by_transport(hit_buffer *text, const char *name, const char *type, const int64_t *values,
                               const char *help) {
    describe(text, name, type, help);
    for (int i = 0; i < HIT_TRANSPORTS; i++)
        print(text, "hitd_%s{transport=\"%s\"} %" PRId64 "\n", name, hit_transport_names[i], values[i]);
}

static void write_traffic(hit_buffer *text, const hit_link_counts *links, const hit_counters *counters) {
    write_by_transport(text, "connections", "gauge", links->open, "Connections open now.");
    write_by_transport(text, "connections_opened_total", "counter", links->opened, "Connections opened.");
    write_by_transport(text, "connections_dropped_total", "counter", links->dropped,
                       "Connections that the server ended or turned away.");
    write_counter(text, "received_bytes_total", counters->bytes_in, "Bytes of messages received.");
    write_counter(text, "sent_bytes_total", counters->bytes_out, "Bytes of messages sent.");
    describe(text, "refusals_total", "counter", "Calls that were refused.");
    for (int i = 0; i < HIT_REFUSAL_CODES; i++)
        print(text, "hitd_refusals_total{code=\"%d\"} %" PRId64 "\n", hit_refusal_codes[i], counters->refusals[i]);
}

static void write_worlds(hit_buffer *text, const hit_stats *stats) {
    const hit_counters *counters = stats->counters;
    write_gauge(text, "worlds", stats->worlds, "Worlds there are now.");
    write_counter(text, "worlds_ended_total", counters->worlds_ended, "Worlds that have ended, other than default.");
    write_gauge(text, "players", stats->players, "Players in all worlds, with those who linger.");
    write_gauge(text, "history_bytes", stats->history_bytes, "Memory that the worlds' histories take.");
    write_histogram(text, "tick_duration_seconds", &counters->tick_ms, "How long real-time worlds' ticks took.");
    write_histogram(text, "tick_delay_seconds", &counters->delay_ms, "How long after their deadlines they began.");
    write_counter(text, "late_ticks_total", counters->late_ticks, "Ticks begun more than a tick after their deadline.");
    write_counter(text, "slipped_ticks_total", counters->slipped_ticks, "Ticks left out by worlds that were behind.");
    // By rank, since a world's name is a client's to choose.
    describe(text, "slowest_world_load", "gauge", "The share of a core that each of the slowest worlds takes.");
    for (size_t i = 0; i < stats->slowest_count; i++)
        print(text, "hitd_slowest_world_load{rank=\"%zu\"} %.4g\n", i + 1, stats->slowest[i].load);
    write_counter(text, "recordings_stopped_total", counters->recordings_stopped,
                  "Recordings that stopped before their worlds ended.");
    write_counter(text, "shots_total", stats->play.shots, "Shots that players fired.");
    write_counter(text, "clamped_shots_total", stats->play.clamps, "Shots that asked to rewind more than they may.");
    write_counter(text, "corrections_total", stats->play.corrections, "Moves that failed, for speed or a wall.");
}

// Counting takes time for each, and anybody may be asking, so a count serves for a second.
static int count_open_files(hit_metrics *metrics) {
    DIR *folder = hit_now() >= metrics->next_count ? opendir("/proc/self/fd") : NULL;
    if (!folder) return metrics->open_files;
    metrics->open_files = -1; // for the folder's own
    for (const struct dirent *entry; (entry = readdir(folder));) metrics->open_files += entry->d_name[0] != '.';
    closedir(folder);
    metrics->next_count = hit_now() + 1;
    return metrics->open_files;
}

hit_usage hit_process_usage(void) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    return (hit_usage){(double)clock() / CLOCKS_PER_SEC, (int64_t)resident};
}

static void write_process(hit_metrics *metrics, double started_at) {
    hit_buffer *text = &metrics->text;
    hit_usage usage = hit_process_usage();
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    write_value(text, "process_cpu_seconds_total", "counter", usage.cpu_seconds, "Processor time, user and system.");
    write_value(text, "loop_cpu_seconds_total", "counter", hit_thread_seconds(),
                "That of the thread with the sockets.");
    write_gauge(text, "threads", metrics->threads, "Threads for worlds.");
    write_gauge(text, "process_resident_memory_bytes", usage.memory, "Memory resident now.");
    write_gauge(text, "process_open_fds", count_open_files(metrics), "Open file descriptors.");
    write_gauge(text, "process_max_fds", (int64_t)files.rlim_cur, "The limit on open file descriptors.");
    write_value(text, "uptime_seconds", "gauge", hit_now() - started_at, "Time since the start.");
    write_counter(text, "log_dropped_lines_total", (int64_t)metrics->loop->log.dropped, "Lines left out of the log.");
    describe(text, "build_info", "gauge", "Always 1.");
    print(text, "hitd_build_info{version=\"" HITD_VERSION "\"} 1\n");
}

static void write_credentials(hit_buffer *text, const hit_credentials *credentials) {
    write_gauge(text, "reload_failed", credentials->has_failed, "1 if the latest SIGHUP met a bad file.");
    if (!credentials->identity) return;
    write_value(text, "certificate_expiry_timestamp_seconds", "gauge", hit_tls_identity_expiry(credentials->identity),
                "When the TLS certificate expires, as Unix time.");
}

const hit_buffer *hit_metrics_write(hit_metrics *metrics) {
    hit_buffer *text = &metrics->text;
    hit_stats stats = hit_server_stats(metrics->loop->server);
    hit_buffer_clear(text);
    write_traffic(text, &metrics->loop->links, stats.counters);
    write_worlds(text, &stats);
    write_process(metrics, stats.counters->started_at);
    write_gauge(text, "draining", stats.is_draining, "1 once it takes no new worlds.");
    write_credentials(text, metrics->credentials);
    return text;
}

void hit_metrics_free(hit_metrics *metrics) { hit_buffer_free(&metrics->text); }
