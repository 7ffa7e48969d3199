cutune_library(tuning
  SOURCES
    best_selection.cpp candidate_ranking.cpp compile_pipeline.cpp findings.cpp launch_features.cpp
    parameter_effects.cpp shards.cpp static_analysis.cpp trial_cache.cpp trial_scheduler.cpp
    tuning_session.cpp warnings.cpp
    backends/capture_planner.cpp backends/compiling.cpp backends/distinct_launch.cpp
    backends/native_planner.cpp backends/output_variables.cpp backends/planner.cpp
    backends/planners.cpp backends/replay_check.cpp backends/source_planner.cpp backends/variant.cpp
    verification/equivalence_tester.cpp verification/kernel_analysis.cpp
    verification/other_sizes.cpp verification/program_check.cpp verification/sanitizer.cpp
    verification/size_selection.cpp verification/verification.cpp
  USES cutune_access_checker cutune_analysis cutune_device_worker cutune_job)
