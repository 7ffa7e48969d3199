add_test(NAME Install.EachPackageWorksInAnotherPrefixForAnOrdinaryUser
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-install.sh ${PROJECT_BINARY_DIR})
# Every install of this build writes its manifest, and with a GPU this one tunes.
set_tests_properties(Install.EachPackageWorksInAnotherPrefixForAnOrdinaryUser PROPERTIES
  LABELS cpu RUN_SERIAL ON TIMEOUT 300)
