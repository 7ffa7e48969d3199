#include "job/input/job_file.h"

#include <fmt/core.h>

#include "job/input/plugin_declaration.h"
#include "job/input/value_parsers.h"

namespace cutune {
namespace {

std::vector<Named<JsonNode>> read_names(const JsonNode& parent, std::string_view key) {
  const auto node = parent.find(key);
  auto members = node ? node->members() : std::vector<Named<JsonNode>>{};
  for (const auto& [name, value] : members) check_identifier(name, node->origin());
  return members;
}

std::vector<JsonNode> read_items(const JsonNode& parent, std::string_view key) {
  const auto node = parent.find(key);
  return node ? node->items() : std::vector<JsonNode>{};
}

std::optional<Expression> read_expression(const JsonNode& parent, std::string_view key) {
  const auto node = parent.find(key);
  return node ? std::optional(node->expression()) : std::nullopt;
}

std::vector<Expression> read_axes(const JsonNode& parent, std::string_view key) {
  const auto node = parent.find(key);
  return node ? parse_axes(node->expression_text(), node->origin()) : std::vector<Expression>{};
}

std::vector<Named<Choice>> read_choices(const JsonNode& parent, std::string_view key) {
  std::vector<Named<Choice>> choices;
  for (const auto& [name, node] : read_names(parent, key)) choices.push_back({name, node.choice()});
  return choices;
}

Tolerance read_tolerance(const JsonNode& node) {
  const auto amount = [](const JsonNode& given) {
    const double number = given.expression().number({});
    if (!(number >= 0)) given.reject("a tolerance cannot be negative");
    return number;
  };
  node.reject_unknown_keys({"relative", "absolute"});
  Tolerance tolerance;
  if (const auto relative = node.find("relative")) tolerance.relative = amount(*relative);
  if (const auto absolute = node.find("absolute")) tolerance.absolute = amount(*absolute);
  return tolerance;
}

TextureSpec read_texture(const JsonNode& node) {
  node.reject_unknown_keys(
      {"size", "filter", "address", "normalized_coordinates", "normalized_values"});
  TextureSpec texture{.size = read_axes(node, "size")};
  TextureSampling& sampling = texture.sampling;
  if (const auto filter = node.find("filter"))
    sampling.linear_filter = filter->find_keyword({"point", "linear"}) == 1;
  if (const auto address = node.find("address")) {
    sampling.address = static_cast<TextureSampling::Address>(
        address->find_keyword({"wrap", "clamp", "mirror", "border"}));
  }
  if (const auto flag = node.find("normalized_coordinates"))
    sampling.normalized_coordinates = flag->get_bool();
  if (const auto flag = node.find("normalized_values"))
    sampling.normalized_values = flag->get_bool();
  return texture;
}

/// An object is shorthand for "fields" that are all plain values.
void read_value(const JsonNode& node, ArgumentSpec& spec) {
  if (!node.is_object()) {
    spec.value = node.expression();
    return;
  }
  for (const auto& [name, field] : node.members()) {
    read_value(field, spec.fields.emplace_back(ArgumentSpec{name, field.origin()}));
  }
}

ArgumentSpec read_argument(const JsonNode& node, const std::filesystem::path& directory) {
  node.reject_unknown_keys({"name", "type", "value", "fields", "count", "fill", "expected",
                            "compare", "tolerance", "texture"});
  ArgumentSpec spec{.origin = node.origin(), .count = read_expression(node, "count")};
  if (const auto name = node.find("name")) {
    spec.name = name->text();
    spec.origin += " (" + spec.name + ")";
  }
  if (const auto type = node.find("type")) spec.type = type->text();
  if (const auto value = node.find("value")) read_value(*value, spec);
  for (const JsonNode& field : read_items(node, "fields"))
    spec.fields.push_back(read_argument(field, directory));
  if (spec.value && !spec.fields.empty()) node.reject(R"(give "value" or "fields", not both)");
  if (const auto fill = node.find("fill"))
    spec.fill = make_fill(fill->expression_text(), directory, fill->origin());
  if (const auto expected = node.find("expected")) {
    spec.expected = make_fill(expected->expression_text(), directory, expected->origin());
  }
  if (const auto compare = node.find("compare")) {
    spec.comparison = static_cast<Comparison>(compare->find_keyword(comparison_words()));
  }
  if (spec.expected && spec.comparison == Comparison::none)
    node.reject(R"(it is "expected" but not compared)");
  if (const auto tolerance = node.find("tolerance")) spec.tolerance = read_tolerance(*tolerance);
  if (const auto texture = node.find("texture")) spec.texture = read_texture(*texture);
  return spec;
}

LaunchRule read_launch(const JsonNode& node) {
  LaunchRule rule{.threads = read_axes(node, "threads"),
                  .grid = read_axes(node, "grid"),
                  .block = read_axes(node, "block"),
                  .shared_bytes = read_expression(node, "shared_bytes")};
  if (!rule.threads.empty() && !rule.grid.empty())
    node.reject(R"(give "threads" or "grid", not both)");
  return rule;
}

ReferenceSpec read_reference(const JsonNode& node) {
  node.reject_unknown_keys(
      {"entry", "source", "parameters", "threads", "grid", "block", "shared_bytes"});
  ReferenceSpec reference{.parameters = read_choices(node, "parameters"),
                          .launch = read_launch(node)};
  if (const auto entry = node.find("entry"))
    reference.entry.emplace(entry->text(), entry->origin());
  if (const auto source = node.find("source")) reference.source = source->path();
  return reference;
}

void read_compiling(const JsonNode& root, Job& job) {
  if (const auto source = root.find("source")) job.source = source->path();
  if (const auto entry = root.find("entry")) job.entry.emplace(entry->text(), entry->origin());
  for (const JsonNode& directory : read_items(root, "include_dirs"))
    job.include_dirs.push_back(directory.path());
  for (const JsonNode& flag : read_items(root, "flags"))
    job.flags.emplace_back(flag.text(), flag.origin());
  for (const auto& [name, value] : read_names(root, "defines")) {
    job.flags.push_back(TextTemplate::literal("-D"));
    job.flags.emplace_back(
        fmt::format("{}={}", name, value.is_number() ? value.expression_text() : value.text()),
        value.origin());
  }
  for (const auto& [name, value] : read_names(root, "macros"))
    job.macros.push_back({name, value.expression()});
}

void read_space(const JsonNode& root, Job& job) {
  for (const auto& [name, value] : read_names(root, "variables")) {
    set_named(job.variables, {name, parse_variable(value.expression_text(), value.origin())});
  }
  for (const auto& [name, values] : read_names(root, "parameters")) {
    set_named(job.parameters, {name, values.choices()});
  }
  for (const JsonNode& constraint : read_items(root, "constraints"))
    job.constraints.push_back(constraint.expression());
  for (Named<Choice>& choice : read_choices(root, "baseline"))
    set_named(job.baseline, std::move(choice));
}

/// The keys that a job with no source of its own can have. Each adds to `job` or replaces the
/// corresponding setting.
const std::vector<std::string> common_keys{
    "$schema", "format_version", "description", "variables", "parameters", "constraints",
    "threads", "baseline",       "reference",   "bytes",     "flops",      "max_launch_ms"};

std::vector<std::string> common_keys_and(std::vector<std::string> keys) {
  keys.insert(keys.begin(), common_keys.begin(), common_keys.end());
  return keys;
}

void read_common(const JsonNode& root, Job& job) {
  // Only `list` shows the description, but a job that `list` would reject is rejected here too.
  if (const auto description = root.find("description")) description->text();
  job.file = root.file();

  read_space(root, job);
  if (job.native.empty() || root.find("threads")) job.launch = read_launch(root);
  if (const auto reference = root.find("reference")) {
    if (!job.native.empty()) reference->reject_unknown_keys({"parameters"});
    job.reference = read_reference(*reference);
  }
  if (const auto bytes = root.find("bytes")) job.bytes = bytes->expression();
  if (const auto flops = root.find("flops")) job.flops = flops->expression();
  if (const auto limit = root.find("max_launch_ms")) job.max_launch_ms = limit->expression();
}

}  // namespace

void check_format_version(const JsonNode& root) {
  const auto version = root.find("format_version");
  if (version && version->expression().integer({}) != job_format_version) {
    version->reject(fmt::format("this cutune reads version {}", job_format_version));
  }
}

Job job_from_library(const std::filesystem::path& library) {
  const JsonNode declaration = JsonNode::parse(read_declaration(library), library, job_file_bounds);
  check_format_version(declaration);
  declaration.reject_unknown_keys(common_keys);
  Job job{.native = library};
  read_common(declaration, job);
  return job;
}

Job job_from_json(const JsonNode& root) {
  check_format_version(root);
  if (root.find("sweep")) root.reject("this is a sweep file, which only `tune` runs");
  if (const auto library = root.find("native")) {
    root.reject_unknown_keys(common_keys_and({"native"}));
    Job job = job_from_library(library->path());
    read_common(root, job);
    return job;
  }
  root.reject_unknown_keys(
      common_keys_and({"native", "source", "entry", "include_dirs", "defines", "flags", "macros",
                       "grid", "block", "shared_bytes", "arguments", "symbols"}));
  Job job;
  read_common(root, job);
  read_compiling(root, job);
  const std::filesystem::path directory = job.file.parent_path();
  if (root.find("arguments")) job.arguments.emplace();
  for (const JsonNode& node : read_items(root, "arguments"))
    job.arguments->push_back(read_argument(node, directory));
  for (const JsonNode& node : read_items(root, "symbols")) {
    job.symbols.push_back(read_argument(node, directory));
    job.symbols.back().name = node.at("name").text();
  }
  return job;
}

}  // namespace cutune
