cutune_test(capture
  SOURCES command_test.cpp fixed_block_test.cpp program_launches_test.cpp replay_test.cpp
    ${PROJECT_SOURCE_DIR}/src/inject/capture/launch_list.cpp
  USES cutune_job cutune_test_project
  NEEDS cutune scripted_cutune)

# The program that the tests on a GPU capture. They also give its source to --source.
add_executable(captured_program program.cu)
target_link_libraries(captured_program PRIVATE CUDA::cuda_driver Threads::Threads)
set_target_properties(captured_program PROPERTIES CUDA_ARCHITECTURES "75;80;90")
configure_file(program.cu ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/captured_program.cu COPYONLY)

cutune_test(capture_gpu GPU
  SOURCES gpu_test.cpp
  USES cutune_test_project
  NEEDS cutune captured_program)
