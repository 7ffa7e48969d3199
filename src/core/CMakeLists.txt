cutune_library(core
  SOURCES
    data_file.cpp device.cpp encoding.cpp legality.cpp number.cpp occupancy.cpp result.cpp
    statistics.cpp type.cpp value.cpp
  USES cutune_support CUDA::toolkit)
