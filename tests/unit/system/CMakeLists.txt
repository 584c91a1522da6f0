hit_unit_tests(hit_system)
