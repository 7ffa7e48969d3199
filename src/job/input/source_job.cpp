#include "job/input/source_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "compiler/scan/naming.h"
#include "job/input/value_parsers.h"
#include "support/error.h"

namespace cutune {
namespace {

const std::vector<std::string> length_words{"n",         "size",     "count", "len",
                                            "length",    "num",      "numel", "numelements",
                                            "nelements", "elements", "total"};

const std::array<std::vector<std::string>, 3> axis_words{{
    {"w", "width", "nx", "cols", "ncols", "numcols", "columns", "dimx", "sizex"},
    {"h", "height", "ny", "rows", "nrows", "numrows", "dimy", "sizey"},
    {"d", "depth", "nz", "dimz", "sizez"},
}};

/// Returns the only item of `names` that is in `words`, ignoring underscores and case, or "".
std::string only_match(const std::vector<std::string>& names,
                       const std::vector<std::string>& words) {
  std::vector<std::string> found = names;
  std::erase_if(found, [&](const std::string& name) {
    std::string plain = lower_case(name);
    std::erase(plain, '_');
    return std::ranges::count(words, plain) == 0;
  });
  return found.size() == 1 ? found.front() : "";
}

}  // namespace

const KernelDeclaration* resolve_entry_point(Job& job, const Source& source) {
  const std::vector<KernelDeclaration>& kernels = source.kernels();
  if (!job.entry) {
    std::vector<std::string> names;
    names.reserve(kernels.size());
    for (const KernelDeclaration& kernel : kernels) names.push_back(kernel.name);
    if (names.empty()) {
      throw InputError("{} declares no __global__ function; name one with --entry",
                       source.file().string());
    }
    if (names.size() > 1) {
      throw InputError("{} has {} kernels; choose one with --entry: {}", source.file().string(),
                       names.size(), fmt::join(names, ", "));
    }
    job.entry = TextTemplate::literal(names.front());
  }
  if (!job.entry->names().empty()) return nullptr;
  const std::string entry = job.entry->render({});
  const std::size_t name_end = std::min(entry.find('<'), entry.size());
  const KernelDeclaration* found = source.find_kernel(entry);
  if (found && found->name != entry.substr(0, name_end))
    job.entry = TextTemplate::literal(found->name + entry.substr(name_end));
  return found;
}

void settle_symbols(Job& job, const Source& source, const KernelDeclaration* kernel) {
  for (ArgumentSpec& symbol : job.symbols)
    symbol.name = source.variable_named(symbol.name).value_or(symbol.name);
  std::erase_if(job.changes, [&](const ArgumentOverride& change) {
    const std::optional<std::string> name = source.variable_named(change.name);
    const bool is_argument =
        kernel ? std::ranges::count(kernel->parameters, change.name) > 0
               : job.arguments &&
                     std::ranges::count(*job.arguments, change.name, &ArgumentSpec::name) > 0;
    if (!name || is_argument) return false;
    if (std::ranges::count(job.symbols, *name, &ArgumentSpec::name) == 0)
      job.symbols.push_back({*name, "the variable " + *name});
    ArgumentSpec& symbol = *std::ranges::find(job.symbols, *name, &ArgumentSpec::name);
    if (change.amount || change.fill) {
      symbol.value = change.amount;
      symbol.fill = change.fill;
      symbol.fields.clear();
    }
    if (change.comparison) symbol.comparison = change.comparison;
    return true;
  });
  if (job.captured) return;
  // These symbols need no probe, so any type is accepted, and a variant need not have them.
  std::erase_if(job.symbols, [&](const ArgumentSpec& symbol) {
    const bool is_left_alone = symbol.comparison == Comparison::none && !symbol.value &&
                               !symbol.fill && symbol.fields.empty();
    if (is_left_alone) job.unchecked_variables.push_back(symbol.name);
    return is_left_alone;
  });
}

std::vector<std::string> infer_size_arguments(int axes, const std::vector<std::string>& names) {
  if (names.size() == 1) return std::vector(axes, names.front());
  std::vector<std::string> sizes;
  sizes.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) {
    sizes.push_back(only_match(names, axes == 1 ? length_words : axis_words.at(axis)));
  }
  if (std::ranges::count(sizes, "") > 0) sizes.clear();
  return sizes;
}

void complete_from_declaration(Job& job, const KernelDeclaration* kernel) {
  const std::string file = job.source;
  if (job.launch.axes() == 0) {
    std::vector<std::string> names;
    names.reserve(job.variables.size());
    for (const auto& variable : job.variables) names.push_back(variable.name);
    const std::vector<std::string> sizes = infer_size_arguments(kernel ? kernel->axes : 1, names);
    if (names.empty())
      throw InputError("{}: how large is the problem? Give its size, as in --set n=2**24", file);
    if (sizes.empty()) {
      throw InputError(
          "{0}: how many threads does the kernel need? Say it as in --threads {1}, with an "
          "expression for each axis, or give its blocks, as in --grid {1}",
          file, names.front());
    }
    const std::string threads = fmt::format("{}", fmt::join(sizes, ","));
    job.launch.threads = parse_axes(threads, "the problem's size");
    job.is_thread_count_inferred = true;
    job.assumptions.push_back("--threads " + threads);
  }
  if (!kernel) return;
  if (kernel->has_dynamic_shared && !job.launch.shared_bytes) {
    throw InputError(
        "{}: {} uses dynamic shared memory; say how much, as in --shared-bytes '4*block_x'", file,
        kernel->name);
  }
  const bool grid_is_set = !job.launch.grid.empty() || job.has_parameter("blocks_per_sm");
  if (kernel->has_grid_stride && job.launch.axes() == 1 && !grid_is_set) {
    job.parameters.push_back({"blocks_per_sm", {{Expression(default_blocks_per_sm, file)}}});
  }
}

}  // namespace cutune
