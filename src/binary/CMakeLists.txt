# The injected library links this one, so it has no dependencies.
cutune_library(fatbin POSITION_INDEPENDENT SOURCES elf/fatbin.cpp)

find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
cutune_library(binary
  SOURCES
    demangle.cpp
    elf/module_image.cpp
    ptx/ast.cpp ptx/lexer.cpp ptx/operand_parser.cpp ptx/parser.cpp ptx/printer.cpp
    ptx/analysis/compared_constants.cpp ptx/analysis/global_communication.cpp
    ptx/analysis/control_flow_graph.cpp ptx/analysis/coverage.cpp ptx/analysis/dependence.cpp
    ptx/analysis/instruction_effects.cpp ptx/analysis/kernel_graph.cpp
    ptx/analysis/launch_polynomial.cpp ptx/analysis/pointer_origins.cpp
    ptx/analysis/shape_independence.cpp ptx/analysis/symbolic_values.cpp
    ptx/analysis/value_ranges.cpp
    ptx/passes/extract_symbols.cpp ptx/passes/instrument.cpp ptx/passes/unique_names.cpp
  USES cutune_fatbin cutune_support ${LZ4_LIBRARY} ${ZSTD_LIBRARY})
