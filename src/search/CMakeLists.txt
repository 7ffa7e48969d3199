cutune_library(search
  SOURCES
    candidate_pool.cpp choice.cpp domain.cpp enumeration_search.cpp feature_encoder.cpp
    gaussian_process.cpp history.cpp model_search.cpp scores.cpp warm_start_prior.cpp
  USES cutune_space)
target_link_libraries(cutune_search PRIVATE Eigen3::Eigen)
