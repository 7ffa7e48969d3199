cutune_library(api
  SOURCES
    capture_program.cpp doctor.cpp
  USES cutune_report cutune_tuning)
