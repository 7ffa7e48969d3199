#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <optional>

#include "compiler/driver/compiler.h"
#include "support/expect.h"
#include "support/files.h"

namespace cutune::test {

using Values = std::map<std::string, std::string>;

/// A directory for sources, with a cache and a TMPDIR of its own.
class Workspace : public testing::Test {
 protected:
  Workspace() {
    std::filesystem::create_directory(path("tmp"));
    set_environment("XDG_CACHE_HOME", path("cache"));
    set_environment("TMPDIR", path("tmp"));
    set_environment("CUTUNE_CACHE_MB", "");
  }

  ~Workspace() override {
    compiler_.reset();
    for (const auto& [name, value] : saved_environment_) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
  }

  void set_environment(const std::string& name, const std::string& value) {
    const char* old = std::getenv(name.c_str());
    saved_environment_.try_emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }

  std::filesystem::path path(const std::string& name) const { return directory_.path() / name; }

  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(path(name).parent_path());
    os::write_atomically(path(name), text);
    return path(name);
  }

  Source source(const std::string& text, const std::set<std::string>& parameters = {}) const {
    return {write("kernel.cu", text + source_suffix), {}, parameters};
  }

  static Variant variant(const std::string& entry = "k", const Values& values = {},
                         const std::vector<std::string>& flags = {}) {
    return {.entry = entry, .parameters = values, .flags = flags, .architecture = "sm_90"};
  }

  Compiler& compiler() { return compiler_ ? *compiler_ : new_run(); }

  /// As if cutune were started again.
  Compiler& new_run(const CompilerOptions& options = {.processes = 2}) {
    return compiler_.emplace(options);
  }

  void end_run() { compiler_.reset(); }

  Compilation compile(const Source& of_source, const Variant& which = variant()) {
    return compiler().submit(of_source, which).get();
  }

  /// Throws with the compiler's text if it does not compile.
  CompiledKernel kernel(const Source& of_source, const Variant& which = variant()) {
    const Compilation compilation = compile(of_source, which);
    if (!compilation.kernel) throw std::runtime_error(compilation.error);
    return *compilation.kernel;
  }

  std::vector<std::filesystem::path> files_under(const std::string& name) const {
    std::vector<std::filesystem::path> files;
    std::error_code missing;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path(name), missing)) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
  }

  std::string source_suffix;

 private:
  os::TemporaryDirectory directory_;
  std::map<std::string, std::optional<std::string>> saved_environment_;
  std::optional<Compiler> compiler_;
};

/// For tests that run once with each compiler, whose name is the parameter.
class EitherCompiler : public Workspace, public testing::WithParamInterface<std::string> {
 protected:
  EitherCompiler() { source_suffix = GetParam() == "nvcc" ? "\nint main() {}\n" : ""; }
};

#define CUTUNE_TEST_WITH_BOTH_COMPILERS(Suite)                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("nvrtc", "nvcc"), \
                           [](const auto& test) { return test.param; })

}  // namespace cutune::test
