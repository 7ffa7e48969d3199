#include "job/input/job_template.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/value_json.h"
#include "job/input/job_file.h"
#include "job/input/source_job.h"

namespace cutune {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

bool is_integer(const Type& type) {
  return type.kind == Type::Kind::scalar && !is_floating(type.scalar) && type.size >= 4;
}

/// Integer arguments and fields are mostly sizes, so they become variables.
void collect_integers(const std::vector<Member>& members, std::vector<std::string>& names) {
  for (const Member& member : members) {
    if (is_integer(member.type) && !member.name.empty() &&
        std::ranges::count(names, member.name) == 0) {
      names.push_back(member.name);
    }
    if (member.type.kind == Type::Kind::record && !builtin_type(member.type.name)) {
      collect_integers(member.type.members, names);
    }
  }
}

Json make_ones(const Type& type) {
  if (type.kind == Type::Kind::scalar) return is_floating(type.scalar) ? Json(1.0) : Json(1);
  Json list = Json::array();
  if (type.kind == Type::Kind::array) {
    for (std::size_t i = 0; i * type.element().size < type.size; ++i)
      list.push_back(make_ones(type.element()));
  } else {
    for (const Member& member : type.members) list.push_back(make_ones(member.type));
  }
  return list;
}

Json make_argument(const Member& member, const Json& variables, const std::string& count) {
  const Type& type = member.type;
  Json argument = Json::object();
  if (!member.name.empty()) argument["name"] = member.name;
  if (type.kind == Type::Kind::pointer) {
    if (type.element().kind == Type::Kind::opaque) argument["type"] = "float";
    argument["count"] = count;
  } else if (type.kind == Type::Kind::record && !builtin_type(type.name)) {
    for (const Member& field : type.members)
      argument["fields"].push_back(make_argument(field, variables, count));
  } else {
    argument["value"] = variables.contains(member.name) ? Json(member.name) : make_ones(type);
  }
  return argument;
}

/// On one line, with a space after each comma and colon.
std::string inline_text(const Json& json) {
  if (!json.is_structured()) return json.dump();
  std::vector<std::string> parts;
  for (const auto& [key, value] : json.items()) {
    parts.push_back((json.is_object() ? Json(key).dump() + ": " : "") + inline_text(value));
  }
  return json.is_object() ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                          : fmt::format("[{}]", fmt::join(parts, ", "));
}

class Writer {
 public:
  void comment(std::string_view text) { text_ += fmt::format("  // {}\n", text); }
  void key(std::string_view name, const Json& value) {
    if (!value.empty()) text_ += fmt::format("  \"{}\": {},\n", name, inline_text(value));
  }
  std::string finish(const std::string& last) { return text_ + last + "}\n"; }

 private:
  std::string text_ = "{\n";
};

Json list_texts(const std::vector<Expression>& expressions) {
  Json texts = Json::array();
  for (const Expression& expression : expressions) texts.push_back(expression.text());
  return texts;
}

void write_compiling(const Job& job, const fs::path& directory, Writer& writer) {
  writer.key("source", fs::proximate(job.source, directory).string());
  writer.key("entry", job.entry->text());
  Json directories = Json::array();
  for (const fs::path& include : job.include_dirs)
    directories.push_back(fs::proximate(include, directory).string());
  writer.key("include_dirs", directories);
  Json flags = Json::array();
  for (const TextTemplate& flag : job.flags) flags.push_back(flag.text());
  writer.key("flags", flags);
}

}  // namespace

std::string generate_job_template(const Instance& instance, const KernelDeclaration* kernel,
                                  const Signature& signature, const CompiledKernel& compiled,
                                  const fs::path& directory) {
  const Job& job = instance.job();
  const int axes = kernel ? kernel->axes : 1;
  std::vector<std::string> integers;
  collect_integers(signature.parameters, integers);
  std::vector<std::string> sizes = infer_size_arguments(axes, integers);
  const bool clear = !sizes.empty();
  for (std::size_t axis = 0; std::ssize(sizes) < axes; ++axis) {
    sizes.push_back(axis < integers.size() ? integers[axis] : std::string("n") + "xyz"[axis]);
  }

  Json variables = Json::object();
  // A kernel with one axis may still work on a matrix, with a block or a warp for each row.
  std::vector<std::string> extents =
      axes == 1 && integers.size() > 1 ? infer_size_arguments(2, integers) : sizes;
  if (extents.empty()) extents = sizes;
  // Small, since a kernel's work may grow with the square of its size.
  const Json default_size =
      extents.size() == 1 ? Json("2**18") : Json(extents.size() == 2 ? 2048 : 128);
  for (const std::string& name : extents) variables[name] = default_size;
  for (const std::string& name : sizes) variables.emplace(name, Json(default_size));
  for (const std::string& name : integers) variables.emplace(name, 1);
  Scope given = instance.variables();
  restore_floats(job, given);
  for (const auto& [name, value] : given) variables[name] = value;
  Json parameters = Json::object();
  for (const auto& [name, values] : instance.space().parameters()) {
    if (job.has_parameter(name)) parameters[name] = values;
  }
  if (kernel && kernel->has_grid_stride && axes == 1 && job.launch.grid.empty())
    parameters.emplace("blocks_per_sm", Json::parse(default_blocks_per_sm));
  // An argument that is tuned takes its value by name too, but is not a variable.
  Json named_values = variables;
  named_values.update(parameters);
  for (const auto& parameter : parameters.items()) variables.erase(parameter.key());

  Writer writer;
  writer.key("format_version", job_format_version);
  write_compiling(job, directory, writer);
  writer.comment("The sizes and values below are guesses. Put in your program's.");
  writer.key("variables", variables);
  writer.comment(
      R"(Macros or template arguments to tune go into "parameters": {"TILE": [1, 2, 4]}.)");
  writer.key("parameters", parameters);
  writer.key("constraints", list_texts(job.constraints));
  writer.comment(
      clear ? "The threads that the problem needs on each axis."
            : "The threads that the problem needs on each axis. Check it: this is a guess.");
  const Json threads = job.launch.threads.empty() ? Json(sizes) : list_texts(job.launch.threads);
  writer.key(job.launch.grid.empty() ? "threads" : "grid",
             job.launch.grid.empty() ? threads : list_texts(job.launch.grid));
  writer.key("block", list_texts(job.launch.block));
  if (job.launch.shared_bytes) {
    writer.key("shared_bytes", job.launch.shared_bytes->text());
  } else if (kernel && kernel->has_dynamic_shared) {
    writer.comment("A guess: four bytes for each thread.");
    writer.key("shared_bytes", "4 * block_x * block_y * block_z");
  }
  Json symbols = Json::array();
  for (const std::string& name : compiled.unset_constants) symbols.push_back({{"name", name}});
  if (!symbols.empty())
    writer.comment(
        R"(The kernel reads these constants. They are random unless given a "value" or a "fill".)");
  for (const std::string& name : compiled.unlisted_variables)
    symbols.push_back({{"name", name}, {"fill", 0}});
  if (!compiled.unlisted_variables.empty())
    writer.comment(
        R"(Check each "fill". With "compare": "none" in its place, a variable is left as it is.)");
  writer.key("symbols", symbols);
  writer.comment(R"(The launch that you have today goes into "baseline": {"block_x": 256}.)");
  writer.comment(R"(Buffers start random. One that the kernel adds to may need "fill": 0.)");

  std::string arguments = "  \"arguments\": [\n";
  const std::string count = fmt::format("{}", fmt::join(extents, " * "));
  for (const Member& parameter : signature.parameters) {
    arguments +=
        fmt::format("    {}{}  // {}\n", inline_text(make_argument(parameter, named_values, count)),
                    &parameter == &signature.parameters.back() ? "" : ",", parameter.type.name);
  }
  return writer.finish(arguments + "  ]\n");
}

}  // namespace cutune
