#include "system/record_folder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cmocka.h>

static void recordings_never_take_the_last_of_a_disk(void **state) {
    (void)state;
    hit_record_folder folder = {hit_record_folder_open(".")};
    struct statvfs disk;
    assert_int_equal(fstatvfs(folder.descriptor, &disk), 0);
    uint64_t left = disk.f_bavail * disk.f_frsize;
    assert_true(hit_record_folder_leaves_reserve(&folder, left / 4));
    assert_false(hit_record_folder_leaves_reserve(&folder, left - (1 << 20)));
    close(folder.descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(recordings_never_take_the_last_of_a_disk)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
