#include "world/agenda.h"

#include "world/resize.h"

typedef struct hit_wheel_link {
    double tick;
    uint32_t order;
    int32_t before, after;
} hit_wheel_link;

bool hit_agenda_reserve(hit_agenda *agenda, size_t slots) {
    hit_wheel_link *links = realloc(agenda->links, (HIT_WHEEL_TICKS + slots) * sizeof *links);
    if (!links) return false;
    for (int32_t head = 0; !agenda->links && head < HIT_WHEEL_TICKS; head++)
        links[head].before = links[head].after = head;
    agenda->links = links;
    bool ok = true;
    agenda->run = hit_resized(agenda->run, slots, sizeof(hit_due), &ok);
    agenda->heap = hit_resized(agenda->heap, slots, sizeof(hit_due), &ok);
    return ok;
}

void hit_agenda_free(hit_agenda *agenda) {
    free(agenda->links);
    free(agenda->run);
    free(agenda->heap);
    *agenda = (hit_agenda){0};
}

void hit_agenda_defer(hit_agenda *agenda, hit_due due, int64_t step) {
    hit_wheel_link *links = agenda->links;
    int32_t head = (int32_t)(step % HIT_WHEEL_TICKS), link = HIT_WHEEL_TICKS + due.slot;
    links[link] = (hit_wheel_link){due.tick, due.order, links[head].before, head};
    links[links[head].before].after = link;
    links[head].before = link;
}

void hit_agenda_cancel(hit_agenda *agenda, int32_t slot) {
    hit_wheel_link link = agenda->links[HIT_WHEEL_TICKS + slot];
    agenda->links[link.before].after = link.after;
    agenda->links[link.after].before = link.before;
}

void hit_agenda_open(hit_agenda *agenda, int64_t step) {
    if (!agenda->links) return;
    int32_t head = (int32_t)(step % HIT_WHEEL_TICKS);
    for (int32_t at = agenda->links[head].after; at != head; at = agenda->links[at].after) {
        hit_due due = {agenda->links[at].tick, agenda->links[at].order, at - HIT_WHEEL_TICKS};
        if (due.tick > (double)step) continue; // It has more turns of the wheel to wait.
        hit_agenda_cancel(agenda, due.slot);
        hit_agenda_push(agenda, due);
    }
}

static bool precedes(hit_due a, hit_due b) {
    return (a.tick < b.tick) | ((a.tick == b.tick) & ((int32_t)(a.order - b.order) < 0));
}

static void sift_up(hit_due *heap, size_t at, hit_due due) {
    for (; at > 0 && precedes(due, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = due;
}

void hit_agenda_push(hit_agenda *agenda, hit_due due) {
    if (agenda->run_next == agenda->run_count) agenda->run_next = agenda->run_count = 0;
    bool in_order = agenda->run_count == 0 || precedes(agenda->run[agenda->run_count - 1], due);
    if (in_order && agenda->run_next == 0)
        agenda->run[agenda->run_count++] = due;
    else
        sift_up(agenda->heap, agenda->heap_count++, due);
}

static hit_due pop_heap(hit_agenda *agenda) {
    hit_due *heap = agenda->heap, first = heap[0];
    size_t count = --agenda->heap_count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += precedes(heap[child + 1], heap[child]);
        heap[at] = heap[child];
    }
    if (at < count) sift_up(heap, at, heap[count]);
    return first;
}

bool hit_agenda_pop(hit_agenda *agenda, hit_due *due) {
    bool in_run = agenda->run_next<agenda->run_count, in_heap = agenda->heap_count> 0;
    if (in_run && (!in_heap || precedes(agenda->run[agenda->run_next], agenda->heap[0])))
        *due = agenda->run[agenda->run_next++];
    else if (in_heap)
        *due = pop_heap(agenda);
    return in_run || in_heap;
}
