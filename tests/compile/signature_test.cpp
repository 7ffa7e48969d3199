#include <fmt/core.h>

#include "compile/workspace.h"

namespace cutune::test {
namespace {

using Signatures = EitherCompiler;
CUTUNE_TEST_WITH_BOTH_COMPILERS(Signatures);

/// Such as "S{a@0 int, b@8 const float*}", with "?" and the size for what is opaque.
std::string describe(const Type& type) {
  std::string name = (type.is_const ? "const " : "") + type.name;
  if (type.kind == Type::Kind::scalar) return name;
  if (type.kind == Type::Kind::opaque) return fmt::format("{}?{}", name, type.size);
  if (type.kind == Type::Kind::pointer) return describe(type.element()) + "*";
  if (type.kind == Type::Kind::array) {
    return fmt::format("{} of {}", type.size / type.element().size, describe(type.element()));
  }
  std::string fields;
  for (const Member& field : type.members) {
    fields += fmt::format("{}{}@{} {}", fields.empty() ? "" : ", ", field.name, field.offset,
                          describe(field.type));
  }
  return name + "{" + fields + "}";
}

std::string describe(const std::vector<Member>& members) {
  std::string text;
  for (const Member& member : members) text += member.name + ": " + describe(member.type) + "\n";
  return text;
}

TEST_P(Signatures, GiveBuiltInTypesWithTheirNames) {
  const Source code = source(R"(
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    enum class Mode : unsigned char { fast };
    extern "C" __global__ void k(const float* __restrict__ in, __half h, __nv_bfloat162* pairs,
        __half2 two, float4 v, Mode mode, cudaTextureObject_t texture, const void* raw,
        volatile long** table, const int, bool flag) {})");
  EXPECT_EQ(describe(compiler().signature(code, variant()).parameters),
            "in: const float*\n"
            "h: half\n"
            "pairs: __nv_bfloat162{x@0 bfloat16, y@2 bfloat16}*\n"
            "two: __half2{x@0 half, y@2 half}\n"
            "v: float4{x@0 float, y@4 float, z@8 float, w@12 float}\n"
            "mode: unsigned char\n"
            "texture: unsigned long long\n"
            "raw: const void?0*\n"
            "table: long long**\n"
            ": int\n"
            "flag: bool\n");
  const CompiledKernel built = kernel(code);
  EXPECT_EQ(built.compiler, GetParam());
  EXPECT_EQ(built.parameter_types.at(0), "float*");
}

TEST_P(Signatures, GiveTheLayoutOfTheUsersStructs) {
  const Source code = source(R"(
    #define N 3
    struct Padded { char tag; double value = N; short a, b[N]; static const int count = 2;
                    __device__ Padded() : tag{1}, a(2) {}
                    __device__ int twice() const { int local = a; return 2 * local; } };
    typedef struct { float x[2][2]; const int* __restrict__ p; } Anonymous;
    namespace { template <class T> struct __align__(16) Box { T item; }; }
    struct Base { int item; };
    struct Derived : Base { struct { float u; } inner;
    #if 0
      int absent;
    #endif
    };
    struct Node { Node* next; int key; };
    __global__ void k(Padded padded, const Anonymous* anonymous, Box<Box<float>> box, Derived derived,
                      Node* list) {})");
  const Signature signature = compiler().signature(code, variant("k", {}, {"-std=c++11"}));
  const auto described = [&](int i) { return describe(signature.parameters.at(i).type); };
  EXPECT_EQ(described(0), "Padded{tag@0 signed char, value@8 double, a@16 short, b@18 3 of short}");
  EXPECT_EQ(described(1), "const Anonymous{x@0 2 of 2 of float, p@16 const int*}*");
  EXPECT_EQ(described(2), "Box<Box<float> >{item@0 Box<float>{item@0 float}}");
  EXPECT_TRUE(contains(described(3), "Derived{item@0 int, inner@4 "));
  EXPECT_EQ(described(4), "Node{next@0 Node?16*, key@8 int}*");
}

TEST_P(Signatures, LeaveAStructOpaqueUnlessAllItsBytesAreKnown) {
  const Source code = source(R"(
    class Private { int hidden; public: int shown; };
    struct Bits { int low : 4; int high : 28; int whole; };
    struct Overlaid { union { int i; float f; }; };
    struct Incomplete;
    struct Fine { int i; };
    __global__ void k(Private a, Bits b, Overlaid c, Incomplete* d, Fine e) {})");
  EXPECT_EQ(describe(compiler().signature(code, variant()).parameters),
            "a: Private?8\nb: Bits?8\nc: Overlaid?4\nd: Incomplete?0*\ne: Fine{i@0 int}\n");
}

TEST_P(Signatures, SurviveUnusualParameterTypes) {
  const Source code = source(R"(
    struct Odd { int& alias; float (*callback)(float); };
    struct Abstract { __device__ virtual void f() = 0; int value; };
    struct Empty {};
    union Either { int i; float f; };
    __global__ void k(float (*rows)[16], float (*callback)(float), decltype(nullptr) none, Odd* odd,
        Abstract* abstract, Empty empty, Either either, int Abstract::*member,
        const __grid_constant__ int3 fixed) {})");
  const auto parameters = compiler().signature(code, variant()).parameters;
  ASSERT_EQ(parameters.size(), 9);
  EXPECT_EQ(describe(parameters[0].type), "16 of float*");
  EXPECT_EQ(describe(parameters[4].type), "Abstract?16*");
  EXPECT_EQ(describe(parameters[6].type), "Either?4");
  EXPECT_EQ(parameters[8].name, "fixed");
  EXPECT_EQ(kernel(code).compiler, GetParam());
}

TEST_P(Signatures, LocateSymbolsWhateverTheirLinkage) {
  const Source code = source(R"(
    struct Range { float low, high; };
    __constant__ float weights[3][5];
    namespace ns { static __device__ Range range; }
    int on_host();
    __global__ void k(float* x) { *x = ns::range.low; })");
  Variant which = variant();
  which.symbols = {"weights", "ns::range"};
  const Signature signature = compiler().signature(code, which);
  EXPECT_EQ(describe(signature.symbols),
            "weights: 3 of 5 of float\nns::range: Range{low@0 float, high@4 float}\n");
  EXPECT_EQ(signature.symbols.at(0).type.name, "float[3][5]");
  const CompiledKernel built = kernel(code, which);
  for (const std::string& name : which.symbols)
    EXPECT_TRUE(contains(built.cubin, built.symbols.at(name)));

  which.symbols = {"weights", "missing"};
  EXPECT_TRUE(
      contains(compile(code, which).error, "no __constant__ or __device__ variable 'missing'"));
}

TEST_P(Signatures, HaveNoNamesForAKernelThatAMacroMakes) {
  const Source code = source("#define MAKE(name) __global__ void name(int* x) {}\nMAKE(k)");
  EXPECT_EQ(describe(compiler().signature(code, variant()).parameters), ": int*\n");
}

TEST_P(Signatures, ThrowTheCompilersTextForAVariantThatFails) {
  EXPECT_THROW(
      compiler().signature(source("__global__ void k() { static_assert(false); }"), variant()),
      NothingValidError);
}

}  // namespace
}  // namespace cutune::test
