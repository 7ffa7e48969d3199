#include "tuning/verification/kernel_analysis.h"

#include <algorithm>
#include <utility>

#include "binary/demangle.h"
#include "binary/ptx/parser.h"
#include "binary/ptx/passes/instrument.h"
#include "binary/ptx/printer.h"
#include "device/api/access_checker_ptx.h"

namespace cutune::tuning {
namespace {

namespace ptx = binary::ptx;

const ptx::Module& get_access_checker() {
  static const ptx::Module checker = ptx::parse_module(device::get_access_checker_ptx());
  return checker;
}

/// PTX for a target such as sm_90a assembles for that target alone.
std::string select_architecture(const ptx::Module& module, const std::string& device_architecture) {
  for (const ptx::Item& item : module.items) {
    const auto* directive = std::get_if<ptx::Directive>(&item);
    if (!directive || directive->name != "target") continue;
    const std::string target = directive->text.substr(0, directive->text.find_first_of(", "));
    if (target.ends_with('a') || target.ends_with('f')) return target;
  }
  return device_architecture;
}

InstrumentedKernel describe_instrumented(const CompiledKernel& original,
                                         const ptx::InstrumentedModule& instrumented) {
  const auto is_absent = [&](const std::string& symbol) {
    return !instrumented.module.find_variable(symbol);
  };
  CompiledKernel kernel{.symbols = original.symbols, .globals = original.globals};
  std::erase_if(kernel.symbols, [&](const auto& entry) { return is_absent(entry.second); });
  std::erase_if(kernel.globals, is_absent);
  device::InstrumentedCode code{
      .coverage_point_count = instrumented.coverage_point_count,
      .shared_granule_bytes = instrumented.min_shared_access_bytes,
      .global_granule_bytes = instrumented.min_global_access_bytes,
      .has_data_dependent_addresses = instrumented.has_data_dependent_addresses,
      .has_fences = instrumented.has_fences,
      .uses_heap = instrumented.uses_heap};
  for (const std::string& symbol : instrumented.site_variables)
    code.site_targets.push_back(get_source_name(symbol));
  for (const ptx::Item& item : instrumented.module.items) {
    const auto* variable = std::get_if<ptx::Variable>(&item);
    if (variable && variable->space == "global" && variable->linkage != "extern")
      code.variables.push_back(variable->name);
  }
  return {std::make_shared<const CompiledKernel>(std::move(kernel)), std::move(code)};
}

}  // namespace

KernelGraphResult build_kernel_graph(const CompiledKernel& kernel) {
  if (kernel.ptx.empty()) {
    return std::unexpected(
        "the capture holds no PTX for it: build the program with -arch=sm_XX, not -arch=native or "
        "code=sm_XX alone, and capture it again, or give --source FILE.cu");
  }
  try {
    return std::make_shared<const ptx::KernelGraph>(ptx::parse_module(kernel.ptx), kernel.symbol);
  } catch (const ptx::SyntaxError& error) {
    return std::unexpected(std::string("its PTX cannot be read: ") + error.what());
  } catch (const std::invalid_argument& error) {
    return std::unexpected(error.what());
  }
}

std::string get_source_name(const std::string& symbol) {
  if (symbol.starts_with("__local_depot")) return "its local arrays";
  const std::string name = compile::demangle(symbol);
  const std::size_t function_end = symbol.starts_with("_ZZ") ? name.rfind("::") : name.npos;
  return function_end == name.npos ? name : name.substr(function_end + 2);
}

const KernelGraphResult& KernelAnalyses::get_graph(const CompiledKernel& kernel) {
  const auto found = graphs_.find(kernel.code_hash);
  return found != graphs_.end()
             ? found->second
             : graphs_.emplace(kernel.code_hash, build_kernel_graph(kernel)).first->second;
}

void KernelAnalyses::start_instrumenting(const CompiledKernel& kernel) {
  const auto [entry, is_new] = instrumentations_.try_emplace(kernel.code_hash);
  if (!is_new) return;
  auto& [assembly, result] = entry->second;
  const KernelGraphResult& graph = get_graph(kernel);
  if (!graph) {
    result = std::unexpected(graph.error());
  } else if (const std::string unknown = (*graph)->find_unknown_instruction(); !unknown.empty()) {
    result = std::unexpected("the access checker does not support its instruction " + unknown);
  } else {
    try {
      const ptx::InstrumentedModule instrumented = instrument_kernel(**graph, get_access_checker());
      result = describe_instrumented(kernel, instrumented);
      assembly = compiler_.assemble(ptx::print_module(instrumented.module), kernel.symbol,
                                    select_architecture(instrumented.module, architecture_));
    } catch (const ptx::SyntaxError& error) {
      result = std::unexpected(std::string("its PTX cannot be instrumented: ") + error.what());
    }
  }
}

const std::expected<InstrumentedKernel, std::string>& KernelAnalyses::get_instrumented(
    const CompiledKernel& kernel) {
  start_instrumenting(kernel);
  auto& [assembly, result] = instrumentations_.at(kernel.code_hash);
  if (!assembly.valid()) return result;
  const Compilation compilation = std::exchange(assembly, {}).get();
  if (!compilation.kernel) {
    const std::string first_line = compilation.error.substr(0, compilation.error.find('\n'));
    return result = std::unexpected("its instrumented code does not assemble: " + first_line);
  }
  CompiledKernel assembled = *compilation.kernel;
  assembled.symbols = result->kernel->symbols;
  assembled.globals = result->kernel->globals;
  result->code.code_hash = assembled.code_hash;
  result->kernel = std::make_shared<const CompiledKernel>(std::move(assembled));
  return result;
}

std::set<std::string> KernelAnalyses::list_approximations(const CompiledKernel& kernel) {
  std::set<std::string> approximations;
  const KernelGraphResult& graph = get_graph(kernel);
  if (!graph) return approximations;
  for (const ptx::Operation& operation : (*graph)->get_operations()) {
    const ptx::Instruction& instruction = *operation.instruction;
    for (const char* modifier : {"approx", "full", "ftz", "tf32"}) {
      if (instruction.has_modifier(modifier)) approximations.insert(instruction.opcode + modifier);
    }
  }
  return approximations;
}

}  // namespace cutune::tuning
