cutune_library(analysis
  SOURCES
    comparison.cpp kernel_names.cpp launch_table.cpp regression_check.cpp replay.cpp set_cover.cpp
    size_domain.cpp verdict.cpp
  USES cutune_formats cutune_search)
