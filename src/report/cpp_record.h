// A job's variables or parameters as a C++ struct.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "report/cpp_text.h"

namespace cutune {

/// A struct with a member for each name, wide enough for all of its values.
class CppRecord {
 public:
  struct Member {
    std::string name;
    std::string identifier;
    CppType type;
  };

  CppRecord(const std::vector<std::string>& names, const std::vector<const Scope*>& all_values) {
    std::set<std::string> taken;
    for (const std::string& name : names) {
      CppType type = CppType::boolean;
      for (const Scope* values : all_values) type = std::max(type, get_cpp_type(values->at(name)));
      members_.push_back({name, make_unique_identifier(name, taken), type});
    }
  }

  const std::vector<Member>& get_members() const { return members_; }

  std::string declarations() const {
    std::string text;
    for (const Member& member : members_)
      text += fmt::format("  {} {};\n", get_name(member.type), member.identifier);
    return text;
  }

  std::string initializer(const Scope& values) const {
    std::vector<std::string> literals;
    literals.reserve(members_.size());
    for (const Member& member : members_)
      literals.push_back(format_literal(values.at(member.name), member.type));
    return fmt::format("{{{}}}", fmt::join(literals, ", "));
  }

  void add_identifiers_to(std::set<std::string>& identifiers) const {
    for (const Member& member : members_) identifiers.insert(member.identifier);
  }

  std::string distance() const {
    std::string text = "1.0";
    for (const Member& member : members_)
      text += fmt::format(" * factor(a.{0}, b.{0})", member.identifier);
    return text;
  }

 private:
  std::vector<Member> members_;
};

}  // namespace cutune
