# build/kernels has a directory for each plugin, with links to its files and, if it is native, its library.
file(GLOB plugin_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*)
foreach(file IN LISTS plugin_files)
  cmake_path(GET file PARENT_PATH plugin)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${plugin})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()

add_library(cutune::plugin INTERFACE IMPORTED)
target_include_directories(cutune::plugin INTERFACE ${PROJECT_SOURCE_DIR}/src/plugin)
include(${PROJECT_SOURCE_DIR}/cmake/cutune-plugin.cmake)

foreach(plugin IN LISTS native_plugins)
  cutune_add_plugin(${plugin} ${plugin}/${plugin}.cu)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${plugin})
  target_compile_options(${plugin} PRIVATE $<$<BOOL:${CUTUNE_WERROR}>:-Werror=all-warnings>)
  add_dependencies(cutune ${plugin})
endforeach()
target_link_libraries(spmv PRIVATE CUDA::cusparse)
