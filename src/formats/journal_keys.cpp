// Each type is decomposed by a structured binding, so that a new field fails to compile here.
#include "formats/journal_keys.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "core/value_json.h"
#include "support/hash.h"

namespace cutune::formats {
namespace {

using Json = nlohmann::json;

constexpr std::size_t hash_digit_count = 32;

static_assert(std::to_underlying(Scalar::f64) == 12 && std::to_underlying(Comparison::none) == 2 &&
                  std::to_underlying(Fill::Kind::initializer) == 6 &&
                  std::to_underlying(TextureSampling::Address::border) == 3 &&
                  std::to_underlying(CacheMode::warm) == 1,
              "enumerators are hashed by their values, so add new ones at the end");

template <typename Elements, typename Describe>
Json describe_each(const Elements& elements, const Describe& describe) {
  Json array = Json::array();
  for (const auto& element : elements) array.push_back(describe(element));
  return array;
}

Json describe_argument(const Argument& argument) {
  const auto& [bytes, slots] = argument;
  return {{"bytes", bytes}, {"slots", describe_each(slots, [](const BufferSlot& slot) {
                               const auto& [offset, buffer] = slot;
                               return Json{{"offset", offset}, {"buffer", buffer}};
                             })}};
}

Json describe_launch(const Launch& launch) {
  const auto& [code_hash, shape, arguments, counts, parameters] = launch;
  const auto& [block, grid, cluster, shared_bytes, carveout] = shape;
  return {{"code_hash", code_hash},
          {"shape",
           {{"block", block},
            {"grid", grid},
            {"cluster", cluster},
            {"shared_bytes", shared_bytes},
            {"carveout", carveout}}},
          {"arguments", describe_each(arguments, describe_argument)},
          {"counts", counts},
          {"parameters", parameters}};
}

Json describe_fill(const Fill& fill, bool is_captured) {
  const auto& [kind, numbers, text, origin] = fill;
  // A capture's files are already named by their contents.
  const bool is_data_file = kind == Fill::Kind::file && !is_captured;
  return {{"kind", kind},
          {"numbers", numbers},
          {"text", is_data_file ? os::sha256_of_file(text) : text},
          {"origin", is_captured ? origin : ""}};
}

Json describe_field(const Field& field) {
  const auto& [name, offset, scalar] = field;
  return {{"name", name}, {"offset", offset}, {"scalar", scalar}};
}

Json describe_texture(const Texture& texture) {
  const auto& [size, sampling] = texture;
  const auto& [linear_filter, normalized_coordinates, normalized_values, address] = sampling;
  return {{"size", size},
          {"sampling",
           {{"linear_filter", linear_filter},
            {"normalized_coordinates", normalized_coordinates},
            {"normalized_values", normalized_values},
            {"address", address}}}};
}

Json describe_tolerance(const Tolerance& tolerance) {
  const auto& [relative, absolute] = tolerance;
  return {{"relative", relative}, {"absolute", absolute}};
}

Json describe_buffer(const Buffer& buffer) {
  const auto& [name, element_size, fields, count, is_const, is_symbol, texture, fill, expected,
               comparison, tolerance, captured_at, holds_pointers] = buffer;
  return {{"name", name},
          {"element_size", element_size},
          {"fields", describe_each(fields, describe_field)},
          {"count", count},
          {"is_const", is_const},
          {"is_symbol", is_symbol},
          {"texture", texture ? describe_texture(*texture) : Json()},
          {"fill", describe_fill(fill, buffer.is_captured())},
          {"expected", expected ? describe_fill(*expected, buffer.is_captured()) : Json()},
          {"comparison", comparison},
          {"tolerance", tolerance ? describe_tolerance(*tolerance) : Json()},
          {"captured_at", captured_at},
          {"holds_pointers", holds_pointers}};
}

/// A plugin is identified by the source hash, not by its path.
Json describe_problem(const Problem& problem) {
  const auto& [buffers, scope, seed, cache, plugin] = problem;
  return {{"buffers", describe_each(buffers, describe_buffer)},
          {"scope", scope},
          {"seed", seed},
          {"cache", cache},
          {"plugin", ""}};
}

/// The other members are constant, but are part of the hashed bytes.
std::string encode_record(const char* key, Json value) {
  Json record{{"call", 0},
              {"device", 0},
              {"problem", nullptr},
              {"kernel", nullptr},
              {"launch", nullptr},
              {"code_hash", ""},
              {"size", {{"launches", 1}, {"rough", false}}},
              {"timeout", 0.0},
              {"microseconds", 0.0}};
  record[key] = std::move(value);
  std::string bytes;
  Json::to_cbor(record, bytes);
  return bytes;
}

}  // namespace

std::string compute_launch_hash(const Launch& launch) {
  return os::sha256(encode_record("launch", describe_launch(launch))).substr(0, hash_digit_count);
}

std::string compute_context_hash(const MeasurementContext& context) {
  const auto& [source_hash, reference_launch, problem, device, settings] = context;
  const std::string text =
      fmt::format("{} {} {} {} {} {} {} ", source_hash,
                  reference_launch ? compute_launch_hash(*reference_launch) : "", device.name,
                  device.uuid, device.driver, device.driver_cuda, settings);
  return os::sha256(text + encode_record("problem", describe_problem(problem)))
      .substr(0, hash_digit_count);
}

}  // namespace cutune::formats
