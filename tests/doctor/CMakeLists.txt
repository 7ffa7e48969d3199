cutune_test(doctor
  SOURCES doctor_test.cpp
  USES cutune_api cutune_test_project
  NEEDS cutune scripted_worker)
# The toolkit's stub will do, so that the capture library loads with no driver.
target_compile_definitions(doctor_test PRIVATE CUTUNE_DRIVER_LIBRARY="$<TARGET_FILE:CUDA::cuda_driver>")

cutune_test(doctor_gpu GPU
  SOURCES doctor_gpu_test.cpp
  USES cutune_test_project
  NEEDS cutune)
