file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hitd-sim ${sources})
target_link_libraries(hitd-sim PRIVATE hit_api hit_token hit_support hit_faults)
add_test(NAME sim COMMAND hitd-sim 1 30)
