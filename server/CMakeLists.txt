add_subdirectory(geometry)
add_subdirectory(world)
add_subdirectory(match)
add_subdirectory(api)
add_subdirectory(net)
add_subdirectory(levels)
add_subdirectory(replay)

# The arena is compiled in, so that hitd needs no file.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS levels/arena.json)
file(READ levels/arena.json arena HEX)
string(REGEX REPLACE "(..)" "0x\\1," arena "${arena}")
file(CONFIGURE OUTPUT generated/built_in_arena.h CONTENT "static const unsigned char built_in_arena[] = {@arena@};\n")

add_executable(hitd main.c)
target_include_directories(hitd PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(hitd PRIVATE hit_net hit_token)
install(TARGETS hitd)
install(DIRECTORY rules DESTINATION ${CMAKE_INSTALL_DATADIR}/hitd)
