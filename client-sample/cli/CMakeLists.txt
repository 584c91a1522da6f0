file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hitd-client ${sources})
target_link_libraries(hitd-client PRIVATE hit_common)
install(TARGETS hitd-client)
