#include "tuning/backends/output_variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "binary/ptx/analysis/dependence.h"
#include "tuning/verification/kernel_analysis.h"

namespace cutune::tuning {
namespace {

/// PTX declares a struct as bytes, so the type of its floats is taken from its stores.
Scalar select_scalar(const binary::ptx::WrittenVariable& variable, std::int64_t byte_count) {
  const std::map<std::string_view, Scalar> scalars{
      {"f16", Scalar::f16}, {"bf16", Scalar::bf16}, {"f32", Scalar::f32}, {"f64", Scalar::f64}};
  for (const std::string_view type :
       {variable.declaration->get_type(), std::string_view(variable.float_type)}) {
    const auto found = scalars.find(type);
    if (found != scalars.end() && byte_count % std::int64_t(get_byte_size(found->second)) == 0)
      return found->second;
  }
  return byte_count % 4 == 0 ? Scalar::i32 : Scalar::u8;
}

std::string remove_template_arguments(const std::string& name) {
  return name.substr(0, name.find('<'));
}

}  // namespace

OutputVariables::OutputVariables(const Job& job, const CompiledKernel& baseline)
    : job_(job), expected_(find_variables(baseline)) {}

OutputVariables::Variables OutputVariables::find_variables(const CompiledKernel& kernel) const {
  Variables variables;
  if (kernel.globals.empty()) return variables;
  const KernelGraphResult graph = build_kernel_graph(kernel);
  if (!graph) return variables;
  for (const binary::ptx::WrittenVariable& variable : find_written_variables(**graph)) {
    const std::string& symbol = variable.declaration->name;
    // A variable template may be instantiated with a tuned parameter.
    const std::string name = remove_template_arguments(get_source_name(symbol));
    const bool is_listed =
        std::ranges::any_of(kernel.symbols, [&](const auto& it) { return it.second == symbol; }) ||
        std::ranges::count(job_.unchecked_variables, name, remove_template_arguments) > 0;
    const std::int64_t byte_count = variable.declaration->get_byte_size().value_or(0);
    if (is_listed || byte_count == 0 || std::ranges::count(kernel.globals, symbol) == 0) continue;
    std::string unique_name = name;
    for (int count = 2; variables.contains(unique_name); ++count)
      unique_name = fmt::format("{} #{}", name, count);
    variables[unique_name] = {symbol, byte_count, select_scalar(variable, byte_count)};
  }
  return variables;
}

void OutputVariables::add_buffers(Problem& problem) const {
  for (const auto& [name, variable] : expected_) {
    const std::size_t size = get_byte_size(variable.scalar);
    problem.buffers.push_back({.name = name,
                               .element_size = size,
                               .fields = {{.scalar = variable.scalar}},
                               .count = variable.byte_count / static_cast<std::int64_t>(size),
                               .is_symbol = true,
                               .fill = {.kind = Fill::Kind::initializer}});
  }
}

std::string OutputVariables::find_mismatch(const Variables& variables) const {
  const auto get_size = [](const Variables& all, const std::string& name) {
    return all.contains(name) ? all.at(name).byte_count : 0;
  };
  for (const Variables* side : {&variables, &expected_}) {
    for (const auto& [name, variable] : *side) {
      if (get_size(variables, name) == get_size(expected_, name)) continue;
      return fmt::format(
          R"(it writes {1} bytes of the __device__ variable {0}, and the baseline {2}. If that is )"
          R"(scratch space, give the job "symbols": [{{"name": "{0}", "compare": "none"}}])",
          name, get_size(variables, name), get_size(expected_, name));
    }
  }
  return "";
}

PlannedLaunch OutputVariables::bind(PlannedLaunch planned, bool is_reference) const {
  if (!planned.runnable) return planned;
  auto& [launch, kernel, worker_index] = *planned.runnable;
  for (const auto& [name, variable] : expected_)
    launch.counts.push_back(variable.byte_count /
                            static_cast<std::int64_t>(get_byte_size(variable.scalar)));
  if (kernel->globals.empty() && expected_.empty()) return planned;

  BoundKernel& bound = bound_kernels_[kernel->code_hash];
  std::shared_ptr<const CompiledKernel> with_variables = bound.kernel.lock();
  if (!with_variables) {
    bound.variables = find_variables(*kernel);
    CompiledKernel copy = *kernel;
    for (const auto& [name, variable] : bound.variables) {
      if (expected_.contains(name) && expected_.at(name).byte_count == variable.byte_count)
        copy.symbols[name] = variable.symbol;
    }
    bound.kernel = with_variables = std::make_shared<const CompiledKernel>(std::move(copy));
  }
  kernel = std::move(with_variables);
  if (const std::string mismatch = is_reference ? "" : find_mismatch(bound.variables);
      !mismatch.empty()) {
    planned.trial.status = Status::illegal;
    planned.trial.reason = mismatch;
    planned.runnable.reset();
  }
  return planned;
}

}  // namespace cutune::tuning
