#include "compiler/scan/macro_expansion.h"

#include "compiler/scan/references.h"
#include "support/error.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

constexpr std::size_t max_depth = 16;
constexpr std::size_t max_expanded_bytes = 16 << 20;

/// The arguments by the names of the macro's parameters, for the invocation whose `(` is at `open`.
std::map<std::string_view, std::string> bind_arguments(const Tokens& definition, const Tokens& code,
                                                       std::size_t open) {
  std::map<std::string_view, std::string> arguments;
  const std::size_t close = code.closing(open);
  const std::size_t parameters_end = definition.closing(1);
  std::size_t first = open + 1;
  for (std::size_t i = 2; i < parameters_end; i += 2) {
    const bool is_variadic = definition[i].is(".") || definition[i + 1].is(".");
    std::size_t stop = first;
    while (stop < close && (is_variadic || !code[stop].is(",")))
      stop = code[stop].is("(") ? code.after(stop) : stop + 1;
    arguments[definition[i].is(".") ? "__VA_ARGS__" : definition[i].text] =
        spell_tokens(code.between(first, stop));
    if (is_variadic) break;
    first = stop + 1;
  }
  return arguments;
}

std::string substitute_arguments(const Directive& macro, const Tokens& code, std::size_t name) {
  const Tokens& words = macro.operands;
  if (!macro.is_function_like()) return spell_tokens(words.between(1, words.size()));
  const auto arguments = bind_arguments(words, code, name + 1);
  std::string text;
  for (std::size_t i = words.after(1); i < words.size(); ++i) {
    if (words[i].is_any({"#", "##"})) continue;
    const auto argument = arguments.find(words[i].text);
    const bool is_argument = argument != arguments.end();
    const bool is_adjacent = words[i - 1].text.end() == words[i].text.begin() && !is_argument &&
                             !arguments.contains(words[i - 1].text);
    if (!is_adjacent && !words[i - 1].is("##")) text += ' ';
    if (!is_argument) {
      text += words[i].text;
    } else if (words[i - 1].is("#")) {
      text += '"' + replaced(replaced(argument->second, "\\", "\\\\"), "\"", "\\\"") + '"';
    } else {
      text += argument->second;
    }
  }
  return text;
}

class Expander {
 public:
  Expander(const std::deque<ScannedFile>& files, const Names& parameters,
           const Conditions& conditions)
      : parameters_(parameters), relevant_names_(find_macro_users(files, parameters)) {
    for (const ScannedFile& file : files) {
      for (const Directive& directive : file.directives) {
        const std::string_view name = directive.operands[0].text;
        const Position position{&file, directive.text};
        if (directive.name == "define" && !parameters.contains(name) &&
            conditions.is_active(position) != Truth::no)
          macros_[name].push_back({&directive, position});
      }
    }
  }

  /// `code` are the tokens of `text`. `directives` are those among them.
  std::string expand_text(std::string_view text, const Tokens& code,
                          std::span<const Directive> directives = {}) {
    std::string result;
    const char* copied = text.data();
    for (std::size_t i = 0; i < code.size(); ++i) {
      std::size_t last = i;
      const std::optional<std::string> expansion = expand_invocation(code, i, last);
      const auto is_inside = [&](const Directive& directive) {
        return directive.next_token > i && directive.next_token <= last;
      };
      if (!expansion || std::ranges::any_of(directives, is_inside)) continue;
      const std::string_view invocation = code.text(i, last);
      result.append(copied, invocation.data()).append(" " + *expansion + " ");
      result.append(std::ranges::count(invocation, '\n'), '\n');
      copied = invocation.data() + invocation.size();
      i = last;
    }
    return result.append(copied, text.data() + text.size());
  }

 private:
  struct Macro {
    const Directive* directive;
    Position position;
  };

  /// Returns nullopt unless the token at `name` starts an invocation that declares a parameter.
  std::optional<std::string> expand_invocation(const Tokens& code, std::size_t name,
                                               std::size_t& last) {
    const auto found = code[name].is_word() ? macros_.find(code[name].text) : macros_.end();
    if (found == macros_.end() || open_macros_.size() > max_depth ||
        open_macros_.contains(found->first))
      return std::nullopt;
    const std::vector<Macro>& definitions = found->second;
    for (const Macro& macro : definitions) {
      const bool has_arguments = macro.directive->is_function_like();
      if (has_arguments && !code[name + 1].is("(")) continue;
      last = has_arguments ? code.closing(name + 1) : name;
      const auto is_relevant = [&](const Token& token) {
        return relevant_names_.contains(token.text);
      };
      if (expanded_bytes_ > max_expanded_bytes ||
          std::ranges::none_of(code.between(name, last + 1), is_relevant))
        continue;
      const std::string body = substitute_arguments(*macro.directive, code, name);
      expanded_bytes_ += body.size() + 1;
      open_macros_.insert(found->first);
      std::string expansion = expand_text(body, scan(body).code);
      open_macros_.erase(found->first);
      const std::optional<std::string> declared = find_declared_parameter(scan(expansion).code);
      if (!declared) continue;
      for (const Macro& other : definitions) {
        if (other.directive->text == macro.directive->text) continue;
        throw InputError(
            "{}: the macro {} declares '{}', but has another definition at {}. Declare '{}' "
            "outside the macro.",
            macro.position.format_location(), found->first, *declared,
            other.position.format_location(), *declared);
      }
      return expansion;
    }
    return std::nullopt;
  }

  std::optional<std::string> find_declared_parameter(const Tokens& code) const {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (!parameters_.contains(code[i].text) || code[i - 1].is_any({".", "->", "::"})) continue;
      const bool has_specifier =
          code[i - 1].is_word() && !code[i - 1].is_any({"return", "else", "case"}) &&
          contains_any(code.between(0, i), {"const", "constexpr", "typedef"});
      const bool is_enumerator = code[i - 1].is_any({"{", ","}) && code[i + 1].is_any({",", "}"}) &&
                                 contains_any(code.between(0, i), {"enum"});
      if (code[i + 1].is("=") || is_enumerator ||
          (has_specifier && code[i + 1].is_any({"(", "{", ";", ""})))
        return std::string(code[i].text);
    }
    return std::nullopt;
  }

  const Names& parameters_;
  const Names relevant_names_;
  std::map<std::string_view, std::vector<Macro>> macros_;
  std::set<std::string_view> open_macros_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

FileTexts expand_declaring_macros(const std::deque<ScannedFile>& files,
                                  const MacroEnvironment& environment) {
  const Names& parameters = environment.varying;
  if (parameters.empty()) return {};
  Expander expander(files, parameters, Conditions(files, environment));
  FileTexts texts;
  bool has_changed = false;
  for (const ScannedFile& file : files) {
    std::string& text = texts[file.file->path];
    text = expander.expand_text(file.file->text, file.code, file.directives);
    has_changed |= text != file.file->text;
  }
  if (!has_changed) texts.clear();
  return texts;
}

}  // namespace cutune::compile
