file(GLOB sources CONFIGURE_DEPENDS *.c)
hit_layer(world ${sources})
target_link_libraries(hit_world PUBLIC hit_geometry hit_protocol)
