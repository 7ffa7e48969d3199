#include "job/binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/encoding.h"
#include "job/argument_matching.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr std::size_t max_buffers = 1024;

void flatten(const Value& value, std::vector<Value>& into) {
  const auto* list = std::get_if<Value::List>(&value.data);
  if (!list) return into.push_back(value);
  for (const Value& item : *list) flatten(item, into);
}

bool describes_buffer(const ArgumentSpec& spec) {
  return spec.count || spec.fill || spec.expected || spec.comparison || spec.tolerance;
}

/// float* and float4* point to the same data.
std::string without_lanes(const std::string& type_name) {
  const auto pointee = type_name.ends_with('*')
                           ? builtin_type(type_name.substr(0, type_name.size() - 1))
                           : std::nullopt;
  return pointee ? fmt::format("{}*", get_name(list_fields(*pointee, "").front().scalar))
                 : type_name;
}

}  // namespace

Binding::Binding(const Instance& instance, const std::vector<Member>& parameters,
                 const std::vector<Member>& symbols) {
  const Job& job = instance.job();
  for (const auto& [name, value] : instance.variables()) known_names_.insert(name);
  for (const Parameter& parameter : instance.space().parameters())
    known_names_.insert(parameter.name);
  if (!job.launch.threads.empty()) {
    std::string product = "1";
    for (const Expression& axis : job.launch.threads) product += " * ceil(" + axis.text() + ")";
    all_threads_.emplace(product, "a buffer's default count, one element for each thread");
  }

  const std::vector<ArgumentSpec> specs = match_arguments(job, parameters);
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const Type& type = parameters[i].type;
    parameter_types_.push_back(type.name);
    lay_out(specs[i], type, 0, arguments_.emplace_back(Layout{.size = type.size}));
  }
  for (std::size_t i = 0; i < symbols.size(); ++i) add_symbol(job.symbols[i], symbols[i].type);
  if (buffers_.size() > max_buffers)
    throw InputError("the job has more than {} buffers", max_buffers);
}

void Binding::lay_out(const ArgumentSpec& spec, const Type& type, std::size_t offset,
                      Layout& layout) {
  if (spec.texture) {
    if (type.kind != Type::Kind::scalar || type.scalar != Scalar::u64 || spec.type.empty()) {
      throw InputError(
          R"({}: a texture needs a cudaTextureObject_t argument, and a "type" for its texels)",
          spec.origin);
    }
    layout.slots.push_back({offset, buffers_.size()});
    buffers_.emplace_back(spec, Type{}, std::nullopt);
  } else if (type.kind == Type::Kind::pointer) {
    if (spec.value && spec.value->text() == "0" && !describes_buffer(spec))
      return;  // A null pointer.
    if (spec.value || !spec.fields.empty()) {
      throw InputError(R"({}: the kernel takes a pointer ({}), so give "count", not "value")",
                       spec.origin, type.name);
    }
    layout.slots.push_back({offset, buffers_.size()});
    buffers_.emplace_back(spec, type.element(), all_threads_);
  } else if (describes_buffer(spec)) {
    throw InputError(R"({}: the kernel takes {} by value, so give "value"; it is not a buffer)",
                     spec.origin, type.name);
  } else if (!spec.fields.empty()) {
    const std::vector<ArgumentSpec> fields = match_fields(spec, type);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      lay_out(fields[i], type.members[i].type, offset + type.members[i].offset, layout);
    }
  } else {
    lay_out_numbers(spec, type, offset, layout);
  }
}

void Binding::lay_out_numbers(const ArgumentSpec& spec, const Type& type, std::size_t offset,
                              Layout& layout) const {
  const Type used = reconcile_types(spec, type);
  if (used.size != type.size) {
    throw InputError("{}: the job says {}, of {} bytes, but the kernel takes {}, of {}",
                     spec.origin, spec.type, used.size, type.name, type.size);
  }
  std::vector<Field> fields = list_fields(used, spec.origin);
  if (fields.empty()) return;
  if (!spec.value && !known_names_.contains(spec.name)) {
    if (fields.size() > 1) {
      constexpr std::size_t max_named_count = 16;
      std::string names;
      for (std::size_t i = 0; i < std::min(fields.size(), max_named_count); ++i)
        names += (i == 0 ? "" : ", ") + fields[i].name.substr(fields[i].name.starts_with('.'));
      throw InputError(
          R"({} ({}) has no value. Give its {} numbers in order, --arg '{}=[{}]', or "value" in a job file)",
          spec.origin, type.name, fields.size(), spec.name, names);
    }
    throw InputError(
        R"({0} ({1}) has no value. Give it one with --set {2}=..., or "value" in a job file)",
        spec.origin, type.name, spec.name);
  }
  for (Field& field : fields) field.offset += offset;
  layout.numbers.push_back(
      {spec.value ? *spec.value : Expression(spec.name, spec.origin), std::move(fields)});
}

void Binding::add_symbol(ArgumentSpec spec, const Type& type) {
  const Type& element = type.without_arrays();
  Symbol symbol{buffers_.size(), type.size};
  if (spec.value || !spec.fields.empty()) {
    if (spec.fill || spec.count)
      throw InputError(R"({}: give "value" or "fill", not both)", spec.origin);
    symbol.value = Layout{.size = type.size};
    lay_out({.name = spec.name, .origin = spec.origin, .value = spec.value, .fields = spec.fields},
            type, 0, *symbol.value);
  }
  const std::size_t whole =
      type.size / std::max<std::size_t>(reconcile_types(spec, element).size, 1);
  const Expression count(std::to_string(whole), spec.origin);
  buffers_.emplace_back(std::move(spec), element, count);
  symbols_.push_back(std::move(symbol));
}

std::string Binding::Layout::encode(const Scope& scope) const {
  std::string bytes(size, '\0');
  for (const auto& [expression, fields] : numbers) {
    std::vector<Value> values;
    flatten(expression.evaluate(scope), values);
    if (values.size() != fields.size()) {
      throw InputError("{}: its type holds {} numbers, but {} are given", expression.origin(),
                       fields.size(), values.size());
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string number = cutune::encode(values[i], fields[i].scalar, expression.origin());
      bytes.replace(fields[i].offset, number.size(), number);
    }
  }
  return bytes;
}

std::vector<Buffer> Binding::buffers(const Scope& constants, const Configuration& baseline) const {
  std::vector<Buffer> buffers;
  buffers.reserve(buffers_.size());
  for (const BufferPlan& plan : buffers_)
    buffers.push_back(plan.describe(constants, baseline.scope));
  for (const auto& [index, bytes, value] : symbols_) {
    Buffer& buffer = buffers[index];
    if (buffer.count * buffer.element_size > bytes) {
      throw InputError("{}: the count is {}, but the variable has room for {}",
                       buffers_[index].spec().origin, buffer.count, bytes / buffer.element_size);
    }
    buffer.is_symbol = true;
    if (value) buffer.fill = {.kind = Fill::Kind::bytes, .text = value->encode(constants)};
  }
  return buffers;
}

Launch Binding::launch(const Configuration& configuration) const {
  Launch launch{.shape = configuration.shape};
  for (const Layout& layout : arguments_) {
    launch.arguments.push_back({layout.encode(configuration.scope), layout.slots});
  }
  for (const BufferPlan& plan : buffers_) launch.counts.push_back(plan.count(configuration.scope));
  return launch;
}

std::optional<std::string> type_mismatch(const std::vector<std::string>& taken,
                                         const std::vector<std::string>& given) {
  if (std::ranges::equal(taken, given, {}, without_lanes, without_lanes)) return std::nullopt;
  return fmt::format("it takes ({}), but the arguments are ({})", fmt::join(taken, ", "),
                     fmt::join(given, ", "));
}

std::set<std::string> Binding::names_in_counts() const {
  std::set<std::string> names;
  for (const BufferPlan& plan : buffers_) {
    names.insert(plan.spec().count->names().begin(), plan.spec().count->names().end());
  }
  return names;
}

std::vector<std::size_t> Binding::with_default_count() const {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; all_threads_ && i < buffers_.size(); ++i) {
    if (buffers_[i].spec().count->origin() == all_threads_->origin()) found.push_back(i);
  }
  return found;
}

bool Binding::reads_files() const {
  const auto is_file = [](const auto& fill) { return fill && fill->kind == Fill::Kind::file; };
  return std::ranges::any_of(buffers_, [&](const BufferPlan& plan) {
    return is_file(plan.spec().fill) || is_file(plan.spec().expected);
  });
}

}  // namespace cutune
