# The injected library links this one, so it depends on no other of cutune's.
cutune_library(capture_index POSITION_INDEPENDENT
  SOURCES capture_index.cpp
  USES nlohmann_json::nlohmann_json)

cutune_library(formats
  SOURCES
    gzip_chunk_reader.cpp imported_results.cpp journal.cpp journal_keys.cpp json_limits.cpp
    json_stream.cpp recorded_run.cpp report_fields.cpp report_file.cpp results_file.cpp
    run_builder.cpp trial_index.cpp
  USES cutune_capture_index cutune_space)
target_link_libraries(cutune_formats PRIVATE ZLIB::ZLIB)
# At -O2 their inner loops are not inlined, and the JSON parser makes three calls for each byte.
set_source_files_properties(json_limits.cpp json_stream.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
