# The pool looks for cutune-compiler beside the program that runs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

cutune_test(compile
  SOURCES cache_test.cpp kernel_test.cpp meaning_test.cpp own_value_test.cpp parameters_test.cpp
    pool_test.cpp signature_test.cpp source_test.cpp
  USES cutune_compiler
  NEEDS cutune-compiler)
