#include "compiler/scan/conditions.h"

#include <array>

#include "compiler/driver/toolkit.h"
#include "compiler/scan/constant_expression.h"
#include "compiler/scan/includes.h"

namespace cutune::compile {
namespace {

// Headers without guards can include each other an exponential number of times.
constexpr std::size_t max_directive_count = 2'000'000;
constexpr std::size_t max_expansion_size = 2000;
constexpr std::size_t max_macro_depth = 32;
constexpr Token unknown_token{"cutune_unknown", Token::Kind::word};

Truth negate_truth(Truth truth) {
  return truth == Truth::unknown ? truth : truth == Truth::yes ? Truth::no : Truth::yes;
}

Token make_token(Truth truth) {
  if (truth == Truth::unknown) return unknown_token;
  return {truth == Truth::yes ? "1" : "0", Token::Kind::number};
}

/// Whether the compiler, the toolkit or the standard library might define `name`.
bool is_library_macro(std::string_view name) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"_",       "CUDA",   "CU_",    "CUB_", "CUBLAS", "CURAND", "CCCL",
       "THRUST_", "NV_",    "M_",     "FLT_", "DBL_",   "INT_",   "INT8_",
       "INT16_",  "INT32_", "INT64_", "UINT", "LONG_",  "CHAR_",  "EXIT_"});
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); }) ||
         Token{name}.is_any({"linux", "unix", "assert", "NULL", "NAN", "INFINITY", "SIZE_MAX",
                             "RAND_MAX", "PATH_MAX"});
}

bool is_guarded_header(const ScannedFile& file) {
  const std::vector<Directive>& lines = file.directives;
  if (lines.size() < 3 || lines[0].name != "ifndef" || lines[0].next_token != 0 ||
      lines[1].name != "define" || !lines[1].operands[0].is(lines[0].operands[0].text) ||
      lines[1].operands.size() != 1 || lines.back().next_token != file.code.size())
    return false;
  int depth = 0;
  for (const Directive& line : lines) {
    depth += line.opens_condition() - (line.name == "endif");
    if (depth == 0 || (depth == 1 && line.continues_condition())) return &line == &lines.back();
  }
  return false;
}

bool has_pragma_once(const ScannedFile& file) {
  return std::ranges::any_of(file.directives, [](const Directive& directive) {
    return directive.name == "pragma" && directive.operands[0].is("once");
  });
}

}  // namespace

Conditions::Conditions(const std::deque<ScannedFile>& files, MacroEnvironment environment)
    : files_(files), environment_(std::move(environment)), is_file_open_(files.size()) {
  for (const ScannedFile& file : files) segments_[&file].resize(file.directives.size() + 1);
  if (!environment_.has_all_flags) first_opaque_order_ = 0;
  for (const char* name : {"__CUDACC__", "__cplusplus"}) histories_[name][0] = {Truth::yes};
  for (const auto& [name, value] : environment_.predefined)
    histories_[name][0] = {value ? Truth::yes : Truth::unknown, scan_value(value)};
  walk_file(0, Truth::yes, nullptr);
  if (order_ <= max_directive_count) return;
  for (auto& [file, segments] : segments_) {
    for (Segment& segment : segments) segment.is_active = Truth::unknown;
  }
}

std::optional<std::span<const Token>> Conditions::scan_value(
    const std::optional<std::string>& value) {
  if (!value) return std::nullopt;
  const Tokens& tokens = scanned_values_.emplace_back(scan(*value).code);
  return tokens.between(0, tokens.size());
}

void Conditions::walk_file(std::size_t file_index, Truth is_active, const Branch* branch) {
  struct OpenConditional {
    Truth is_parent_active;
    Truth is_taken;  ///< Whether an earlier branch is taken.
  };
  const ScannedFile& file = files_[file_index];
  std::vector<Segment>& segments = segments_.at(&file);
  std::vector<OpenConditional> open;
  is_file_open_[file_index] = true;
  for (std::size_t i = 0; i < segments.size(); ++i, ++order_) {
    // A header may be included more than once; the most certain inclusion counts.
    if (segments[i].is_active == Truth::no) segments[i] = {is_active, order_, branch};
    segments[i].is_active = std::max(segments[i].is_active, is_active);
    if (i == file.directives.size()) continue;
    const Directive& directive = file.directives[i];
    if (directive.opens_condition()) {
      open.push_back({is_active, Truth::no});
      conditionals_.push_back({{&file, directive.text, directive.next_token}});
      branch = &branches_.emplace_back(Branch{branch, &conditionals_.back()});
    } else if (directive.continues_condition() && !open.empty()) {
      branch = &branches_.emplace_back(*branch);
    } else if (directive.name == "endif" && !open.empty()) {
      is_active = open.back().is_parent_active;
      branch = branch->parent;
      open.pop_back();
      continue;
    } else {
      if (is_active == Truth::no) continue;
      if (directive.name == "define" || directive.name == "undef")
        record_definition(directive, is_active);
      if (directive.name == "pragma" && directive.operands[0].is("pop_macro"))
        forget_macro(directive.operands[2].text);
      if (directive.name == "include") follow_include(file, directive, is_active, branch);
      continue;
    }
    branch->conditional->branches.push_back(&directive);
    auto& [is_parent_active, is_taken] = open.back();
    const Truth holds = is_parent_active == Truth::no ? Truth::no : evaluate_condition(file, i);
    is_active = std::min({is_parent_active, negate_truth(is_taken), holds});
    is_taken = std::max(is_taken, holds);
  }
  is_file_open_[file_index] = false;
}

void Conditions::follow_include(const ScannedFile& file, const Directive& directive,
                                Truth is_active, const Branch* branch) {
  const auto found = file.included_files.find(directive.text.data());
  if (found != file.included_files.end()) {
    const ScannedFile& header = files_[found->second];
    const bool is_repeat = segments_.at(&header)[0].is_active >= is_active &&
                           (is_guarded_header(header) || has_pragma_once(header));
    if (is_repeat) return;
    // A file that includes itself without a guard may take any branch.
    if (is_file_open_[found->second]) order_ += max_directive_count;
    if (order_ <= max_directive_count) walk_file(found->second, is_active, branch);
    return;
  }
  const std::string_view name = get_header_name(directive.operands);
  const auto holds_header = [&](const std::filesystem::path& directory) {
    std::error_code error;
    return std::filesystem::exists(directory / name, error);
  };
  if (name.empty() || (std::ranges::any_of(environment_.library_directories, holds_header) &&
                       !Toolkit().has_header(name)))
    first_opaque_order_ = std::min(first_opaque_order_, order_);
}

void Conditions::record_definition(const Directive& directive, Truth is_active) {
  const Tokens& words = directive.operands;
  MacroState state;
  if (directive.name == "define") {
    state.is_defined = Truth::yes;
    if (!directive.is_function_like()) state.body = words.between(1, words.size());
    const auto overridden = environment_.overridden.find(words[0].text);
    if (overridden != environment_.overridden.end()) state.body = scan_value(overridden->second);
  }
  if (is_active == Truth::unknown) {
    if (get_macro(words[0].text, order_).is_defined != state.is_defined)
      state.is_defined = Truth::unknown;
    state.body.reset();
  }
  histories_[words[0].text][order_ + 1] = state;
}

void Conditions::forget_macro(std::string_view quoted_name) {
  if (quoted_name.size() > 2)
    histories_[quoted_name.substr(1, quoted_name.size() - 2)][order_ + 1] = {Truth::unknown};
}

MacroState Conditions::get_macro(std::string_view name, std::size_t order) const {
  if (environment_.varying.contains(name)) return {Truth::unknown};
  if (const auto history = histories_.find(name); history != histories_.end()) {
    const auto next = history->second.upper_bound(order);
    if (next != history->second.begin()) return std::prev(next)->second;
  }
  return {order > first_opaque_order_ || is_library_macro(name) ? Truth::unknown : Truth::no};
}

Truth Conditions::evaluate_condition(const ScannedFile& file, std::size_t directive_index) const {
  const Directive& directive = file.directives[directive_index];
  const Tokens& words = directive.operands;
  if (directive.name == "else") return Truth::yes;
  if (directive.name.ends_with("def")) {
    const std::string_view name = words[0].text;
    if (directive_index == 0 && is_guarded_header(file) && !histories_.contains(name) &&
        !environment_.varying.contains(name))
      return Truth::yes;
    const Truth is_defined = get_macro(name, order_).is_defined;
    return directive.name.ends_with("ndef") ? negate_truth(is_defined) : is_defined;
  }
  std::vector<Token> expanded;
  std::vector<std::string_view> open_macros;
  append_expansion(words.between(0, words.size()), order_, true, open_macros, expanded);
  const auto number = evaluate_expression(expanded, [](auto) { return std::nullopt; });
  return !number ? Truth::unknown : number->is_nonzero() ? Truth::yes : Truth::no;
}

void Conditions::append_expansion(std::span<const Token> tokens, std::size_t order,
                                  bool is_condition, std::vector<std::string_view>& open_macros,
                                  std::vector<Token>& output) const {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (output.size() > max_expansion_size || open_macros.size() > max_macro_depth) {
      output.push_back({"@"});  // No expression with this token can be evaluated.
      return;
    }
    if (is_condition && token.is("defined") && i + 1 < tokens.size()) {
      const bool has_parentheses = tokens[i + 1].is("(") && i + 3 < tokens.size();
      output.push_back(
          make_token(get_macro(tokens[i + 1 + has_parentheses].text, order).is_defined));
      i += has_parentheses ? 3 : 1;
      continue;
    }
    if (!is_name(token) || std::ranges::count(open_macros, token.text) > 0) {
      output.push_back(token);
      continue;
    }
    const MacroState macro = get_macro(token.text, order);
    if (macro.body) {
      open_macros.push_back(token.text);
      const std::size_t size_before = output.size();
      append_expansion(*macro.body, order, is_condition, open_macros, output);
      open_macros.pop_back();
      // Empty expansions would not count towards max_expansion_size.
      if (output.size() == size_before) output.push_back({"@"});
    } else if (is_condition) {
      output.push_back(macro.is_defined == Truth::no ? make_token(Truth::no) : unknown_token);
    } else {
      const bool is_macro = macro.is_defined != Truth::no && histories_.contains(token.text);
      output.push_back(is_macro ? unknown_token : token);
    }
  }
}

std::vector<Token> Conditions::expand_macros(std::span<const Token> tokens,
                                             std::size_t order) const {
  std::vector<Token> expanded;
  std::vector<std::string_view> open_macros;
  append_expansion(tokens, order, false, open_macros, expanded);
  return expanded;
}

const Conditions::Segment& Conditions::get_segment(const Position& position) const {
  const std::vector<Directive>& directives = position.file->directives;
  const auto next = std::ranges::partition_point(directives, [&](const Directive& directive) {
    return directive.text.data() + directive.text.size() <= position.text.data();
  });
  return segments_.at(position.file)[next - directives.begin()];
}

std::vector<const Conditional*> Conditions::get_enclosing(const Position& position) const {
  std::vector<const Conditional*> enclosing;
  for (const Branch* branch = get_segment(position).branch; branch; branch = branch->parent)
    enclosing.push_back(branch->conditional);
  return enclosing;
}

bool Conditions::are_exclusive(const Position& first, const Position& second) const {
  for (const Branch* one = get_segment(first).branch; one; one = one->parent) {
    for (const Branch* other = get_segment(second).branch; other; other = other->parent) {
      if (one->conditional == other->conditional) return one != other;
    }
  }
  return false;
}

void remove_inactive_code(std::deque<ScannedFile>& files, const Names& parameters) {
  std::deque<ScannedText> remaining(files.size());
  const Conditions conditions(files, {.varying = parameters});
  for (std::size_t i = 0; i < files.size(); ++i) {
    const ScannedFile& file = files[i];
    std::size_t index = 0;
    const auto copy_code_until = [&](std::size_t stop) {
      if (index < stop && conditions.is_active({&file, file.code[index].text}) != Truth::no) {
        for (const Token& token : file.code.between(index, stop)) remaining[i].code.add(token);
      }
      index = stop;
    };
    for (const Directive& directive : file.directives) {
      copy_code_until(directive.next_token);
      const bool is_conditional = directive.opens_condition() || directive.continues_condition() ||
                                  directive.name == "endif";
      if (is_conditional || conditions.is_active({&file, directive.text}) != Truth::no)
        remaining[i].directives.emplace_back(directive).next_token = remaining[i].code.size();
    }
    copy_code_until(file.code.size());
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].code = std::move(remaining[i].code);
    files[i].directives = std::move(remaining[i].directives);
  }
}

}  // namespace cutune::compile
