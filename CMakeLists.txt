cmake_minimum_required(VERSION 4.4)
project(cutune VERSION 0.1.0 LANGUAGES CXX CUDA
  DESCRIPTION "Finds the fastest launch of a CUDA kernel that gives the right output")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "cutune needs GCC 13 or later, but ${CMAKE_CXX_COMPILER} is GCC "
    "${CMAKE_CXX_COMPILER_VERSION}. Install a later one, delete ${PROJECT_BINARY_DIR}/CMakeCache.txt, "
    "and build again with CXX set to its g++.")
endif()

option(CUTUNE_BUILD_TESTS "Build the tests" ON)
option(CUTUNE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# cutune looks for its worker, its compiler and the bundled plugins beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Where they are installed together, under the prefix.
set(program_dir lib/cutune)

find_package(CUDAToolkit 12.8 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(cutune_options INTERFACE)
target_include_directories(cutune_options INTERFACE src)
target_compile_options(cutune_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
  # GCC reports false reads inside std::variant and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>
  $<$<BOOL:${CUTUNE_WERROR}>:-Werror>)
target_compile_definitions(cutune_options INTERFACE CUTUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cutune_options INTERFACE fmt::fmt Threads::Threads)

include(cmake/precompiled_headers.cmake)
add_precompiled_header(cutune_headers)

# A static library of one layer of src/. scripts/check_includes.py says what it may include.
function(cutune_library name)
  cmake_parse_arguments(ARG "POSITION_INDEPENDENT" "" "SOURCES;USES" ${ARGN})
  add_library(cutune_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(cutune_${name} PUBLIC cutune_options ${ARG_USES})
  if(ARG_POSITION_INDEPENDENT)
    set_target_properties(cutune_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  else()
    use_precompiled_header(cutune_${name} cutune_headers)
  endif()
endfunction()

foreach(layer support core binary space search formats analysis report compiler job device tuning api
    inject tools)
  add_subdirectory(src/${layer})
endforeach()

set(native_plugins domain_update key_search spmv)
add_subdirectory(kernels)
include(cmake/package.cmake)

if(CUTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
