// Compile results on disk, each valid only for the compilers and the headers that produced it.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "compiler/cache/disk_cache.h"
#include "compiler/driver/compile_spec.h"
#include "compiler/driver/protocol.h"
#include "compiler/driver/toolkit.h"

namespace cutune::compile {

/// Thread-safe.
class ResultCache {
 public:
  explicit ResultCache(const Toolkit& toolkit);

  std::string compute_key(const CompileSpec& spec);
  /// The key of a request that only assembles PTX.
  std::string compute_assembly_key(const Request& request) const;
  std::optional<Result> load(const std::string& key);
  void store(const std::string& key, const Result& result) const;

 private:
  /// Fingerprints each file once per run, so that a cache hit stays cheap.
  std::string remembered_stamp(const std::string& path);

  DiskCache disk_;
  std::string compilers_;
  std::mutex mutex_;
  std::map<std::string, std::string> stamps_;
};

}  // namespace cutune::compile
