#include "device/cuda/native_outputs.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/type.h"
#include "device/cuda/buffer_initializer.h"
#include "support/error.h"

namespace cutune::cuda {
namespace {

// NaN in every floating-point type, and an unlikely integer.
constexpr unsigned char garbage = 0xff;

Buffer make_buffer(const CutuneOutput& output) {
  const std::optional<Type> type =
      output.name && output.type ? builtin_type(output.type) : std::nullopt;
  if (!type) {
    throw InputError("the plugin's output '{}' needs a name and a type such as float or int32",
                     output.name ? output.name : "");
  }
  Buffer buffer{.name = output.name,
                .element_size = type->size,
                .count = static_cast<std::int64_t>(output.count)};
  for (const Member& lane : type->members)
    buffer.fields.push_back({"." + lane.name, lane.offset, lane.type.scalar});
  if (buffer.fields.empty()) buffer.fields.push_back({.scalar = type->scalar});
  if (output.relative > 0 || output.absolute > 0)
    buffer.tolerance = {output.relative, output.absolute};
  return buffer;
}

std::int64_t get_byte_size(const Buffer& buffer) { return compute_bytes(buffer, buffer.count); }

}  // namespace

NativeOutputs::NativeOutputs(Gpu& gpu, std::span<const CutuneOutput> outputs) : gpu_(gpu) {
  for (const CutuneOutput& output : outputs) {
    const Buffer buffer = make_buffer(output);
    outputs_.push_back({buffer, Memory::allocate_with_host_fallback(get_byte_size(buffer))});
  }
}

void NativeOutputs::check_same_layout(std::span<const CutuneOutput> outputs) const {
  const auto alike = [](const CutuneOutput& theirs, const Output& ours) {
    const Buffer buffer = make_buffer(theirs);
    return get_byte_size(buffer) == get_byte_size(ours.buffer) &&
           buffer.fields.front().scalar == ours.buffer.fields.front().scalar;
  };
  if (!std::ranges::equal(outputs, outputs_, alike)) {
    throw LaunchFailure(Status::wrong_output,
                        "its outputs differ from the reference's in number, length or type");
  }
}

void NativeOutputs::poison(std::span<const CutuneOutput> outputs) {
  check_same_layout(outputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Output& output = outputs_[i];
    check(cuMemsetD8Async(output.copy.address(), garbage, get_byte_size(output.buffer),
                          gpu_.stream()));
    gpu_.copy(reinterpret_cast<Address>(outputs[i].data), output.copy.address(),
              get_byte_size(output.buffer));
  }
  check(cuStreamSynchronize(gpu_.stream()));
}

void NativeOutputs::fetch(std::span<const CutuneOutput> outputs) {
  check_same_layout(outputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    gpu_.copy(outputs_[i].copy.address(), reinterpret_cast<Address>(outputs[i].data),
              get_byte_size(outputs_[i].buffer));
  }
}

Word NativeOutputs::compute_checksum(const Output& output) {
  const auto bytes = static_cast<Word>(get_byte_size(output.buffer));
  gpu_.run(Checksum{output.copy.address(), bytes, gpu_.clear_results(1)}, bytes / 16);
  return gpu_.read_results(1).front();
}

void NativeOutputs::note_before(std::span<const CutuneOutput> outputs) {
  fetch(outputs);
  for (Output& output : outputs_) {
    output.before = sample_values(gpu_, output.buffer, output.copy.address(), output.buffer.count);
    output.checksum_before = compute_checksum(output);
  }
}

ReferenceOutput NativeOutputs::store_expected_outputs(std::span<const CutuneOutput> outputs) {
  fetch(outputs);
  ReferenceOutput summary;
  std::vector<double> written;
  for (Output& output : outputs_) {
    ExpectedOutput& expected = output.expected.emplace(gpu_, output.buffer, output.copy.address(),
                                                       output.buffer.count, output.before);
    expected.widen_for_sum(1, IntegerInputOutput::inexact);
    summary.changed_a_buffer |= compute_checksum(output) != output.checksum_before;
    summary.reach.push_back(expected.reach());
    std::ranges::copy(expected.written_values(), std::back_inserter(written));
    expected.keep(std::exchange(output.copy,
                                Memory::allocate_with_host_fallback(get_byte_size(output.buffer))));
  }
  summary.only_nans = none_is_finite(written);
  return summary;
}

void NativeOutputs::compare(std::span<const CutuneOutput> outputs) {
  fetch(outputs);
  for (const Output& output : outputs_) {
    if (const auto difference =
            output.expected->difference(output.copy.address(), output.buffer.count)) {
      throw LaunchFailure(Status::wrong_output, *difference);
    }
  }
}

}  // namespace cutune::cuda
