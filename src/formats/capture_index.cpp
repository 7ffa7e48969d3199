#include "formats/capture_index.h"

#include <nlohmann/json.hpp>

namespace cutune::capture {
namespace {

using Json = nlohmann::ordered_json;

std::string hexadecimal(const std::string& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

Json make_json(const Region& region) {
  Json json{{"address", region.address},
            {"bytes", region.bytes},
            {"before", region.before},
            {"after", region.after},
            {"pointers", region.pointers}};
  if (!region.variable.empty())
    json[region.is_constant ? "constant_variable" : "device_variable"] = region.variable;
  return json;
}

Json make_json(const Recording& recording) {
  const auto& [launch, code, architecture, shape, resources, arguments, memory, ptx, library] =
      recording;
  Json json{{"launch", launch},
            {"code", code},
            {"architecture", architecture},
            {"cluster", shape.cluster},
            {"dynamic_shared_bytes", shape.shared_bytes},
            {"carveout", shape.carveout},
            {"registers", resources.registers},
            {"static_shared_bytes", resources.static_shared_bytes},
            {"stack_bytes", resources.stack_bytes},
            {"max_threads", resources.max_threads},
            {"required_cluster", resources.required_cluster},
            {"arguments", Json::array()},
            {"memory", Json::array()}};
  for (const std::string& bytes : arguments) json["arguments"].push_back(hexadecimal(bytes));
  for (const Region& region : memory) json["memory"].push_back(make_json(region));
  if (!ptx.empty()) json["ptx"] = ptx;
  if (!library.empty()) json["library"] = library;
  return json;
}

Json make_launch_json(const DistinctLaunch& launch) {
  Json json{{"count", launch.count},
            {"block", launch.shape.block},
            {"grid", launch.shape.grid},
            {"cluster", launch.shape.cluster},
            {"dynamic_shared_bytes", launch.shape.shared_bytes}};
  for (const std::string& bytes : launch.arguments) json["arguments"].push_back(hexadecimal(bytes));
  for (const std::string& mask : launch.varying_bytes)
    json["varying_bytes"].push_back(hexadecimal(mask));
  return json;
}

}  // namespace

std::string serialize_index(const Capture& capture) {
  Json index{
      {"format_version", format_version}, {"data", capture.data}, {"kernels", Json::array()}};
  for (const Kernel& kernel : capture.kernels) {
    Json json{{"symbol", kernel.symbol},
              {"launches", kernel.launches},
              {"gpu_ns", kernel.gpu_ns},
              {"block", kernel.block},
              {"grid", kernel.grid}};
    if (kernel.recording) {
      json["recording"] = make_json(*kernel.recording);
    } else {
      json["reason"] = kernel.reason;
    }
    for (const DistinctLaunch& launch : kernel.distinct_launches)
      json["distinct_launches"].push_back(make_launch_json(launch));
    if (kernel.lists_every_launch) json["lists_every_launch"] = true;
    index["kernels"].push_back(std::move(json));
  }
  return index.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string without_namespaces(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    text += letter;
    if (text.ends_with("::")) text.erase(text.find_last_of("<>(){},*& ") + 1);
  }
  return text;
}

/// CBOR, as a path need not be UTF-8; as numbers, as an environment variable cannot hold every
/// byte.
std::string Settings::encode() const {
  return Json(Json::to_cbor(Json::array({directory, only, skip, launch, max_bytes, timeout})))
      .dump();
}

Settings Settings::decode(const std::string& text) {
  const Json fields = Json::from_cbor(Json::parse(text).get<std::vector<std::uint8_t>>());
  return {fields.at(0), fields.at(1), fields.at(2), fields.at(3), fields.at(4), fields.at(5)};
}

}  // namespace cutune::capture
