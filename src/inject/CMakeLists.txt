# It runs inside a user's program, so it exports one name and brings its own C++ library: the
# program's may be older.
add_library(cutune-capture MODULE
  capture/kernel_registry.cpp capture/launch_call.cpp capture/launch_list.cpp
  capture/module_images.cpp capture/modules.cpp capture/recorder.cpp capture/snapshot.cpp
  capture/store.cpp
  hooks/entry.cpp)
target_link_libraries(cutune-capture PRIVATE
  cutune_capture_index cutune_fatbin CUDA::cuda_driver CUDA::cupti ${CMAKE_DL_LIBS})
target_link_options(cutune-capture PRIVATE -static-libstdc++
  LINKER:--as-needed,--gc-sections,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map)
set_target_properties(cutune-capture PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
install(TARGETS cutune-capture DESTINATION ${program_dir})
