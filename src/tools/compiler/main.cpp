// cutune-compiler SCRATCH_DIRECTORY [--warm-up]: answers each Request from cutune with a Result.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>

#include "compiler/child/builder.h"
#include "support/process.h"

namespace {

using namespace cutune;
using namespace cutune::compile;

// If cutune is killed, nvcc and its own children must exit too.
void end_group_with_parent() {
  std::signal(SIGHUP, [](int) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGHUP);
}

// The first compile takes three times as long as the next, mostly to page in the compilers.
void warm_up(Builder& builder) {
  builder.build({.options = {.architecture = "sm_90"},
                 .body = fmt::format("__global__ void k(float* x) {{ x[threadIdx.x] *= 2; }}\n"
                                     "__device__ auto {} = &k;\n",
                                     entry_probe)});
}

void serve(const std::filesystem::path& scratch, bool should_warm_up) {
  os::Channel channel = os::connect_to_parent();
  end_group_with_parent();
  // Compiling must never delay the process that times the GPU.
  setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), 10));

  Builder builder;
  // Relative paths avoid passing the value of $TMPDIR to nvcc's shell.
  std::filesystem::current_path(scratch);
  setenv("TMPDIR", ".", 1);
  // Errors are recognized by their English messages.
  setenv("LC_ALL", "C", 1);

  if (should_warm_up) warm_up(builder);
  for (auto received = channel.receive(); !received.failure; received = channel.receive()) {
    channel.send(encode(builder.build(decode<Request>(received.message))));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("cutune starts this program itself.\n", stderr);
    return EXIT_FAILURE;
  }
  try {
    serve(argv[1], argc > 2);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return EXIT_FAILURE;
  }
}
