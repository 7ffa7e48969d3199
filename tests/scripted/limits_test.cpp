// Input past the limits of docs/limits.md is refused by name, within 200 MB.
#include "scripted/scripted.h"

namespace cutune::test {
namespace {

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

/// `pattern` for each number below `count`, which stands for its `{0}`.
std::string numbered(std::string_view pattern, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += fmt::format(fmt::runtime(pattern), i);
  return all;
}

class Limits : public Scripted {
 protected:
  Limits() {
    write("k.cu", scripted_kernel);
    write("job.json", R"({"source": "k.cu", )" + job("100", "fine") + "}");
  }

  void expect_rejection(const Words& words, std::string_view cause) const {
    const Outcome outcome = shell(R"(ulimit -d 200000; exec "$0" "$@")", words);
    EXPECT_EQ(outcome.exit_code, 2) << cause;
    EXPECT_TRUE(contains(outcome.err, cause));
    EXPECT_LT(outcome.err.size(), 1000) << cause;
  }

  std::string file_with(const std::string& text, const std::string& name = "x.json") const {
    write(name, text);
    return name;
  }

  /// It takes no room on the disk.
  std::string huge(const std::string& name) const {
    std::filesystem::resize_file(path(file_with("{", name)), 3ULL << 30);
    return name;
  }

  std::string gzipped(const std::string& text) const {
    shell("gzip -f " + file_with(text));
    return "x.json.gz";
  }
};

TEST_F(Limits, OfJobSweepAndT1Files) {
  for (const char* command : {"space", "tune"}) {
    expect_rejection({command, huge("x.json")}, "larger than the limit of 4194304 bytes");
    expect_rejection({command, file_with(std::string(33, '['))}, "deeper than the limit of 32");
    expect_rejection({command, file_with("[" + repeated("0,", 2'000'000))}, "200000 values");
    expect_rejection({command, file_with("{" + numbered(R"("{0}":0,)", 1001))}, "1000 keys");
  }
  expect_rejection({"space", file_with('"' + std::string(4'000'000, 'x'))},
                   "missing closing quote");
  expect_rejection(
      {"space", file_with(R"({"ConfigurationSpace": {"TuningParameters": [)" +
                          numbered(R"({{"Name": "p{0}", "Values": [1]}},)", 1001) + "0]}}")},
      "more than 1000 parameters");
}

TEST_F(Limits, ALongKeyIsNotCopiedForEachValueUnderIt) {
  expect_rejection({"space", file_with(R"({"variables": {")" + std::string(2'000'000, 'k') +
                                       R"(": [)" + repeated("0,", 5000) + "{}]}}")},
                   "expected a number");
}

TEST_F(Limits, OfAWholeJobOrSweep) {
  for (const std::string key : {"variables", "parameters"}) {
    const std::string lists = numbered(R"j("a{0}": "range(10**5)",)j", 999);
    expect_rejection({"space", file_with(fmt::format(R"({{"{}": {{{} "b": 1}}}})", key, lists))},
                     "500000 values in all");
  }
  const std::string entries = repeated(R"({"kernel": "job.json"},)", 10'000);
  expect_rejection({file_with(R"({"sweep": [)" + entries + R"({"kernel": "job.json"}]})")},
                   "10000 kernels and sizes");
}

TEST_F(Limits, OfExpressions) {
  const auto with_values = [](const std::string& values) {
    return Words{"space", "job.json", "--param", "A=[" + values + "]"};
  };
  expect_rejection(with_values("2**10**10"), "64-bit");
  expect_rejection(with_values("range(10**18)"), "at most 1000000 items");
  expect_rejection(with_values("[0] * 10**6 for i in range(10**6)"), "25000000 steps");
  expect_rejection({"space", "job.json", "--param", "A=range(100001)"}, "more than 100000 values");
}

TEST_F(Limits, GoodExpressionsBeforeABadOneCannotFillMemory) {
  const auto ending_badly = [&](const std::string& good, std::size_t count) {
    return Words{"space", file_with(R"({"threads": [1], "variables": {"n": 1}, "constraints": [)" +
                                    repeated('"' + good + "\",", count) + R"("2**10**10"]})")};
  };
  const std::string dense = "len([" + repeated(std::string(150, '-') + "1,", 400) + "])";
  expect_rejection(ending_badly(dense, 3), "64-bit");
  expect_rejection(ending_badly(dense, 60), "200000 values, counting each word and sign");
  expect_rejection(ending_badly("n", 199'000), "more than 10000 constraints");
}

TEST_F(Limits, OfAnExhaustiveSearchOfManyParameters) {
  const std::string parameters = numbered(R"("a{0}": [0, 1],)", 100);
  write("wide.json", fmt::format(R"({{"source": "k.cu", "parameters": {{{} "b": [0]}},
      "constraints": ["{} b >= 0"], "threads": [64], "arguments": [{{"count": 64}}]}})",
                                 parameters, numbered("a{0} +", 100)));
  expect_rejection({"analyze", "wide.json", "--strategy", "exhaustive"}, "more than 1000000 valid");
}

TEST_F(Limits, OfCompileCommands) {
  const auto with = [](const std::string& file) {
    return Words{"job.json", "--compile-commands", file};
  };
  expect_rejection(with(huge("x.json")), "larger than the limit of 134217728 bytes");
  expect_rejection(with(file_with(std::string(33, '['))), "deeper than the limit of 32");
  expect_rejection(with(file_with("[[" + repeated("0,", 200'001))), "entry with more than 200000");
  const auto after = [&](std::size_t count, std::size_t bytes) {
    const Json other{
        {"directory", "."}, {"file", "other.cu"}, {"command", std::string(bytes, 'x')}};
    const Json last{{"directory", "."}, {"file", "k.cu"}, {"command", "nvcc -optf " + huge("o")}};
    return with(file_with("[" + repeated(other.dump() + ",", count) + last.dump() + "]"));
  };
  expect_rejection(after(100'000, 1), "more than 100000 commands");
  expect_rejection(after(99'999, 1000), "o is larger than the limit of 1048576 bytes");
}

TEST_F(Limits, OfSources) {
  expect_rejection({"space", huge("x.cu")}, "larger than the limit of 16777216 bytes");
  shell(R"(for i in {0..2000}; do echo "#include \"$((i + 1)).h\"" >"$i.h"; : >"empty$i.h"; done)");
  expect_rejection({"space", file_with(R"(#include "0.h")", "x.cu")},
                   "200.h takes the source past");
  expect_rejection({"space", file_with(numbered("#include \"empty{0}.h\"\n", 2001), "x.cu")},
                   "empty1999.h takes the source past");
  write("large.h", std::string(8 << 20, ' '));
  expect_rejection(
      {"space", file_with(std::string(9 << 20, ';') + "\n#include \"large.h\"", "x.cu")},
      "large.h takes the source past");
}

TEST_F(Limits, OfNpyFiles) {
  const auto with = [&](const std::string& bytes) {
    return Words{"job.json", "--fill", "out=" + file_with(bytes, "x.npy")};
  };
  expect_rejection(
      with(std::string("\x93NUMPY\x02\0\xff\xff\xff\xff", 12) + std::string(1 << 20, ' ')),
      "cut off or too long");
  expect_rejection(with(npy_file("<f4", 1ULL << 62, "1234")), "has 4 bytes of data");
}

TEST_F(Limits, OfJournals) {
  expect_rejection({"job.json", "--journal", huge("j"), "--resume"}, "limit of 2048 MiB");
  expect_rejection({"job.json", "--journal", huge("j")}, "not a cutune journal");
}

TEST_F(Limits, OfReportsT4FilesAndCaches) {
  const std::string result = R"({"format_version": 1, "results": [{)";
  const std::string honest_start = R"({"x": [)" + numbered("{0},", 300'000);
  for (const char* command : {"report", "replay"}) {
    expect_rejection({command, huge("x.json")}, "more than 1024 MiB");
    expect_rejection({command, file_with(std::string(65, '['))}, "more than 64 levels");
    expect_rejection({command, file_with(result + R"("trials": [{"parameters": {)" +
                                         numbered(R"("p{0}": 1,)", 1025))},
                     "1024 parameters");
    expect_rejection(
        {command, file_with(result + repeated(R"("baseline": {"status": "legal"}}, {)", 50'001))},
        "50000 results");
    expect_rejection(
        {command, gzipped(result + R"("trials": [)" + repeated(R"({"status":"legal"},)", 400'000))},
        "200 times its size");
    expect_rejection({command, gzipped(honest_start + repeated("0,", 3'000'000))},
                     "200 times its size");
  }
}

TEST_F(Limits, ThatAFileOfResultsMeetsLateAreFoundBeforeItIsLoaded) {
  // These trials alone would take more than 200 MB.
  const std::string start = R"({"format_version": 1, "results": [{"trials": [)" +
                            repeated(R"({"status":"legal"},)", 1'000'000);
  expect_rejection({"report", file_with(start + repeated("{},", 4'000'000))}, "5000000 records");
  expect_rejection({"report", file_with(start + std::string(61, '['))}, "more than 64 levels");
  expect_rejection({"report", file_with(start + "{}]}" + repeated(",{}", 50'000))},
                   "50000 results");
  expect_rejection(
      {"report", file_with(start + "{}],\"x\":[" + repeated(repeated("[[[[[]]]]],", 1000), 2900))},
      "15000000 lists and objects");
}

TEST_F(Limits, OfResultsHoldInAPipe) {
  const auto piped = [&](const std::string& command) {
    return shell(command + R"( | (ulimit -d 200000; "$0" report /dev/stdin))").err;
  };
  const std::string late = file_with(R"({"format_version": 1, "results": [{"trials": [)" +
                                     repeated(R"({"status":"legal"},)", 5'000'000));
  EXPECT_TRUE(contains(piped("cat " + late), "/dev/stdin: It has more than 5000000 records"));
  EXPECT_TRUE(contains(piped("gzip -1 <" + late), "5000000 records"));
  EXPECT_TRUE(contains(piped("yes"), "longer than 16 MiB"));
}

}  // namespace
}  // namespace cutune::test
