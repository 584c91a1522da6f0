file(GLOB sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
hit_layer(replay ${sources})
target_link_libraries(hit_replay PUBLIC hit_api)

add_executable(hitd-replay main.c)
target_link_libraries(hitd-replay PRIVATE hit_replay hit_system)
install(TARGETS hitd-replay)
