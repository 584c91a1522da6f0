#include "swarm/report.h"

enum { LEFT = 44, TOP = 10, WIDTH = 360, HEIGHT = 140, GRID_LINES = 4 }; // of a plot's inside, in pixels

typedef struct plot {
    const char *title;
    size_t offset; // of its number in a sample
} plot;

static const plot plots[] = {
    {"Agreement, %", offsetof(sample, agreement)},
    {"Shots judged a second", offsetof(sample, shots)},
    {"Verdict latency, median, ms", offsetof(sample, verdict_p50)},
    {"Verdict latency, 99th percentile, ms", offsetof(sample, verdict_p99)},
    {"Tick time, 99th percentile, ms", offsetof(sample, tick_p99)},
    {"Server CPU, cores", offsetof(sample, server_cpu)},
    {"Server memory, MiB", offsetof(sample, server_memory)},
};

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>hitd-swarm</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 15px system-ui, sans-serif }\n"
    "body { max-width: 90em; margin: 2em auto; padding: 0 1em }\n"
    "pre { overflow-x: auto; padding: 1em; background: #8882 }\n"
    "main { display: grid; grid-template-columns: repeat(auto-fill, minmax(22em, 1fr)); gap: 1.5em }\n"
    "figure { margin: 0 }\nfigcaption { font-weight: 600 }\n"
    "text { font-size: 11px; fill: currentColor }\nline { stroke: #8884 }\n"
    "polyline { fill: none; stroke: #2a78d6; stroke-width: 2; stroke-linejoin: round; stroke-linecap: round }\n"
    "</style>\n<h1>hitd-swarm</h1>\n";

static double value_in(const sample *taken, const plot *shown) {
    return *(const double *)((const char *)taken + shown->offset);
}

// The least of 1, 2, 2.5 and 5, times a power of ten, whose grid reaches `highest`.
static double grid_step(double highest) {
    if (!(highest > 0)) return 1;
    double least = highest / GRID_LINES, power = pow(10, floor(log10(least))), digits = least / power;
    return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 2.5 ? 2.5 : digits <= 5 ? 5 : 10);
}

static void draw_plot(const plot *shown, const sample *samples, size_t count, FILE *file) {
    double highest = 0, end = samples[count - 1].time;
    for (size_t i = 0; i < count; i++) highest = fmax(highest, value_in(&samples[i], shown));
    double step = grid_step(highest);
    fprintf(file, "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
            shown->title, LEFT + WIDTH + 20, TOP + HEIGHT + 22, shown->title);
    for (int line = 0; line <= GRID_LINES; line++) {
        int x = LEFT + line * WIDTH / GRID_LINES, y = TOP + HEIGHT - line * HEIGHT / GRID_LINES;
        fprintf(file, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>", LEFT, LEFT + WIDTH, y, y);
        fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%g</text>", LEFT - 6, y + 4, line * step);
        fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%g s</text>\n", x, TOP + HEIGHT + 16,
                round(10 * end * line / GRID_LINES) / 10);
    }
    fputs("<polyline points=\"", file);
    for (size_t i = 0; i < count; i++) {
        double value = value_in(&samples[i], shown), y = TOP + HEIGHT * (1 - value / (step * GRID_LINES));
        if (isnan(value)) continue;
        if (i == 0) fprintf(file, "%d,%.1f ", LEFT, y); // a sample stands for the second before it
        fprintf(file, "%.1f,%.1f ", LEFT + WIDTH * samples[i].time / end, y);
    }
    fputs("\"/></svg></figure>\n", file);
}

void report_html(const swarm *run, FILE *file) {
    fputs(head, file);
    fputs("<pre>", file);
    report_summary(run, file);
    fputs("</pre>\n<main>\n", file);
    const hit_buffer *samples = &run->tally.samples;
    for (size_t i = 0; i < sizeof plots / sizeof *plots && samples->size > 0; i++)
        draw_plot(&plots[i], (const sample *)samples->bytes, samples->size / sizeof(sample), file);
    fputs("</main>\n</html>\n", file);
}
