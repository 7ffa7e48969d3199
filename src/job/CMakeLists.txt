cutune_library(job
  SOURCES
    argument_matching.cpp baseline.cpp binding.cpp buffer_plan.cpp captured_binding.cpp instance.cpp
    job.cpp text_template.cpp
    input/capture_file.cpp input/capture_job.cpp input/compile_commands.cpp input/fixed_block.cpp
    input/job_file.cpp input/job_request.cpp input/job_template.cpp input/json_node.cpp
    input/json_parsing.cpp input/kernel_name.cpp input/load.cpp input/plugin_declaration.cpp
    input/plugins.cpp input/source_baseline.cpp input/source_job.cpp input/sweep_file.cpp
    input/t1_arguments.cpp input/t1_file.cpp input/value_parsers.cpp
  USES cutune_compiler cutune_formats)
# At -O2 the JSON parser makes three calls for each byte.
set_source_files_properties(input/json_parsing.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
