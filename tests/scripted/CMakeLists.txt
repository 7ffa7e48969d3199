# cutune starts the worker that lies beside it, so the tests get a directory with their own.
add_executable(scripted_worker worker.cpp)
target_link_libraries(scripted_worker PRIVATE cutune_device_worker)
target_include_directories(scripted_worker PRIVATE ..)
set_target_properties(scripted_worker PROPERTIES
  OUTPUT_NAME cutune-worker RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(scripted_cutune
  COMMAND ${CMAKE_COMMAND} -E copy_if_different
    $<TARGET_FILE:cutune> $<TARGET_FILE:cutune-compiler> ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS cutune cutune-compiler scripted_worker)

cutune_test(scripted
  SOURCES equivalence_test.cpp faults_test.cpp kills_test.cpp limits_test.cpp sweeps_test.cpp
    tuning_test.cpp
  USES cutune_test_project cutune_device_worker
  NEEDS scripted_cutune)

add_test(NAME Slurm.AJobArrayOfShardsMergesIntoTheWholeSweep
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh ${CMAKE_CURRENT_BINARY_DIR}/cutune
    ${PROJECT_SOURCE_DIR}/scripts/slurm/sweep.sbatch)
set_tests_properties(Slurm.AJobArrayOfShardsMergesIntoTheWholeSweep PROPERTIES
  LABELS cpu SKIP_RETURN_CODE 77 TIMEOUT 180)
