// Makes a native plugin of a C++17 class. Exceptions become the messages of plugin.h.
//
//   struct Mine {
//     static constexpr const char* declaration = R"({"variables": {"n": 1000}})";
//     explicit Mine(const cutune::Values& variables);
//     void configure(const cutune::Values& parameters);
//     void reset(cudaStream_t stream);
//     void enqueue(cudaStream_t stream);
//     std::vector<CutuneOutput> outputs();
//     std::vector<CutuneKernel> kernels();
//   };
//   CUTUNE_PLUGIN(Mine)
#pragma once

#include <cuda_runtime.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "plugin.h"

namespace cutune {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class Values {
 public:
  Values(const CutuneValue* values, size_t count) {
    for (size_t i = 0; i < count; ++i) texts_[values[i].name] = values[i].text;
  }
  const std::string& text(const std::string& name) const {
    const auto found = texts_.find(name);
    if (found == texts_.end()) throw std::runtime_error("the plugin does not declare " + name);
    return found->second;
  }
  long long integer(const std::string& name) const { return std::stoll(text(name)); }
  double number(const std::string& name) const { return std::stod(text(name)); }

 private:
  std::map<std::string, std::string> texts_;
};

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count) {
    void* data = nullptr;
    check(cudaMalloc(&data, bytes()));
    data_.reset(data);
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
  }
  T* data() const { return static_cast<T*>(data_.get()); }
  size_t size() const { return count_; }
  size_t bytes() const { return count_ * sizeof(T); }

 private:
  size_t count_;
  std::unique_ptr<void, cudaError_t (*)(void*)> data_{nullptr, cudaFree};
};

/// A stream of the plugin's own, whose work counts as part of a run between `fork` and `join`.
class SideStream {
 public:
  SideStream() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
  }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream() {
    cudaEventDestroy(event_);
    cudaStreamDestroy(stream_);
  }
  cudaStream_t get() const { return stream_; }
  void fork(cudaStream_t from) const { follow(from, stream_); }
  void join(cudaStream_t into) const { follow(stream_, into); }

 private:
  void follow(cudaStream_t first, cudaStream_t second) const {
    check(cudaEventRecord(event_, first));
    check(cudaStreamWaitEvent(second, event_));
  }

  cudaStream_t stream_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

template <typename T>
CutuneOutput output(const char* name, T* data, size_t count) {
  static_assert(std::is_arithmetic_v<T>, "for other types, fill in a CutuneOutput");
  static const std::string type = (std::is_floating_point_v<T> ? "float"
                                   : std::is_signed_v<T>       ? "int"
                                                               : "uint") +
                                  std::to_string(8 * sizeof(T));
  return {name, data, count, type.c_str(), 0, 0};
}

template <typename Function>
CutuneKernel kernel(Function* function, dim3 grid, dim3 block, size_t shared_bytes = 0) {
  cudaFunction_t handle = nullptr;
  check(cudaGetFuncBySymbol(&handle, reinterpret_cast<const void*>(function)));
  return {handle, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
}

namespace detail {

template <typename Action>
const char* guarded(Action action) {
  static std::string message;
  try {
    action();
    check(cudaGetLastError());
    return nullptr;
  } catch (const std::exception& error) {
    cudaGetLastError();  // Or the next configuration would be blamed for it too.
    message = error.what();
    return message.c_str();
  }
}

template <typename T>
void hand_out(std::vector<T> items, const T** list, size_t* count) {
  static std::vector<T> kept;
  kept = std::move(items);
  *list = kept.data();
  *count = kept.size();
}

template <typename P>
constexpr CutunePlugin plugin_of{
    CUTUNE_ABI_VERSION,
    P::declaration,
    [](const CutuneValue* values, size_t count, void** state) {
      return guarded([&] { *state = new P(Values(values, count)); });
    },
    [](void* state, const CutuneValue* values, size_t count) {
      return guarded([&] { static_cast<P*>(state)->configure(Values(values, count)); });
    },
    [](void* state, cudaStream_t stream) {
      return guarded([&] { static_cast<P*>(state)->reset(stream); });
    },
    [](void* state, cudaStream_t stream) {
      return guarded([&] { static_cast<P*>(state)->enqueue(stream); });
    },
    [](void* state, const CutuneOutput** list, size_t* count) {
      return guarded([&] { hand_out(static_cast<P*>(state)->outputs(), list, count); });
    },
    [](void* state, const CutuneKernel** list, size_t* count) {
      return guarded([&] { hand_out(static_cast<P*>(state)->kernels(), list, count); });
    },
    [](void* state) { delete static_cast<P*>(state); }};

}  // namespace detail
}  // namespace cutune

#define CUTUNE_PLUGIN(Class) \
  const CutunePlugin* cutune_get_plugin() { return &cutune::detail::plugin_of<Class>; }
