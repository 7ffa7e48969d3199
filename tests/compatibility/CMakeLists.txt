cutune_test(compatibility
  SOURCES version1_test.cpp
  USES cutune_test_project
  NEEDS cutune scripted_cutune)
target_compile_definitions(compatibility_test PRIVATE
  CUTUNE_VERSION1_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/version1")
