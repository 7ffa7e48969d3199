#include "device/api/host_fill.h"

#include <algorithm>
#include <fstream>
#include <future>
#include <vector>

#include "core/data_file.h"
#include "core/encoding.h"
#include "space/expr/expression.h"
#include "support/error.h"
#include "support/process.h"

namespace cutune {
namespace {

constexpr std::size_t numbers_at_a_time = 1 << 14;

/// `i` indexes scalars, not elements: it takes four values per float4.
void evaluate(const Expression& expression, const Buffer& buffer, const Scope& scope,
              std::int64_t first, std::span<char> into) {
  const std::size_t fields = buffer.fields.size();
  const std::size_t step = std::max<std::size_t>(numbers_at_a_time / fields, 1);
  const auto floating = static_cast<std::size_t>(std::ranges::count_if(
      buffer.fields, [](const Field& field) { return is_floating(field.scalar); }));
  std::vector<double> numbers;
  std::vector<std::int64_t> integers;
  const std::size_t elements = into.size() / buffer.element_size;
  for (std::size_t done = 0; done < elements; done += step) {
    const std::size_t count = std::min(step, elements - done);
    const auto i = static_cast<std::int64_t>((first + done) * fields);
    numbers.resize(floating > 0 ? count * fields : 0);
    integers.resize(floating < fields ? count * fields : 0);
    if (!numbers.empty()) expression.tabulate(scope, i, numbers);
    if (!integers.empty()) expression.tabulate(scope, i, integers);
    for (std::size_t element = 0, next = 0; element < count; ++element) {
      for (const Field& field : buffer.fields) {
        char* place = &into[(done + element) * buffer.element_size + field.offset];
        if (is_floating(field.scalar)) {
          store_number(numbers[next++], field.scalar, place);
        } else {
          store_integer(integers[next++], field.scalar, place);
        }
      }
    }
  }
}

void evaluate_on_all_cores(const Fill& fill, const Buffer& buffer, const Scope& scope,
                           std::int64_t first, std::span<char> into) {
  const Expression expression(fill.text, fill.origin);
  const std::size_t elements = into.size() / buffer.element_size;
  const std::size_t share =
      std::max(elements / os::get_available_cpu_count() + 1, numbers_at_a_time);
  std::vector<std::future<void>> parts;
  for (std::size_t start = 0; start < elements; start += share) {
    const auto part = into.subspan(start * buffer.element_size,
                                   std::min(share, elements - start) * buffer.element_size);
    parts.push_back(std::async(std::launch::async, [&, start, part] {
      std::ranges::fill(part, 0);
      evaluate(expression, buffer, scope, first + static_cast<std::int64_t>(start), part);
    }));
  }
  for (auto& part : parts) part.get();
}

}  // namespace

bool is_made_on_host(const Fill& fill) {
  return fill.kind == Fill::Kind::expression || fill.kind == Fill::Kind::file ||
         fill.kind == Fill::Kind::bytes;
}

void make_on_host(const Fill& fill, const Buffer& buffer, const Scope& scope, std::int64_t first,
                  std::span<char> into) {
  const std::int64_t start = first * static_cast<std::int64_t>(buffer.element_size);
  if (fill.kind == Fill::Kind::expression) {
    evaluate_on_all_cores(fill, buffer, scope, first, into);
  } else if (fill.kind == Fill::Kind::bytes) {
    fill.text.copy(into.data(), into.size(), start);
  } else {
    std::ifstream file(fill.text, std::ios::binary);
    file.seekg(inspect_data_file(fill.text).offset + start);
    if (!file.read(into.data(), std::ssize(into))) {
      throw InputError("{}: {} ends before the buffer does", fill.origin, fill.text);
    }
  }
}

}  // namespace cutune
