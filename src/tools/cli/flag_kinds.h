// The kinds of value that flags take. A kind's name also tells the shells how to complete it: see
// manual/synopsis.h.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "space/expr/expression.h"
#include "support/error.h"

namespace cutune::cli {

/// Returns nullopt unless `text` is a positive number followed by one of `units`.
inline std::optional<double> parse_quantity(const std::string& text,
                                            const std::map<std::string, double>& units) {
  char* rest = nullptr;
  const double amount = std::strtod(text.c_str(), &rest);
  const auto unit = units.find(CLI::detail::trim_copy(rest));
  if (unit == units.end() || !(amount > 0) || !std::isfinite(amount)) return std::nullopt;
  return amount * unit->second;
}

inline std::int64_t parse_bytes(const std::string& text, const std::string& flag) {
  const auto bytes = parse_quantity(CLI::detail::to_lower(text), {{"kb", 1e3},
                                                                  {"mb", 1e6},
                                                                  {"gb", 1e9},
                                                                  {"tb", 1e12},
                                                                  {"kib", 0x1p10},
                                                                  {"mib", 0x1p20},
                                                                  {"gib", 0x1p30}});
  if (!bytes) throw InputError("{} takes a size such as 500MB or 20GB, not '{}'", flag, text);
  return static_cast<std::int64_t>(std::min(*bytes, 0x1p60));
}

inline double parse_duration(const std::string& text, const std::string& flag) {
  static const std::map<std::string, double> units{{"us", 1e-6}, {"ms", 1e-3}, {"", 1},    {"s", 1},
                                                   {"m", 60},    {"min", 60},  {"h", 3600}};
  const auto seconds = parse_quantity(text, units);
  if (!seconds) throw InputError("{} takes a time such as 500ms, 2s or 10m, not '{}'", flag, text);
  return *seconds;
}

template <typename Store>
void add_time(CLI::App& app, const std::string& flag, Store store, const std::string& help) {
  app.add_option_function<std::string>(
         flag, [=](const std::string& text) { store(parse_duration(text, flag)); }, help)
      ->type_name("TIME");
}

/// As in a job file, the count may be an expression, such as 1e3.
template <typename Store>
void add_count(CLI::App& app, const std::string& flag, std::int64_t least, Store store,
               const std::string& help) {
  const auto read = [=](const std::string& text) {
    const std::int64_t count = Expression(text, flag).integer({});
    if (count < least) throw InputError("{} must be at least {}, not {}", flag, least, count);
    store(count);
  };
  app.add_option_function<std::string>(flag, read, help)->type_name("N");
}

inline int small(std::int64_t count) {
  return static_cast<int>(std::min<std::int64_t>(count, 1 << 16));
}

inline void add_text(CLI::App& app, const std::string& flag, std::string& into, const char* kind,
                     const char* help) {
  app.add_option(flag, into, help)->type_name(kind);
}

/// One value for each use of the flag, taken verbatim: CLI11 would split a list in brackets.
inline void add_repeated(CLI::App& app, const std::string& flag, std::vector<std::string>& into,
                         const char* kind, const char* help) {
  app.add_option(flag)
      ->description(help)
      ->each([&into](const std::string& text) { into.push_back(text); })
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name(kind);
}

}  // namespace cutune::cli
