#include "binary/elf/fatbin.h"

#include "binary/elf/module_image.h"
#include "binary/toolkit.h"

namespace cutune::test {
namespace {

/// The `.target` of the PTX that a capture on that GPU would hold, or "none".
std::string find_target(std::vector<std::string> flags, int architecture) {
  flags.insert(flags.begin(), {"nvcc", "-fatbin", "-w"});
  const std::string fatbin = run_tool(flags, "k.cu", "__global__ void k(int* x) { *x = 1; }");
  const std::vector<binary::FatbinEntry> entries = binary::list_fatbin_entries(fatbin);
  const binary::FatbinEntry* entry = binary::find_running_ptx(entries, architecture);
  if (!entry) return "none";
  const ptx::Module module = ptx::parse_module(binary::extract_ptx(make_fatbin(*entry)).value());
  EXPECT_TRUE(module.find_function("_Z1kPi"));
  return std::get<ptx::Directive>(module.items.at(1)).text;
}

TEST(Fatbin, GivesThePtxInEachCompressionMode) {
  for (const char* mode : {"none", "speed", "size"})
    EXPECT_EQ(find_target({"-arch=sm_90", std::string("--compress-mode=") + mode}, 90), "sm_90");
}

TEST(Fatbin, GivesOnlyThePtxOfTheCodeThatRuns) {
  EXPECT_EQ(find_target({"-arch=sm_80"}, 90), "sm_80");
  EXPECT_EQ(find_target({"-arch=sm_90"}, 80), "none");
  EXPECT_EQ(find_target({"-arch=sm_90a"}, 90), "sm_90a");
  EXPECT_EQ(find_target({"-gencode=arch=compute_90,code=sm_90"}, 90), "none");
  EXPECT_EQ(
      find_target(
          {"-gencode=arch=compute_90,code=sm_90", "-gencode=arch=compute_80,code=compute_80"}, 90),
      "none");
}

TEST(Fatbin, ADamagedOneGivesNoPtx) {
  const std::string fatbin =
      run_tool({"nvcc", "-fatbin", "-arch=compute_90"}, "k.cu", "__global__ void k() {}");
  ASSERT_TRUE(binary::extract_ptx(fatbin));
  for (std::size_t size = binary::fatbin_header_bytes; size < fatbin.size(); ++size)
    EXPECT_FALSE(binary::extract_ptx(fatbin.substr(0, size))) << size;
}

TEST(Cubin, TellsARequiredBlockFromALaunchBound) {
  const std::string cubin = assemble(R"(.version 8.0
    .target sm_90
    .address_size 64
    .visible .entry required() .reqntid 128 { ret; }
    .visible .entry bounded() .maxntid 128 { ret; })");
  EXPECT_TRUE(binary::has_required_block(cubin, "required"));
  EXPECT_FALSE(binary::has_required_block(cubin, "bounded"));
  EXPECT_FALSE(binary::has_required_block(cubin.substr(0, 100), "required"));
}

}  // namespace
}  // namespace cutune::test
