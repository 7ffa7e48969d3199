cutune_test(gpu GPU
  SOURCES arguments_test.cpp faults_test.cpp native_test.cpp plugins_test.cpp safe_launch_test.cpp
    search_test.cpp timing_test.cpp unsafe_launch_test.cpp verification_test.cpp
  USES cutune_space cutune_test_project CUDA::toolkit
  NEEDS cutune emulated_cutune)

# The emulator has no matrix instructions, and runs one block at a time.
gtest_discover_tests(gpu_test DISCOVERY_MODE PRE_TEST TEST_PREFIX Emulated.
  TEST_FILTER *SafeLaunch*:*UnsafeLaunch*-*TensorCore*:*AcrossBlocks*
  PROPERTIES LABELS cpu ENVIRONMENT CUTUNE_TEST_EMULATOR=1 TIMEOUT 300)
