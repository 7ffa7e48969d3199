// Values of the expression language as JSON, for any nlohmann::basic_json.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "core/value.h"

namespace cutune {

template <typename Json>
void to_json(Json& json, const Value& value) {
  std::visit([&](const auto& held) { json = held; }, value.data);
}

template <typename Json>
void from_json(const Json& json, Value& value) {
  if (json.is_boolean()) {
    value.data = json.template get<bool>();
  } else if (json.is_number_integer()) {
    value.data = json.template get<std::int64_t>();
  } else if (json.is_number()) {
    value.data = json.template get<double>();
  } else if (json.is_string()) {
    value.data = json.template get<std::string>();
  } else {
    value.data = json.template get<Value::List>();
  }
}

}  // namespace cutune
