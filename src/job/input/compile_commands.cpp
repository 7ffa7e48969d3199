#include "job/input/compile_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/driver/known_flags.h"
#include "job/input/json_node.h"
#include "support/error.h"
#include "support/files.h"

namespace cutune {
namespace {

namespace fs = std::filesystem;
using compile::Role;

constexpr JsonBounds database_bounds{.bytes = 128 << 20, .values = 200'000};
constexpr std::size_t max_commands = 100'000;
constexpr std::size_t max_options_file_bytes = 1 << 20;

enum class Origin { command, options_file, host_options };

/// Splits `command` as a shell does, but expands and runs nothing.
std::vector<std::string> split_arguments(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (letter == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else if (!quote && std::isspace(static_cast<unsigned char>(letter))) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

/// nvcc parses `-DA,B` as two macros, unless double quotes or a backslash protect the comma.
std::vector<std::string> items_of_nvcc_list(std::string_view list) {
  std::vector<std::string> items(1);
  bool is_quoted = false;
  for (std::size_t at = 0; at < list.size(); ++at) {
    is_quoted ^= list[at] == '"';
    if (list[at] == ',' && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += list[list[at] == '\\' && at + 1 < list.size() ? ++at : at];
    }
  }
  std::erase(items, "");
  return items;
}

class CommandReader {
 public:
  CommandReader(std::vector<std::string> command, fs::path directory, Job& job)
      : command_(std::move(command)),
        is_nvcc_(std::ranges::any_of(command_, names_nvcc)),
        directory_(std::move(directory)),
        job_(job) {}

  void read() {
    take(command_, Origin::command);
    for (const std::string& name : first_includes_)
      add_flag(job_, "--pre-include", first_include(name));
  }

 private:
  static bool names_nvcc(const std::string& word) { return fs::path(word).filename() == "nvcc"; }

  /// A compiler searches its working directory, then the include path, then the system directories.
  std::string first_include(const std::string& name) const {
    std::vector<fs::path> directories{directory_};
    directories.insert(directories.end(), job_.include_dirs.begin(), job_.include_dirs.end());
    std::error_code missing;
    for (const fs::path& directory : directories) {
      if (fs::exists(directory / name, missing)) return (directory / name).string();
    }
    return name;
  }

  void take(const std::vector<std::string>& words, Origin origin) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      auto [known, value] = compile::parse_nvcc_flag(words[i]);
      if (!known || !known->follows_build) continue;
      const std::string name = words[i].starts_with("--") ? fmt::format("--{}", known->long_name)
                                                          : fmt::format("-{}", known->short_name);
      if (!known->has_value) {
        job_.flags.push_back(TextTemplate::literal(name));
        continue;
      }
      if (value.empty() && i + 1 < words.size()) value = words[++i];
      use(known->role, name, value, origin);
    }
  }

  void use(Role role, const std::string& name, const std::string& value, Origin origin) {
    const bool is_for_host = origin == Origin::host_options;
    const auto items = is_nvcc_ && !is_for_host ? items_of_nvcc_list(value) : std::vector{value};
    switch (role) {
      case Role::define:
      case Role::undefine:
        for (const std::string& macro : items) add_flag(job_, name, macro);
        return;
      case Role::include_dir:
      case Role::system_include_dir:
        for (const std::string& directory : items)
          job_.include_dirs.push_back(directory_ / directory);
        return;
      case Role::first_include:
        first_includes_.insert(first_includes_.end(), items.begin(), items.end());
        return;
      case Role::options_file:
        if (origin != Origin::command) return;
        for (const std::string& file : items)
          take(split_arguments(os::read_file(directory_ / file, max_options_file_bytes)),
               Origin::options_file);
        return;
      case Role::host_options:
        // The host compiler also preprocesses device code, so its macros and directories count.
        if (!is_for_host)
          take(split_arguments(fmt::to_string(fmt::join(items, " "))), Origin::host_options);
        return;
      default:
        if (!is_for_host) add_flag(job_, name, value);
    }
  }

  std::vector<std::string> command_;
  bool is_nvcc_;
  fs::path directory_;
  Job& job_;
  std::vector<std::string> first_includes_;
};

std::vector<std::string> read_command(const JsonNode& entry) {
  const auto arguments = entry.find("arguments");
  if (!arguments) return split_arguments(entry.at("command").text());
  std::vector<std::string> words;
  for (const JsonNode& argument : arguments->items()) words.push_back(argument.text());
  return words;
}

}  // namespace

void add_build_flags(const fs::path& database, Job& job) {
  const fs::path file = fs::is_directory(database) ? database / "compile_commands.json" : database;
  std::size_t commands = 0;
  const auto entry = JsonNode::find_item(file, database_bounds, [&](const JsonNode& candidate) {
    if (++commands > max_commands)
      throw InputError("{} has more than {} commands", file.string(), max_commands);
    std::error_code missing;
    const fs::path directory = candidate.at("directory").path();
    return fs::equivalent(directory / candidate.at("file").text(), job.source, missing);
  });
  if (!entry) throw InputError("{} has no command for {}", file.string(), job.source.string());
  CommandReader(read_command(*entry), fs::absolute(entry->at("directory").path()), job).read();
}

}  // namespace cutune
