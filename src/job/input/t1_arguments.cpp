#include "job/input/t1_arguments.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/type.h"
#include "job/input/value_parsers.h"

namespace cutune {
namespace {

std::string word_at(const JsonNode& node, std::string_view key) {
  const auto found = node.find_in_any_case(key);
  return found ? lower_case(found->text()) : "";
}

struct T1Type {
  std::string name;
  int repeats = 1;
};

/// OpenCL's long vectors, such as float16, become that many scalars.
T1Type get_type(const JsonNode& argument) {
  const std::string name = word_at(argument, "Type");
  if (name == "custom") return {};
  for (const char* scalar : {"float", "double", "half"}) {
    for (const int lanes : {8, 16}) {
      if (name == fmt::format("{}{}", scalar, lanes)) return {scalar, lanes};
    }
  }
  return {name};
}

FillSpec read_fill(const JsonNode& node, const T1Expressions& expressions) {
  const std::string type = word_at(node, "FillType");
  const auto value = node.find_in_any_case("FillValue");
  FillSpec fill{.kind = Fill::Kind::expression, .origin = node.origin()};
  if (type == "random") {
    fill.kind = Fill::Kind::random;
    if (value && value->is_number() && value->expression().number({}) > 0) {
      fill.expressions = {{"0", value->origin()}, value->expression()};
    }
  } else if (type == "generator") {
    fill.expressions = {expressions.read(node.at("DataSource"))};
  } else if (type == "binaryraw") {
    fill.kind = Fill::Kind::file;
    fill.file = std::filesystem::absolute(node.at("DataSource").path());
  } else if (type == "constant" || type.empty()) {
    fill.expressions = {value ? expressions.read(*value) : Expression("0", node.origin())};
  } else {
    node.at("FillType").reject("cutune fills with Constant, Random, Generator and BinaryRaw");
  }
  return fill;
}

ArgumentSpec read_argument(const JsonNode& node, const T1Expressions& expressions) {
  const auto [type, repeats] = get_type(node);
  ArgumentSpec spec{.origin = node.origin(), .type = type};
  if (const auto name = node.find_in_any_case("Name")) spec.name = name->text();
  const auto size = node.find_in_any_case("Size");
  const std::string memory = word_at(node, "MemoryType");
  if (memory == "scalar" || (!size && memory != "vector")) {
    spec.value = expressions.read(node.at("FillValue"));
    return spec;
  }
  spec.count = expressions.read(node.at("Size"));
  if (repeats > 1)
    spec.count.emplace(fmt::format("({}) * {}", spec.count->text(), repeats), size->origin());
  if (memory != "local") spec.fill = read_fill(node, expressions);
  return spec;
}

/// For CUDA, KTT turns a Local argument into dynamic shared memory and passes nothing.
void add_shared_memory(const JsonNode& node, const ArgumentSpec& spec, LaunchRule& launch) {
  const std::optional<Type> type = builtin_type(spec.type);
  if (!type || !spec.count) node.reject("a Local argument needs a known Type and a Size");
  launch.shared_bytes.emplace(
      fmt::format("({}) + ({}) * {}", launch.shared_bytes ? launch.shared_bytes->text() : "0",
                  spec.count->text(), type->size),
      spec.origin);
}

void read_reference(const JsonNode& node, const T1Expressions& expressions,
                    std::vector<ArgumentSpec>& arguments) {
  const JsonNode target = node.at("TargetName");
  const auto spec = std::ranges::find(arguments, target.text(), &ArgumentSpec::name);
  if (spec == arguments.end())
    target.reject(fmt::format("no argument is named '{}'", target.text()));
  spec->expected = read_fill(node, expressions);
  spec->comparison.reset();
  if (const auto threshold = node.find_in_any_case("ValidationThreshold")) {
    const double amount = threshold->expression().number({});
    const bool relative = word_at(node, "ValidationMethod") == "sidebysiderelativecomparison";
    spec->tolerance = relative ? Tolerance{.relative = amount} : Tolerance{.absolute = amount};
  }
}

bool is_marked_as_output(const JsonNode& node) {
  const auto mark = node.find_in_any_case("Output");
  return mark && mark->expression().holds({});
}

}  // namespace

void T1Expressions::abbreviate(std::string form, std::string meaning) {
  forms_.emplace_back(std::move(form), std::move(meaning));
}

Expression T1Expressions::read(const JsonNode& node) const {
  constexpr std::size_t longest = 1 << 20;
  std::string text = node.expression_text();
  for (const auto& [form, meaning] : forms_) {
    for (std::size_t at = 0; (at = text.find(form, at)) != text.npos; at += meaning.size()) {
      if (text.replace(at, form.size(), meaning).size() > longest)
        node.reject("the expression is too long");
    }
  }
  return {text, node.origin()};
}

std::vector<JsonNode> t1_list(const JsonNode& parent, std::string_view key) {
  const auto node = parent.find_in_any_case(key);
  return node ? node->items() : std::vector<JsonNode>{};
}

void read_t1_arguments(const JsonNode& kernel, const T1Expressions& expressions, Job& job) {
  const std::vector<JsonNode> nodes = t1_list(kernel, "Arguments");
  const std::vector<JsonNode> references = t1_list(kernel, "ReferenceArguments");
  const bool names_results = !references.empty() || std::ranges::any_of(nodes, is_marked_as_output);
  std::vector<ArgumentSpec>& arguments = job.arguments.emplace();
  for (const JsonNode& node : nodes) {
    ArgumentSpec spec = read_argument(node, expressions);
    const std::string memory = word_at(node, "MemoryType");
    if (memory == "local") {
      add_shared_memory(node, spec, job.launch);
      continue;
    }
    const std::string access = word_at(node, "AccessType");
    if (spec.count && names_results && !is_marked_as_output(node) && !access.empty() &&
        access != "readonly") {
      spec.comparison = Comparison::none;
    }
    if (memory == "symbol" || word_at(node, "MemType") == "constant") {
      spec.name = node.at("Name").text();
      job.symbols.push_back(spec);
    }
    if (memory != "symbol") arguments.push_back(std::move(spec));
  }
  for (const JsonNode& node : references) read_reference(node, expressions, arguments);
}

}  // namespace cutune
