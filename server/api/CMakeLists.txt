file(GLOB sources CONFIGURE_DEPENDS *.c methods/*.c)
hit_layer(api ${sources})
target_link_libraries(hit_api PUBLIC hit_match PRIVATE hit_token)
