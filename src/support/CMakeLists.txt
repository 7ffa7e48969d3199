cutune_library(support
  SOURCES
    channel.cpp files.cpp hash.cpp interrupt.cpp process.cpp strings.cpp suggestion.cpp
  USES OpenSSL::Crypto)
