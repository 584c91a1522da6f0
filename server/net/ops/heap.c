#include "net/ops/heap.h"

#include "api/operation.h"

#include <malloc.h>

// A trim visits every free block, so one serves for all the worlds that end in this time.
enum { TRIM_MS = 5000 };

static void trim(uv_timer_t *timer) {
    hit_heap *self = timer->data;
    hit_stats stats = hit_server_stats(self->server);
    int64_t freed = stats.counters->worlds_ended + (int64_t)stats.levels_expired;
    if (self->freed == freed) return;
    self->freed = freed;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void hit_heap_start(hit_heap *heap, hit_loop *loop) {
    *heap = (hit_heap){loop->server, .timer.data = heap};
    uv_timer_init(loop->uv, &heap->timer);
    uv_timer_start(&heap->timer, trim, TRIM_MS, TRIM_MS);
}

void hit_heap_stop(hit_heap *heap) { hit_handle_close(&heap->timer); }
