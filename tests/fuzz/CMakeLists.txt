option(HITD_LIBFUZZER "Link the fuzz targets with libFuzzer, as tests/soak/fuzz.sh does" OFF)

add_library(fuzz_shared STATIC fuzz.c mutate.c stage.c stage_scripts.c)
target_compile_definitions(fuzz_shared PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_shared PUBLIC hit_replay hit_support)
# Coverage of the checks and the mutator would only mislead the search.
if(HITD_LIBFUZZER)
    target_compile_options(fuzz_shared PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

foreach(driver with_libfuzzer without_libfuzzer)
    add_library(fuzz_${driver} OBJECT EXCLUDE_FROM_ALL ${driver}.c)
    target_link_libraries(fuzz_${driver} PUBLIC fuzz_shared)
endforeach()
target_link_options(fuzz_with_libfuzzer INTERFACE -fsanitize=fuzzer)

# Makes fuzz_NAME of fuzz_NAME.c and the libraries given. Without libFuzzer it is a test, which tries so many mutations
# of each seed.
function(hit_fuzz_target name mutations)
    add_executable(fuzz_${name} fuzz_${name}.c)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(fuzz_${name} PRIVATE $<IF:$<BOOL:${HITD_LIBFUZZER}>,fuzz_with_libfuzzer,fuzz_without_libfuzzer>
                          ${ARGN})
    if(NOT HITD_LIBFUZZER)
        add_test(NAME fuzz_${name} COMMAND fuzz_${name} --mutations ${mutations})
    endif()
endfunction()

hit_fuzz_target(framing 200 hit_client hit_net)
hit_fuzz_target(addresses 2000 hit_client hit_net)
hit_fuzz_target(fields 40)
hit_fuzz_target(tokens 500 hit_token PkgConfig::CRYPTO)
hit_fuzz_target(tls 100 hit_tls)
hit_fuzz_target(snapshots 1000)
hit_fuzz_target(levels 25 hit_levels)
hit_fuzz_target(models 25 hit_levels)
hit_fuzz_target(rules 60)
hit_fuzz_target(recordings 40)

target_link_options(fuzz_models PRIVATE LINKER:--wrap=hit_source_resolve)
target_sources(fuzz_levels PRIVATE level_seeds.c)
target_link_options(fuzz_levels PRIVATE LINKER:--wrap=hit_source_resolve,--wrap=hit_assimp_read,--wrap=hit_draco_decode)
