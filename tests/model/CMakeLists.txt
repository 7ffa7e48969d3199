cutune_test(model
  SOURCES findings_test.cpp ledger_test.cpp measure_test.cpp numbers_test.cpp size_selection_test.cpp
  USES cutune_device_api cutune_tuning)
