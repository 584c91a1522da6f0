file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "(walk|shadow)\\.c$")
hit_layer(world ${sources})
target_link_libraries(hit_world PUBLIC hit_geometry hit_base)

# Builds the walks for one instruction set, with the compiler flags given. simd.c picks among them at run time.
function(hit_walk_for set)
    string(TOUPPER ${set} macro)
    add_library(hit_walk_${set} OBJECT grid/walk.c query/ray_walk.c broadphase/cylinder_walk.c occlusion/shadow.c)
    target_compile_definitions(hit_walk_${set} PRIVATE HIT_WIDE_${macro} HIT_WIDE_NAME="${set}")
    target_compile_options(hit_walk_${set} PRIVATE ${ARGN})
    target_include_directories(hit_walk_${set} PRIVATE $<TARGET_PROPERTY:hit_world,INCLUDE_DIRECTORIES>)
    target_sources(hit_world PRIVATE $<TARGET_OBJECTS:hit_walk_${set}>)
endfunction()

hit_walk_for(scalar -fno-tree-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    hit_walk_for(sse2)
    hit_walk_for(avx2 -mavx2 -mfma)
    # The tuning keeps even copies of structs out of the 512-bit registers, whose use slows these processors down.
    hit_walk_for(avx512 -mavx512vl -mavx512dq -mfma -mtune=skylake-avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    hit_walk_for(neon)
endif()
