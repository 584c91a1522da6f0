cmake_minimum_required(VERSION 3.20)
project(hitd VERSION 0.2.0 DESCRIPTION "Authoritative hit detection for multiplayer games" LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" OFF)
option(HITD_BENCH "Build hitd-bench, which needs its peers' libraries" OFF)
option(HITD_HARDEN "Harden every build but a debug or sanitized one" ON)
option(HITD_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(HITD_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17) # Draco and the benchmark's peers have no C interface
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# hitd runs the hitd-level that lies beside it, here as in an installed tree.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The layers go into libhitd too. A hidden function can be inlined all the same, and only public ones are exported.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

include(GNUInstallDirs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
find_package(PkgConfig REQUIRED)

add_compile_definitions(_GNU_SOURCE HITD_VERSION="${PROJECT_VERSION}")
# Fused multiply-adds would make verdicts depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    # Both keep small structs in registers. Otherwise GCC stores their fields one by one and loads them in pairs, and
    # each such load waits for the stores to reach the cache.
    add_compile_options(-fno-tree-slp-vectorize --param=sra-max-scalarization-size-Ospeed=512)
endif()
# Link-time optimisation makes the engine's hot paths one piece. With tests it would do so again for each of them.
if(NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT BUILD_TESTING)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()
if(HITD_HARDEN AND NOT HITD_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    # Some compilers define _FORTIFY_SOURCE themselves.
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
        add_compile_options(-fcf-protection)
    elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
        add_compile_options(-mbranch-protection=standard)
    endif()
    add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-pie> LINKER:-z,relro,-z,now,-z,noexecstack)
endif()
if(HITD_WERROR)
    add_compile_options(-Werror)
endif()
if(HITD_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

# Makes the current folder the library hit_NAME, whose headers are "NAME/file.h".
# Only those who link it can include them, so a dependency in the wrong direction fails to build.
function(hit_layer name)
    set(headers ${PROJECT_BINARY_DIR}/layers/${name})
    file(MAKE_DIRECTORY ${headers})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
    add_library(hit_${name} STATIC ${ARGN})
    target_include_directories(hit_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)
endfunction()

add_subdirectory(protocol)
add_subdirectory(server)
add_subdirectory(client-sample)
add_subdirectory(server/embedded)
add_subdirectory(server/package)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
if(HITD_BENCH)
    add_subdirectory(tests/bench)
endif()
