#include "job/job.h"

#include <algorithm>

#include "support/error.h"

namespace cutune {
namespace {

void add_file(const std::optional<FillSpec>& fill, std::vector<std::filesystem::path>& files) {
  if (fill && fill->kind == Fill::Kind::file) files.push_back(fill->file);
}

void add_files(const std::vector<ArgumentSpec>& specs, std::vector<std::filesystem::path>& files) {
  for (const ArgumentSpec& spec : specs) {
    add_file(spec.fill, files);
    add_file(spec.expected, files);
    add_files(spec.fields, files);
  }
}

}  // namespace

Choice Choice::expression_or_text(const std::string& written, const std::string& origin) {
  try {
    return {Expression(written, origin), written};
  } catch (const InputError&) {
    return {std::nullopt, written};
  }
}

Value Choice::evaluate(const Scope& scope) const {
  const auto known = [&](const std::string& name) { return scope.contains(name); };
  if (text && !(expression && std::ranges::all_of(expression->names(), known))) return {*text};
  return expression->evaluate(scope);
}

void add_flag(Job& job, const std::string& name, const std::string& value) {
  const std::string joined = name + (name.size() == 2 ? "" : "=") + value;
  const bool has_blank = value.find(' ') != value.npos;
  for (const std::string& item : has_blank ? std::vector{name, value} : std::vector{joined})
    job.flags.push_back(TextTemplate::literal(item));
}

std::vector<std::filesystem::path> list_data_files(const Job& job) {
  std::vector<std::filesystem::path> files;
  if (job.arguments) add_files(*job.arguments, files);
  add_files(job.symbols, files);
  for (const ArgumentOverride& change : job.changes) add_file(change.fill, files);
  return files;
}

}  // namespace cutune
