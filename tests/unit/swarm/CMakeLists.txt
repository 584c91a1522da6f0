hit_unit_tests(hit_swarm hit_api)
