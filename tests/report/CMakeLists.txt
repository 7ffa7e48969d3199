cutune_test(report
  SOURCES cpp_expression_test.cpp evidence_test.cpp header_test.cpp ../space/oracle.cpp
  USES cutune_report cutune_tuning)
target_compile_definitions(report_test PRIVATE CUTUNE_CXX="${CMAKE_CXX_COMPILER}")
