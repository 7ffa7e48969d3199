#include "job/input/kernel_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "binary/demangle.h"
#include "formats/capture_index.h"

namespace cutune {
namespace {

/// Removes a bracketed list from the end of `text`, and returns its items.
std::vector<std::string> take_list(std::string& text, char closing) {
  constexpr std::string_view openers = "<([{";
  constexpr std::string_view closers = ">)]}";
  std::vector<std::string> items;
  std::size_t item_end = text.size() - 1;
  int depth = 0;
  for (std::size_t at = text.size(); text.ends_with(closing) && at-- > 0;) {
    depth += (closers.find(text[at]) != closers.npos) - (openers.find(text[at]) != openers.npos);
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    std::string item = text.substr(at + 1, item_end - at - 1);
    item.erase(0, item.find_first_not_of(' '));
    item.erase(item.find_last_not_of(' ') + 1);
    if (!item.empty()) items.push_back(std::move(item));
    item_end = at;
    if (depth > 0) continue;
    text.resize(at);
    return {items.rbegin(), items.rend()};
  }
  return {};
}

bool remove_suffix_if_present(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

Type type_named(std::string name) {
  const bool is_pointer = remove_suffix_if_present(name, "*");
  remove_suffix_if_present(name, " volatile");
  const bool is_const = remove_suffix_if_present(name, " const");
  // PyTorch has its own names for the 16-bit floats.
  if (name == "c10::Half") name = "half";
  if (name == "c10::BFloat16") name = "bfloat16";
  Type type = builtin_type(name).value_or(Type{.name = name});
  type.is_const = is_const;
  if (!is_pointer) return type;
  return {.kind = Type::Kind::pointer, .name = name + "*", .size = 8, .members = {{.type = type}}};
}

}  // namespace

KernelName::KernelName(const std::string& symbol) : name(compile::demangle(symbol)) {
  for (const std::string& type : take_list(name, ')')) parameters.push_back(type_named(type));
  template_arguments = take_list(name, '>');
  // Only a template's symbol encodes the return type.
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
}

std::string KernelName::brief() const {
  constexpr std::size_t longest = 72;
  const std::string whole = template_arguments.empty()
                                ? name
                                : fmt::format("{}<{}>", name, fmt::join(template_arguments, ", "));
  std::string text = capture::without_namespaces(whole);
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text.size() > longest ? text.substr(0, longest - 3) + "..." : text;
}

}  // namespace cutune
