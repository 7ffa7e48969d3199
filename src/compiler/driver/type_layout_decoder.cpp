#include "compiler/driver/type_layout_decoder.h"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "binary/demangle.h"
#include "support/strings.h"

#include "core/rounding.h"

namespace cutune::compile {
namespace {

// Structs that all point to one another would otherwise expand into a huge tree.
constexpr std::size_t max_record_depth = 6;

std::optional<Type> toolkit_type(const std::string& name, Shape shape, std::size_t size) {
  std::optional<Type> type = builtin_type(name);
  // A user-defined struct may be named `size` or `half`.
  const bool is_users =
      shape == Shape::record && type && type->kind == Type::Kind::scalar && !name.starts_with("__");
  return type && type->size == size && !is_users ? type : std::nullopt;
}

}  // namespace

TypeLayoutDecoder::TypeLayoutDecoder(const std::vector<std::string>& mangled,
                                     const Names& field_names)
    : field_names_(field_names.begin(), field_names.end()) {
  for (const std::string& symbol : mangled) {
    // The numbers are read from the mangled name, since a very long one cannot be demangled.
    std::array<std::size_t, 7> numbers{};
    std::string_view rest = after(symbol, fact_probe);
    for (std::size_t& number : numbers) {
      number = leading_number(rest.substr(std::min<std::size_t>(2, rest.size())));
      rest = after(rest, "E");
    }
    const auto [item, level, shape, is_const, size, alignment, offset] = numbers;

    const std::string name = demangle(symbol);
    std::string_view types = after(name, "cutune_fact<");
    for (std::size_t i = 0; i < numbers.size(); ++i) types = after(types, ", ");
    std::string owner(types.substr(0, types.find(", cutune_has, ")));
    for (const char* root : {"cutune_parameters", "cutune_symbols"}) {
      if (contains(symbol, root)) owner = root;
    }
    std::string_view type = after(types, ", cutune_has, ");
    type = type.substr(0, type.rfind(">("));
    if (type.ends_with(' ')) type.remove_suffix(1);
    items_by_owner_[owner][item][level] = {static_cast<Shape>(shape),
                                           is_const != 0,
                                           size,
                                           std::max<std::size_t>(alignment, 1),
                                           offset,
                                           type.empty() ? "(a long name)" : std::string(type)};
  }
}

std::vector<Member> TypeLayoutDecoder::list_types(const std::string& owner) const {
  std::vector<Member> members;
  for (const auto& [index, levels] : get_items(owner)) {
    members.push_back({.type = get_type(levels, 0, {})});
  }
  return members;
}

bool TypeLayoutDecoder::has_unknown_records() const {
  for (const auto& [owner, items] : items_by_owner_) {
    for (const auto& [index, levels] : items) {
      const Level& core = levels.rbegin()->second;
      if (core.shape == Shape::record && core.size > 0 &&
          !toolkit_type(core.name, core.shape, core.size)) {
        return true;
      }
    }
  }
  return false;
}

const TypeLayoutDecoder::Items& TypeLayoutDecoder::get_items(const std::string& owner) const {
  static const Items none;
  const auto found = items_by_owner_.find(owner);
  return found == items_by_owner_.end() ? none : found->second;
}

Type TypeLayoutDecoder::get_type(const Levels& levels, std::size_t depth, const Path& path) const {
  const Level& level = levels.at(depth);
  Type type{.name = level.name, .size = level.size};
  if (level.shape == Shape::pointer || level.shape == Shape::array) {
    Type element = get_type(levels, depth + 1, path);
    type.name = element.name;
    if (level.shape == Shape::pointer) {
      type.kind = Type::Kind::pointer;
      type.name += "*";
    } else {
      type.kind = Type::Kind::array;
      type.name.insert(std::min(type.name.find('['), type.name.size()),
                       fmt::format("[{}]", level.size / std::max<std::size_t>(element.size, 1)));
      element.is_const = level.is_const;
    }
    type.members.push_back({.type = std::move(element)});
  } else if (auto known = toolkit_type(level.name, level.shape, level.size)) {
    type = std::move(*known);
  } else if (level.shape == Shape::record) {
    type.members = list_fields(level, path);
    if (!type.members.empty()) type.kind = Type::Kind::record;
  }
  type.is_const = level.is_const;
  return type;
}

std::vector<Member> TypeLayoutDecoder::list_fields(const Level& record, Path path) const {
  if (path.size() >= max_record_depth || std::ranges::count(path, record.name) > 0) return {};
  path.push_back(record.name);
  std::multimap<std::size_t, const Items::value_type*> by_offset;
  for (const auto& item : get_items(record.name))
    by_offset.emplace(item.second.at(0).offset, &item);

  std::vector<Member> fields;
  std::size_t end = 0;
  for (const auto& [offset, item] : by_offset) {
    const auto& [index, levels] = *item;
    // Any other offset means a union, or bytes of a field that was not found.
    if (offset < end || offset > round_up(end, levels.at(0).alignment)) return {};
    fields.push_back({field_names_.at(index), offset, get_type(levels, 0, path)});
    end = offset + fields.back().type.size;
  }
  if (round_up(end, record.alignment) != record.size) return {};
  return fields;
}

}  // namespace cutune::compile
