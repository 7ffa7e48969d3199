#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>

#include "compiler/driver/known_flags.h"
#include "job/input/capture_job.h"
#include "job/input/sweep_file.h"
#include "job/input/value_parsers.h"
#include "support/hash.h"
#include "support/interrupt.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/recorded.h"
#include "tools/cli/reporter.h"
#include "tuning/backends/planners.h"

namespace cutune::cli {
namespace {

/// One kernel at one size.
struct Task {
  Job job;
  std::optional<Source> source;    ///< A native plugin has none, and a capture needs none.
  bool is_entry_explicit = false;  ///< The entry was requested by name.
};

bool has_compile_time_parameters(const Task& task) {
  return task.source && macro_names(task.job).size() > 1;
}

/// Returns an empty list for "all".
std::vector<int> parse_device_list(const std::string& list) {
  std::vector<int> devices;
  if (list == "all") return devices;
  for (const std::string& word : split_list(list.empty() ? "0" : list)) {
    const bool is_number =
        !word.empty() && word.size() < 5 && word.find_first_not_of("0123456789") == word.npos;
    if (!is_number || std::ranges::count(devices, std::stoi(word)) > 0) {
      throw InputError("--device takes all, or different GPUs' numbers such as 0,1, not '{}'",
                       list);
    }
    devices.push_back(std::stoi(word));
  }
  return devices;
}

/// Returns the jobs of each request, all counted before any source is read.
std::vector<std::vector<Job>> load_sweep_jobs(const Sweep& sweep) {
  std::vector<std::vector<Job>> jobs;
  std::size_t count = 0;
  for (const JobRequest& request : sweep.requests) {
    count += jobs.emplace_back(sweep.make_jobs(request)).size();
    if (std::max(count, sweep.requests.size()) > max_sweep_job_count)
      throw InputError("the sweep has more than {} kernels and sizes", max_sweep_job_count);
  }
  return jobs;
}

std::vector<Task> make_tuning_tasks(const Sweep& sweep, const Options& options) {
  std::vector<Task> tasks;
  auto request = sweep.requests.begin();
  for (std::vector<Job>& jobs : load_sweep_jobs(sweep)) {
    check_output_file(options, jobs.front());
    const std::optional<Source> source =
        jobs.front().native.empty() ? open_source(jobs) : std::nullopt;
    for (Job& job : jobs) tasks.push_back({std::move(job), source, !request->entry.empty()});
    ++request;
  }
  return tasks;
}

std::set<std::filesystem::path> list_complete_captures(const std::vector<Task>& tasks) {
  std::set<std::filesystem::path> captures;
  for (const Task& task : tasks) {
    if (task.job.captured && !task.is_entry_explicit) captures.insert(task.job.file);
  }
  return captures;
}

/// Independent of file locations, since cluster nodes may mount them differently.
std::string sweep_hash(const Sweep& sweep, const std::vector<Task>& tasks,
                       const TuningOptions& tuning) {
  const SearchLimits& search = tuning.search;
  std::string text =
      fmt::format("{} {} {} {} {} {}", static_cast<int>(tuning.cache), tuning.verify, search.seed,
                  search.strategy, search.budget.value_or(0), tuning.max_launch_time.value_or(0));
  for (const JobRequest& request : sweep.requests) text += os::sha256(request.settings_text());
  std::map<std::filesystem::path, std::string> hashes;
  const auto add_contents = [&](const std::filesystem::path& file) {
    // A missing file fails its own job, not the whole shard.
    std::error_code missing;
    if (!hashes.contains(file) && is_regular_file(file, missing))
      hashes[file] = os::sha256_of_file(file);
    if (hashes.contains(file)) text += hashes[file];
    return hashes.contains(file);
  };
  for (const auto& [job, source, is_entry_explicit] : tasks) {
    add_contents(job.file);
    add_contents(job.native);
    std::ranges::for_each(list_data_files(job), add_contents);
    if (source) text += source->hash();
    // `job.flags` includes the flags from --compile-commands.
    for (auto flag = job.flags.begin(); flag != job.flags.end(); ++flag) {
      auto [known, file] = compile::parse_nvcc_flag(flag->text());
      if (!known || known->role != compile::Role::first_include) {
        text += "\n" + flag->text();
        continue;
      }
      if (file.empty() && flag + 1 != job.flags.end()) file = (++flag)->text();
      if (!add_contents(file)) text += "\n" + file;
    }
  }
  return os::sha256(text);
}

template <typename Step>
auto run_with_analyze_hint(const Sweep& sweep, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    if (error.code() != ExitCode::no_gpu_or_toolkit) throw;
    throw UnavailableError(
        "{}. To see the legal launches and their occupancy with no GPU, try: "
        "cutune analyze --kernel {} --arch sm_90",
        error.what(), quote_shell_argument(sweep.requests.front().kernel));
  }
}

std::filesystem::path journal_file(const Sweep& sweep, const Options& options) {
  if (!options.journal.empty()) return options.journal;
  // Appending from several nodes to one file is not safe on a network file system.
  const std::string part =
      options.shard ? fmt::format("-{}-of-{}", options.shard->index, options.shard->count) : "";
  return default_journal(sweep.file.job_file, part, !options.resume);
}

}  // namespace

ExitCode run_tune(const Options& options) {
  os::catch_interrupts();
  Reporter reporter(options);
  const Sweep sweep = read_sweep(options.job);
  // The driver and the compiler are slow to start, so they start first, in parallel.
  auto workers = run_with_analyze_hint(sweep, [&] {
    return start_workers(
        parse_device_list(options.devices.empty() ? sweep.devices : options.devices));
  });
  Compiler compiler(options.compiler);
  const std::vector<Task> tasks = make_tuning_tasks(sweep, options);
  check_output_file(options, {.file = options.job.kernel, .source = options.journal});
  if (std::ranges::any_of(tasks, has_compile_time_parameters)) compiler.start_all();
  Journal journal(journal_file(sweep, options), options.resume);
  TuningOptions tuning = options.tuning;
  tuning.cache = options.cache.value_or(sweep.cache.value_or(CacheMode::cold));
  tuning.search.warm_start = load_warm_start(options);
  std::optional<Shard> shard = options.shard;
  if (shard) shard = {shard->index, shard->count, tasks.size(), sweep_hash(sweep, tasks, tuning)};
  const std::vector<Assignment> assignments =
      compute_assignments(shard.value_or(Shard{}), tasks.size());
  std::vector<WorkerPool> worker_pools = run_with_analyze_hint(
      sweep, [&] { return group_workers_by_device_model(std::move(workers)); });

  ProgressLine progress(assignments.size() * worker_pools.size());
  tuning.on_progress = [&](const Result& result, std::optional<std::size_t> planned) {
    progress.show(result, planned);
  };
  for (const std::filesystem::path& capture : list_complete_captures(tasks))
    reporter.add_not_replayed(list_not_replayed(capture));
  const auto run_crew = [&](std::size_t worker_pool) {
    const DeviceLimits limits = worker_pools[worker_pool].get_primary_worker().device().limits;
    for (const auto& [index, slice] : assignments) {
      const auto& [job, source, is_entry_explicit] = tasks[index];
      const std::vector<PlannerFactory> planners =
          make_planner_factories(job, source, compiler, limits.architecture());
      TuningOptions own = tuning;
      own.search.slice = slice;
      const auto make_result = [&, &job = job] {
        const std::shared_ptr<void> at_end(nullptr, [&](void*) { progress.end_run(); });
        return tune(Instance(job, limits), planners, worker_pools[worker_pool], compiler, journal,
                    own);
      };
      if (!reporter.add(index * worker_pools.size() + worker_pool, make_result)) return;
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t worker_pool = 1; worker_pool < worker_pools.size(); ++worker_pool)
    others.push_back(std::async(std::launch::async, run_crew, worker_pool));
  run_crew(0);
  for (std::future<void>& other : others) other.get();
  if (!journal.failure().empty())
    spdlog::warn("--resume will measure some trials again: {}", journal.failure());
  return reporter.finish(shard);
}

}  // namespace cutune::cli
