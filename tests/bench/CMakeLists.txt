enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(embree 3 REQUIRED)
set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE) # A debug tree is only linted.
find_package(CGAL REQUIRED)
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
if(NOT TARGET hit_support)
    add_subdirectory(../support support)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(hitd-bench ${sources})
target_link_libraries(hitd-bench PRIVATE hit_client hit_match hit_support embree CGAL::CGAL PkgConfig::ASSIMP)
add_dependencies(hitd-bench hitd hitd-level)
