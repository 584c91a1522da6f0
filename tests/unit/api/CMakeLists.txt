add_compile_definitions(DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")
hit_unit_tests(hit_api hit_replay)
