# Runs once CPack has installed the files, and does what Debian asks beyond `cmake --install`.
set(root ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB pages ${root}/usr/share/man/man1/*.1)
execute_process(COMMAND gzip -9n ${pages} INPUT_FILE /dev/null COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${root}/usr/share/hitd/hitd.env DESTINATION ${root}/etc/hitd)
# Folders would otherwise follow the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
