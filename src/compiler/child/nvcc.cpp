#include "compiler/child/nvcc.h"

#include <fmt/core.h>

#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"

namespace cutune::compile {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_output_bytes = 1 << 30;

// nvcc passes its arguments to a shell, so user directories are passed as symlinks with safe names.
class DirectoryLinks {
 public:
  std::string add(const std::string& directory) {
    std::string link = fmt::format("cutune_folder_{}", directories_.size());
    fs::remove(link);
    fs::create_directory_symlink(directory, link);
    directories_[link + "/"] = directory + "/";
    return link;
  }

  std::string with_real_paths(std::string text) const {
    for (const auto& [link, directory] : directories_) text = replaced(text, link, directory);
    return text;
  }

 private:
  std::map<std::string, std::string> directories_;
};

/// Returns the prerequisites of the make rule `rule`.
std::vector<std::string> listed_headers(const std::string& rule) {
  const std::string unescaped = replaced(replaced(rule, "$$", "$"), "\\#", "#");
  const std::string words = replaced(replaced(unescaped, "\\\n", " "), "\\ ", "\t");
  std::vector<std::string> paths;
  for (const std::string_view word : split(after(words, ": "), " \n")) {
    paths.push_back(replaced(word, "\t", " "));
  }
  return paths;
}

void note_outside_headers(const Toolkit& toolkit, const DirectoryLinks& links,
                          fs::file_time_type started, Result& result) {
  if (!fs::exists("headers.d")) {
    result.is_repeatable = false;
    return;
  }
  for (const std::string& listed : listed_headers(os::read_file("headers.d", max_output_bytes))) {
    const fs::path path = links.with_real_paths(listed);
    std::error_code failure;
    if (path.is_relative() || toolkit.owns(fs::canonical(path, failure))) continue;
    result.outside_headers[path] = get_file_fingerprint(path);
    if (fs::last_write_time(path, failure) > started || failure) result.is_repeatable = false;
  }
}

}  // namespace

std::vector<std::string> nvcc_command(const Toolkit& toolkit, const Options& options) {
  std::vector<std::string> command{toolkit.program("nvcc"),
                                   "--gpu-architecture=" + options.architecture};
  command.insert(command.end(), options.nvcc.begin(), options.nvcc.end());
  return command;
}

FrontEndOutput compile_with_nvcc(const Toolkit& toolkit, const Request& request, Result& result) {
  for (const auto& [name, text] : request.files) os::write_file(name, text);
  os::write_file("early.h", request.early_macros);
  os::write_file(main_file, hoisted_includes(request) + request.body);
  fs::remove("headers.d");
  fs::remove("front.ptx");

  // Passed to the host's preprocessor, early.h comes before cuda_runtime.h, and the list of headers
  // costs no second pass. The text is included into an empty file because the shell would receive
  // the input's full path, and with it $TMPDIR.
  DirectoryLinks links;
  std::vector<std::string> command = nvcc_command(toolkit, request.options);
  for (const fs::path file : request.options.first_includes) {
    const fs::path plain =
        file.is_absolute() ? links.add(file.parent_path()) / file.filename() : file;
    command.push_back("--pre-include=" + plain.string());
  }
  command.insert(
      command.end(),
      {"--ptx", "-x", "cu", "/dev/null", "-include", main_file, "-o", "front.ptx", "-Xcompiler",
       "-include,early.h,-MD,-MF,headers.d,-iquote," + links.add(request.source_directory)});
  // Even for --ptx, nvcc has ptxas compile the whole module as a check. This flag makes ptxas exit
  // immediately.
  command.emplace_back("-Xptxas=--version");
  for (const auto& directory : request.options.include_dirs)
    command.push_back("-I" + links.add(directory));
  for (const auto& directory : request.options.system_include_dirs) {
    command.push_back("-isystem=" + links.add(directory));
  }

  const auto started = fs::file_time_type::clock::now();
  const os::ProcessResult process_result = os::run(command);
  note_outside_headers(toolkit, links, started, result);
  FrontEndOutput output{.log = links.with_real_paths(process_result.output)};
  if (process_result.exit_code == 0 && fs::exists("front.ptx")) {
    output.ptx = os::read_file("front.ptx", max_output_bytes);
  }
  return output;
}

}  // namespace cutune::compile
