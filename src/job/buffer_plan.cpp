#include "job/buffer_plan.h"

#include <algorithm>

#include "core/data_file.h"
#include "core/encoding.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr std::size_t max_fields = 1 << 16;
// Far above any GPU's memory, and far from overflowing a size in bytes.
constexpr double max_bytes = 0x1p56;

void add_fields(const Type& type, const std::string& name, std::size_t offset,
                const std::string& origin, std::vector<Field>& fields) {
  if (fields.size() > max_fields) {
    throw InputError("{}: its type holds more than {} numbers", origin, max_fields);
  }
  switch (type.kind) {
    case Type::Kind::scalar:
      fields.push_back({name, offset, type.scalar});
      return;
    case Type::Kind::array:
      for (std::size_t i = 0; i * type.element().size < type.size; ++i) {
        add_fields(type.element(), fmt::format("{}[{}]", name, i), offset + i * type.element().size,
                   origin, fields);
      }
      return;
    case Type::Kind::record:
      for (const Member& member : type.members) {
        add_fields(member.type, name + "." + member.name, offset + member.offset, origin, fields);
      }
      return;
    case Type::Kind::pointer:
      throw InputError(
          "{}: {} is a pointer ({}); only an argument or one of its \"fields\" can be one", origin,
          name.empty() ? "it" : name, type.name);
    case Type::Kind::opaque:
      throw InputError(
          R"({}: cutune cannot tell what {} holds; say it with "type", such as "float")", origin,
          type.name);
  }
}

/// Signed and unsigned integers of one size have the same bits for the values that both can
/// represent.
bool alike(Scalar a, Scalar b) {
  return a == b || (!is_floating(a) && !is_floating(b) && get_byte_size(a) == get_byte_size(b));
}

}  // namespace

std::vector<Field> list_fields(const Type& type, const std::string& origin) {
  std::vector<Field> fields;
  add_fields(type, "", 0, origin, fields);
  return fields;
}

Type reconcile_types(const ArgumentSpec& spec, const Type& actual) {
  if (spec.type.empty()) return actual;
  std::optional<Type> named = builtin_type(spec.type);
  if (!named) {
    if (spec.type == actual.name) return actual;
    throw InputError("{}: '{}' is not a type that cutune knows, such as float, int32 or half2",
                     spec.origin, spec.type);
  }
  named->is_const = actual.is_const;
  const bool raw_bytes = actual.kind == Type::Kind::scalar && actual.size == 1;
  if (actual.kind == Type::Kind::opaque || raw_bytes) return *named;
  const Scalar scalar = list_fields(*named, spec.origin).front().scalar;
  for (const Field& field : list_fields(actual, spec.origin)) {
    if (!alike(field.scalar, scalar)) {
      throw InputError("{}: the job says {}, but the kernel takes {}", spec.origin, spec.type,
                       actual.name);
    }
  }
  return named->size == actual.size ? actual : *named;
}

BufferPlan::BufferPlan(ArgumentSpec spec, const Type& element,
                       std::optional<Expression> default_count)
    : spec_(std::move(spec)),
      element_(reconcile_types(spec_, element)),
      fields_(list_fields(element_, spec_.origin)) {
  if (fields_.empty()) throw InputError("{}: {} holds no numbers", spec_.origin, element_.name);
  if (spec_.texture) check_texture();
  if (spec_.count) return;
  if (spec_.texture && !spec_.texture->size.empty()) {
    std::string product = "1";
    for (const Expression& axis : spec_.texture->size) product += " * (" + axis.text() + ")";
    spec_.count.emplace(product, spec_.origin);
  } else if (spec_.fill && spec_.fill->kind == Fill::Kind::file) {
    const auto elements = inspect_data_file(spec_.fill->file).bytes / element_.size;
    spec_.count.emplace(std::to_string(elements), spec_.origin);
  } else if (default_count) {
    spec_.count = std::move(default_count);
  } else {
    throw InputError(R"({0}: how many elements has the buffer? Give "count", or --arg {1}=COUNT)",
                     spec_.origin, spec_.name);
  }
}

void BufferPlan::check_texture() const {
  const Scalar scalar = fields_.front().scalar;
  const bool odd_scalar =
      get_byte_size(scalar) > 4 || scalar == Scalar::bf16 || scalar == Scalar::boolean;
  if (odd_scalar || fields_.size() == 3) {
    throw InputError("{}: a texture holds 1, 2 or 4 floats, halves or integers of up to 32 bits",
                     spec_.origin);
  }
  if (spec_.count && !spec_.texture->size.empty()) {
    throw InputError(R"({}: a texture with a "size" takes no "count")", spec_.origin);
  }
}

std::int64_t BufferPlan::count(const Scope& scope) const {
  const std::int64_t count = spec_.count->integer(scope);
  if (count < 0 || static_cast<double>(count) * static_cast<double>(element_.size) > max_bytes) {
    throw InputError("{}: a buffer cannot have {} elements", spec_.count->origin(), count);
  }
  return count;
}

void BufferPlan::check_range(const Fill& fill) const {
  const Value& low = fill.numbers[0];
  const Value& high = fill.numbers[1];
  if (!(as_number(low, fill.origin) < as_number(high, fill.origin))) {
    throw InputError("{}: the range from {} up to {} is empty", fill.origin, to_text(low),
                     to_text(high));
  }
  for (const Field& field : fields_) {
    encode(low, field.scalar, fill.origin);
    encode(is_floating(field.scalar) ? high : Value{as_integer(high, fill.origin) - 1},
           field.scalar, fill.origin);
  }
}

void BufferPlan::check_file(const FillSpec& spec, std::int64_t count) const {
  const DataFile file = inspect_data_file(spec.file);
  for (const Field& field : fields_) {
    if (file.scalar && !alike(*file.scalar, field.scalar)) {
      throw InputError("{}: {} holds {}, but the kernel takes {}", spec.origin, spec.file.string(),
                       get_name(*file.scalar), element_.name);
    }
  }
  const auto needed = count * static_cast<std::int64_t>(element_.size);
  if (file.bytes != needed) {
    throw InputError("{}: {} has {} bytes of data, but {} elements of {} take {}", spec.origin,
                     spec.file.string(), file.bytes, count, element_.name, needed);
  }
}

Fill BufferPlan::make_fill(const FillSpec& spec, std::int64_t count, const Scope& constants) const {
  Fill fill{.kind = spec.kind, .text = spec.file, .origin = spec.origin};
  if (spec.kind == Fill::Kind::file) check_file(spec, count);
  if (spec.kind == Fill::Kind::permutation && !is_floating(fields_.front().scalar) && count > 0) {
    encode({count - 1}, fields_.front().scalar, spec.origin);
  }
  if (spec.kind == Fill::Kind::expression && spec.expressions.front().names().contains("i")) {
    Scope with_index = constants;
    with_index["i"] = {std::int64_t{0}};
    spec.expressions.front().check_names(with_index);
    fill.text = spec.expressions.front().text();
    return fill;
  }
  for (const Expression& number : spec.expressions)
    fill.numbers.push_back(number.evaluate(constants));
  if (spec.kind == Fill::Kind::expression) {
    fill.kind = Fill::Kind::constant;
    for (const Field& field : fields_) encode(fill.numbers.front(), field.scalar, spec.origin);
  } else if (!fill.numbers.empty()) {
    check_range(fill);
  }
  return fill;
}

Buffer BufferPlan::describe(const Scope& constants, const Scope& scope) const {
  Buffer buffer{.name = spec_.name,
                .element_size = element_.size,
                .fields = fields_,
                .count = count(scope),
                .is_const = element_.is_const || spec_.texture,
                .comparison = spec_.comparison.value_or(Comparison::elements),
                .tolerance = spec_.tolerance};
  const bool by_total = buffer.comparison == Comparison::total;
  if (spec_.fill) {
    buffer.fill = make_fill(*spec_.fill, buffer.count, constants);
  } else if (by_total) {
    // Elements that no block writes must add nothing.
    buffer.fill = {.kind = Fill::Kind::constant, .numbers = {{std::int64_t{0}}}};
  }
  if (spec_.expected)
    buffer.expected = make_fill(*spec_.expected, by_total ? 1 : buffer.count, constants);
  if (spec_.texture) {
    buffer.texture = {.sampling = spec_.texture->sampling};
    for (const Expression& axis : spec_.texture->size)
      buffer.texture->size.push_back(axis.integer(constants));
    spec_.count->check_names(constants);
  }
  return buffer;
}

}  // namespace cutune
