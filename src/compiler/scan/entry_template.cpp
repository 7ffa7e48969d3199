#include "compiler/scan/entry_template.h"

#include "compiler/scan/kernels.h"
#include "compiler/scan/naming.h"

namespace cutune::compile {
namespace {

using TokenSpan = std::span<const Token>;

/// The items of the list whose `<` is at `open`.
std::vector<TokenSpan> split_template_list(const Tokens& code, std::size_t open) {
  std::vector<TokenSpan> items;
  const std::size_t close = code.closing(open);
  for (std::size_t i = open + 1; i < close; ++i) {
    const std::size_t first = i;
    while (i < close && !code[i].is(","))
      i = code[i].is("<") ? std::min(code.closing(i) + 1, close) : code.after(i);
    items.push_back(code.between(first, i));
  }
  return items;
}

/// The index of the `<` of a declaration's template parameters, or 0.
std::size_t find_template_list(const Tokens& code, const Declaration& declaration) {
  for (std::size_t i = declaration.first; i < declaration.name; ++i) {
    if (code[i].is("template") && code[i + 1].is("<")) return i + 1;
  }
  return 0;
}

/// The index of the template parameter that receives `name`. Template parameters with no argument
/// in `entry` receive the tuning parameters of the same name.
std::optional<std::size_t> find_receiving_index(const std::string& name,
                                                const EntryDeclaration& entry,
                                                const ScannedProgram& program) {
  const Tokens& code = entry.file->code;
  const std::size_t open = find_template_list(code, *entry.declaration);
  if (open == 0) return std::nullopt;
  const std::vector<std::size_t> names = parameter_names(code, open);
  std::size_t written_count = 0;
  for (const std::string& text : program.usage.entries) {
    const std::size_t bracket = text.find('<');
    if (bracket == std::string::npos ||
        !matches_name(text.substr(0, bracket), full_name(code, *entry.declaration)))
      continue;
    const Tokens tokens = scan(std::string_view(text).substr(bracket)).code;
    const std::vector<TokenSpan> arguments = split_template_list(tokens, 0);
    written_count = arguments.size();
    for (std::size_t i = 0; i < std::min(written_count, names.size()); ++i) {
      if (join_tokens(arguments[i]) == name) return i;
    }
  }
  for (std::size_t i = written_count; i < names.size(); ++i) {
    if (code[names[i]].is(name)) return i;
  }
  return std::nullopt;
}

Definition make_definition(const ScannedFile& file, std::size_t index, TokenSpan value) {
  return {.kind = Definition::Kind::template_parameter,
          .position = {&file, file.code[index].text, index},
          .initializer = {.tokens = value}};
}

}  // namespace

std::vector<Definition> find_template_parameters(const std::string& name,
                                                 const ScannedProgram& program) {
  std::vector<Definition> found;
  for (const EntryDeclaration& entry : program.entries) {
    const auto index = find_receiving_index(name, entry, program);
    if (!index) continue;
    const Tokens& code = entry.file->code;
    const std::size_t open = find_template_list(code, *entry.declaration);
    const std::size_t name_index = parameter_names(code, open)[*index];
    const std::vector<TokenSpan> items = split_template_list(code, open);
    if (name_index >= code.size() || *index >= items.size()) continue;
    const auto equals = std::ranges::find(items[*index], "=", &Token::text);
    const Definition parameter = make_definition(
        *entry.file, name_index,
        equals == items[*index].end() ? TokenSpan() : TokenSpan(equals + 1, items[*index].end()));
    if (program.is_compiled(parameter.position)) found.push_back(parameter);
  }
  return found;
}

std::vector<Definition> find_template_arguments(const std::string& name,
                                                const ScannedProgram& program) {
  std::vector<Definition> found;
  for (const EntryDeclaration& entry : program.entries) {
    const auto index = find_receiving_index(name, entry, program);
    if (!index) continue;
    const std::string_view kernel = entry.file->code[entry.declaration->name].text;
    for (const ScannedFile& file : program.files) {
      for (std::size_t i = 0; i < file.code.size(); ++i) {
        if (!file.code[i].is(kernel) || !file.code[i + 1].is("<") ||
            !file.code[file.code.closing(i + 1)].is(">"))
          continue;
        const std::vector<TokenSpan> arguments = split_template_list(file.code, i + 1);
        if (*index < arguments.size()) found.push_back(make_definition(file, i, arguments[*index]));
      }
    }
  }
  return found;
}

}  // namespace cutune::compile
