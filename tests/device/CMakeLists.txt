cutune_test(device
  SOURCES hazard_test.cpp stress_inputs_test.cpp
  USES cutune_device_api)
