// A value in a JSON file, with its path for error messages.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/input/json_parsing.h"
#include "job/job.h"

namespace cutune {

/// A value of a job may become an expression, which takes half a kilobyte.
constexpr JsonBounds job_file_bounds{.bytes = 4 << 20, .values = 200'000, .has_expressions = true};

/// Every failure is an InputError that names the file and the key.
class JsonNode {
 public:
  static JsonNode read(const std::filesystem::path& file, const JsonBounds& bounds);

  /// Parses `text` that the caller has extracted from `file`.
  static JsonNode parse(const std::string& text, const std::filesystem::path& file,
                        const JsonBounds& bounds);

  /// Returns the first item of the list in `file` that satisfies `is_requested`. Stops reading
  /// there, and retains no other item.
  static std::optional<JsonNode> find_item(
      const std::filesystem::path& file, const JsonBounds& bounds,
      const std::function<bool(const JsonNode&)>& is_requested);

  const std::filesystem::path& file() const;
  /// "blur.json: arguments[0].count".
  std::string origin() const;
  [[noreturn]] void reject(const std::string& problem) const;

  bool is_object() const;
  bool is_array() const;
  bool is_string() const;
  /// Quoted or unquoted.
  bool is_number() const;

  /// A member that is missing or null is absent.
  std::optional<JsonNode> find(std::string_view key) const;
  std::optional<JsonNode> find_in_any_case(std::string_view key) const;
  /// Matches `key` case-insensitively.
  JsonNode at(std::string_view key) const;
  void reject_unknown_keys(const std::vector<std::string>& keys) const;

  std::vector<Named<JsonNode>> members() const;
  /// The elements of an array. Anything else counts as an array of one.
  std::vector<JsonNode> items() const;

  std::string text() const;
  bool get_bool() const;
  /// Returns the index of this string in `words`.
  std::size_t find_keyword(const std::vector<std::string>& words) const;
  /// Relative to the file's directory.
  std::filesystem::path path() const;

  /// A string is the expression; a number, boolean or array is a literal.
  std::string expression_text() const;
  Expression expression() const;
  /// A string that is not an expression is also a literal.
  Choice choice() const;
  /// The values of a parameter: an array of choices, or one expression.
  std::vector<Choice> choices() const;

 private:
  struct Document;
  JsonNode(const std::filesystem::path& file, nlohmann::ordered_json root, std::string key);
  JsonNode(std::shared_ptr<const Document> document, const nlohmann::ordered_json* json,
           std::string key);
  JsonNode child(const nlohmann::ordered_json& json, const std::string& key) const;
  const nlohmann::ordered_json& object() const;
  template <typename Predicate>
  std::optional<JsonNode> find_if(Predicate is_requested) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::ordered_json* json_;
  std::string key_;
};

}  // namespace cutune
