add_executable(cutune-compiler compiler/main.cpp)
target_link_libraries(cutune-compiler PRIVATE cutune_compiler_child)

add_executable(cutune-inspect inspect/main.cpp)
target_link_libraries(cutune-inspect PRIVATE cutune_device_api)

add_executable(cutune-worker worker/main.cpp)
target_link_libraries(cutune-worker PRIVATE cutune_device_cuda cutune_device_worker CUDA::cuda_driver)

add_executable(cutune
  cli/analyze.cpp cli/arguments.cpp cli/capture.cpp cli/capture_directory.cpp cli/compare.cpp
  cli/completions.cpp cli/definition.cpp cli/devices.cpp cli/doctor.cpp cli/doctor_output.cpp
  cli/formats.cpp cli/init.cpp cli/list.cpp cli/main.cpp cli/man.cpp cli/merge.cpp cli/output.cpp
  cli/progress.cpp cli/recorded.cpp cli/replay.cpp cli/report.cpp cli/reporter.cpp cli/space.cpp
  cli/synopsis.cpp cli/terminal.cpp cli/tune.cpp
  cli/manual/bash.cpp cli/manual/completions.cpp cli/manual/fish.cpp cli/manual/help.cpp
  cli/manual/man_page.cpp cli/manual/synopsis.cpp cli/manual/zsh.cpp)
target_link_libraries(cutune PRIVATE cutune_api CLI11::CLI11 spdlog::spdlog)
use_precompiled_header(cutune cutune_headers)
set_source_files_properties(cli/definition.cpp PROPERTIES
  COMPILE_DEFINITIONS "CUTUNE_DESCRIPTION=\"${PROJECT_DESCRIPTION}\"")
add_dependencies(cutune cutune-capture cutune-compiler cutune-inspect cutune-worker)

# What cmake/package.cmake installs as the man page and the completions.
add_custom_command(TARGET cutune POST_BUILD
  COMMAND cutune man > cutune.1
  COMMAND cutune completions bash > cutune.bash
  COMMAND cutune completions zsh > cutune.zsh
  COMMAND cutune completions fish > cutune.fish
  VERBATIM)
