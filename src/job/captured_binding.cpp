#include "job/captured_binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "core/encoding.h"
#include "job/buffer_plan.h"
#include "support/error.h"

namespace cutune {
namespace {

using capture::Recording;
using capture::Region;

constexpr std::size_t pointer_bytes = 8;

std::int64_t word_at(const std::string& bytes, std::size_t offset) {
  std::int64_t word = 0;
  std::memcpy(&word, &bytes[offset], pointer_bytes);
  return word;
}

/// Returns the index of the region that contains `address`, or else ends at it.
std::optional<std::size_t> region_at(const Recording& recording, std::int64_t address) {
  const auto next = std::ranges::upper_bound(recording.memory, address, {}, &Region::address);
  if (next == recording.memory.begin() || address > next[-1].address + next[-1].bytes)
    return std::nullopt;
  return next - 1 - recording.memory.begin();
}

/// Returns the indexes, across all arguments, of the words that
/// `PointerInterpretation::ends_of_ranges` applies to.
std::vector<std::size_t> possible_end_marks(const Recording& recording) {
  std::vector<std::size_t> marks;
  std::size_t word = 0;
  std::optional<std::size_t> last;
  for (const std::string& bytes : recording.arguments) {
    for (std::size_t at = 0; at + pointer_bytes <= bytes.size(); at += pointer_bytes, ++word) {
      const std::int64_t address = word_at(bytes, at);
      const std::optional<std::size_t> region = region_at(recording, address);
      const bool is_mark =
          last && region == *last + 1 &&
          address == recording.memory[*last].address + recording.memory[*last].bytes;
      if (is_mark) marks.push_back(word);
      last = is_mark ? std::nullopt : region;
    }
  }
  return marks;
}

bool holds_only_numbers(const Type& type) {
  if (type.kind == Type::Kind::scalar) return true;
  return type.kind != Type::Kind::pointer && !type.members.empty() &&
         std::ranges::all_of(type.members, holds_only_numbers, &Member::type);
}

/// Returns the innermost field at `offset`, named by its access path.
Member field_at(Member whole, std::size_t offset) {
  while (whole.type.kind == Type::Kind::record || whole.type.kind == Type::Kind::array) {
    if (whole.type.kind == Type::Kind::array) {
      const std::size_t each = std::max<std::size_t>(whole.type.element().size, 1);
      whole = {fmt::format("{}_{}", whole.name, offset / each), 0, whole.type.element()};
      offset %= each;
      continue;
    }
    const auto field = std::ranges::find_if(whole.type.members, [&](const Member& member) {
      return member.offset <= offset && offset < member.offset + member.type.size;
    });
    if (field == whole.type.members.end()) break;
    offset -= field->offset;
    whole = {whole.name + "_" + field->name, 0, field->type};
  }
  if (offset > 0) whole = {fmt::format("{}_{}", whole.name, offset)};
  return whole;
}

std::optional<Type> type_from_flags(const CapturedLaunch& captured, const std::string& name) {
  const auto given = std::ranges::find(captured.types, name, &Named<Type>::name);
  return given == captured.types.end() ? std::nullopt : std::optional(given->value);
}

Fill file_fill(const CapturedLaunch& captured, const std::string& name, std::int64_t bytes) {
  const std::filesystem::path file = captured.data / name;
  std::error_code error;
  if (std::cmp_not_equal(file_size(file, error), bytes)) {
    throw InputError("the capture is damaged: {} {}", file.string(),
                     error ? "cannot be read" : fmt::format("should have {} bytes", bytes));
  }
  return {.kind = Fill::Kind::file, .text = file, .origin = "the capture"};
}

}  // namespace

std::vector<PointerInterpretation> list_pointer_interpretations(const Recording& recording) {
  std::vector<PointerInterpretation> readings{{}};
  if (std::ranges::any_of(recording.memory, [](const Region& region) {
        return capture::is_pointer_density_ambiguous(region.pointers, region.bytes);
      }))
    readings.push_back({.sparse_pointers = true});
  if (possible_end_marks(recording).empty()) return readings;
  for (const PointerInterpretation& reading : std::vector(readings))
    readings.push_back({.ends_of_ranges = true, .sparse_pointers = reading.sparse_pointers});
  return readings;
}

CapturedBinding::CapturedBinding(const Job& job, PointerInterpretation reading,
                                 const std::vector<Member>& parameters,
                                 const std::vector<Member>& variables)
    : recording_(job.captured->recording), uses_(recording_.memory.size()) {
  const std::vector<std::size_t> end_marks =
      reading.ends_of_ranges ? possible_end_marks(recording_) : std::vector<std::size_t>();
  std::size_t word = 0;
  for (std::size_t i = 0; i < recording_.arguments.size(); ++i)
    bind_argument(recording_.arguments[i], parameters[i], end_marks, word);
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    const std::string& name = job.captured->variable_names[i];
    if (!name.empty()) uses_[i].name = name;
    const auto symbol = std::ranges::find(job.symbols, name, &ArgumentSpec::name);
    if (symbol != job.symbols.end() && !uses_[i].is_pointed_to)
      uses_[i].element = variables.at(symbol - job.symbols.begin()).type.without_arrays();
    add_buffer(job, i, reading);
  }
  for (const ArgumentOverride& change : job.changes) apply(change, parameters);
  for (const auto& [name, type] : job.captured->types) {
    if (!name.empty()) buffer_named(name);  // A misspelled name would otherwise be ignored.
  }
}

void CapturedBinding::bind_argument(const std::string& bytes, const Member& parameter,
                                    const std::vector<std::size_t>& end_marks, std::size_t& word) {
  Argument& argument = arguments_.emplace_back(Argument{bytes});
  for (std::size_t at = 0; at + pointer_bytes <= bytes.size(); at += pointer_bytes, ++word) {
    const std::int64_t address = word_at(bytes, at);
    std::optional<std::size_t> region = region_at(recording_, address);
    if (!region) continue;
    *region -= std::ranges::count(end_marks, word);
    const std::int64_t offset = address - recording_.memory[*region].address;
    std::memcpy(&argument.bytes[at], &offset, pointer_bytes);
    argument.slots.push_back({at, *region});

    // A pool holds arrays of any type, so a region has a type only if all pointers into it agree.
    const Member field = field_at(parameter, at);
    std::optional<Type> element;
    if (field.type.kind == Type::Kind::pointer && field.type.element().size > 0 &&
        offset % static_cast<std::int64_t>(field.type.element().size) == 0)
      element = field.type.element();
    Use& use = uses_[*region];
    if (!use.is_pointed_to) use = {field.name, element, true, true};
    use.is_only_read &= element && element->is_const;
    if (!element || (use.element && use.element->name != element->name)) use.element.reset();
  }
}

void CapturedBinding::add_buffer(const Job& job, std::size_t index, PointerInterpretation reading) {
  const CapturedLaunch& captured = *job.captured;
  const Region& region = recording_.memory[index];
  const Use& use = uses_[index];
  const std::string name = use.name.empty() ? fmt::format("memory{}", index) : use.name;
  const auto fits = [&](const std::optional<Type>& type) {
    return type && holds_only_numbers(*type) &&
           region.bytes % static_cast<std::int64_t>(type->size) == 0;
  };
  std::optional<Type> element = type_from_flags(captured, name);
  if (element && !fits(element)) {
    throw InputError("--type {}: its {} bytes are no whole number of {}", name, region.bytes,
                     element->name);
  }
  if (!element) element = use.element;
  const bool is_plain_numbers =
      fits(element) && std::ranges::none_of(list_fields(*element, name), [](const Field& field) {
        return field.scalar == Scalar::u64 || field.scalar == Scalar::i64;
      });
  const bool holds_pointers = region.pointers > 0 && !is_plain_numbers &&
                              (reading.sparse_pointers || !capture::is_pointer_density_ambiguous(
                                                              region.pointers, region.bytes));
  const bool changes = region.after != region.before;
  if (!fits(element)) element = type_from_flags(captured, "");
  // Addresses must be compared exactly, with no tolerance.
  if (!fits(element) || holds_pointers) {
    element = builtin_type(region.bytes % 4 == 0 ? "uint32" : "uint8");
    if (changes && !holds_pointers) compared_as_bits_.push_back(name);
  }
  buffers_.push_back(
      {.name = name,
       .element_size = element->size,
       .fields = list_fields(*element, name),
       .count = region.bytes / static_cast<std::int64_t>(element->size),
       .is_const = !changes && (region.is_constant || use.is_only_read),
       // A variable that the kernel is given a pointer to is replayed as any other memory.
       .is_symbol = !region.variable.empty() && !use.is_pointed_to,
       .fill = file_fill(captured, region.before, region.bytes),
       .captured_at = region.address,
       .holds_pointers = holds_pointers});
  if (changes) buffers_.back().expected = file_fill(captured, region.after, region.bytes);
}

void CapturedBinding::apply(const ArgumentOverride& change, const std::vector<Member>& parameters) {
  if (change.amount) {
    const auto parameter = std::ranges::find(parameters, change.name, &Member::name);
    if (parameter == parameters.end() || parameter->type.kind != Type::Kind::scalar)
      throw InputError("--arg {}: only a number among a captured kernel's arguments can be set",
                       change.name);
    const std::size_t argument = parameter - parameters.begin();
    return new_values_.push_back({argument, parameter->type.scalar, *change.amount});
  }
  Buffer& buffer = buffer_named(change.name);
  buffer.comparison = change.comparison.value_or(buffer.comparison);
  if (buffer.comparison != Comparison::none) return;
  buffer.expected.reset();
  std::erase(compared_as_bits_, buffer.name);
}

Buffer& CapturedBinding::buffer_named(const std::string& name) {
  const auto buffer = std::ranges::find(buffers_, name, &Buffer::name);
  if (buffer != buffers_.end()) return *buffer;
  std::vector<std::string> names;
  names.reserve(buffers_.size());
  for (const Buffer& other : buffers_) names.push_back(other.name);
  throw InputError("the launch has no memory named '{}'; it has {}", name, fmt::join(names, ", "));
}

Launch CapturedBinding::original(const std::string& code_hash) const {
  Launch launch{code_hash, recording_.shape, arguments_};
  for (const Buffer& buffer : buffers_) launch.counts.push_back(buffer.count);
  return launch;
}

Launch CapturedBinding::launch(const Configuration& configuration, Launch launch) const {
  launch.shape = configuration.shape;
  for (const auto& [argument, scalar, expression] : new_values_) {
    launch.arguments[argument] = {
        encode(expression.evaluate(configuration.scope), scalar, expression.origin())};
  }
  return launch;
}

}  // namespace cutune
