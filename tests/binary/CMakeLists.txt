cutune_test(binary
  SOURCES analysis_test.cpp fatbin_test.cpp instrument_test.cpp parser_test.cpp proof_test.cpp
  USES cutune_access_checker cutune_binary)
target_compile_definitions(binary_test PRIVATE CUTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
