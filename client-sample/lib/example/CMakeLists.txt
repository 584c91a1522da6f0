cmake_minimum_required(VERSION 3.20)
project(mirror LANGUAGES C)

find_package(hitd REQUIRED)
add_executable(mirror mirror.c)
target_link_libraries(mirror PRIVATE hitd::client)
