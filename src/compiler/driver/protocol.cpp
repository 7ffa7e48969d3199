#include "compiler/driver/protocol.h"

#include <concepts>
#include <cstdint>
#include <cstring>
#include <tuple>

#include "support/error.h"

namespace cutune::compile {
namespace {

template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

// Structured bindings stop compiling when a field is added, so none can be forgotten here.
auto list_fields(Is<Options> auto& options) {
  auto& [architecture, nvcc, nvrtc, ptxas, dirs, system_dirs, first, macros, needs_nvcc] = options;
  return std::tie(architecture, nvcc, nvrtc, ptxas, dirs, system_dirs, first, macros, needs_nvcc);
}

auto list_fields(Is<Request> auto& request) {
  auto& [options, macros, headers, body, files, directory, symbols, types_only, ptx] = request;
  return std::tie(options, macros, headers, body, files, directory, symbols, types_only, ptx);
}

auto list_fields(Is<CompiledKernel> auto& kernel) {
  auto& [cubin, ptx, symbol, hash, compiler, flags, resources, types, symbols, globals, unset,
         unlisted] = kernel;
  return std::tie(cubin, ptx, symbol, hash, compiler, flags, resources, types, symbols, globals,
                  unset, unlisted);
}

auto list_fields(Is<Result> auto& result) {
  auto& [kernel, facts, error, is_repeatable, headers] = result;
  return std::tie(kernel, facts, error, is_repeatable, headers);
}

template <typename Value>
void put(std::string& bytes, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Is<Value, std::string>) {
    put(bytes, value.size());
    bytes += value;
  } else if constexpr (requires { value.size(); }) {
    put(bytes, value.size());
    for (const auto& item : value) put(bytes, item);
  } else if constexpr (requires { value.first; }) {
    put(bytes, value.first);
    put(bytes, value.second);
  } else {
    std::apply([&](const auto&... field) { (put(bytes, field), ...); }, list_fields(value));
  }
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw SystemError("a compiler's message is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <typename Value>
Value take(std::string_view& bytes) {
  Value value{};
  if constexpr (std::is_trivially_copyable_v<Value>) {
    std::memcpy(&value, take_bytes(bytes, sizeof value).data(), sizeof value);
  } else if constexpr (Is<Value, std::string>) {
    value = take_bytes(bytes, take<std::size_t>(bytes));
  } else if constexpr (requires { value.size(); }) {
    for (auto count = take<std::size_t>(bytes); count > 0; --count) {
      auto item = take<std::string>(bytes);
      if constexpr (requires { value.push_back(item); }) {
        value.push_back(std::move(item));
      } else {
        value.emplace(std::move(item), take<std::string>(bytes));
      }
    }
  } else {
    std::apply([&]<typename... Field>(Field&... field) { ((field = take<Field>(bytes)), ...); },
               list_fields(value));
  }
  return value;
}

}  // namespace

std::string encode(const Request& request) {
  std::string bytes;
  put(bytes, request);
  return bytes;
}

std::string encode(const Result& result) {
  std::string bytes;
  put(bytes, result);
  return bytes;
}

template <typename Message>
Message decode(std::string_view bytes) {
  return take<Message>(bytes);
}

template Request decode(std::string_view bytes);
template Result decode(std::string_view bytes);

}  // namespace cutune::compile
