#include "compiler/driver/compiler.h"

#include <atomic>
#include <unordered_map>

#include "binary/demangle.h"
#include "compiler/cache/result_cache.h"
#include "compiler/driver/probes.h"
#include "compiler/driver/process_pool.h"
#include "compiler/driver/translation.h"
#include "compiler/driver/type_layout_decoder.h"
#include "support/error.h"
#include "support/strings.h"

namespace cutune {
using namespace compile;
namespace {

/// One compile, shared by all callers that request it while it is queued or running.
struct Job {
  Job(CompileSpec for_recipe, std::string with_key)
      : spec(std::move(for_recipe)), key(std::move(with_key)) {}

  void finish(std::shared_ptr<const Result> with, Compilation compilation) {
    result = std::move(with);
    compilation.error = result->error;
    if (result->error.empty()) compilation.kernel = {result, &result->kernel};
    promise.set_value(std::move(compilation));
  }

  CompileSpec spec;
  std::string key;
  std::atomic<bool> is_taken = false;  ///< A prioritized job is in the queue twice.
  std::promise<Compilation> promise;
  std::shared_future<Compilation> future = promise.get_future();
  std::shared_ptr<const Result> result;  ///< Set once `future` is ready.
};

// The PTX does not record which variables are const.
bool is_users_variable(const std::string& symbol, const Source::Contents& source) {
  const std::string name = demangle(symbol);
  for (const char* start :
       {"$", "__", "cuda::", "cub::", "thrust::", "cooperative_groups::", "std::"}) {
    if (name.starts_with(start) && !source.gpu_variables.contains(name)) return false;
  }
  return !source.constant_names.contains(split(name, ":").back());
}

/// Adds to a child's `result` the information that only the user's source has.
void interpret(Result& result, const CompileSpec& spec) {
  if (!result.error.empty()) {
    result.error = explain_errors(result.error, spec);
  } else if (!spec.is_for_fields) {
    for (const Member& parameter : TypeLayoutDecoder(result.facts, {}).parameters()) {
      result.kernel.parameter_types.push_back(parameter.type.name);
    }
    const auto is_imported = [&](const std::string& symbol) {
      return !is_users_variable(symbol, spec.source.contents());
    };
    std::erase_if(result.kernel.globals, is_imported);
    std::erase_if(result.kernel.unset_constants, is_imported);
    const auto name_in_source = [&](const std::string& symbol) {
      const std::string name = demangle(symbol);
      if (spec.source.contents().gpu_variables.contains(name)) return std::optional(name);
      return spec.source.variable_named(std::string(split(name, ":").back()));
    };
    for (std::string& name : result.kernel.unset_constants)
      name = name_in_source(name).value_or(demangle(name));
    // A job cannot list a variable that it cannot name, such as a function's static (_ZZ...).
    std::vector<std::string>& unlisted = result.kernel.unlisted_variables;
    for (std::string& name : unlisted)
      name = is_imported(name) || name.starts_with("_ZZ") ? "" : name_in_source(name).value_or("");
    std::erase(unlisted, "");
  }
}

void set_names(std::vector<Member>& members, const std::vector<std::string>& names) {
  if (members.size() != names.size()) return;
  for (std::size_t i = 0; i < names.size(); ++i) members[i].name = names[i];
}

}  // namespace

class Compiler::Pool {
 public:
  explicit Pool(const CompilerOptions& options)
      : timeout_(options.timeout),
        processes_(options.processes > 0 ? options.processes : os::get_available_cpu_count()) {}

  std::shared_ptr<Job> start(CompileSpec spec, bool is_urgent) {
    std::string key = cache_.compute_key(spec);
    const std::lock_guard lock(mutex_);
    Known& known = known_[key];
    std::shared_ptr<Job> job = known.job.lock();
    if (!job) {
      known.job = job = std::make_shared<Job>(std::move(spec), std::move(key));
      if (auto result = get_trials_for_context(known, job->key)) {
        job->is_taken = true;
        job->finish(std::move(result), {.from_cache = true});
      }
    } else if (!is_urgent) {
      return job;
    }
    if (!job->is_taken) {
      processes_.post([this, job](CompilerProcess& process) { run(*job, process); }, is_urgent);
    }
    return job;
  }

  /// Blocks, with queue priority. The job is retained, since the same variant is usually requested
  /// next.
  std::shared_ptr<const Result> result_now(const CompileSpec& spec) {
    const std::shared_ptr<Job> job = start(spec, true);
    job->future.get();
    const std::lock_guard lock(mutex_);
    if (!spec.is_for_fields && job->result->is_repeatable) last_awaited_ = job;
    return job->result;
  }

  std::shared_future<Compilation> assemble(Request request, const std::string& symbol) {
    const auto promise = std::make_shared<std::promise<Compilation>>();
    const auto task = [this, promise, symbol,
                       request = std::move(request)](CompilerProcess& process) {
      try {
        toolkit.require();
        const std::string key = cache_.compute_assembly_key(request);
        std::optional<Result> result = cache_.load(key);
        if (!result) cache_.store(key, result.emplace(process.compile(request, timeout_).result));
        result->kernel.symbol = symbol;
        Compilation compilation{.error = result->error};
        if (result->error.empty())
          compilation.kernel = std::make_shared<const CompiledKernel>(std::move(result->kernel));
        promise->set_value(std::move(compilation));
      } catch (...) {
        promise->set_exception(std::current_exception());
      }
    };
    std::shared_future<Compilation> future = promise->get_future();
    processes_.post(task, true);
    return future;
  }

  void start_all() { processes_.start_all(); }
  int size() const { return processes_.size(); }

  const Toolkit toolkit;

 private:
  /// Weak pointers, so that only the callers decide how many cubins stay in memory.
  struct Known {
    std::weak_ptr<Job> job;
    std::weak_ptr<const Result> result;
  };

  std::shared_ptr<const Result> get_trials_for_context(Known& known, const std::string& key) {
    std::shared_ptr<const Result> result = known.result.lock();
    if (result) return result;
    if (std::optional<Result> stored = cache_.load(key)) {
      stored->outside_headers.clear();
      known.result = result = std::make_shared<const Result>(std::move(*stored));
    }
    return result;
  }

  void run(Job& job, CompilerProcess& process) {
    if (job.is_taken.exchange(true)) return;
    try {
      toolkit.require();
      auto [result, timed_out] = process.compile(translate(job.spec), timeout_);
      interpret(result, job.spec);
      cache_.store(job.key, result);
      result.outside_headers.clear();
      const auto shared = std::make_shared<const Result>(std::move(result));
      if (shared->is_repeatable) {
        const std::lock_guard lock(mutex_);
        known_[job.key].result = shared;
      }
      job.finish(shared, {.timed_out = timed_out});
    } catch (...) {
      job.promise.set_exception(std::current_exception());
    }
  }

  const os::Seconds timeout_;
  ResultCache cache_{toolkit};
  std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;
  std::shared_ptr<Job> last_awaited_;
  ProcessPool processes_;  ///< Last, so that its threads exit before the members they use.
};

Compiler::Compiler(const CompilerOptions& options) : pool_(std::make_unique<Pool>(options)) {}

Compiler::~Compiler() = default;

std::shared_future<Compilation> Compiler::submit(const Source& source, const Variant& variant) {
  return pool_->start(CompileSpec(source, variant), false)->future;
}

std::shared_future<Compilation> Compiler::assemble(std::string ptx, const std::string& symbol,
                                                   const std::string& architecture) {
  // 64 registers allow the largest block, and ptxas lets __launch_bounds__ override the limit.
  const Options options{.architecture = architecture,
                        .ptxas = {"--opt-level=1", "--maxrregcount=64"}};
  return pool_->assemble({.options = options, .ptx = std::move(ptx)}, symbol);
}

Signature Compiler::signature(const Source& source, const Variant& variant) {
  CompileSpec spec(source, variant);
  const auto compiled = pool_->result_now(spec);
  if (!compiled->error.empty()) throw NothingValidError("{}", compiled->error);

  TypeLayoutDecoder types(compiled->facts, {});
  const Names& field_names = source.contents().field_names;
  if (types.has_unknown_records() && !field_names.empty()) {
    spec.is_for_fields = true;
    spec.options.needs_nvcc = compiled->kernel.compiler == "nvcc";
    const auto probed = pool_->result_now(spec);
    if (probed->error.empty()) types = TypeLayoutDecoder(probed->facts, field_names);
  }

  Signature signature{types.parameters(), types.symbols()};
  if (const KernelDeclaration* kernel = spec.declaration()) {
    set_names(signature.parameters, kernel->parameters);
  }
  set_names(signature.symbols, variant.symbols);
  return signature;
}

void Compiler::start_all() { pool_->start_all(); }

std::vector<std::string> Compiler::architectures() { return pool_->toolkit.architectures(); }

std::string Compiler::toolkit_version() const { return pool_->toolkit.version(); }

int Compiler::processes() const { return pool_->size(); }

}  // namespace cutune
