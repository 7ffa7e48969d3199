#include "compiler/scan/source.h"

#include <fmt/core.h>

#include "compiler/scan/includes.h"
#include "compiler/scan/kernels.h"
#include "compiler/scan/macro_environment.h"
#include "compiler/scan/macro_expansion.h"
#include "compiler/scan/naming.h"
#include "compiler/scan/parameters.h"
#include "compiler/scan/snapshot.h"
#include "support/hash.h"
#include "support/strings.h"

namespace cutune {
namespace fs = std::filesystem;
using namespace compile;
namespace {

// nvcc does not expand macros in `#pragma unroll`. Both compilers ignore the pragma for a count of
// 0.
void expand_unroll_counts(const ScannedFile& file) {
  for (const Directive& directive : file.directives) {
    const Tokens& words = directive.operands;
    if (directive.name != "pragma" || !words[0].is("unroll")) continue;
    if (std::ranges::none_of(words.between(1, words.size()), &Token::is_word)) continue;
    file.file->edits.push_back({Edit::Kind::replace, directive.text,
                                fmt::format("cutune_unroll({})", words.text(1, words.size()))});
  }
}

// The compilers spend time and memory on every line, even an empty one.
void skip_long_gaps(const ScannedFile& file) {
  for (const std::string_view gap : file.long_gaps)
    file.file->edits.push_back({Edit::Kind::replace, gap});
}

void note_variable_names(const ScannedFile& file, Source::Contents& contents) {
  const Tokens& code = file.code;
  for (const Declaration& declaration : file.declarations) {
    if (declaration.kind == Declaration::Kind::function) continue;
    const auto tokens = declaration.tokens(code);
    const bool is_constant = contains_any(tokens, {"const", "constexpr"});
    const bool is_on_gpu = declaration.kind == Declaration::Kind::other &&
                           contains_any(tokens, {"__constant__", "__device__", "__managed__"});
    bool is_pointer = false;
    for (std::size_t i = declaration.first; i < declaration.last; i = code.after(i)) {
      is_pointer |= code[i].is("*");
      if (!is_name(code[i])) continue;
      const Token& next = code[i + 1];
      if (declaration.is_member && (next.is_any({";", ",", "[", "=", "{"}) || is_keyword(next))) {
        contents.field_names.emplace(code[i].text);
      }
      if (is_on_gpu && next.is_any({";", ",", "[", "=", "{"})) {
        contents.gpu_variables.emplace(declaration.scope + std::string(code[i].text));
      }
      if (is_constant && !is_pointer && declaration.kind == Declaration::Kind::other &&
          next.is_any({"[", "=", "{"})) {
        contents.constant_names.emplace(code[i].text);
      }
    }
  }
}

std::string hash_texts(const Source::Contents& contents) {
  std::string hashes;
  for (const SourceFile& file : contents.files) hashes += os::sha256(file.text);
  return hashes;
}

std::string get_compile_key(const Source::Contents& contents, const std::string& text_hashes) {
  std::string key = text_hashes;
  for (const SourceFile& file : contents.files) {
    key += file.path.native() + '\0';
    // The edits depend on the job's entry and flags, and on the other parameters.
    for (const Edit& edit : file.edits) {
      if (edit.parameter.empty()) continue;
      key += fmt::format("{} {} {} {}\n", edit.parameter, static_cast<int>(edit.kind),
                         edit.place.data() - file.text.data(), edit.text);
    }
  }
  for (const fs::path& directory : contents.include_dirs) key += directory.native() + '\0';
  for (const auto& [name, route] : contents.routes) {
    if (route != SubstitutionKind::unused)
      key += fmt::format("{}={} ", name, static_cast<int>(route));
  }
  for (const auto& [name, type] : contents.predefined_types)
    key += fmt::format("{}:{} ", name, type);
  return os::sha256(key);
}

}  // namespace

Source::Source(const fs::path& file, const std::vector<fs::path>& include_dirs,
               const std::set<std::string>& parameters, const SourceUsage& usage) {
  const auto absolute = [](const fs::path& path) { return fs::current_path() / path; };
  const auto make_contents = [&] {
    auto made = std::make_shared<Contents>();
    made->given_path = file;
    for (const fs::path& directory : include_dirs)
      made->include_dirs.push_back(absolute(directory));
    return made;
  };
  MacroEnvironment environment = make_macro_environment(usage);
  environment.varying.insert(parameters.begin(), parameters.end());

  auto contents = make_contents();
  std::deque<ScannedFile> files = read_with_includes(absolute(file), *contents);
  std::string text_hashes = hash_texts(*contents);
  const std::string source_hash = os::sha256(text_hashes);
  if (const FileTexts texts = expand_declaring_macros(files, environment); !texts.empty()) {
    files.clear();
    contents = make_contents();
    files = read_with_includes(absolute(file), *contents, texts);
    text_hashes = hash_texts(*contents);
  }
  remove_inactive_code(files, environment.varying);
  for (ScannedFile& scanned : files) {
    scanned.declarations = parse_declarations(scanned.code);
    expand_unroll_counts(scanned);
    skip_long_gaps(scanned);
    note_variable_names(scanned, *contents);
  }
  contents->kernels = find_kernels(files);
  resolve_substitutions(files, usage, environment, *contents);
  for (SourceFile& each : contents->files) {
    std::ranges::stable_sort(each.edits, {}, [](const Edit& edit) {
      return std::pair(edit.place.data(), edit.place.size());
    });
  }
  contents->hash = source_hash;
  contents->compile_key = get_compile_key(*contents, text_hashes);
  contents_ = std::move(contents);
}

const fs::path& Source::file() const { return contents_->given_path; }

const std::string& Source::hash() const { return contents_->hash; }

const std::vector<KernelDeclaration>& Source::kernels() const { return contents_->kernels; }

const KernelDeclaration* Source::find_kernel(const std::string& entry) const {
  std::string name = replaced(entry.substr(0, entry.find('<')), " ", "");
  if (name.starts_with("::")) name.erase(0, 2);
  return find_named(kernels(), name, &KernelDeclaration::name);
}

std::optional<std::string> Source::variable_named(const std::string& name) const {
  const std::string* found = find_named(contents_->gpu_variables, name);
  return found ? std::optional(*found) : std::nullopt;
}

bool Source::uses(const std::string& parameter) const {
  const auto found = contents_->routes.find(parameter);
  return found != contents_->routes.end() && found->second != SubstitutionKind::unused;
}

SourceValue Source::get_own_value(const std::string& parameter) const {
  const auto found = contents_->own_values.find(parameter);
  return found == contents_->own_values.end() ? SourceValue() : found->second;
}

}  // namespace cutune
