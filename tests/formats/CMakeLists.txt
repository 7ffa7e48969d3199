cutune_test(formats SOURCES formats_test.cpp USES cutune_test_project NEEDS scripted_cutune)
target_compile_definitions(formats_test PRIVATE
  CUTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CUTUNE_CXX="${CMAKE_CXX_COMPILER}")
