# What `find_package(cutune)` finds, in the build directory and once installed; the install rules;
# and the packages.
include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/cutune)
set(include_dir include)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${include_dir})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/plugin/cutune ${PROJECT_BINARY_DIR}/${include_dir}/cutune SYMBOLIC)
# The build directory has the layout of an installation, so one relocatable file serves both.
configure_package_config_file(cmake/cutuneConfig.cmake.in ${package_dir}/cutuneConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS include_dir NO_SET_AND_CHECK_MACRO
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${package_dir}/cutuneConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/cutune-plugin.cmake ${package_dir}/cutune-plugin.cmake COPYONLY)
file(CREATE_LINK ../${program_dir}/cutune ${PROJECT_BINARY_DIR}/installed-link SYMBOLIC)

set(programs cutune cutune-compiler cutune-inspect cutune-worker)
# CMake would pad the build directory's run path with an empty entry, which means the current directory.
set_target_properties(${programs} cutune-capture PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
# The link path would bring in the directory of the driver's stub, which could hide the real driver.
cmake_path(GET CUDA_cupti_LIBRARY PARENT_PATH cupti_dir)
set_property(TARGET cutune-capture cutune-worker PROPERTY INSTALL_RPATH_USE_LINK_PATH OFF)
set_property(TARGET cutune-capture cutune-worker APPEND PROPERTY INSTALL_RPATH ${cupti_dir})

# A compiler that is not the distribution's has a newer C++ runtime than the system, in a directory
# that the loader may not search. An installation gets a copy, and the build uses the original.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE library_path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  # The compiler prints the bare name of a library that it does not find.
  if(NOT IS_ABSOLUTE "${library_path}")
    continue()
  endif()
  file(REAL_PATH "${library_path}" library_path)
  cmake_path(GET library_path PARENT_PATH library_dir)
  if(NOT library_dir MATCHES "^(/usr)?/lib(64)?(/[^/]+-linux-gnu)?$")
    install(FILES ${library_path} DESTINATION ${program_dir}/runtime RENAME ${library})
    set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH $ORIGIN/runtime ${library_dir})
    list(APPEND CMAKE_BUILD_RPATH ${library_dir})
  endif()
endforeach()

install(TARGETS ${programs} DESTINATION ${program_dir})
install(FILES ${PROJECT_BINARY_DIR}/cutune-worker.fatbin DESTINATION ${program_dir})
install(FILES ${PROJECT_BINARY_DIR}/installed-link DESTINATION bin RENAME cutune)
install(DIRECTORY kernels DESTINATION ${program_dir} PATTERN CMakeLists.txt EXCLUDE)
foreach(plugin IN LISTS native_plugins)
  install(TARGETS ${plugin} DESTINATION ${program_dir}/kernels/${plugin})
endforeach()
install(DIRECTORY src/plugin/cutune DESTINATION ${include_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package_dir}/ DESTINATION ${package_dir})

set(generated ${PROJECT_BINARY_DIR}/src/tools)
install(FILES ${generated}/cutune.1 DESTINATION share/man/man1)
install(FILES ${generated}/cutune.bash DESTINATION share/bash-completion/completions RENAME cutune)
install(FILES ${generated}/cutune.zsh DESTINATION share/zsh/site-functions RENAME _cutune)
install(FILES ${generated}/cutune.fish DESTINATION share/fish/vendor_completions.d)
# Laid out as in the repository, for the links between them.
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/cutune)
install(DIRECTORY configs docs examples kernels DESTINATION share/doc/cutune)
install(DIRECTORY src/plugin DESTINATION share/doc/cutune/src)
install(DIRECTORY scripts/benchmark scripts/slurm DESTINATION share/doc/cutune/scripts
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The cutune project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "It compiles a .cu file as it is, tries every legal block size and any
parameters, checks each launch on the GPU and times it. It needs the CUDA
${CUDAToolkit_VERSION_MAJOR} toolkit and NVIDIA's driver, however they are installed.")
set(CPACK_PACKAGE_FILE_NAME
  cutune-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian.cmake)
# Under Makefiles, CPack would first build every target, the tests among them. It never runs Ninja.
set(CPACK_CMAKE_GENERATOR Ninja)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# nvcc needs a host compiler. The toolkit is no dependency, since many install it without apt.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS cuda-toolkit-${CUDAToolkit_VERSION_MAJOR})
include(CPack)
