#include "compiler/scan/includes.h"

#include <optional>
#include <tuple>

#include "compiler/driver/toolkit.h"
#include "support/error.h"
#include "support/files.h"

namespace cutune::compile {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_bytes = 16 << 20;
constexpr std::size_t max_files = 2000;
constexpr int max_include_depth = 200;

bool has_include_guard(const ScannedText& text) {
  const auto& lines = text.directives;
  return lines.size() >= 3 && lines[0].name == "ifndef" && lines[0].next_token == 0 &&
         lines[1].name == "define" && lines[1].operands.size() == 1 &&
         lines[1].operands[0].is(lines[0].operands[0].text) && lines[2].name != "endif";
}

bool holds_host_code(std::string_view toolkit_header) {
  return toolkit_header == "cuda.h" || toolkit_header == "cub/cub.cuh" ||
         toolkit_header.starts_with("cub/device/") || toolkit_header.starts_with("thrust/");
}

/// The user's files, and which of them each include resolves to. They are all read before any is
/// scanned, so that a source over a limit is rejected before its tokens use memory.
class UsersFiles {
 public:
  UsersFiles(const fs::path& file, const Toolkit& toolkit, Source::Contents& contents,
             const FileTexts& texts)
      : toolkit_(toolkit), contents_(contents), texts_(texts) {
    read(file, 0);
  }

  /// Returns the index of the file that an include with `operands` resolves to, if it is a user
  /// file.
  std::optional<std::size_t> find_index(const SourceFile& includer, const Tokens& operands) const {
    return headers_.at(parse_include(includer, operands));
  }

 private:
  /// The including file, the header's name, and whether the name is quoted.
  using Include = std::tuple<const SourceFile*, std::string_view, bool>;

  static Include parse_include(const SourceFile& includer, const Tokens& operands) {
    return {&includer, get_header_name(operands), !operands[0].is("<")};
  }

  /// Returns the file's index.
  std::size_t read(const fs::path& path, int depth) {
    std::error_code failure;
    const fs::path real = fs::canonical(path, failure);
    const auto [known, is_new] = indexes_.emplace(failure ? path : real, contents_.files.size());
    if (!is_new) return known->second;

    SourceFile& file = contents_.files.emplace_back();
    file.path = path;
    const auto given = texts_.find(path);
    file.text = given != texts_.end() ? given->second : normalized(os::read_file(path, max_bytes));
    bytes_ += file.text.size();
    if (bytes_ > max_bytes || indexes_.size() > max_files || depth > max_include_depth) {
      throw InputError(
          "{} takes the source past the limit of {} MiB in {} files, nested {} deep. Give a large "
          "library's directory with the flag -isystem rather than as an include directory.",
          path.string(), max_bytes >> 20, max_files, max_include_depth);
    }
    for_each_include(file.text, [&](const Tokens& operands) {
      const auto [header, is_first] = headers_.try_emplace(parse_include(file, operands));
      if (const auto found = is_first ? find(header->first) : std::nullopt)
        header->second = read(*found, depth + 1);
    });
    return known->second;
  }

  std::optional<fs::path> find(const Include& include) const {
    const auto& [includer, name, is_quoted] = include;
    std::vector<fs::path> directories = contents_.include_dirs;
    if (is_quoted) directories.insert(directories.begin(), includer->path.parent_path());
    for (const fs::path& directory : directories) {
      std::error_code failure;
      const fs::path real = fs::canonical(directory / name, failure);
      if (failure || !fs::is_regular_file(real, failure)) continue;
      if (toolkit_.owns(real) || real.native().starts_with("/usr/include/")) break;
      return directory / name;
    }
    return std::nullopt;
  }

  const Toolkit& toolkit_;
  Source::Contents& contents_;
  const FileTexts& texts_;
  std::map<fs::path, std::size_t> indexes_;
  std::map<Include, std::optional<std::size_t>> headers_;
  std::size_t bytes_ = 0;
};

class IncludeReader {
 public:
  IncludeReader(const fs::path& file, Source::Contents& contents, const FileTexts& texts)
      : contents_(contents), files_(file, toolkit_, contents, texts) {}

  std::deque<ScannedFile> run() {
    enter(0, {});
    return std::move(scanned_);
  }

 private:
  /// The nesting at a position, in this file and in those that include it.
  struct Nesting {
    int conditions = 0;
    int braces = 0;
  };

  /// Files are entered in the order in which they were read.
  void enter(std::size_t index, Nesting nesting) {
    if (index < scanned_.size()) return;
    SourceFile& file = contents_.files[index];
    scanned_.push_back({scan(file.text), &file});
    walk(scanned_.back(), nesting);
  }

  void walk(ScannedFile& scanned, Nesting nesting) {
    std::size_t position = 0;
    const auto read_code_up_to = [&](std::size_t stop) {
      for (; position < stop; ++position) note_code(scanned.code, position, nesting);
    };
    std::span directives(scanned.directives);
    if (has_include_guard(scanned)) directives = directives.subspan(2);
    const int outer_conditions = nesting.conditions;
    for (const Directive& directive : directives) {
      read_code_up_to(directive.next_token);
      if (directive.opens_condition()) ++nesting.conditions;
      if (directive.name == "endif" && nesting.conditions > outer_conditions) --nesting.conditions;
      note_directive(directive, *scanned.file, nesting);
      if (directive.name != "include" || get_header_name(directive.operands).empty()) continue;
      if (const auto index = files_.find_index(*scanned.file, directive.operands))
        scanned.included_files[directive.text.data()] = *index;
    }
    read_code_up_to(scanned.code.size());
  }

  void note_code(const Tokens& code, std::size_t i, Nesting& nesting) {
    if (code[i].is("{")) ++nesting.braces;
    if (code[i].is("}")) --nesting.braces;
    const bool is_host_code = code[i].is("<<<") || (code[i].is("main") && code[i + 1].is("("));
    if (is_host_code && nesting.conditions == 0) contents_.needs_nvcc = true;
  }

  void note_directive(const Directive& directive, SourceFile& file, const Nesting& nesting) {
    const Tokens& operands = directive.operands;
    if (directive.name == "include") {
      note_include(directive, file, nesting);
    } else if (directive.name == "define" || directive.name == "undef") {
      if (may_configure_toolkit(operands[0].text)) can_hoist_ = false;
    } else if (directive.name == "pragma") {
      if (!operands[0].is_any({"once", "unroll"})) can_hoist_ = false;
    } else if (directive.name == "endif" || directive.continues_condition()) {
      file.edits.push_back(
          {Edit::Kind::emit_line_directive, directive.text.substr(directive.text.size())});
    }
    // Only nvcc receives the user's real directories, and only it defines these macros.
    if (contains_any(operands.between(0, operands.size()),
                     {"__has_include", "__NVCC__", "__GNUC__", "__linux__"})) {
      contents_.needs_nvcc = true;
    }
  }

  void note_include(const Directive& directive, SourceFile& file, const Nesting& nesting) {
    const std::string_view name = get_header_name(directive.operands);
    if (name.empty()) {
      contents_.has_computed_include = contents_.needs_nvcc = true;
      can_hoist_ = false;
      return;
    }
    if (const auto index = files_.find_index(file, directive.operands)) {
      enter(*index, nesting);
      const std::string include = fmt::format("#include \"{}\"", snapshot_name(*index));
      file.edits.push_back({Edit::Kind::replace, directive.text, include});
      return;
    }
    const bool is_toolkits = toolkit_.has_header(name);
    if (nesting.conditions == 0 && (!is_toolkits || holds_host_code(name))) {
      contents_.needs_nvcc = true;
    }
    // A header that is not the toolkit's might configure those that follow it.
    if (!is_toolkits) can_hoist_ = false;
    if (can_hoist_ && nesting.conditions == 0 && nesting.braces == 0) {
      contents_.hoisted_headers.emplace_back(name);
      file.edits.push_back({Edit::Kind::replace, directive.text});
    } else {
      file.edits.push_back({Edit::Kind::system_include, directive.text});
    }
  }

  Source::Contents& contents_;
  const Toolkit toolkit_;
  const UsersFiles files_;
  std::deque<ScannedFile> scanned_;
  bool can_hoist_ = true;
};

}  // namespace

std::string_view get_header_name(const Tokens& operands) {
  std::string_view name;
  if (operands[0].text.starts_with('"')) name = operands[0].text;
  if (operands[0].is("<")) name = operands.text(0, operands.size());
  return name.size() < 2 ? "" : name.substr(1, name.size() - 2);
}

std::deque<ScannedFile> read_with_includes(const fs::path& file, Source::Contents& contents,
                                           const FileTexts& texts) {
  return IncludeReader(file, contents, texts).run();
}

}  // namespace cutune::compile
