// The PTX parser and printer, and the analyses and passes on whatever parses.
#include "binary/ptx/analysis/coverage.h"
#include "binary/ptx/analysis/dependence.h"
#include "binary/ptx/analysis/shape_independence.h"
#include "binary/ptx/parser.h"
#include "binary/ptx/passes/instrument.h"
#include "binary/ptx/printer.h"
#include "fuzz.h"

namespace {

using namespace cutune::binary::ptx;

void analyze(const Module& module, const std::string& kernel_name) {
  const KernelGraph graph(module, kernel_name);
  const std::vector<KernelArgument> arguments(3, {std::string("\x00\x10\0\0\0\0\0\0", 8)});
  find_shape_dependence(graph, arguments, {{256, 1, 1}, {16, 1, 1}}, {{96, 2, 1}, {43, 1, 1}});
  find_control_parameter_bytes(graph);
  find_written_variables(graph);
  std::string is_executed(list_coverage_points(graph).size(), 1);
  for (std::size_t i = 1; i < is_executed.size(); i += 2) is_executed[i] = 0;
  find_unexecuted_shape_dependent_code(graph, is_executed);
  if (graph.find_unknown_instruction().empty()) print_module(instrument_kernel(graph, {}).module);
}

}  // namespace

void cutune::test::fuzz(std::string_view input) {
  Module module;
  try {
    module = parse_module(input);
  } catch (const SyntaxError& error) {
    throw InputError("{}", error.what());
  }
  require(parse_module(print_module(module)) == module, "printed PTX parses to the same module");
  for (const Item& item : module.items) {
    const auto* kernel = std::get_if<Function>(&item);
    if (!kernel || !kernel->is_kernel || !kernel->body ||
        module.find_function(kernel->name) != kernel)
      continue;
    try {
      analyze(module, kernel->name);
    } catch (const SyntaxError& error) {
      // The instrumenter's own text holds operands that ptxas would reject.
      throw InputError("{}", error.what());
    }
  }
}
