# scripts/fuzz.sh builds this directory as a project of its own, with Clang. In the main build it only
# lists its files in compile_commands.json, for clang-tidy.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 4.4)
  project(cutune_fuzz LANGUAGES CXX)
  include(sanitized.cmake)
else()
  function(fuzz_target name)
    add_library(${name}_fuzz OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(${name}_fuzz PRIVATE cutune_options)
  endfunction()
endif()

# NAME.cpp, then the files of src/ that it needs, less .cpp. It starts from seeds/NAME, if there is one.
fuzz_target(capture binary/demangle core/type formats/capture_index job/input/capture_file
  job/input/json_* job/input/kernel_name job/input/value_parsers job/job job/text_template)
fuzz_target(expression core/number core/value space/*/* support/suggestion)
fuzz_target(fatbin binary/elf/*)
fuzz_target(journal core/result formats/journal formats/report_fields support/*)
fuzz_target(npy core/data_file support/*)
fuzz_target(protocol device/worker/protocol)
fuzz_target(ptx binary/ptx/* binary/ptx/*/*)
fuzz_target(results core/statistics formats/gzip_chunk_reader formats/imported_results formats/json_*
  formats/recorded_run formats/report_file formats/results_file formats/run_builder formats/trial_index)
fuzz_target(source compiler/driver/flags compiler/driver/known_flags compiler/driver/toolkit
  compiler/scan/*)
