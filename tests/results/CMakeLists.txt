cutune_test(results
  SOURCES journal_test.cpp json_limits_test.cpp recorded_test.cpp replay_test.cpp
  USES cutune_analysis ZLIB::ZLIB)
