#include <fstream>

#include "compile/workspace.h"
#include "compiler/cache/disk_cache.h"
#include "support/hash.h"

namespace cutune::test {
namespace {
namespace fs = std::filesystem;
using compile::DiskCache;

constexpr const char* stores_value = "__global__ void k(int* x) { *x = VALUE; }";

class Caching : public Workspace {
 protected:
  Compilation in_new_run(const Source& code,
                         const Variant& which = variant("k", {}, {"-DVALUE=1"})) {
    return new_run().submit(code, which).get();
  }

  fs::path cached_file_with(const std::string& part) const {
    for (const fs::path& file : files_under("cache")) {
      if (file.filename().string().ends_with(part)) return file;
    }
    return {};
  }
};

TEST_F(Caching, ASecondRunGetsTheSameKernelWithoutCompiling) {
  const Compilation first = in_new_run(source(stores_value));
  const Compilation second = in_new_run(source(stores_value));
  EXPECT_FALSE(first.from_cache);
  ASSERT_TRUE(second.from_cache);
  EXPECT_EQ(second.kernel->cubin, first.kernel->cubin);
  EXPECT_EQ(second.kernel->parameter_types, first.kernel->parameter_types);
  EXPECT_EQ(second.kernel->resources.registers, first.kernel->resources.registers);
}

TEST_F(Caching, AChangedHeaderFlagOrArchitectureCompilesAgain) {
  const std::string text = std::string("#include \"value.h\"\n") + stores_value;
  write("value.h", "#define VALUE 1");
  const Source before = source(text);
  write("value.h", "#define VALUE 2");
  const std::string old_hash = in_new_run(before, variant()).kernel->code_hash;
  EXPECT_NE(in_new_run(source(text), variant()).kernel->code_hash, old_hash);

  EXPECT_FALSE(in_new_run(before, variant("k", {}, {"--use_fast_math"})).from_cache);
  EXPECT_FALSE(in_new_run(before, {.entry = "k", .architecture = "sm_80"}).from_cache);
  EXPECT_TRUE(in_new_run(before, variant()).from_cache);
  set_environment("NVCC_APPEND_FLAGS", "-O2");
  EXPECT_FALSE(in_new_run(before, variant()).from_cache);
}

TEST_F(Caching, AChangedOrNewSystemHeaderCompilesAgain) {
  const Source code = source(std::string("#include <value.h>\n") + stores_value);
  const Variant which = variant("k", {}, {"-I" + path("other place").string()});
  EXPECT_TRUE(contains(in_new_run(code, which).error, "value.h"));
  write("other place/value.h", "#define VALUE 1");
  EXPECT_TRUE(in_new_run(code, which).kernel);
  EXPECT_TRUE(in_new_run(code, which).from_cache);
  write("other place/value.h", "#define VALUE 22");
  EXPECT_FALSE(in_new_run(code, which).from_cache);
}

TEST_F(Caching, AnErrorInTheCodeIsRemembered) {
  for (const char* text : {"static_assert(false, \"never\");", "int x = never;"}) {
    EXPECT_FALSE(in_new_run(source(text)).from_cache);
    const Compilation again = in_new_run(source(text));
    EXPECT_TRUE(again.from_cache);
    EXPECT_TRUE(contains(again.error, "never"));
  }
}

TEST_F(Caching, AnEntryThatIsCutOrDamagedAtAnyByteIsAMiss) {
  const DiskCache cache;
  const std::string key = os::sha256("key");
  cache.store(key, "the\nvalue");
  ASSERT_EQ(cache.load(key), "the\nvalue");
  const fs::path file = cached_file_with(key);
  const std::string whole = os::read_file(file, 1000);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    os::write_atomically(file, whole.substr(0, i));
    EXPECT_FALSE(cache.load(key)) << i;
    os::write_atomically(file, std::string(whole).replace(i, 1, "~"));
    EXPECT_FALSE(cache.load(key)) << i;
  }
}

TEST_F(Caching, TwoRunsMayWriteAtOnce) {
  const Source code = source(stores_value, {"VALUE"});
  Compiler other({.processes = 1});
  std::vector<std::shared_future<Compilation>> all;
  for (const char* value : {"1", "2", "3"}) {
    for (Compiler* run : {&compiler(), &other})
      all.push_back(run->submit(code, variant("k", {{"VALUE", value}})));
  }
  for (const auto& each : all) EXPECT_TRUE(each.get().kernel);
  EXPECT_TRUE(in_new_run(code, variant("k", {{"VALUE", "2"}})).from_cache);
}

TEST_F(Caching, ACacheThatCannotBeWrittenOnlyLosesTheCaching) {
  write("cache", "a file where the directory should be");
  EXPECT_TRUE(in_new_run(source(stores_value)).kernel);
  EXPECT_FALSE(in_new_run(source(stores_value)).from_cache);
}

TEST_F(Caching, TheLeastRecentlyUsedEntriesMakeRoom) {
  set_environment("CUTUNE_CACHE_MB", "1");
  const DiskCache cache;
  const auto key = [](int i) { return os::sha256(std::to_string(i)); };
  for (int i = 0; i < 30; ++i) {
    cache.store(key(i), std::string(100'000, 'x'));
    fs::last_write_time(cached_file_with(key(i)),
                        fs::file_time_type::clock::now() - std::chrono::hours(40 - i));
    EXPECT_TRUE(cache.load(key(0)));
  }
  EXPECT_FALSE(cache.load(key(1)));
  EXPECT_TRUE(cache.load(key(29)));
  std::uintmax_t total = 0;
  for (const fs::path& file : files_under("cache")) total += fs::file_size(file);
  EXPECT_LE(total, 1 << 20);
}

TEST_F(Caching, ASizeOfZeroTurnsItOffAndNonsenseIsRejected) {
  set_environment("CUTUNE_CACHE_MB", "0");
  EXPECT_TRUE(in_new_run(source(stores_value)).kernel);
  EXPECT_TRUE(files_under("cache").empty());
  set_environment("CUTUNE_CACHE_MB", "1G");
  EXPECT_TRUE(contains(get_error_message([&] { new_run(); }), "CUTUNE_CACHE_MB"));
}

TEST_F(Caching, APrecompiledHeaderServesLaterRunsAndIsReplacedIfDamaged) {
  EXPECT_TRUE(in_new_run(source(stores_value)).kernel);
  EXPECT_TRUE(cached_file_with(".pch").empty());

  const Source code = source(std::string("#include <cooperative_groups.h>\n") + stores_value);
  EXPECT_EQ(in_new_run(code).kernel->compiler, "nvrtc");
  const fs::path header = cached_file_with(".pch");
  if (header.empty()) GTEST_SKIP() << "this machine randomizes addresses or is short of disk space";
  fs::create_hard_link(header, path("first.pch"));
  EXPECT_EQ(in_new_run(code, variant("k", {}, {"-DVALUE=2"})).kernel->compiler, "nvrtc");
  EXPECT_TRUE(fs::equivalent(header, path("first.pch")));

  std::fstream(header).seekp(1 << 20) << std::string(1 << 20, 'x');
  EXPECT_EQ(in_new_run(code, variant("k", {}, {"-DVALUE=3"})).kernel->compiler, "nvrtc");
  EXPECT_FALSE(fs::equivalent(header, path("first.pch")));
}

TEST_F(Caching, AChangedOptionsFileCompilesAgain) {
  const Source code = source("__global__ void k(int* x) { *x = VALUE; }");
  const Variant which = variant("k", {}, {"--options-file", write("options", "-DVALUE=1")});
  const std::string old_hash = in_new_run(code, which).kernel->code_hash;
  write("options", "-DVALUE=22");
  EXPECT_NE(in_new_run(code, which).kernel->code_hash, old_hash);
}

}  // namespace
}  // namespace cutune::test
