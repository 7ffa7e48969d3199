// Parses a results file as a stream, without holding it in memory.
#pragma once

#include <span>
#include <string>

#include "core/value.h"
#include "formats/results_file.h"

namespace cutune {

/// The keys that lead to a value. An element of an array has the key "[]".
using JsonPath = std::span<const std::string>;

class JsonListener {
 public:
  virtual ~JsonListener() = default;

  /// Whether the array at `path` should arrive as one value, and not element by element.
  virtual bool needs_subtree(JsonPath path) const = 0;
  /// `null` arrives as NaN.
  virtual void on_value(JsonPath path, Value value) = 0;
  virtual void on_object_end(JsonPath path) = 0;

  /// Based on the text parsed so far.
  virtual bool is_report() const = 0;
  virtual bool may_end_early() const { return false; }
};

/// Throws InputError, whose message does not name the file.
void stream_json(ResultsFile& file, JsonListener& listener);

}  // namespace cutune
