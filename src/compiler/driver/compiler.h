// Compiles variants of a kernel: a pool of processes behind a cache on disk.
#pragma once

#include <chrono>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compiler/scan/source.h"
#include "core/kernel.h"
#include "core/type.h"

namespace cutune {

struct Variant {
  std::string entry;  ///< "ns::blur<float, TILE>". May contain parameters, or be one.
  std::map<std::string, std::string> parameters;  ///< Unused parameters are ignored.
  std::vector<std::string> flags;                 ///< nvcc flags, including -D.
  int max_registers = 0;                          ///< 0 for no limit.
  std::string architecture;                       ///< "sm_90".
  std::vector<std::string> symbols;  ///< `__constant__` and `__device__` variables to locate.
};

struct Compilation {
  std::shared_ptr<const CompiledKernel> kernel;  ///< Null on failure.
  std::string error;                             ///< The compiler's diagnostics.
  bool timed_out = false;
  bool from_cache = false;
};

struct Signature {
  std::vector<Member> parameters;
  std::vector<Member> symbols;  ///< In the order of `Variant::symbols`.
};

struct CompilerOptions {
  int processes = 0;  ///< 0 for one per available CPU core.
  std::chrono::duration<double> timeout = std::chrono::minutes(5);
};

class Compiler {
 public:
  /// Returns immediately. One process starts loading NVRTC, to be ready when the architecture is
  /// known.
  explicit Compiler(const CompilerOptions& options);
  /// Discards queued compiles and kills running ones.
  ~Compiler();

  /// Starts the remaining processes, for a caller that will use all of them.
  void start_all();

  /// Queues in FIFO order. Variants that differ only in unused parameters share one compile. Throws
  /// InputError for a flag or a value that cannot be passed to a compiler. The future throws
  /// UnavailableError if there is no toolkit, and Interrupted after Ctrl-C.
  std::shared_future<Compilation> submit(const Source& source, const Variant& variant);

  /// Assembles the kernel `symbol` of a PTX module with little optimization, for code that is never
  /// timed. Only the result's cubin, symbol and code hash are set.
  std::shared_future<Compilation> assemble(std::string ptx, const std::string& symbol,
                                           const std::string& architecture);

  /// Returns the types of a variant that compiles, ahead of queued work. Only user-defined structs
  /// require an additional compile. Throws NothingValidError, with the compiler's diagnostics, if
  /// `variant` does not compile.
  Signature signature(const Source& source, const Variant& variant);

  /// Returns all architectures that the toolkit supports, such as "sm_90".
  std::vector<std::string> architectures();

  /// Such as "13.0". Starts no process.
  std::string toolkit_version() const;

  int processes() const;

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace cutune
