#include "compiler/child/builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "binary/ptx/parser.h"
#include "binary/ptx/passes/extract_symbols.h"
#include "binary/ptx/printer.h"
#include "compiler/child/code_hash.h"
#include "compiler/child/nvcc.h"
#include "compiler/child/resources.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

namespace ptx = binary::ptx;

constexpr std::size_t max_cubin_bytes = 256 << 20;
constexpr std::size_t max_error_length = 16 << 10;

void fail(Result& result, std::string_view log) {
  // The first error may follow many warnings.
  const std::string_view error = first_error(log);
  if (log.size() > max_error_length && !error.empty()) log.remove_prefix(error.data() - log.data());
  result.error =
      log.empty() ? "the compiler failed and gave no reason" : log.substr(0, max_error_length);
  // Anything but a compile error may be a system failure: a signal, a disk error, a missing file.
  const bool is_verdict = contains(error, "): error") || contains(log, "ptxas error");
  result.is_repeatable &= is_verdict;
}

/// Uses the compilers' format, so that the parent explains it in terms of the user's code.
void fail_in_probe(Result& result, std::size_t line, std::string_view reason) {
  fail(result, fmt::format("{}({}): error: {}", probe_file, line, reason));
}

std::vector<std::string> reported_flags(const Options& options, bool is_nvcc) {
  std::vector<std::string> flags{"--gpu-architecture=" + options.architecture};
  const auto& own = is_nvcc ? options.nvcc : options.nvrtc;
  flags.insert(flags.end(), own.begin(), own.end());
  if (!is_nvcc) {
    for (const std::string& flag : options.ptxas) flags.push_back("--ptxas-options=" + flag);
  }
  for (const std::string& file : options.first_includes) flags.push_back("--pre-include=" + file);
  flags.insert(flags.end(), options.macros.begin(), options.macros.end());
  return flags;
}

/// The symbol whose address initializes the variable `pointer`; empty if there is none.
std::string find_pointer_target(const ptx::Module& module, std::string_view pointer) {
  const ptx::Variable* variable = module.find_variable(pointer);
  for (const std::string& name : ptx::find_identifiers(variable ? variable->initializer : "")) {
    if (module.find_variable(name) || module.find_function(name)) return name;
  }
  return "";
}

std::vector<std::string> list_facts(const ptx::Module& module) {
  std::set<std::string> facts;
  for (const ptx::Item& item : module.items) {
    const auto* variable = std::get_if<ptx::Variable>(&item);
    if (variable && variable->space == "global" && variable->name.contains(fact_probe))
      facts.insert(variable->name);
  }
  return {facts.begin(), facts.end()};
}

/// -lineinfo writes the user's path verbatim, and ptxas accepts neither quotes nor accents in it.
void sanitize_path(std::string& file_directive) {
  const std::size_t close = file_directive.rfind('"');
  for (std::size_t i = file_directive.find('"') + 1; close != std::string::npos && i < close; ++i) {
    char& character = file_directive[i];
    if (character == '"' || character == '\\' || static_cast<unsigned char>(character) >= 0x80)
      character = '_';
  }
}

void prepare_for_assembly(ptx::Module& module) {
  for (ptx::Item& item : module.items) {
    // A kernel's address in the data would make the cubin depend on the device runtime.
    if (get_name(item) == entry_probe) std::get<ptx::Variable>(item).initializer.clear();
    auto* directive = std::get_if<ptx::Directive>(&item);
    if (directive && directive->name == "file") sanitize_path(directive->text);
  }
}

}  // namespace

Result Builder::build(const Request& request) {
  Result result;
  if (!request.ptx.empty()) {
    assemble(request.ptx, request.options, result);
    return result;
  }
  const FrontEndOutput output = run_front_end(request, result);
  if (output.ptx.empty()) {
    fail(result, output.log);
    return result;
  }
  try {
    ptx::Module module = ptx::parse_module(output.ptx);
    result.facts = list_facts(module);
    if (!request.is_for_types_only) extract_kernel(module, request, result);
  } catch (const ptx::SyntaxError& error) {
    fail(result, fmt::format("invalid inline assembly: {}", error.what()));
  }
  return result;
}

FrontEndOutput Builder::run_front_end(const Request& request, Result& result) {
  if (!request.options.needs_nvcc) {
    result.kernel.compiler = "nvrtc";
    FrontEndOutput output = nvrtc_.compile(request);
    if (!output.ptx.empty() || contains(first_error(output.log), "static assertion")) return output;
  }
  result.kernel.compiler = "nvcc";
  return compile_with_nvcc(toolkit_, request, result);
}

void Builder::extract_kernel(ptx::Module& module, const Request& request, Result& result) const {
  CompiledKernel& kernel = result.kernel;
  kernel.symbol = find_pointer_target(module, entry_probe);
  const ptx::Function* entry = module.find_function(kernel.symbol);
  if (!entry || !entry->is_kernel)
    return fail_in_probe(result, entry_line, "it is not a __global__ function");
  ptx::SymbolSet exported{kernel.symbol};
  for (const std::string& name : ptx::find_reachable_symbols(module, exported)) {
    const ptx::Variable* variable = module.find_variable(name);
    if (!variable) continue;
    const bool is_unset = variable->initializer.empty();
    if (variable->space == "global") kernel.globals.push_back(name);
    if (variable->space == "global" && is_unset) kernel.unlisted_variables.push_back(name);
    if (variable->space == "const" && is_unset) kernel.unset_constants.push_back(name);
  }
  for (std::size_t i = 0; i < request.symbols.size(); ++i) {
    const std::string name = find_pointer_target(module, fmt::format("{}{}", symbol_probe, i));
    const ptx::Variable* variable = module.find_variable(name);
    if (!variable || (variable->space != "global" && variable->space != "const"))
      return fail_in_probe(result, first_symbol_line + i, "it is not in the GPU's memory");
    kernel.symbols[request.symbols[i]] = name;
    exported.insert(name);
    std::erase(kernel.unset_constants, name);
    std::erase(kernel.unlisted_variables, name);
  }
  exported.insert(kernel.globals.begin(), kernel.globals.end());
  ptx::remove_unreachable_symbols(module, exported);
  ptx::export_symbols(module, exported);
  prepare_for_assembly(module);
  kernel.ptx = ptx::print_module(module);

  const std::optional<std::string> log = assemble(kernel.ptx, request.options, result);
  if (!log) return;
  kernel.resources = query_resources(*module.find_function(kernel.symbol), *log);
  kernel.flags = reported_flags(request.options, kernel.compiler == "nvcc");
}

std::optional<std::string> Builder::assemble(const std::string& ptx, const Options& options,
                                             Result& result) const {
  os::write_file("kernel.ptx", ptx);
  std::vector<std::string> command;
  if (result.kernel.compiler == "nvcc") {
    command = nvcc_command(toolkit_, options);
    command.insert(command.end(), {"--cubin", "-Xptxas=-v"});
  } else {
    command = {toolkit_.program("ptxas"), "--gpu-name=" + options.architecture, "-v"};
    command.insert(command.end(), options.ptxas.begin(), options.ptxas.end());
  }
  command.insert(command.end(), {"kernel.ptx", "-o", "kernel.cubin"});
  const os::ProcessResult process_result = os::run(command);
  if (process_result.exit_code != 0) {
    fail(result, process_result.output);
    return std::nullopt;
  }
  result.kernel.cubin = os::read_file("kernel.cubin", max_cubin_bytes);
  result.kernel.code_hash = compute_code_hash(result.kernel.cubin);
  return process_result.output;
}

}  // namespace cutune::compile
