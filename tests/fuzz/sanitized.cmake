# The fuzzers share one library, which holds each source that any of them names.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
cmake_path(SET src NORMALIZE ${PROJECT_SOURCE_DIR}/../../src)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(fuzzed STATIC)
target_include_directories(fuzzed PUBLIC ${src})
target_compile_options(fuzzed PUBLIC ${sanitizers} -O1 -gline-tables-only
  -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/ignored.txt)
target_compile_definitions(fuzzed PUBLIC _GLIBCXX_ASSERTIONS CUTUNE_CUDA_ROOT="/nonexistent")
target_link_libraries(fuzzed PUBLIC
  ${sanitizers} fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto ZLIB::ZLIB lz4 zstd)
# Most of the time to compile would go into reading these again for each file.
target_precompile_headers(fuzzed PRIVATE
  <algorithm> <filesystem> <fstream> <map> <random> <set> <variant> <fmt/format.h>)

function(fuzz_target name)
  list(TRANSFORM ARGN REPLACE "(.+)" "${src}/\\1.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(fuzzed PRIVATE ${sources})
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE fuzzed)
  target_precompile_headers(${name} REUSE_FROM fuzzed)
endfunction()
