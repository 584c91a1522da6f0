#include "rig.h"

#include "api/bounds.h"
#include "api/connection/spent_tokens.h"

static int spend(hit_spent_tokens *spent, int number, double expiry, double now) {
    char jti[16];
    snprintf(jti, sizeof jti, "id-%d", number);
    hit_error error;
    return hit_token_spend(spent, jti, expiry, now, &error) ? 0 : error.code;
}

static void expired_ids_are_forgotten_and_no_others(void **state) {
    (void)state;
    hit_spent_tokens spent = {0};
    for (int second = 0; second < 20000; second++) {
        assert_int_equal(spend(&spent, second, second + 60, second), 0);
        if (second >= 60) assert_int_equal(spend(&spent, second - 60, second + 60, second), HIT_UNAUTHORIZED);
    }
    assert_in_range(spent.capacity, 1, 512);
    hit_spent_tokens_free(&spent);
}

static void at_the_limit_it_refuses_rather_than_forgets(void **state) {
    (void)state;
    hit_spent_tokens spent = {0};
    for (int i = 0; i < HIT_MAX_TOKEN_IDS; i++) assert_int_equal(spend(&spent, i, 100, 0), 0);
    assert_int_equal(spend(&spent, -1, 200, 50), HIT_FULL);
    assert_int_equal(spend(&spent, 0, 100, 50), HIT_UNAUTHORIZED);
    assert_int_equal(spend(&spent, -1, 200, 101), 0);
    hit_spent_tokens_free(&spent);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expired_ids_are_forgotten_and_no_others),
        cmocka_unit_test(at_the_limit_it_refuses_rather_than_forgets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
