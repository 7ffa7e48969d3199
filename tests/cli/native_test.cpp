#include "support/project.h"

namespace cutune::test {
namespace {

class Native : public Project {
 protected:
  /// Builds p.so from C, and counts its space. `members` follow the version and the declaration.
  Outcome count(const std::string& version, const std::string& members,
                const std::string& more = "",
                const std::string& declaration = R"({\"parameters\": {\"A\": [1, 2, 3]}})") const {
    write("p.c", fmt::format(R"(#include <cutune/plugin.h>
        static void nothing(void) {{}}
        #define F (void*)nothing
        static const CutunePlugin plugin = {{{}, "{}", {}}};
        const CutunePlugin* cutune_get_plugin(void) {{ return &plugin; }}
        {})",
                             version, declaration, members, more));
    return shell(
        R"sh(cc -std=c99 -shared -fPIC -I "$(dirname "$0")/include" p.c -o p.so "$@" && "$0" space p.so)sh",
        flags);
  }

  Words flags;
};

constexpr const char* all_members = "F, F, F, F, F, F, F";

TEST_F(Native, APluginInPlainCDeclaresItsSpaceAndAJobFileAddsToIt) {
  EXPECT_EQ(count("CUTUNE_ABI_VERSION", all_members).out, "3 valid configurations of 3\n");
  write("job.json",
        R"({"native": "p.so", "parameters": {"B": [0, 1]}, "constraints": ["A + B < 4"]})");
  EXPECT_EQ(cutune({"space", "job.json"}).out, "5 valid configurations of 6\n");
  EXPECT_TRUE(contains(cutune({"analyze", "p.so"}).err, "only `tune` can run it"));
  EXPECT_TRUE(contains(cutune({"p.so", "--fill", "x=0"}).err, "do not apply"));
}

TEST_F(Native, AFaultyLibraryIsRejectedWithItsCause) {
  const auto rejection = [](const Outcome& outcome) {
    return outcome.exit_code == 2 ? outcome.err : "exit " + std::to_string(outcome.exit_code);
  };
  EXPECT_TRUE(contains(rejection(count("99", all_members)),
                       "built for version 99 of the plugin ABI, and this cutune has version 1"));
  EXPECT_TRUE(contains(rejection(count("1", "F, F, F, 0, F, F, F")), "member 'enqueue' is NULL"));
  EXPECT_TRUE(contains(rejection(count("1", all_members, "", R"({\"paramters\": {}})")),
                       "p.so: unknown key"));
  EXPECT_TRUE(contains(
      rejection(count("1", all_members,
                      "__attribute__((constructor)) void boom(void) { *(volatile int*)0 = 1; }")),
      "crashed as it was loaded (Segmentation fault)"));
  EXPECT_TRUE(contains(
      rejection(count("1", all_members, "void absent(void); void caller(void) { absent(); }")),
      "undefined symbol: absent"));
  flags = {"-Dcutune_get_plugin=other_name"};
  EXPECT_TRUE(contains(rejection(count("1", all_members)), "cutune_get_plugin is missing"));
  write("text.so", "not a library");
  EXPECT_TRUE(contains(rejection(cutune({"space", "text.so"})), "cannot load the plugin"));
}

TEST_F(Native, AUsersProjectBuildsOneAgainstAnInstalledCutune) {
  const Outcome outcome = shell(R"sh(set -e
      cmake --install "$(dirname "$0")" --prefix "$PWD/../prefix" >&2
      cmake -S "$1/examples/native_plugin" -B ../build -DCMAKE_PREFIX_PATH="$PWD/../prefix" >&2
      cmake --build ../build >&2
      ../prefix/bin/cutune space ../build/upload_and_scale.so
      ../prefix/bin/cutune space spmv)sh",
                                {CUTUNE_SOURCE_DIR});
  EXPECT_EQ(outcome.out, "12 valid configurations of 12\n12 valid configurations of 20\n")
      << outcome.err;
}

}  // namespace
}  // namespace cutune::test
