# The real worker, linked to a CUDA driver that interprets PTX on the CPU. It needs a toolkit whose
# cubins keep their PTX.
set(toolkit ${CMAKE_CURRENT_BINARY_DIR}/toolkit)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH real_toolkit)
foreach(program nvcc ptxas)
  configure_file(keep_ptx.sh ${toolkit}/bin/${program} @ONLY)
endforeach()
file(GLOB entries RELATIVE ${real_toolkit} ${real_toolkit}/*)
list(REMOVE_ITEM entries bin)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${real_toolkit}/${entry} ${toolkit}/${entry} SYMBOLIC)
endforeach()

add_executable(emulated_worker $<TARGET_OBJECTS:cutune-worker>
  float_arithmetic.cpp integer_arithmetic.cpp memory_accesses.cpp module.cpp moves.cpp program.cpp
  scheduler.cpp symbol_table.cpp types.cpp warp_collectives.cpp
  driver/device.cpp driver/launches.cpp driver/memory.cpp driver/unsupported.cpp)
target_include_directories(emulated_worker PRIVATE ..)
target_link_libraries(emulated_worker PRIVATE
  cutune_binary cutune_device_cuda cutune_device_worker)
use_precompiled_header(emulated_worker cutune_headers)
set_target_properties(emulated_worker PROPERTIES
  OUTPUT_NAME cutune-worker RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(emulated_cutune
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:cutune> $<TARGET_FILE:cutune-compiler>
    ${PROJECT_BINARY_DIR}/cutune-worker.fatbin ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS cutune cutune-compiler emulated_worker)
