add_compile_definitions(DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")
hit_unit_tests(hit_api hit_replay)
target_link_libraries(api_test_no_memory PRIVATE hit_faults hit_token)
