cutune_library(report
  SOURCES
    capture_summary.cpp columns.cpp comparison_json.cpp comparison_table.cpp cpp_expression.cpp
    cpp_text.cpp csv.cpp evidence_text.cpp header.cpp header_rules.cpp html.cpp json.cpp
    json_writer.cpp listings.cpp listings_json.cpp markdown.cpp ranking.cpp summary.cpp t4.cpp
    table.cpp
  USES cutune_analysis)

# The HTML report. Its scripts are joined in this order, and share one scope.
set(page_scripts dom.js format.js results.js plot.js block_chart.js heat_map.js parameters.js
  scaling.js gpus.js verdict.js notes.js trial_table.js main.js)
list(TRANSFORM page_scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
add_custom_command(OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} "-Dscripts=${page_scripts}" -Doutput=${CMAKE_CURRENT_BINARY_DIR}/page.cpp
    -P embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page
  DEPENDS page/embed.cmake page/page.html page/page.css page/charts.css ${page_scripts}
  VERBATIM)
target_sources(cutune_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
