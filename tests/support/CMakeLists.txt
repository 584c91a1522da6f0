file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/faults\\.c$")
hit_layer(support ${sources})
target_link_libraries(hit_support PUBLIC hit_match)

# A target of its own, since it takes over the allocator of whatever links it.
add_library(hit_faults OBJECT faults.c)
target_link_libraries(hit_faults PUBLIC hit_support)
foreach(function malloc calloc realloc aligned_alloc strdup free hit_arena_take hit_arena_extend)
    target_link_options(hit_faults INTERFACE LINKER:--wrap=${function})
endforeach()
