cutune_library(device_api
  SOURCES
    api/hazard_report.cpp api/host_fill.cpp api/plugin_library.cpp api/sampling.cpp
    api/stress_inputs.cpp api/timeline.cpp api/tolerance.cpp
  USES cutune_space ${CMAKE_DL_LIBS})

cutune_library(device_worker
  SOURCES
    worker/protocol.cpp worker/serve.cpp worker/supervisor.cpp worker/worker_pool.cpp
  USES cutune_device_api nlohmann_json::nlohmann_json)

# Its user chooses the driver to link.
cutune_library(device_cuda
  SOURCES
    cuda/buffer_initializer.cpp cuda/driver.cpp cuda/equivalence_test.cpp cuda/expected_output.cpp
    cuda/gpu.cpp cuda/gpu_list.cpp cuda/graph_timer.cpp cuda/instrumented_runner.cpp
    cuda/loaded_kernel.cpp cuda/memory.cpp cuda/native_executor.cpp cuda/native_outputs.cpp
    cuda/output_comparison.cpp cuda/running_plugin.cpp cuda/sampler.cpp cuda/silent_stores.cpp
    cuda/source_executor.cpp cuda/stress_loader.cpp cuda/texture.cpp cuda/trace.cpp
    cuda/verifier.cpp cuda/workspace.cpp
  USES cutune_device_api CUDA::cupti)

# Machine code for each family of GPUs, and PTX that the driver compiles for any other.
set(helper_architectures -gencode=arch=compute_75,code=compute_75)
foreach(number 75 80 90 100 120)
  list(APPEND helper_architectures -gencode=arch=compute_${number},code=sm_${number})
endforeach()

set(fatbin ${PROJECT_BINARY_DIR}/cutune-worker.fatbin)
add_custom_command(OUTPUT ${fatbin}
  COMMAND ${CMAKE_CUDA_COMPILER} -fatbin -std=c++20 --expt-relaxed-constexpr
    "${helper_architectures}"
    $<$<BOOL:${CUTUNE_WERROR}>:-Werror=all-warnings>
    -I${PROJECT_SOURCE_DIR}/src -MD -MF helper_kernels.d
    -o ${fatbin} ${CMAKE_CURRENT_SOURCE_DIR}/cuda/helper_kernels.cu
  DEPENDS cuda/helper_kernels.cu
  DEPFILE helper_kernels.d
  COMMAND_EXPAND_LISTS VERBATIM)
target_sources(cutune_device_cuda PRIVATE ${fatbin})

# The access checker as PTX text, which instrumented modules include.
set(checker_ptx ${CMAKE_CURRENT_BINARY_DIR}/access_checker.ptx)
set(checker_source ${CMAKE_CURRENT_BINARY_DIR}/access_checker_ptx.cpp)
add_custom_command(OUTPUT ${checker_source}
  COMMAND ${CMAKE_CUDA_COMPILER} -ptx -rdc=true -arch=compute_75 -std=c++20 --expt-relaxed-constexpr
    $<$<BOOL:${CUTUNE_WERROR}>:-Werror=all-warnings>
    -I${PROJECT_SOURCE_DIR}/src -MD -MF access_checker.d -MT ${checker_source}
    -o ${checker_ptx} ${CMAKE_CURRENT_SOURCE_DIR}/cuda/access_checker.cu
  COMMAND ${CMAKE_COMMAND} -Dinput=${checker_ptx} -Doutput=${checker_source}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_checker.cmake
  DEPENDS cuda/access_checker.cu embed_checker.cmake
  DEPFILE access_checker.d
  COMMAND_EXPAND_LISTS VERBATIM)
cutune_library(access_checker SOURCES ${checker_source})
