file(GLOB sources CONFIGURE_DEPENDS *.c)
hit_layer(support ${sources})
target_link_libraries(hit_support PUBLIC hit_match)
