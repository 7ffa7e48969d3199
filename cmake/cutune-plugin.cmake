# cutune_add_plugin(NAME SOURCE...) builds the native plugin NAME.so from .cu or .cpp files.
# Its machine code covers every major architecture; set the target's CUDA_ARCHITECTURES to narrow it.
function(cutune_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE cutune::plugin CUDA::cudart_static)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    # For libraries such as cuSPARSE, where the loader has not been told of the toolkit.
    INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR}
    BUILD_WITH_INSTALL_RPATH ON
    CUDA_ARCHITECTURES all-major
    CUDA_RUNTIME_LIBRARY None
    CUDA_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden)
endfunction()
