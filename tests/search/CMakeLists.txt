cutune_test(search
  SOURCES gaussian_process_test.cpp model_search_test.cpp strategy_test.cpp
  USES cutune_search)
