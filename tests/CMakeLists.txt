find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(cutune_test_support INTERFACE)
target_include_directories(cutune_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cutune_test_support INTERFACE cutune_support GTest::gtest_main)

add_precompiled_header(cutune_test_headers <gtest/gtest.h> <nlohmann/json.hpp>)
target_compile_options(cutune_test_headers PRIVATE -O0)
target_link_libraries(cutune_test_headers PRIVATE GTest::gtest nlohmann_json::nlohmann_json)

# One test program for each directory here. NEEDS lists the programs that its tests start.
function(cutune_test name)
  cmake_parse_arguments(ARG "GPU" "" "SOURCES;USES;NEEDS" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE cutune_test_support ${ARG_USES})
  # Optimizing GoogleTest's macros takes far longer than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  use_precompiled_header(${name}_test cutune_test_headers)
  if(ARG_NEEDS)
    add_dependencies(${name}_test ${ARG_NEEDS})
  endif()
  set(properties LABELS cpu)
  if(ARG_GPU)
    # One at a time, or they would disturb each other's timings.
    set(properties LABELS gpu RUN_SERIAL ON)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST
    PROPERTIES ${properties} TIMEOUT 300)
endfunction()

add_library(cutune_test_project STATIC support/project.cpp)
target_link_libraries(cutune_test_project PUBLIC cutune_test_support nlohmann_json::nlohmann_json)
target_compile_options(cutune_test_project PRIVATE -O0)

file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(test_list IN LISTS test_lists)
  cmake_path(GET test_list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
