cutune_test(os SOURCES os_test.cpp)
