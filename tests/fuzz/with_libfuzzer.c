// Runs a target under libFuzzer. With SEED_FOLDER set, it first writes the seeds there. With FUZZ_SECONDS set, it
// stops after that much processor time, where libFuzzer's own limit would count the time that other programs take.
#include "fuzz.h"
#include "mutate.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static double allowed_seconds = INFINITY;

void fuzz_sow(hit_buffer *seed) {
    static int count;
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%d", getenv("SEED_FOLDER"), count++);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(seed->bytes, 1, seed->size, file) != seed->size || fclose(file) != 0)
        fuzz_fail("%s: cannot be written", path);
    hit_buffer_free(seed);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count, (void)words;
    const char *seconds = getenv("FUZZ_SECONDS");
    if (seconds) allowed_seconds = strtod(seconds, NULL);
    if (getenv("SEED_FOLDER")) fuzz_make_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_try((hit_bytes){(const char *)bytes, size});
    if ((double)clock() / CLOCKS_PER_SEC > allowed_seconds) raise(SIGUSR1); // libFuzzer ends before the next input
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    test_random random = {seed};
    if (random_chance(&random, 0.35)) return LLVMFuzzerMutate(bytes, size, room);
    hit_buffer input = {0};
    hit_buffer_append(&input, bytes, size);
    fuzz_mutate(&input, &random);
    size = input.size < room ? input.size : room;
    if (size > 0) memcpy(bytes, input.bytes, size);
    hit_buffer_free(&input);
    return size;
}
