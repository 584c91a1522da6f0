#include "system/recordings.h"

#include "api/record/format.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { KEPT_BUFFER_SIZE = 4 << 20 };

struct hit_recording {
    hit_record_queue queue; // the server's to append to
    hit_record_queue taken; // from that, for the writer
    hit_record_file file;
    hit_recording *next;
    char world[HIT_MAX_NAME + 1];
};

bool hit_recordings_start(hit_recordings *self, const hit_settings *settings, const hit_server_callbacks *callbacks,
                          hit_error *error) {
    int descriptor = hit_record_folder_open(settings->record);
    if (descriptor < 0) return hit_fail(error, HIT_INVALID, "%s: %s", settings->record, strerror(errno));
    *self = (hit_recordings){{descriptor, settings->record_limit, settings->record_quota},
                             callbacks->log,
                             callbacks->context,
                             .backlog.limit = (size_t)HIT_MAX_RECORD_BACKLOG_MIB << 20};
    return true;
}

void hit_recordings_stop(hit_recordings *self) {
    for (hit_recording *each = self->all; each; each = each->next) each->taken.finished = true;
    hit_recordings_collect(self);
    close(self->folder.descriptor);
}

hit_record_queue *hit_recordings_open(hit_recordings *self, const char *world) {
    hit_recording *opened = malloc(sizeof *opened);
    if (!opened) return NULL;
    *opened = (hit_recording){
        {.backlog = &self->backlog}, .file = hit_record_file_plan(world, ++self->opened), .next = self->all};
    snprintf(opened->world, sizeof opened->world, "%s", world);
    self->all = opened;
    return &opened->queue;
}

hit_recording *hit_recordings_take(hit_recordings *self) {
    for (hit_recording *each = self->all; each; each = each->next) {
        hit_buffer spare = each->taken.records;
        each->taken = each->queue;
        each->queue.records = spare;
        each->queue.level = NULL;
    }
    return self->all;
}

void hit_recordings_write(hit_recordings *self, hit_recording *batch) {
    for (hit_recording *each = batch; each; each = each->next) {
        hit_record_file_write(&each->file, &self->folder, &each->taken);
        if (each->taken.finished || each->file.failure) hit_record_file_close(&each->file);
    }
}

static void empty(hit_recordings *self, hit_record_queue *queue) {
    assert(queue->records.size <= self->backlog.used);
    self->backlog.used -= queue->records.size;
    if (queue->records.capacity > KEPT_BUFFER_SIZE) hit_buffer_free(&queue->records);
    hit_buffer_clear(&queue->records);
    hit_blob_release(queue->level);
    queue->level = NULL;
}

static void discard(hit_recordings *self, hit_recording *each) {
    empty(self, &each->queue);
    empty(self, &each->taken);
    hit_buffer_free(&each->queue.records);
    hit_buffer_free(&each->taken.records);
    hit_record_file_close(&each->file);
    free(each);
}

static void abandon(const hit_recordings *self, hit_recording *each) {
    char line[HIT_ERROR_TEXT_SIZE];
    snprintf(line, sizeof line, "world \"%s\": its recording stops: %s", each->world, strerror(each->file.failure));
    self->log(self->context, line);
    each->queue.abandoned = true;
}

void hit_recordings_collect(hit_recordings *self) {
    for (hit_recording **link = &self->all, *each; (each = *link);) {
        if (each->file.failure && !each->queue.abandoned) abandon(self, each);
        if (each->taken.finished) {
            *link = each->next;
            discard(self, each);
        } else {
            empty(self, &each->taken);
            link = &each->next;
        }
    }
}
