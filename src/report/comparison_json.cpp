#include "core/rates.h"
#include "formats/imported_results.h"
#include "report/comparison.h"
#include "report/json_writer.h"

namespace cutune {
namespace {

constexpr auto one_line = JsonWriter::Layout::one_line;

void write_identity(JsonWriter& json, const Match& match) {
  json.member("kernel", match.kernel);
  json.member("variables", match.variables);
}

void write_best(JsonWriter& json, const Trial& best, const Result& result) {
  json.member("parameters", best.parameters);
  if (!is_imported(result)) json.member("block", best.shape.block);
  json.key("time_us").object([&] {
    json.member("median", rounded(median_us(best)));
    json.member("low", rounded(best.timing->microseconds.low));
    json.member("high", rounded(best.timing->microseconds.high));
  });
  if (const auto rate = compute_bandwidth(best, result.device))
    json.member("share_of_peak_bandwidth", rounded(rate->fraction_of_peak));
  if (const auto rate = compute_arithmetic_rate(best, result.device))
    json.member("share_of_peak_flops", rounded(rate->fraction_of_peak));
}

void write_side(JsonWriter& json, const ComparedResult& side) {
  json.member("input", side.input);
  json.key("best");
  side.best ? json.object([&] { write_best(json, *side.best, *side.result); }) : json.null();
  json.member("relative_time", side.ratio);
}

void write_compromise(JsonWriter& json, const MinimaxConfiguration& compromise) {
  json.object([&] {
    json.member("parameters", compromise.trial->parameters);
    json.member("slowdown", rounded(compromise.worst_slowdown));
    if (!compromise.unverified_inputs.empty())
      json.member("unverified_on", compromise.unverified_inputs);
  });
}

void write_match(JsonWriter& json, const Match& match) {
  write_identity(json, match);
  json.key("results").array(match.sides, [&](const ComparedResult& side) {
    json.object([&] { write_side(json, side); }, one_line);
  });
  json.key("best_worst_case");
  match.compromise ? write_compromise(json, *match.compromise) : json.null();
  if (match.unverified_compromise)
    write_compromise(json.key("unverified_worst_case"), *match.unverified_compromise);
}

void write_transfer(JsonWriter& json, const CrossDeviceSlowdown& transfer) {
  json.member("from", transfer.from);
  json.member("to", transfer.to);
  if (const auto& slowdown = transfer.slowdown) {
    json.member("slowdown", rounded(slowdown->value));
    json.member("low", rounded(slowdown->low));
    json.member("high", rounded(slowdown->high));
  } else {
    json.key("slowdown").null();
    json.member("reason", transfer.reason);
  }
}

void write_gate(JsonWriter& json, const RegressionReport& gate) {
  json.member("verdict", get_name(gate.verdict));
  json.member("max_slowdown", gate.max_slowdown);
  json.key("checks").array(gate.checks, [&](const RegressionCheck& check) {
    json.object([&] {
      if (check.match) write_identity(json, *check.match);
      json.member("verdict", get_name(check.verdict));
      json.member("relative_time", check.ratio);
      json.member("message", check.message);
    });
  });
}

}  // namespace

std::string comparison_json(const ReportComparison& comparison,
                            const std::optional<RegressionReport>& gate) {
  std::vector<std::pair<const Match*, const CrossDeviceSlowdown*>> transfers;
  for (const Match& match : comparison.matches) {
    for (const CrossDeviceSlowdown& transfer : match.transfers)
      transfers.emplace_back(&match, &transfer);
  }
  return json_document([&](JsonWriter& json) {
    if (gate) json.key("gate").object([&] { write_gate(json, *gate); });
    json.key("inputs").array(comparison.inputs, [&](const ComparedInput& input) {
      json.value(Scope{{"file", {input.path}}, {"gpu", {input.gpu}}});
    });
    json.key("comparisons").array(comparison.matches, [&](const Match& match) {
      json.object([&] { write_match(json, match); });
    });
    json.key("transfer").array(transfers, [&](const auto& entry) {
      json.object(
          [&] {
            write_transfer(json, *entry.second);
            write_identity(json, *entry.first);
          },
          one_line);
    });
  });
}

}  // namespace cutune
