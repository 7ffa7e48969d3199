cutune_test(cli
  SOURCES analyze_test.cpp arguments_test.cpp baseline_test.cpp commands_test.cpp completions_test.cpp
    examples_test.cpp job_file_test.cpp native_test.cpp t1_test.cpp terminal_test.cpp toolkit_test.cpp
  USES cutune_test_project CUDA::toolkit
  NEEDS cutune)
target_compile_definitions(cli_test PRIVATE CUTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
