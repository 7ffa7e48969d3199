#include "report/json_writer.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace cutune {

double rounded(double number) {
  return std::abs(number) < 1e11 ? std::round(number * 1e4) / 1e4 : number;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::value(double number) {
  std::isfinite(number) ? token(to_text(Value{number})) : null();
}

void JsonWriter::value(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    token("\"");
    text_.append(text).push_back('"');
  } else {
    token(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
}

void JsonWriter::value(const Value& content) {
  std::visit([this](const auto& held) { this->value(held); }, content.data);
}

void JsonWriter::value(const Scope& values) {
  object(
      [&] {
        for (const auto& [name, content] : values) member(name, content);
      },
      Layout::one_line);
}

void JsonWriter::value(const Estimate& ratio) {
  object(
      [&] {
        member("ratio", rounded(ratio.value));
        member("low", rounded(ratio.low));
        member("high", rounded(ratio.high));
      },
      Layout::one_line);
}

void JsonWriter::open(char bracket, Layout layout) {
  token({&bracket, 1});
  ++depth_;
  if (depth_on_line_ > 0 || layout == Layout::one_line) ++depth_on_line_;
  is_first_ = true;
}

void JsonWriter::close(char bracket) {
  --depth_;
  if (depth_on_line_ > 0) {
    --depth_on_line_;
  } else if (!is_first_) {
    new_line();
  }
  text_ += bracket;
  is_first_ = false;
}

void JsonWriter::token(std::string_view text) {
  if (!std::exchange(after_key_, false) && depth_ > 0) {
    if (!is_first_) text_ += ',';
    if (depth_on_line_ == 0) {
      new_line();
    } else if (!is_first_) {
      text_ += ' ';
    }
  }
  is_first_ = false;
  text_ += text;
}

void JsonWriter::new_line() { text_.append(1, '\n').append(2 * depth_, ' '); }

}  // namespace cutune
