#include "protocol/frame.h"

#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define SCAN(literal, limit) hit_frame_scan(&(hit_frame){0}, literal, sizeof(literal) - 1, limit)

static uint32_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32);
}

// Packs a value that is no container, in any of msgpack's encodings.
static void pack_scalar(msgpack_packer *packer, uint64_t *seed) {
    static const char filler[70000];
    static const size_t lengths[] = {0, 1, 2, 4, 8, 16, 31, 32, 255, 256, sizeof filler};
    size_t length = lengths[next_random(seed) % (sizeof lengths / sizeof *lengths)];
    int64_t integer = INT64_MAX >> next_random(seed) % 64;
    switch (next_random(seed) % 9) {
    case 0: msgpack_pack_nil(packer); break;
    case 1: msgpack_pack_true(packer); break;
    case 2: msgpack_pack_int64(packer, integer); break;
    case 3: msgpack_pack_int64(packer, -integer); break;
    case 4: msgpack_pack_float(packer, 1.5F); break;
    case 5: msgpack_pack_double(packer, 2.5); break;
    case 6: msgpack_pack_str_with_body(packer, filler, length); break;
    case 7: msgpack_pack_bin_with_body(packer, filler, length); break;
    default: msgpack_pack_ext_with_body(packer, filler, length, 7);
    }
}

// Returns how many values the message holds.
static size_t pack_message(msgpack_packer *packer, uint64_t *seed) {
    size_t values = 1;
    int containers = 1;
    msgpack_pack_array(packer, 4);
    for (size_t owed = 4; owed > 0; owed--, values++) {
        size_t count = next_random(seed) % 20;
        uint32_t choice = containers < HIT_MAX_DEPTH ? next_random(seed) % 8 : 2;
        if (choice == 0) msgpack_pack_array(packer, count);
        if (choice == 1) msgpack_pack_map(packer, count);
        if (choice >= 2) pack_scalar(packer, seed);
        owed += choice < 2 ? (choice + 1) * count : 0;
        containers += choice < 2;
    }
    return values;
}

static void finds_the_end_of_whatever_msgpack_packs_however_it_is_split(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        msgpack_sbuffer stream = {0};
        msgpack_packer packer = {&stream, msgpack_sbuffer_write};
        size_t values = pack_message(&packer, &seed);
        size_t size = stream.size;
        pack_message(&packer, &seed);

        hit_frame frame = {0};
        for (size_t seen = 0; seen<size; seen += frame.size> seen + 9 ? frame.size - seen - 1 : 1)
            assert_int_equal(hit_frame_scan(&frame, stream.data, seen, size), HIT_FRAME_PARTIAL);
        assert_int_equal(hit_frame_scan(&frame, stream.data, round % 2 ? size : stream.size, size), HIT_FRAME_WHOLE);
        assert_int_equal(frame.size, size);
        assert_int_equal(frame.values, values);
        assert_int_equal(hit_frame_scan(&(hit_frame){0}, stream.data, size, size - 1), HIT_FRAME_TOO_LARGE);
        msgpack_sbuffer_destroy(&stream);
    }
}

static void takes_the_wide_headers_of_small_containers(void **state) {
    (void)state;
    assert_int_equal(SCAN("\xdd\0\0\0\3\2\xa0\xdc\0\1\xdf\0\0\0\1\xa0\xde\0\0", 100), HIT_FRAME_WHOLE);
}

static void refuses_what_is_no_message(void **state) {
    (void)state;
    assert_int_equal(SCAN("GET / HTTP/1.1", 100), HIT_FRAME_MALFORMED);
    assert_int_equal(SCAN("\x92\0\0", 100), HIT_FRAME_MALFORMED);
    assert_int_equal(SCAN("\x95", 100), HIT_FRAME_MALFORMED);
    assert_int_equal(SCAN("\x82", 100), HIT_FRAME_MALFORMED);
    assert_int_equal(SCAN("\x93\2\xc1", 100), HIT_FRAME_MALFORMED);
}

static void refuses_a_claim_as_soon_as_its_header_has_come(void **state) {
    (void)state;
    assert_int_equal(SCAN("\x94\0\1\xdb\xff\xff\xff\xff", HIT_MAX_TRUSTED_MESSAGE), HIT_FRAME_TOO_LARGE);
    assert_int_equal(SCAN("\x94\0\1\xdd\x04\0\0\0", HIT_MAX_TRUSTED_MESSAGE), HIT_FRAME_TOO_LARGE);
    assert_int_equal(SCAN("\x94\0\1\xdf\x80\0\0\1", SIZE_MAX), HIT_FRAME_TOO_LARGE);
    // Each of these would fit alone.
    assert_int_equal(SCAN("\x93\xdc\0\x3c", 100), HIT_FRAME_PARTIAL);
    assert_int_equal(SCAN("\x93\xdc\0\x3c\xdc\0\x3c", 100), HIT_FRAME_TOO_LARGE);
}

static void nests_sixteen_deep_and_no_deeper(void **state) {
    (void)state;
    char bytes[32] = "\x93\2\xa0";
    memset(bytes + 3, 0x91, HIT_MAX_DEPTH - 1);
    assert_int_equal(hit_frame_scan(&(hit_frame){0}, bytes, sizeof bytes, 100), HIT_FRAME_WHOLE);
    bytes[2 + HIT_MAX_DEPTH] = (char)0x90;
    assert_int_equal(hit_frame_scan(&(hit_frame){0}, bytes, sizeof bytes, 100), HIT_FRAME_TOO_DEEP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_end_of_whatever_msgpack_packs_however_it_is_split),
        cmocka_unit_test(takes_the_wide_headers_of_small_containers),
        cmocka_unit_test(refuses_what_is_no_message),
        cmocka_unit_test(refuses_a_claim_as_soon_as_its_header_has_come),
        cmocka_unit_test(nests_sixteen_deep_and_no_deeper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
