#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "space/solver/space.h"

namespace cutune::test {

inline Parameter parameter(std::string name, std::string values) {
  const Value list = Expression(std::move(values), "values").evaluate({});
  return {std::move(name), std::get<Value::List>(list.data)};
}

inline Space make_space(std::vector<Parameter> parameters, const std::vector<std::string>& texts,
                        Scope constants = {}) {
  std::vector<Expression> constraints;
  constraints.reserve(texts.size());
  for (const std::string& text : texts) constraints.emplace_back(text, "constraints");
  return {std::move(parameters), std::move(constraints), std::move(constants)};
}

/// One parameter for each of `letters`, all with the same values.
inline Space uniform_space(std::string_view letters, const std::string& values,
                           const std::vector<std::string>& constraints) {
  std::vector<Parameter> parameters;
  for (const char letter : letters) parameters.push_back(parameter({letter}, values));
  return make_space(std::move(parameters), constraints);
}

inline bool meets(const Space& space, const Point& point,
                  const std::vector<std::string>& constraints) {
  return std::ranges::all_of(constraints, [&](const std::string& text) {
    return Expression(text, "check").holds(space.values_at(point));
  });
}

}  // namespace cutune::test
