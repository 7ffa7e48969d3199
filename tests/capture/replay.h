// Hand-made captures, tuned against the scripted worker.
#pragma once

#include "job/captured_binding.h"
#include "job/input/capture_job.h"
#include "scripted/scripted.h"

namespace cutune::test {

using capture::Kernel;
using capture::Region;

constexpr std::int64_t base = 0x7f00'0000'0000;

template <typename... T>
std::string packed(T... values) {
  return (to_bytes(std::vector{values}) + ...);
}

class Replay : public Scripted {
 protected:
  Region region(std::int64_t offset, std::int64_t bytes, std::int64_t pointers = 0) const {
    const std::string name = std::to_string(bytes);
    write("caps/data/" + name, std::string(bytes, '\0'));
    write("caps/data/" + name + "-after", std::string(bytes, '\1'));
    return {base + offset, bytes, name, name + "-after", pointers};
  }

  /// The scripted worker reads a time and an act from the second and third argument.
  Kernel kernel(const std::string& symbol, Dim3 block, Dim3 grid, Act act = Act::fine) const {
    return {.symbol = symbol,
            .launches = 10,
            .gpu_ns = 1'000'000,
            .block = block,
            .grid = grid,
            .recording = capture::Recording{.code = "code",
                                            .architecture = "sm_90",
                                            .resources = {.registers = 16, .max_threads = 1024},
                                            .arguments = {packed(base), packed(5.0F), packed(act),
                                                          packed(7)},
                                            .memory = {region(0, 512)}},
            .lists_every_launch = true};
  }

  void save(std::vector<Kernel> kernels) const {
    write("caps/data/code", "machine code");
    write("caps/cutune-capture.json", capture::serialize_index({"data", std::move(kernels)}));
  }

  Job job_with(const std::string& symbol, Words arguments, std::vector<Region> memory) const {
    Kernel made = kernel(symbol, {32, 1, 1}, {1, 1, 1});
    made.recording->arguments = std::move(arguments);
    made.recording->memory = std::move(memory);
    save({made});
    return jobs_from_capture(path("caps/cutune-capture.json")).front();
  }

  static CapturedBinding bind(const Job& job, PointerInterpretation reading = {}) {
    return {job, reading, job.captured->parameters, {}};
  }

  Outcome run(const std::string& command, Words flags = {}) const {
    flags.insert(flags.begin(), {command, "--kernel", "caps", "--json"});
    return cutune(flags);
  }
};

}  // namespace cutune::test
