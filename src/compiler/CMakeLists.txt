cutune_library(compiler
  SOURCES
    cache/disk_cache.cpp cache/result_cache.cpp
    driver/compile_spec.cpp driver/compiler.cpp driver/flags.cpp driver/known_flags.cpp
    driver/probes.cpp driver/process_pool.cpp driver/protocol.cpp driver/toolkit.cpp
    driver/translation.cpp driver/type_layout_decoder.cpp
    scan/conditions.cpp scan/constant_expression.cpp scan/declaration_parser.cpp
    scan/entry_template.cpp scan/identifier_occurrences.cpp scan/includes.cpp scan/kernels.cpp
    scan/macro_environment.cpp scan/macro_expansion.cpp scan/name_lookup.cpp scan/number_types.cpp
    scan/occurrences.cpp scan/own_values.cpp scan/parameters.cpp scan/references.cpp
    scan/scanned_program.cpp scan/scope_index.cpp scan/selection.cpp scan/snapshot.cpp
    scan/source.cpp scan/tokens.cpp scan/value_evaluator.cpp
  USES cutune_binary cutune_core)
# Links stay unresolved, so that /usr/local/cuda means whichever toolkit is there at run time.
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
set_source_files_properties(driver/toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS CUTUNE_CUDA_ROOT="${cuda_root}")

# What runs in a compiler process.
cutune_library(compiler_child
  SOURCES
    child/builder.cpp child/code_hash.cpp child/nvcc.cpp child/nvrtc.cpp child/precompiled.cpp
    child/resources.cpp
  USES cutune_compiler ${CMAKE_DL_LIBS})
