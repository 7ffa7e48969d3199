#include "job/input/capture_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "binary/demangle.h"
#include "compiler/scan/naming.h"
#include "core/encoding.h"
#include "job/input/capture_file.h"
#include "job/input/fixed_block.h"
#include "job/input/kernel_name.h"
#include "job/instance.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr const char* origin = "the captured launch";
constexpr std::array thread_names{"threads_x", "threads_y", "threads_z"};
constexpr std::int64_t warp = 32;
constexpr std::int64_t max_block_size = 1024;

Choice number(std::int64_t value) { return {Expression(std::to_string(value), origin)}; }

std::size_t count_axes(const LaunchShape& shape) {
  const auto is_used = [&](std::size_t axis) { return get_thread_counts(shape)[axis] > 1; };
  return is_used(2) ? 3 : 1 + is_used(1);
}

CapturedLaunch make_launch(const capture::Kernel& kernel, CapturedKernelStats use,
                           const std::filesystem::path& data) {
  CapturedLaunch captured{.use = std::move(use),
                          .data = data,
                          .recording = *kernel.recording,
                          .distinct_launches = kernel.distinct_launches,
                          .lists_every_launch = kernel.lists_every_launch};
  const std::vector<std::string>& arguments = captured.recording.arguments;
  std::vector<Type> types = KernelName(kernel.symbol).parameters;
  if (types.size() != arguments.size()) types.assign(arguments.size(), {});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    captured.parameters.push_back(
        {.name = fmt::format("arg{}", i),
         .type = types[i].size == arguments[i].size() ? types[i] : Type{}});
  }
  for (const capture::Region& region : captured.recording.memory)
    captured.variable_names.push_back(compile::demangle(region.variable));
  return captured;
}

Job make_job(CapturedLaunch captured, const std::filesystem::path& index) {
  const LaunchShape shape = captured.recording.shape;
  Job job{.name = captured.use.kernel, .file = index};
  job.captured = std::move(captured);
  for (std::size_t axis = 0; axis < count_axes(shape); ++axis) {
    job.variables.push_back({thread_names[axis], number(get_thread_counts(shape)[axis])});
    job.launch.threads.emplace_back(thread_names[axis], origin);
    if (shape.cluster[axis] > 1)
      job.parameters.push_back({cluster_names[axis], {number(shape.cluster[axis])}});
  }
  if (shape.carveout >= 0) job.parameters.push_back({"carveout", {number(shape.carveout)}});
  job.launch.shared_bytes.emplace(std::to_string(shape.shared_bytes), origin);
  return job;
}

/// The search starts from the program's block.
void set_baseline(Job& job) {
  if (!job.launch.block.empty()) return;
  const Dim3& block = job.captured->recording.shape.block;
  for (std::size_t axis = 0; axis < job.launch.axes(); ++axis)
    job.baseline.push_back({block_names[axis], number(block[axis])});
}

/// Ignores the flags, since they may be meant for the capture's other kernels.
void fix_block(Job& job) {
  const LaunchShape& shape = job.captured->recording.shape;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis < job.launch.axes() || job.has_parameter(block_names[axis]))
      set_named(job.parameters, {block_names[axis], {number(shape.block[axis])}});
    if (job.has_parameter(cluster_names[axis]))
      set_named(job.parameters, {cluster_names[axis], {number(shape.cluster[axis])}});
  }
  job.launch.shared_bytes.emplace(std::to_string(shape.shared_bytes), origin);
  job.constraints.clear();
  set_baseline(job);
}

/// Keeps the program's template arguments, except those that the job tunes.
std::string get_entry(const KernelName& kernel, const KernelDeclaration& declared, const Job& job) {
  std::vector<std::string> arguments = kernel.template_arguments;
  if (arguments.empty()) return declared.name;
  for (std::size_t i = 0; i < std::min(arguments.size(), declared.template_parameters.size());
       ++i) {
    if (job.has_parameter(declared.template_parameters[i]))
      arguments[i] = declared.template_parameters[i];
  }
  return fmt::format("{}<{}>", declared.name, fmt::join(arguments, ", "));
}

/// Integer arguments become variables, so that --threads can name them.
void name_arguments(Job& job, const KernelDeclaration& declared) {
  CapturedLaunch& captured = *job.captured;
  if (declared.parameters.size() != captured.parameters.size()) return;
  for (std::size_t i = 0; i < captured.parameters.size(); ++i) {
    auto& [name, offset, type] = captured.parameters[i];
    if (declared.parameters[i].empty()) continue;
    name = declared.parameters[i];
    if (type.kind != Type::Kind::scalar || is_floating(type.scalar) || job.has_parameter(name) ||
        is_block_name(name))
      continue;
    std::uint64_t bits = 0;
    std::memcpy(&bits, captured.recording.arguments[i].data(), type.size);
    set_named(job.variables,
              {name, Choice::expression_or_text(to_text(decode(bits, type.scalar)), origin)});
  }
}

}  // namespace

std::vector<Job> jobs_from_capture(const std::filesystem::path& index) {
  const capture::Capture capture = read_capture(index);
  const std::vector<CapturedKernelStats> uses = list_kernel_stats(capture);
  const std::filesystem::path data = absolute(index).parent_path() / capture.data;
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (capture.kernels[i].recording)
      jobs.push_back(make_job(make_launch(capture.kernels[i], uses[i], data), index));
  }
  return jobs;
}

bool entry_names_its_kernel(const Job& job) {
  if (!job.entry) return true;
  const CapturedKernelStats& use = job.captured->use;
  const std::string name = KernelName(use.symbol).name;
  const auto names_it = [&](const std::string& given) {
    // With no source, template arguments serve only to select among the kernels.
    const std::size_t end = job.source.empty() ? given.npos : given.find('<');
    return given == use.kernel || given == use.symbol ||
           compile::matches_name(given.substr(0, end), name);
  };
  // The entry may be a parameter that chooses between kernels.
  for (const auto& [parameter, choices] : job.parameters) {
    if (parameter != job.entry->text() && !job.entry->names().contains(parameter)) continue;
    for (const Choice& choice : choices) {
      if (choice.text && names_it(*choice.text)) return true;
    }
  }
  return names_it(job.entry->text());
}

void restrict_to_binary_launches(Job& job) {
  for (const auto& [name, values] : job.parameters) {
    if (!is_block_name(name) && name != "carveout" && !name.starts_with("cluster_"))
      throw InputError("--param {} needs the kernel's source: give --source FILE.cu", name);
  }
  const LaunchShape& shape = job.captured->recording.shape;
  job.captured->fixed_block_reason = job::find_fixed_block_reason(*job.captured);
  if (!job.captured->fixed_block_reason.empty()) return fix_block(job);
  std::string block = "1";
  std::int64_t powers_of_two = 1;
  double threads = 1;
  for (std::size_t axis = 0; axis < job.launch.axes(); ++axis) {
    const std::int64_t length = get_thread_counts(shape)[axis];
    std::vector<Choice> divisors;
    for (std::int64_t size = 1; size <= (axis < 2 ? max_block_size : 64); ++size) {
      if (length % size == 0) divisors.push_back(number(size));
    }
    if (!job.has_parameter(block_names[axis]))
      job.parameters.push_back({block_names[axis], std::move(divisors)});
    block += fmt::format(" * {}", block_names[axis]);
    powers_of_two *= std::min(length & -length, max_block_size);
    threads *= static_cast<double>(length);
  }
  // If the threads divide into many blocks of complete warps, other block sizes are not tried.
  const std::string rule = powers_of_two >= 4 * warp
                               ? fmt::format("({}) % {} == 0", block, warp)
                               : fmt::format("{} >= {}", block, std::min<double>(warp, threads));
  job.constraints.emplace_back(fmt::format("{} and {} <= {}", rule, block, max_block_size), origin);
  set_baseline(job);
}

bool attach_source(Job& job, const Source& source) {
  const KernelName kernel(job.captured->use.symbol);
  const auto declared = std::ranges::find(source.kernels(), kernel.name, &KernelDeclaration::name);
  const bool is_declared = declared != source.kernels().end();
  if (!is_declared && !job.entry) return false;
  if (is_declared) name_arguments(job, *declared);
  const std::string given = job.entry ? job.entry->text() : kernel.name;
  if (is_declared && (compile::matches_name(given, kernel.name) || given == job.name))
    job.entry = TextTemplate::literal(get_entry(kernel, *declared, job));
  for (const std::string& name : job.captured->variable_names) {
    if (!name.empty() && source.variable_named(name) == name) job.symbols.push_back({name, origin});
  }
  set_baseline(job);
  return true;
}

std::vector<CapturedKernelStats> list_not_replayed(const std::filesystem::path& index) {
  std::vector<CapturedKernelStats> uses = list_kernel_stats(read_capture(index));
  std::erase_if(uses, [](const CapturedKernelStats& use) { return use.reason.empty(); });
  return uses;
}

}  // namespace cutune
