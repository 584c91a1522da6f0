#include "world/projectile/timer_wheel.h"

#include "base/resize.h"

#include <assert.h>

typedef struct hit_wheel_link {
    double tick;
    uint32_t order;
    int32_t before, after;
} hit_wheel_link;

bool hit_timer_wheel_reserve(hit_timer_wheel *wheel, size_t slots) {
    hit_wheel_link *links = realloc(wheel->links, (HIT_WHEEL_TICKS + slots) * sizeof *links);
    if (!links) return false;
    for (int32_t head = 0; !wheel->links && head < HIT_WHEEL_TICKS; head++)
        links[head].before = links[head].after = head;
    wheel->links = links;
    bool ok = true;
    wheel->run = hit_resized(wheel->run, slots, sizeof(hit_due), &ok);
    wheel->heap = hit_resized(wheel->heap, slots, sizeof(hit_due), &ok);
    return ok;
}

void hit_timer_wheel_free(hit_timer_wheel *wheel) {
    free(wheel->links);
    free(wheel->run);
    free(wheel->heap);
    *wheel = (hit_timer_wheel){0};
}

void hit_timer_wheel_defer(hit_timer_wheel *wheel, hit_due due, int64_t step) {
    assert(step >= 0);
    hit_wheel_link *links = wheel->links;
    int32_t head = (int32_t)(step % HIT_WHEEL_TICKS), link = HIT_WHEEL_TICKS + due.slot;
    links[link] = (hit_wheel_link){due.tick, due.order, links[head].before, head};
    links[links[head].before].after = link;
    links[head].before = link;
}

void hit_timer_wheel_cancel(hit_timer_wheel *wheel, int32_t slot) {
    hit_wheel_link link = wheel->links[HIT_WHEEL_TICKS + slot];
    assert(wheel->links[link.before].after == HIT_WHEEL_TICKS + slot); // it is on the wheel
    wheel->links[link.before].after = link.after;
    wheel->links[link.after].before = link.before;
}

void hit_timer_wheel_open(hit_timer_wheel *wheel, int64_t step) {
    if (!wheel->links) return;
    int32_t head = (int32_t)(step % HIT_WHEEL_TICKS);
    for (int32_t at = wheel->links[head].after; at != head; at = wheel->links[at].after) {
        hit_due due = {wheel->links[at].tick, wheel->links[at].order, at - HIT_WHEEL_TICKS};
        if (due.tick > (double)step) continue; // It has more turns of the wheel to wait.
        hit_timer_wheel_cancel(wheel, due.slot);
        hit_timer_wheel_push(wheel, due);
    }
}

static bool precedes(hit_due a, hit_due b) {
    return (a.tick < b.tick) | ((a.tick == b.tick) & ((int32_t)(a.order - b.order) < 0));
}

static void sift_up(hit_due *heap, size_t at, hit_due due) {
    for (; at > 0 && precedes(due, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = due;
}

void hit_timer_wheel_push(hit_timer_wheel *wheel, hit_due due) {
    if (wheel->run_next == wheel->run_count) wheel->run_next = wheel->run_count = 0;
    bool in_order = wheel->run_count == 0 || precedes(wheel->run[wheel->run_count - 1], due);
    if (in_order && wheel->run_next == 0)
        wheel->run[wheel->run_count++] = due;
    else
        sift_up(wheel->heap, wheel->heap_count++, due);
}

static hit_due pop_heap(hit_timer_wheel *wheel) {
    hit_due *heap = wheel->heap, first = heap[0];
    size_t count = --wheel->heap_count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += precedes(heap[child + 1], heap[child]);
        heap[at] = heap[child];
    }
    if (at < count) sift_up(heap, at, heap[count]);
    return first;
}

bool hit_timer_wheel_pop(hit_timer_wheel *wheel, hit_due *due) {
    bool in_run = wheel->run_next < wheel->run_count;
    bool in_heap = wheel->heap_count > 0;
    if (in_run && (!in_heap || precedes(wheel->run[wheel->run_next], wheel->heap[0])))
        *due = wheel->run[wheel->run_next++];
    else if (in_heap)
        *due = pop_heap(wheel);
    return in_run || in_heap;
}
