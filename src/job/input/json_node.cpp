#include "job/input/json_node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "job/input/value_parsers.h"
#include "support/error.h"
#include "support/files.h"
#include "support/suggestion.h"

namespace cutune {

using Json = nlohmann::ordered_json;

struct JsonNode::Document {
  std::filesystem::path file;
  Json root;
};

JsonNode::JsonNode(std::shared_ptr<const Document> document, const Json* json, std::string key)
    : document_(std::move(document)), json_(json), key_(std::move(key)) {}

JsonNode::JsonNode(const std::filesystem::path& file, Json root, std::string key)
    : document_(std::make_shared<const Document>(Document{file, std::move(root)})),
      json_(&document_->root),
      key_(std::move(key)) {}

JsonNode JsonNode::read(const std::filesystem::path& file, const JsonBounds& bounds) {
  return parse(os::read_file(file, bounds.bytes), file, bounds);
}

JsonNode JsonNode::parse(const std::string& text, const std::filesystem::path& file,
                         const JsonBounds& bounds) {
  return {file, parse_json(text, file, bounds), ""};
}

std::optional<JsonNode> JsonNode::find_item(
    const std::filesystem::path& file, const JsonBounds& bounds,
    const std::function<bool(const JsonNode&)>& is_requested) {
  std::optional<JsonNode> found;
  std::size_t index = 0;
  parse_json_items(os::read_file(file, bounds.bytes), file, bounds, [&](Json json) {
    JsonNode item(file, std::move(json), fmt::format("[{}]", index++));
    if (is_requested(item)) found = std::move(item);
    return !found;
  });
  return found;
}

JsonNode JsonNode::child(const Json& json, const std::string& key) const {
  std::string place = key_ + (key_.empty() || key.starts_with('[') ? "" : ".");
  place.append(key, 0, max_quote_length);
  return {document_, &json, place.substr(0, max_quote_length)};
}

const Json& JsonNode::object() const {
  if (!is_object()) reject(fmt::format("expected an object in braces, got {}", json_->type_name()));
  return *json_;
}

template <typename Predicate>
std::optional<JsonNode> JsonNode::find_if(Predicate is_requested) const {
  for (const auto& [key, value] : object().get_ref<const Json::object_t&>()) {
    if (!value.is_null() && is_requested(key)) return child(value, key);
  }
  return std::nullopt;
}

const std::filesystem::path& JsonNode::file() const { return document_->file; }

std::string JsonNode::origin() const {
  return document_->file.string() + (key_.empty() ? "" : ": " + key_);
}

void JsonNode::reject(const std::string& problem) const {
  throw InputError("{}: {}", origin(), problem);
}

bool JsonNode::is_object() const { return json_->is_object(); }
bool JsonNode::is_array() const { return json_->is_array(); }
bool JsonNode::is_string() const { return json_->is_string(); }
bool JsonNode::is_number() const {
  return json_->is_number() || (is_string() && Json::parse(text(), nullptr, false).is_number());
}

std::vector<Named<JsonNode>> JsonNode::members() const {
  std::vector<Named<JsonNode>> members;
  for (const auto& [key, value] : object().items()) {
    if (!value.is_null()) members.push_back({key, child(value, key)});
  }
  return members;
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  return find_if([&](std::string_view name) { return name == key; });
}

std::optional<JsonNode> JsonNode::find_in_any_case(std::string_view key) const {
  return find_if([&](std::string_view name) {
    return name.size() == key.size() && lower_case(name) == lower_case(key);
  });
}

JsonNode JsonNode::at(std::string_view key) const {
  if (auto found = find_in_any_case(key)) return std::move(*found);
  reject(fmt::format("\"{}\" is missing", key));
}

void JsonNode::reject_unknown_keys(const std::vector<std::string>& keys) const {
  for (const auto& [name, node] : members()) {
    if (std::ranges::count(keys, name) > 0) continue;
    const std::string hint = format_suggestion(name, keys);
    reject(
        fmt::format("unknown key \"{}\".{}", name.substr(0, max_quote_length),
                    hint.empty() ? fmt::format(" The keys are {}.", fmt::join(keys, ", ")) : hint));
  }
}

std::vector<JsonNode> JsonNode::items() const {
  if (!is_array()) return {*this};
  std::vector<JsonNode> items;
  for (const Json& item : *json_) items.push_back(child(item, fmt::format("[{}]", items.size())));
  return items;
}

std::string JsonNode::text() const {
  if (!is_string()) reject(fmt::format("expected a string in quotes, got {}", json_->type_name()));
  return *json_;
}

bool JsonNode::get_bool() const {
  if (!json_->is_boolean()) reject("expected true or false");
  return *json_;
}

std::size_t JsonNode::find_keyword(const std::vector<std::string>& words) const {
  const auto found = std::ranges::find(words, lower_case(text()));
  if (found == words.end())
    reject(fmt::format("'{}' is not one of {}", text(), fmt::join(words, ", ")));
  return found - words.begin();
}

std::filesystem::path JsonNode::path() const { return document_->file.parent_path() / text(); }

std::string JsonNode::expression_text() const {
  if (is_string()) return *json_;
  if (is_number()) return json_->dump();
  if (json_->is_boolean()) return get_bool() ? "True" : "False";
  if (!is_array())
    reject(fmt::format("expected a number or an expression, got {}", json_->type_name()));
  std::vector<std::string> parts;
  for (const JsonNode& item : items()) parts.push_back(item.expression_text());
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

Expression JsonNode::expression() const { return {expression_text(), origin()}; }

Choice JsonNode::choice() const {
  return is_string() ? Choice::expression_or_text(text(), origin()) : Choice{expression()};
}

std::vector<Choice> JsonNode::choices() const {
  if (!is_array()) return {Choice{expression()}};
  std::vector<Choice> all;
  for (const JsonNode& item : items()) all.push_back(item.choice());
  return all;
}

}  // namespace cutune
