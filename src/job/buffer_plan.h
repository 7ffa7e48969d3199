// Converts the spec of one buffer into a Buffer, and rejects settings that its type does not allow.
#pragma once

#include <string>
#include <vector>

#include "core/type.h"
#include "job/job.h"

namespace cutune {

/// Returns every numeric field of `type`. Throws InputError, naming `origin`, for any other field.
std::vector<Field> list_fields(const Type& type, const std::string& origin);

/// Returns the type to use if the signature declares `actual` and `spec` may also name a type.
Type reconcile_types(const ArgumentSpec& spec, const Type& actual);

class BufferPlan {
 public:
  /// `default_count` applies if neither `spec`, its texture nor its file specifies a count.
  BufferPlan(ArgumentSpec spec, const Type& element, std::optional<Expression> default_count);

  const ArgumentSpec& spec() const { return spec_; }

  std::int64_t count(const Scope& scope) const;

  /// `constants` are the only names that fills may use. `scope` is the baseline's.
  Buffer describe(const Scope& constants, const Scope& scope) const;

 private:
  Fill make_fill(const FillSpec& spec, std::int64_t count, const Scope& constants) const;
  void check_range(const Fill& fill) const;
  void check_file(const FillSpec& spec, std::int64_t count) const;
  void check_texture() const;

  ArgumentSpec spec_;
  Type element_;
  std::vector<Field> fields_;
};

}  // namespace cutune
