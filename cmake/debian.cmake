# CPack runs this on the staged files: it brings them to Debian's layout, and finds the dependencies.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)
file(CREATE_LINK LICENSE ${prefix}/share/doc/cutune/copyright SYMBOLIC)
execute_process(COMMAND gzip -9n ${prefix}/share/man/man1/cutune.1 COMMAND_ERROR_IS_FATAL ANY)

# CPack's own search would take in the worker and the plugins, and so tie the package to the build
# machine's driver. Apart from CUDA's libraries, they need none that these do not.
# dpkg-shlibdeps expects the two directories of a Debian build.
file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
execute_process(
  COMMAND dpkg-shlibdeps -O ${prefix}/lib/cutune/cutune ${prefix}/lib/cutune/cutune-compiler
  WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY}
  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${found}")
