file(GLOB sources CONFIGURE_DEPENDS *.c)
hit_layer(geometry ${sources})
target_link_libraries(hit_geometry PUBLIC m)
