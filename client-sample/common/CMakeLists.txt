# What hitd-client and hitd-swarm share.
file(GLOB sources CONFIGURE_DEPENDS *.c)
hit_layer(common ${sources})
target_link_libraries(hit_common PUBLIC hit_client hit_token)
