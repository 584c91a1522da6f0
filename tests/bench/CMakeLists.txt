find_package(embree 3 REQUIRED)
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
if(NOT TARGET hit_support)
    add_subdirectory(../support support)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hitd-bench ${sources})
target_link_libraries(hitd-bench PRIVATE hit_client hit_support embree PkgConfig::ASSIMP)
