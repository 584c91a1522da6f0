option(HITD_VIEWER "Build the viewer, where npm is at hand" ON)
if(HITD_VIEWER)
    find_program(HITD_NPM npm)
    set(npm ${HITD_NPM})
endif()

set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/files.c)
if(npm AND NOT EXISTS ${work}/viewer.js)
    file(REMOVE ${embedded}) # the registry may be in reach this time
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* page/* ../js/src/*)
add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DNPM=${npm} -DWORK=${work} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ../package-lock.json ${sources}
    COMMENT "Bundling the viewer"
    VERBATIM)
hit_layer(viewer ${embedded})
