// Decodes types from the probes' output in the PTX.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/driver/probes.h"
#include "compiler/scan/snapshot.h"
#include "core/type.h"

namespace cutune::compile {

class TypeLayoutDecoder {
 public:
  /// `field_names` are the names that the probes tested; empty if fields were not probed.
  TypeLayoutDecoder(const std::vector<std::string>& mangled, const Names& field_names);

  /// Without member names.
  std::vector<Member> parameters() const { return list_types("cutune_parameters"); }
  std::vector<Member> symbols() const { return list_types("cutune_symbols"); }

  /// Whether there is a struct whose fields only a further probe can list.
  bool has_unknown_records() const;

 private:
  struct Level {
    Shape shape = Shape::plain;
    bool is_const = false;
    std::size_t size = 0;
    std::size_t alignment = 1;
    std::size_t offset = 0;
    std::string name;
  };
  /// A declared type, then its pointee or element type, and so on.
  using Levels = std::map<std::size_t, Level>;
  using Items = std::map<std::size_t, Levels>;
  /// The records being described, outermost first.
  using Path = std::vector<std::string>;

  const Items& get_items(const std::string& owner) const;
  std::vector<Member> list_types(const std::string& owner) const;
  Type get_type(const Levels& levels, std::size_t depth, const Path& path) const;
  std::vector<Member> list_fields(const Level& record, Path path) const;

  std::map<std::string, Items> items_by_owner_;
  std::vector<std::string> field_names_;
};

}  // namespace cutune::compile
