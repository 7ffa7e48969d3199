// Runs NVRTC, with a precompiled header when the source includes large parts of the toolkit.
//
// Such a header is an image of NVRTC's memory. Where addresses are not randomized, all children
// share one, which stays in the cache. Elsewhere each child keeps its own among its scratch files.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "compiler/cache/disk_cache.h"
#include "compiler/child/nvrtc.h"

namespace cutune::compile {

class PrecompilingNvrtc {
 public:
  explicit PrecompilingNvrtc(const Toolkit& toolkit);

  FrontEndOutput compile(const Request& request);

 private:
  enum class State { unseen, being_made_elsewhere, ready, unusable };

  std::filesystem::path get_file(const std::string& preamble,
                                 const std::vector<std::string>& options) const;
  State prepare(const std::filesystem::path& file, const std::string& preamble,
                std::vector<std::string> options, bool may_wait) const;

  Nvrtc nvrtc_;
  std::string toolkit_identity_;
  DiskCache cache_;
  std::map<std::filesystem::path, State> states_;
};

}  // namespace cutune::compile
