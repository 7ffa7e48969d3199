// The cubins that the driver has loaded. The driver cannot be queried for them later.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace cutune::capture {

struct Variable {
  std::string name;
  bool is_constant = false;
};

struct Module {
  explicit Module(std::string_view bytes);

  std::string cubin;
  std::map<std::string, std::string_view> code;  ///< Of each function, by its symbol.
  std::vector<Variable> variables;
};

/// Thread-safe.
class Modules {
 public:
  void add(std::uint32_t id, std::string_view cubin);
  void remove(std::uint32_t id);

  /// Returns the module that contains the kernel `symbol`. Throws CaptureError if that is
  /// uncertain.
  std::shared_ptr<const Module> find(const std::string& symbol) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::uint32_t, std::shared_ptr<const Module>> loaded_;
};

}  // namespace cutune::capture
