// A streaming JSON writer. A tree of 100,000 trials would take seconds to build.
#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "core/result.h"

namespace cutune {

/// Rounds to four decimals. Further digits are noise, and make a document harder to read.
double rounded(double number);

class JsonWriter {
 public:
  /// `one_line` also applies to nested values.
  enum class Layout { lines, one_line };

  /// `body` writes the members.
  template <std::invocable Body>
  void object(Body body, Layout layout = Layout::lines) {
    open('{', layout);
    body();
    close('}');
  }

  template <typename Items, typename WriteItem>
  void array(const Items& items, WriteItem write_item, Layout layout = Layout::lines) {
    open('[', layout);
    for (const auto& item : items) write_item(item);
    close(']');
  }

  JsonWriter& key(std::string_view name);

  template <typename T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }

  void null() { token("null"); }
  void value(bool truth) { token(truth ? "true" : "false"); }
  void value(std::integral auto whole) { token(std::to_string(whole)); }
  /// Writes null if `number` is not finite.
  void value(double number);
  /// Bytes that are not UTF-8, as a compiler's message or a path may have, are replaced.
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(const std::string& text) { value(std::string_view(text)); }
  void value(const Value& content);
  void value(const Scope& values);
  /// A ratio with its interval.
  void value(const Estimate& ratio);

  template <typename T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : null();
  }

  void value(const std::ranges::range auto& items) {
    array(items, [this](const auto& item) { this->value(item); }, Layout::one_line);
  }

  std::string finish() && { return std::move(text_ += '\n'); }

 private:
  void open(char bracket, Layout layout);
  void close(char bracket);
  void token(std::string_view text);
  void new_line();

  std::string text_;
  std::size_t depth_ = 0;
  std::size_t depth_on_line_ = 0;
  bool is_first_ = true;
  bool after_key_ = false;
};

/// A document that is one object. `body` takes the writer and writes the members.
template <typename Body>
std::string json_document(Body body) {
  JsonWriter json;
  json.object([&] { body(json); });
  return std::move(json).finish();
}

}  // namespace cutune
