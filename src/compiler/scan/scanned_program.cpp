#include "compiler/scan/scanned_program.h"

namespace cutune::compile {

ScannedProgram::ScannedProgram(const std::deque<ScannedFile>& scanned_files,
                               const Source::Contents& contents, const SourceUsage& source_usage,
                               const MacroEnvironment& environment)
    : files(scanned_files),
      usage(source_usage),
      constants(contents.constant_names),
      conditions(files, environment),
      entries(find_entry_declarations(files, contents.kernels, usage.entries)),
      reachable(find_reachable_declarations(files, entries, usage.entries)) {
  for (const ScannedFile& file : files) {
    surroundings.try_emplace(&file, file);
    for (const Token& token : file.code) words.insert(token.text);
    for (const Directive& directive : file.directives) {
      if (directive.name == "define") macros.insert(directive.operands[0].text);
      for (const Token& token : directive.operands) words.insert(token.text);
    }
  }
}

bool ScannedProgram::is_reachable(const Position& position) const {
  const auto around = surroundings.at(position.file).get_declarations_around(position.index);
  const auto is_reached = [&](const Declaration* each) { return reachable.contains(each); };
  return entries.empty() || around.empty() || std::ranges::any_of(around, is_reached);
}

bool ScannedProgram::might_paste(std::string_view name) const {
  if (!words.contains("##")) return false;
  std::vector<bool> can_reach(name.size() + 1);
  can_reach[0] = true;
  for (std::size_t from = 0; from < name.size(); ++from) {
    for (std::size_t to = from + 1; can_reach[from] && to <= name.size(); ++to) {
      const std::string_view piece = name.substr(from, to - from);
      const bool is_number = piece.find_first_not_of("0123456789") == std::string_view::npos;
      if (piece != name && (is_number || words.contains(piece))) can_reach[to] = true;
    }
  }
  return can_reach.back();
}

}  // namespace cutune::compile
