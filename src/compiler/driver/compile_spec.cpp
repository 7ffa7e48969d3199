#include "compiler/driver/compile_spec.h"

#include "compiler/driver/flags.h"
#include "compiler/scan/snapshot.h"
#include "support/error.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

using Values = std::map<std::string, std::string>;

/// Replaces the parameters' names in `text` as the preprocessor would.
std::string with_values(std::string_view text, const Values& values) {
  std::string result;
  const char* done = text.data();
  for (const Token& token : scan(text).code) {
    const auto found = values.find(std::string(token.text));
    if (found == values.end()) continue;
    Values others = values;
    others.erase(found->first);
    result.append(done, token.text.data()).append(with_values(found->second, others));
    done = token.text.data() + token.text.size();
  }
  return result.append(done, text.data() + text.size());
}

std::string one_line(std::string text) {
  if (text.find_first_of("\r\n") == std::string::npos && !text.ends_with('\\')) return text;
  throw InputError("'{}' cannot be given to the compiler: it must be one whole line", text);
}

}  // namespace

CompileSpec::CompileSpec(const Source& of_source, const Variant& variant)
    : source(of_source),
      entry(one_line(with_values(variant.entry, variant.parameters))),
      options(make_options(variant)) {
  for (const auto& [name, value] : variant.parameters) {
    if (source.uses(name)) values[name] = one_line(with_values(name, variant.parameters));
  }
  for (const std::string& symbol : variant.symbols) symbols.push_back(one_line(symbol));

  // A parameter overrides a -D of the same name.
  std::erase_if(options.macros, [&](const std::string& flag) {
    return values.contains(flag.substr(2, flag.find('=') - 2));
  });
  for (std::string& flag : options.macros) {
    const std::size_t body = std::min(flag.find('='), flag.size());
    flag = one_line(flag.substr(0, body) + with_values(flag.substr(body), variant.parameters));
  }

  const KernelDeclaration* kernel = declaration();
  if (kernel && !kernel->template_parameters.empty() && !contains(entry, "<")) entry += "<>";

  const Source::Contents& contents = source.contents();
  options.needs_nvcc |= contents.needs_nvcc;
  options.include_dirs.insert(options.include_dirs.begin(), contents.include_dirs.begin(),
                              contents.include_dirs.end());
}

std::string CompileSpec::key() const {
  return encode(Request{.options = options,
                        .body = source.contents().compile_key + entry,
                        .files = values,
                        .symbols = symbols,
                        .is_for_types_only = is_for_fields});
}

}  // namespace cutune::compile
