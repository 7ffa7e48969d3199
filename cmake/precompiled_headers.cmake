# Most of a file's compile time would go into the same standard headers. GCC takes a precompiled
# header only with the options that made it, so there is one for each set of options.
set(common_headers <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <future> <map>
  <memory> <optional> <random> <ranges> <set> <span> <string> <variant> <vector> <fmt/format.h>)

function(add_precompiled_header name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE cutune_options)
  target_precompile_headers(${name} PRIVATE ${common_headers} ${ARGN})
endfunction()

function(use_precompiled_header target name)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these, ccache does not cache a file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
