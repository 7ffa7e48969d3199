#include "job/input/load.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "job/input/capture_file.h"
#include "job/input/capture_job.h"
#include "job/input/job_file.h"
#include "job/input/source_baseline.h"
#include "job/input/source_job.h"
#include "job/input/t1_file.h"
#include "job/input/value_parsers.h"
#include "job/instance.h"
#include "support/error.h"
#include "support/suggestion.h"

namespace cutune {
namespace {

bool is_source_file(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".cu" || extension == ".cuh" || extension == ".cpp" || extension == ".h" ||
         extension == ".hpp";
}

/// A job file lists its variables, so an unlisted name is an error, and would have no effect.
void check_is_variable(const NamedValues& given, const Job& job) {
  std::vector<std::string> names;
  names.reserve(job.variables.size());
  for (const auto& variable : job.variables) names.push_back(variable.name);
  if (job.is_bare_source() || std::ranges::count(names, given.name) > 0) return;
  throw InputError("{}: {} has no such variable; it has {}.{}", given.origin, job.name,
                   names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")),
                   format_suggestion(given.name, names));
}

/// Ordered by the first occurrence of each name.
std::vector<NamedValues> last_for_each_name(const std::vector<NamedValues>& assignments) {
  std::vector<NamedValues> last;
  for (const NamedValues& given : assignments) {
    const auto earlier = std::ranges::find(last, given.name, &NamedValues::name);
    (earlier == last.end() ? last.emplace_back() : *earlier) = given;
  }
  return last;
}

Job load_job(const KernelFile& kernel) {
  const std::filesystem::path& file = kernel.job_file;
  if (kernel.json)
    return is_t1(*kernel.json) ? job_from_t1(*kernel.json) : job_from_json(*kernel.json);
  return is_source_file(file) ? Job{.file = file, .source = file} : job_from_library(file);
}

/// A native plugin creates its own data and launches, so these flags would be ignored.
void check_applies_to_native(const JobRequest& request) {
  const bool compiles =
      request.has_flags_for_compiling() || !request.entry.empty() || !request.reference.empty();
  const bool launches = !request.grid.empty() || !request.block.empty() ||
                        !request.shared_bytes.empty() || !request.amounts.empty() ||
                        !request.fills.empty() || !request.comparisons.empty();
  if (compiles || launches) {
    throw InputError(
        "{} is a native plugin, so flags for compiling, for arguments and for the shape of a "
        "launch do not apply; it takes --set, --param, --where and --baseline",
        request.kernel);
  }
}

/// A capture defines its data, its size, its baseline and its reference.
void check_applies_to_capture(const JobRequest& request) {
  const auto reject = [](bool given, const char* flags, const char* why) {
    if (given) throw InputError("{} cannot be used with a capture{}", flags, why);
  };
  reject(!request.variables.empty() || !request.fills.empty(), "--set and --fill",
         ", whose data is the program's");
  reject(!request.baseline.empty() || !request.reference.empty(), "--baseline and --reference",
         ", where both are the program's own launch");
  if (!request.source.empty()) return;
  reject(!request.threads.empty() || !request.grid.empty() || !request.block.empty(),
         "--threads, --grid and --block", " unless --source gives the kernel's source");
  reject(request.has_flags_for_compiling(), "flags for compiling",
         " unless --source gives the kernel's source");
}

std::vector<Job> load_capture(const JobRequest& request, const std::filesystem::path& index) {
  check_applies_to_capture(request);
  std::vector<Job> chosen;
  std::vector<std::string> names;
  std::optional<Source> source;
  for (Job& job : jobs_from_capture(index)) {
    names.push_back(job.name);
    apply(request, job);
    if (!entry_names_its_kernel(job)) continue;
    if (!source && !job.source.empty()) source = read_source(job);
    if (!source) restrict_to_binary_launches(job);
    if (source && request.threads.empty() && request.grid.empty())
      job.assumptions.emplace_back("as many threads as the program launched (--threads sets them)");
    if (!source || attach_source(job, *source)) chosen.push_back(std::move(job));
  }
  const bool names_memory = !request.comparisons.empty() ||
                            std::ranges::any_of(request.types, [](const std::string& type) {
                              return type.find('=') != type.npos;
                            });
  if (names_memory && chosen.size() > 1)
    throw InputError(
        "--compare and --type NAME=TYPE name one kernel's memory: choose it with --entry");
  if (!chosen.empty()) return chosen;
  for (const CapturedKernelStats& use : list_not_replayed(index))
    names.push_back(fmt::format("{} (not captured: {})", use.kernel, use.reason));
  throw InputError("{} has no recorded kernel{}{}. Its kernels are: {}", request.kernel,
                   request.entry.empty() ? "" : " named " + request.entry,
                   source ? " that " + request.source + " declares" : "", fmt::join(names, "; "));
}

Source read_shared_source(std::span<const Job> jobs) {
  const Job& job = jobs.front();
  if (!job.unsupported_reason.empty()) throw InputError("{}", job.unsupported_reason);
  if (!job.native.empty()) {
    throw InputError("{} is a native plugin: only `tune` can run it, and `space` count it",
                     job.name);
  }
  if (job.source.empty()) throw InputError(R"({}: "source" is missing)", job.file.string());
  return {job.source, job.include_dirs, macro_names(job), get_source_usage(jobs)};
}

}  // namespace

std::string get_description(const Plugin& plugin) {
  if (is_capture(plugin.job_file)) return "A capture";
  const auto description = JsonNode::read(plugin.job_file, job_file_bounds).find("description");
  return description ? description->text() : "";
}

KernelFile open_kernel(const std::string& kernel) {
  KernelFile opened{locate_kernel(kernel)};
  const std::filesystem::path& file = opened.job_file;
  if (!is_capture(file) && !is_source_file(file) && file.extension() != ".so")
    opened.json = JsonNode::read(file, job_file_bounds);
  return opened;
}

std::vector<Job> load_jobs(const JobRequest& request) {
  return load_jobs(request, open_kernel(request.kernel));
}

std::vector<Job> load_jobs(const JobRequest& request, const KernelFile& kernel) {
  if (is_capture(kernel.job_file)) return load_capture(request, kernel.job_file);
  if (!request.source.empty() || !request.types.empty())
    throw InputError("--source and --type are for a capture, and {} is none", request.kernel);
  std::vector<Job> jobs{load_job(kernel)};
  jobs.front().name = kernel.name;
  if (!jobs.front().native.empty()) check_applies_to_native(request);
  apply(request, jobs.front());
  for (const NamedValues& given :
       last_for_each_name(parse_assignments(request.variables, "--set"))) {
    check_is_variable(given, jobs.front());
    if (jobs.size() * given.values.size() > max_sweep_job_count) {
      throw InputError("{}: the sweep has more than {} combinations", given.origin,
                       max_sweep_job_count);
    }
    std::vector<Job> swept;
    for (const Job& job : jobs) {
      for (const std::string& value : given.values) {
        set_named(swept.emplace_back(job).variables,
                  {given.name, parse_variable(value, given.origin)});
      }
    }
    jobs = std::move(swept);
  }
  return jobs;
}

Source read_source(const Job& job) { return read_shared_source({&job, 1}); }

std::optional<Source> open_source(std::vector<Job>& jobs) {
  const Job& first = jobs.front();
  if (first.captured && first.source.empty()) return std::nullopt;
  Source source = read_shared_source(jobs);
  // A capture's baseline is the program's own machine code.
  if (first.captured) return source;
  for (Job& job : jobs) {
    const KernelDeclaration* kernel = resolve_entry_point(job, source);
    settle_symbols(job, source, kernel);
    if (job.is_bare_source()) complete_from_declaration(job, kernel);
    complete_baseline(job, source);
  }
  return source;
}

}  // namespace cutune
