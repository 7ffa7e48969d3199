#include "job/input/t1_file.h"

#include <algorithm>
#include <array>

#include "job/input/t1_arguments.h"
#include "job/input/value_parsers.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr std::array<const char*, 3> axis_names{"X", "Y", "Z"};
constexpr std::size_t max_parameters = 1000;

void read_space(const JsonNode& space, Job& job, T1Expressions& expressions) {
  for (const JsonNode& node : space.at("TuningParameters").items()) {
    if (job.parameters.size() == max_parameters)
      node.reject(fmt::format("there are more than {} parameters", max_parameters));
    const std::string name = node.at("Name").text();
    check_identifier(name, node.origin());
    if (job.has_parameter(name)) {
      node.reject(fmt::format("{} is listed twice", name));
    }
    const JsonNode values = node.at("Values");
    job.parameters.push_back({name, values.choices()});
    for (const char* function : {"max", "min"}) {
      expressions.abbreviate(fmt::format("{}({})", function, name),
                             fmt::format("{}({})", function, values.expression_text()));
    }
    if (const auto usual = node.find_in_any_case("Default"))
      job.baseline.push_back({name, usual->choice()});
  }
  for (const JsonNode& condition : t1_list(space, "Conditions")) {
    job.constraints.push_back(condition.at("Expression").expression());
  }
}

void read_constants(const JsonNode& root, Job& job) {
  const auto constants = root.find_in_any_case("BenchmarkConfig");
  if (!constants) return;
  for (const auto& [name, value] : constants->members()) {
    const bool tuned = job.has_parameter(name);
    if (value.is_number() && !tuned) job.variables.push_back({name, value.choice()});
  }
}

void read_budget(const JsonNode& root, Budget& budget) {
  for (const JsonNode& limit : t1_list(root, "Budget")) {
    if (!limit.find_in_any_case("Type")) continue;
    const JsonNode amount = limit.at("BudgetValue");
    const double number = amount.expression().number({});
    if (!(number > 0 && number < 1e15)) amount.reject("a budget must be above 0");
    const std::string type = lower_case(limit.at("Type").text());
    if (type == "configurationcount") budget.configurations = static_cast<std::size_t>(number);
    if (type == "configurationfraction") budget.fraction_of_space = number;
    if (type == "tuningduration") budget.seconds = number;
  }
}

std::vector<Expression> read_axes(const JsonNode& size, const T1Expressions& expressions) {
  std::vector<Expression> axes;
  for (const char* name : axis_names) {
    const auto axis = size.find_in_any_case(name);
    axes.push_back(axis ? expressions.read(*axis) : Expression("1", size.origin()));
  }
  return axes;
}

/// Kernel Tuner ignores GlobalSize, so files written for it often have it wrong.
void read_kernel_tuner_grid(const JsonNode& kernel, const std::vector<JsonNode>& problem,
                            Job& job) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::string divisor;
    for (const JsonNode& factor : t1_list(kernel, fmt::format("GridDiv{}", axis_names[axis]))) {
      divisor += (divisor.empty() ? "(" : " * (") + factor.expression_text() + ")";
    }
    if (divisor.empty()) divisor = job.launch.block[axis].text();
    const std::string size = axis < problem.size() ? problem[axis].expression_text() : "1";
    job.launch.grid.emplace_back(fmt::format("ceil_div({}, {})", size, divisor),
                                 problem.front().origin());
  }
}

void add_kernel_tuner_macros(Job& job) {
  const auto add = [&](const std::string& name, const Expression& value) {
    if (!job.has_parameter(name)) {
      job.macros.push_back({name, value});
    }
  };
  add("kernel_tuner", {"1", job.file});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    add("block_size_" + lower_case(axis_names[axis]), job.launch.block[axis]);
    add("grid_size_" + lower_case(axis_names[axis]), job.launch.grid[axis]);
  }
}

void read_kernel(const JsonNode& kernel, Job& job, T1Expressions& expressions) {
  if (const auto language = kernel.find_in_any_case("Language");
      language && lower_case(language->text()) != "cuda") {
    language->reject(
        fmt::format("the kernel is written in {}, and cutune tunes CUDA", language->text()));
  }
  job.source = kernel.at("KernelFile").path();
  job.entry = TextTemplate::literal(kernel.at("KernelName").text());
  for (const JsonNode& flag : t1_list(kernel, "CompilerOptions")) {
    job.flags.push_back(TextTemplate::literal(flag.text()));
  }
  const std::vector<JsonNode> problem = t1_list(kernel, "ProblemSize");
  for (std::size_t axis = 0; axis < problem.size(); ++axis) {
    expressions.abbreviate(fmt::format("ProblemSize[{}]", axis),
                           "(" + problem[axis].expression_text() + ")");
  }
  job.launch.block = read_axes(kernel.at("LocalSize"), expressions);
  if (!problem.empty()) {
    read_kernel_tuner_grid(kernel, problem, job);
    add_kernel_tuner_macros(job);
  } else {
    const auto unit = kernel.find_in_any_case("GlobalSizeType");
    const bool in_threads = unit && lower_case(unit->text()) == "opencl";
    (in_threads ? job.launch.threads : job.launch.grid) =
        read_axes(kernel.at("GlobalSize"), expressions);
  }
  if (const auto shared = kernel.find_in_any_case("SharedMemory"))
    job.launch.shared_bytes = expressions.read(*shared);
  read_t1_arguments(kernel, expressions, job);
}

}  // namespace

bool is_t1(const JsonNode& root) { return root.find_in_any_case("ConfigurationSpace").has_value(); }

Job job_from_t1(const JsonNode& root) {
  // The block never falls back to cutune's default sizes, even if the kernel's section cannot be
  // read.
  Job job{.file = root.file(),
          .launch = {.block = {{"1", root.origin()}}},
          .baseline_is_a_hint = true,
          .constants_may_be_unset = true};
  T1Expressions expressions;
  read_space(root.at("ConfigurationSpace"), job, expressions);
  read_constants(root, job);
  try {
    read_kernel(root.at("KernelSpecification"), job, expressions);
    read_budget(root, job.budget);
  } catch (const InputError& error) {
    job.unsupported_reason = error.what();
  }
  return job;
}

}  // namespace cutune
