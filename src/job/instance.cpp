#include "job/instance.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/encoding.h"
#include "core/rounding.h"
#include "support/error.h"
#include "support/suggestion.h"

namespace cutune {
namespace {

constexpr std::array<const char*, 3> grid_names{"grid_x", "grid_y", "grid_z"};
constexpr std::size_t max_values = 100'000;
constexpr std::size_t max_total_items = 500'000;
// Larger than any limit, so that it is rejected as illegal, and small enough that nothing
// overflows.
constexpr std::int64_t absurd_setting = 1 << 20;

/// So that `n=1e6` behaves as the integer 1000000 in counts and divisions.
Value narrow_to_integer(Value value) {
  const auto* number = std::get_if<double>(&value.data);
  if (number && *number == std::trunc(*number) && std::abs(*number) < 0x1p63) {
    return {static_cast<std::int64_t>(*number)};
  }
  return value;
}

/// blocks_per_sm may be a fraction, so that any grid can be specified: 120 / sm_count.
bool accepts_integer_inputs(std::string_view name) {
  return is_block_name(name) || (is_launch_setting(name) && name != "blocks_per_sm");
}

/// Each expression has its own limits, but a job may have thousands of them.
void count_items(const Value& value, std::size_t& items) {
  const auto* text = std::get_if<std::string>(&value.data);
  items += 1 + (text ? text->size() / sizeof(Value) : 0);
  if (items > max_total_items) {
    throw InputError("the job's variables or parameters have more than {} values in all",
                     max_total_items);
  }
  if (const auto* list = std::get_if<Value::List>(&value.data)) {
    for (const Value& item : *list) count_items(item, items);
  }
}

std::vector<Value> list_values(const Named<std::vector<Choice>>& parameter, const Scope& scope,
                               std::size_t& items) {
  const bool whole = accepts_integer_inputs(parameter.name);
  std::vector<Value> values;
  std::set<std::string> seen;
  for (const Choice& choice : parameter.value) {
    const Value given = choice.evaluate(scope);
    count_items(given, items);
    const auto* list = std::get_if<Value::List>(&given.data);
    for (Value value : list ? *list : Value::List{given}) {
      if (whole) value = {as_integer(value, parameter.name)};
      if (seen.insert(to_text(value)).second) values.push_back(std::move(value));
      if (values.size() > max_values) {
        throw InputError("the parameter {} has more than {} values", parameter.name, max_values);
      }
    }
  }
  if (values.empty()) throw InputError("the parameter {} has no values", parameter.name);
  return values;
}

std::vector<Value> default_block_sizes(std::size_t axis, const DeviceLimits& limits) {
  std::vector<Value> sizes;
  for (std::int64_t size = 1; size <= limits.max_block[axis]; ++size) {
    const bool whole_warps = axis == 0 && size % limits.warp_size == 0;
    if (whole_warps || std::has_single_bit(static_cast<std::uint64_t>(size)))
      sizes.push_back({size});
  }
  return sizes;
}

std::int64_t setting(const Scope& scope, const char* name, std::int64_t otherwise) {
  const auto found = scope.find(name);
  return found == scope.end() ? otherwise : as_integer(found->second, name);
}

int small_setting(const Scope& scope, const char* name, int otherwise) {
  return static_cast<int>(
      std::clamp(setting(scope, name, otherwise), -absurd_setting, absurd_setting));
}

Dim3 grid_covering(const std::vector<Expression>& threads, const LaunchShape& shape,
                   const Scope& scope) {
  Dim3 grid{1, 1, 1};
  for (std::size_t axis = 0; axis < threads.size(); ++axis) {
    // A fraction of a thread, as in "n / 4", still needs a thread.
    const Value thread_count = threads[axis].evaluate(scope);
    const auto* fraction = std::get_if<double>(&thread_count.data);
    const std::int64_t count =
        as_integer(fraction ? Value{std::ceil(*fraction)} : thread_count, threads[axis].origin());
    grid[axis] = ceil_div(count, std::max<std::int64_t>(shape.block[axis], 1));
  }
  const auto cap = scope.find("blocks_per_sm");
  if (const double each = cap == scope.end() ? 0 : as_number(cap->second, cap->first); each > 0) {
    const std::int64_t most =
        std::llround(std::clamp(each * as_number(scope.at("sm_count"), "sm_count"), 1.0, 0x1p40));
    grid[0] = std::min(grid[0], ceil_div(ceil_div(most, std::max<std::int64_t>(grid[1], 1)),
                                         std::max<std::int64_t>(grid[2], 1)));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t cluster = shape.cluster[axis];
    if (cluster > 1 && grid[axis] < INT32_MAX) grid[axis] = round_up(grid[axis], cluster);
  }
  return grid;
}

}  // namespace

bool is_launch_setting(std::string_view name) {
  return name == "blocks_per_sm" || name == "carveout" || name == "max_registers" ||
         std::ranges::count(cluster_names, name) > 0;
}

std::set<std::string> macro_names(const Job& job) {
  std::set<std::string> names;
  for (const auto& parameter : job.parameters) {
    if (!is_launch_setting(parameter.name)) names.insert(parameter.name);
  }
  for (const auto& macro : job.macros) names.insert(macro.name);
  for (const char* name : block_names) {
    if (job.entry && job.entry->text().find(name) != std::string::npos) names.insert(name);
  }
  return names;
}

void restore_floats(const Job& job, Scope& scope) {
  for (const auto& [name, choice] : job.variables) {
    const std::string_view text =
        choice.expression ? std::string_view(choice.expression->text()) : "";
    if (text.find('.') == text.npos || text.find_first_not_of("0123456789.+- ") != text.npos)
      continue;
    if (const auto real = to_real(scope.at(name))) scope[name] = {*real};
  }
}

Dim3 get_default_block(std::size_t axes) {
  if (axes >= 3) return {8, 8, 4};
  return axes == 2 ? Dim3{16, 16, 1} : Dim3{256, 1, 1};
}

Instance::Instance(const Job& job, const DeviceLimits& limits, const Scope& changed)
    : job_(job), limits_(limits), constants_(limit_names(limits)), constraints_(job.constraints) {
  add_variables(changed);
  std::vector<Parameter> parameters = listed_parameters();
  const bool has_blocks = job.native.empty() || job.launch.axes() > 0;
  if (has_blocks && job.launch.block.empty()) add_default_blocks(parameters);
  space_.emplace(std::move(parameters), constraints_, constants_);
}

void Instance::add_variables(const Scope& changed) {
  std::size_t items = 0;
  for (const auto& [name, choice] : job_.variables) {
    const auto replaced = changed.find(name);
    const Value value = replaced != changed.end() ? replaced->second : choice.evaluate(constants_);
    count_items(value, items);
    variables_[name] = constants_[name] = narrow_to_integer(value);
  }
}

std::vector<Parameter> Instance::listed_parameters() const {
  std::size_t items = 0;
  std::vector<Parameter> parameters;
  for (const auto& parameter : job_.parameters) {
    if (constants_.contains(parameter.name)) {
      throw InputError(
          "{} is a parameter, so it cannot also be a variable or a limit of the device",
          parameter.name);
    }
    if (is_block_name(parameter.name) && !job_.launch.block.empty()) {
      const auto names_it = [&](const Expression& e) { return e.names().contains(parameter.name); };
      if (std::ranges::none_of(job_.launch.block, names_it)) {
        throw InputError("{} would change nothing: {} sets the block without it", parameter.name,
                         job_.launch.block.front().origin());
      }
    }
    parameters.push_back({parameter.name, list_values(parameter, constants_, items)});
  }
  if (!job_.launch.grid.empty() &&
      std::ranges::count(parameters, "blocks_per_sm", &Parameter::name) &&
      !job_.launch.grid.front().names().contains("blocks_per_sm")) {
    throw InputError("blocks_per_sm would change nothing: {} sets the grid without it",
                     job_.launch.grid.front().origin());
  }
  return parameters;
}

void Instance::add_default_blocks(std::vector<Parameter>& parameters) {
  std::vector<Parameter> defaults;
  std::string threads = "1";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string name = block_names[axis];
    if (variables_.contains(name)) {
      throw InputError("{0} is a parameter, not a variable; try --param {0}=...", name);
    }
    const bool listed = std::ranges::count(parameters, name, &Parameter::name) > 0;
    if (!listed && axis >= std::max<std::size_t>(job_.launch.axes(), 1)) {
      constants_[name] = {std::int64_t{1}};
      continue;
    }
    if (!listed) defaults.push_back({name, default_block_sizes(axis, limits_)});
    threads += " * " + name;
  }
  if (defaults.empty()) return;
  parameters.insert(parameters.begin(), defaults.begin(), defaults.end());
  constraints_.emplace_back(fmt::format("({0}) % {1} == 0 and {0} <= {2}", threads,
                                        limits_.warp_size, limits_.max_threads_per_block),
                            "the default block sizes");
}

Configuration Instance::configure(const Scope& parameters, const LaunchRule& rule) const {
  Configuration result{.parameters = parameters, .scope = parameters};
  Scope& scope = result.scope;
  LaunchShape& shape = result.shape;
  scope.insert(constants_.begin(), constants_.end());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (rule.block.empty()) shape.block[axis] = setting(scope, block_names[axis], 1);
    if (axis < rule.block.size()) shape.block[axis] = rule.block[axis].integer(scope);
    shape.cluster[axis] = small_setting(scope, cluster_names[axis], 1);
  }
  // The job's own names take precedence, since a job may name the size of its mesh grid_x.
  for (std::size_t axis = 0; axis < 3; ++axis)
    scope.emplace(block_names[axis], Value{shape.block[axis]});
  result.grid_follows_threads = rule.grid.empty();
  if (rule.grid.empty()) shape.grid = grid_covering(rule.threads, shape, scope);
  for (std::size_t axis = 0; axis < rule.grid.size(); ++axis) {
    shape.grid[axis] = rule.grid[axis].integer(scope);
  }
  for (std::size_t axis = 0; axis < 3; ++axis)
    scope.emplace(grid_names[axis], Value{shape.grid[axis]});
  if (rule.shared_bytes) shape.shared_bytes = rule.shared_bytes->integer(scope);
  shape.carveout = small_setting(scope, "carveout", -1);
  result.max_registers = small_setting(scope, "max_registers", 0);
  return result;
}

Configuration Instance::configure(const Scope& parameters) const {
  return configure(parameters, job_.launch);
}

Configuration Instance::configure_reference(Scope parameters) const {
  const ReferenceSpec& reference = *job_.reference;
  // A plain kernel has no grid-stride loop, so its grid must cover the problem.
  if (job_.launch.grid.empty() && parameters.contains("blocks_per_sm")) {
    parameters["blocks_per_sm"] = {std::int64_t{0}};
  }
  for (auto& [name, value] : evaluate(reference.parameters, "the reference"))
    parameters[name] = value;
  LaunchRule rule = reference.launch.axes() > 0 ? reference.launch : job_.launch;
  if (!reference.launch.block.empty()) {
    rule.block = reference.launch.block;
  } else if (reference.launch.axes() > 0) {
    for (const std::int64_t size : get_default_block(rule.axes())) {
      rule.block.emplace_back(std::to_string(size), "the reference's block");
    }
  }
  if (reference.launch.shared_bytes) rule.shared_bytes = reference.launch.shared_bytes;
  // block_x must be the reference's own in its grid and in the counts of its buffers.
  const Dim3 block = configure(parameters, rule).shape.block;
  for (std::size_t axis = 0; axis < 3; ++axis) parameters[block_names[axis]] = {block[axis]};
  return configure(parameters, rule);
}

const Expression* Instance::broken_constraint(const Scope& parameters) const {
  Scope scope = parameters;
  scope.insert(constants_.begin(), constants_.end());
  for (const Expression& constraint : constraints_) {
    try {
      if (!constraint.holds(scope)) return &constraint;
    } catch (const InputError&) {
      return &constraint;  // Such as a division by zero, which another constraint excludes.
    }
  }
  return nullptr;
}

Scope Instance::evaluate(const std::vector<Named<Choice>>& choices, std::string_view what) const {
  std::vector<std::string> names;
  for (const Parameter& parameter : space_->parameters()) names.push_back(parameter.name);
  Scope values;
  for (const auto& [name, choice] : choices) {
    Value value = choice.evaluate(constants_);
    if (accepts_integer_inputs(name)) value = {as_integer(value, name)};
    if (std::ranges::count(names, name) > 0) {
      values[name] = value;
    } else if (!is_block_name(name) || !(value == Value{std::int64_t{1}})) {
      const std::string hint = name.starts_with("grid")
                                   ? " For a grid-stride loop, write blocks_per_sm=BLOCKS/sm_count."
                                   : format_suggestion(name, names);
      throw InputError("{} sets {}, which is not a parameter.{}", what, name, hint);
    }
  }
  return values;
}

}  // namespace cutune
