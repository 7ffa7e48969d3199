cutune_test(space
  SOURCES
    expression_error_test.cpp expression_property_test.cpp expression_test.cpp oracle.cpp
    space_property_test.cpp space_test.cpp
  USES cutune_space)
