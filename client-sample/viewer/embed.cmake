# Bundles the viewer with NPM, and writes its files to OUTPUT as C. It works on a copy in WORK, so that the source tree
# stays clean. Without npm or its packages, the page says what is missing.
cmake_minimum_required(VERSION 3.20)
set(viewer ${CMAKE_CURRENT_LIST_DIR})

function(install_packages result)
    file(SHA256 ${viewer}/../package-lock.json lock)
    set(stamp ${WORK}/node_modules/.${lock})
    if(NOT EXISTS ${stamp})
        execute_process(
            COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --no-update-notifier
                    --fetch-retries=1 --fetch-retry-mintimeout=1000 --fetch-timeout=30000
            WORKING_DIRECTORY ${WORK} TIMEOUT 300 RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE complaint)
        if(NOT status EQUAL 0)
            message(WARNING "npm ci failed (${status}), so hitd is built without its viewer:\n${complaint}")
            return()
        endif()
        file(TOUCH ${stamp})
    endif()
    set(${result} TRUE PARENT_SCOPE)
endfunction()

function(embed path file content_type)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(MAKE_C_IDENTIFIER "file${path}" name)
    set(arrays "${arrays}static const unsigned char ${name}[] = {${bytes}};\n" PARENT_SCOPE)
    set(table "${table}    {\"${path}\", \"${content_type}; charset=utf-8\", ${name}, sizeof ${name}},\n" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${WORK}/js ${WORK}/viewer ${WORK}/viewer.js)
if(NPM)
    file(COPY ${viewer}/../package.json ${viewer}/../package-lock.json DESTINATION ${WORK})
    foreach(package js viewer)
        file(COPY ${viewer}/../${package}/package.json ${viewer}/../${package}/src DESTINATION ${WORK}/${package}
             NO_SOURCE_PERMISSIONS)
    endforeach()
    install_packages(installed)
endif()

if(installed)
    execute_process(
        COMMAND ${WORK}/node_modules/.bin/esbuild viewer/src/main.js --bundle --minify --format=esm --target=es2022
                --log-level=warning --outfile=viewer.js
        WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
    embed(/ ${viewer}/page/index.html text/html)
    embed(/viewer.js ${WORK}/viewer.js text/javascript)
else()
    embed(/ ${viewer}/page/missing.html text/html)
endif()
embed(/viewer.css ${viewer}/page/viewer.css text/css)
embed(/icon.svg ${viewer}/page/icon.svg image/svg+xml)
file(WRITE ${OUTPUT}
     "#include \"viewer/files.h\"\n${arrays}const hit_viewer_file hit_viewer_files[] = {\n${table}    {0},\n};\n")
