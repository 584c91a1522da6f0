add_subdirectory(lib)
add_subdirectory(common)
add_subdirectory(cli)
add_subdirectory(swarm)
