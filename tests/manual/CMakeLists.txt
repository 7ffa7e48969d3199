add_executable(manual_worker worker.cpp)
target_link_libraries(manual_worker PRIVATE cutune_device_worker)

file(GLOB pages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  add_test(NAME Manual.${page}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/follow_page.sh ${page} ${PROJECT_BINARY_DIR}
      $<TARGET_FILE:manual_worker>)
  set_tests_properties(Manual.${page} PROPERTIES LABELS cpu TIMEOUT 300)
endforeach()
