#include "tools/cli/definition.h"

#include <fmt/ranges.h>

#include <charconv>

#include "job/input/value_parsers.h"
#include "tools/cli/flag_kinds.h"
#include "tools/cli/formats.h"
#include "tools/cli/manual/completions.h"

namespace cutune::cli {
namespace {

void add_space_flags(CLI::App& app, JobRequest& job) {
  app.option_defaults()->group("What to tune");
  app.add_option(
         "file,-k,--kernel", job.kernel,
         "A plugin's name, a job, sweep or T1 file, a .cu file, a native plugin (.so) or a capture")
      ->type_name("KERNEL")
      ->required();
  add_text(app, "--entry", job.entry, "NAME",
           "The __global__ function, where the source has several");
  add_text(app, "--source", job.source, "FILE",
           "A captured kernel's source, to tune more than its block");
  add_repeated(app, "--set", job.variables, "NAME=V,...",
               "A variable, such as n=2**24; a list gives one result for each");
  add_repeated(app, "--param", job.parameters, "NAME=V,...",
               "Add or replace a parameter, such as TILE=1,2,4");
  add_repeated(app, "--where", job.constraints, "EXPR", "Add a constraint");
  add_text(app, "--threads", job.threads, "X,Y,Z",
           "The threads that the problem needs on each axis");
  add_text(app, "--grid", job.grid, "X,Y,Z", "The grid itself, in place of --threads");
  add_text(app, "--block", job.block, "X,Y,Z", "The block, where it follows from other parameters");
  add_text(app, "--shared-bytes", job.shared_bytes, "EXPR", "Dynamic shared memory");
}

void add_compile_flags(CLI::App& app, Options& options) {
  JobRequest& job = options.job;
  app.option_defaults()->group("Compiling");
  add_repeated(app, "-I,--include", job.include_dirs, "DIR", "A directory to search for headers");
  add_repeated(app, "-D,--define", job.defines, "NAME=V", "A macro");
  add_repeated(app, "--flag", job.flags, "FLAG", "A flag as nvcc takes it: --flag=--use_fast_math");
  add_text(app, "--compile-commands", job.compile_commands, "PATH",
           "Take these from a compile_commands.json");
  add_count(
      app, "--jobs", 1, [&](std::int64_t n) { options.compiler.processes = small(n); },
      "Compiler processes (default: one for each core)");
  add_time(
      app, "--compile-timeout", [&](double s) { options.compiler.timeout = os::Seconds(s); },
      "The longest that one compile may take (default: 5m)");
}

void add_search_flags(CLI::App& app, Options& options) {
  SearchLimits& search = options.tuning.search;
  app.option_defaults()->group("Search");
  add_count(
      app, "--budget", 1, [&](std::int64_t n) { search.budget = n; },
      "How many configurations to try");
  app.add_option("--strategy", search.strategy,
                 "Default: exhaustive where that is cheap, else model")
      ->check(CLI::IsMember(strategy_names()));
  add_count(
      app, "--seed", 0, [&](std::int64_t n) { search.seed = n; },
      "For inputs and search (default: 0)");
}

void add_warm_start_flag(CLI::App& app, Options& options) {
  add_text(app, "--warm-start", options.warm_start, "RESULTS",
           "Results for another size or GPU, to guide the search");
  app.get_option("--warm-start")->group("Search");
}

void add_run_flags(CLI::App& app, Options& options) {
  JobRequest& job = options.job;
  add_space_flags(app, job);
  add_repeated(app, "--baseline", job.baseline, "NAME=V",
               "A value in the launch that you have today");
  app.option_defaults()->group("Arguments and their check");
  add_repeated(app, "--arg", job.amounts, "NAME=EXPR",
               "A pointer's number of elements, or another argument's value");
  add_repeated(app, "--fill", job.fills, "NAME=FILL",
               "0, an expression in i, random(LOW,HIGH), permutation or @FILE");
  add_repeated(app, "--compare", job.comparisons, "NAME=HOW",
               "elements, total (for partial sums) or none (for scratch)");
  add_repeated(app, "--type", job.types, "[NAME=]TYPE",
               "What captured memory holds, such as float, so that it may differ by rounding");
  add_text(app, "--reference", job.reference, "NAME",
           "A kernel whose output is right (default: the baseline)");
  add_text(app, "--bytes", job.bytes, "EXPR", "What one launch moves, for GB/s");
  add_text(app, "--flops", job.flops, "EXPR", "What one launch computes, for GFLOP/s");
  add_compile_flags(app, options);
  add_search_flags(app, options);
  add_time(
      app, "--time-limit", [&](double s) { options.tuning.search.seconds = s; },
      "When to stop trying new configurations");
  app.option_defaults()->group("Output");
  add_text(app, "-o,--output", options.output, "FILE",
           "Also write the report to a file: JSON, or as its ending says");
  app.add_flag("--all", options.all_rows, "List every trial in the table");
}

void add_gpu_flags(CLI::App& app, Options& options) {
  TuningOptions& tuning = options.tuning;
  app.option_defaults()->group("Timing");
  app.add_option_function<std::string>(
         "--cache", [&](const std::string& word) { options.cache = cache_mode_named(word); },
         "cold (default): the original input, none of it in L2; warm: launches back to back")
      ->check(CLI::IsMember(cache_words()));
  add_time(
      app, "--timeout", [&](double s) { tuning.timeout = s; },
      "The longest that one launch may run (default: 2s plus 100 times the baseline's)");
  add_time(
      app, "--max-launch-time", [&](double s) { tuning.max_launch_time = s; },
      "Recommend nothing with a longer launch");
  app.add_flag("--sanitize", tuning.sanitize,
               "Run the best under compute-sanitizer's memcheck and racecheck");
  app.add_flag_callback("--no-verify", [&] { tuning.verify = false; }, "Do not check outputs");
}

// Returns false unless all of `text` is a decimal integer in the range of int.
bool parse_integer(std::string_view text, int& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

Shard parse_shard(const std::string& text) {
  Shard shard;
  const size_t slash = text.find('/');
  if (slash == std::string::npos || !parse_integer(text.substr(0, slash), shard.index) ||
      !parse_integer(text.substr(slash + 1), shard.count) || shard.index < 0 ||
      shard.index >= shard.count) {
    throw InputError("--shard takes I/N with I from 0 to N - 1, such as 0/4, not '{}'", text);
  }
  return shard;
}

void add_sweep_flags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Sweeps");
  add_text(app, "--device", options.devices, "N,...|all", "The GPUs to use (default: 0)");
  app.add_option_function<std::string>(
         "--shard", [&](const std::string& text) { options.shard = parse_shard(text); },
         "This process's part of the work, from 0")
      ->type_name("I/N");
  app.add_flag("--resume", options.resume, "Measure only what the journal lacks");
  add_text(app, "--journal", options.journal, "FILE",
           "The journal (default: under $XDG_STATE_HOME/cutune)");
}

void add_capture_flags(CLI::App& app, Options& options) {
  capture::Settings& settings = options.capture;
  app.add_option("program", options.program, "After --, the program and its arguments")
      ->type_name("FILE");
  app.add_option("-o,--output", options.output, "The directory of the capture")
      ->type_name("DIR")
      ->required();
  add_repeated(app, "--only", settings.only, "TEXT", "Record only kernels whose name holds this");
  add_repeated(app, "--skip", settings.skip, "TEXT", "Do not record kernels whose name holds this");
  add_count(
      app, "--launch", 1, [&](std::int64_t n) { settings.launch = n; },
      "Which launch of each kernel to record (default: 1)");
  app.add_option_function<std::string>(
         "--max-size",
         [&](const std::string& text) { settings.max_bytes = parse_bytes(text, "--max-size"); },
         "The most data that the capture may hold (default: 4GB)")
      ->type_name("SIZE");
  add_time(
      app, "--timeout", [&](double s) { settings.timeout = std::min(s, 1e6); },
      "The longest that recording a launch waits for the GPU (default: 10s)");
}

void add_architecture_flags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Target");
  add_text(app, "--arch", options.architecture, "sm_XX", "The architecture (default: sm_90)");
  add_count(
      app, "--sm-count", 1, [&](std::int64_t n) { options.sm_count = small(n); },
      "The GPU's SMs, for grids and waves");
}

void add_inputs(CLI::App& app, Options& options) {
  app.add_option("results", options.inputs,
                 "cutune reports, T4 files or Kernel Tuner caches, plain or gzipped")
      ->type_name("FILE")
      ->required();
}

void add_report_flags(CLI::App& app, Options& options) {
  add_inputs(app, options);
  app.add_option("--format", options.format, "Default: by -o's ending, else table")
      ->type_name(fmt::format("{{{}}}", fmt::join(format_names(), ",")));
  add_text(app, "-o,--output", options.output, "FILE", "Write to a file in place of stdout");
  add_count(
      app, "--result", 0, [&](std::int64_t n) { options.only_result = n; },
      "Only this result, counted from 0");
  app.add_flag("--all", options.all_rows, "List every trial in a table");
}

void add_compare_flags(CLI::App& app, Options& options) {
  add_inputs(app, options);
  app.add_option("--max-slowdown", options.max_slowdown,
                 "Exit 5 if the second file is worse than the first, and 6 if that is unclear")
      ->type_name("5%");
}

void add_commands(CLI::App& app, Invocation& invocation) {
  Options& options = invocation.options;
  const auto add_without_json = [&](const char* name, auto command, const char* help) -> CLI::App& {
    CLI::App& added = *app.add_subcommand(name, help);
    added.callback([&invocation, command] { invocation.command = command; });
    return added;
  };
  const auto add = [&](const char* name, auto command, const char* help) -> CLI::App& {
    CLI::App& added = add_without_json(name, command, help);
    added.add_flag("--json", options.json, "Print one JSON document, for failures too");
    return added;
  };
  CLI::App& tune =
      add("tune", run_tune, "Find the fastest launch that is right (the default command)");
  add_run_flags(tune, options);
  add_warm_start_flag(tune, options);
  add_gpu_flags(tune, options);
  add_sweep_flags(tune, options);

  add_capture_flags(add("capture", run_capture, "Record the launches of a program, to tune them"),
                    options);

  CLI::App& merge = add("merge", run_merge, "Join the reports of a sweep's shards into one");
  merge.add_option("shards", options.inputs, "One report for each shard")
      ->type_name("FILE")
      ->required();
  add_text(merge, "-o,--output", options.output, "FILE",
           "Also write the report to a file: JSON, or as its ending says");

  CLI::App& analyze =
      add("analyze", run_analyze, "List the legal launches and their occupancy, with no GPU");
  add_run_flags(analyze, options);
  add_architecture_flags(analyze, options);

  CLI::App& space = add("space", run_space, "Count the configurations");
  add_space_flags(space, options.job);
  add_architecture_flags(space, options);

  CLI::App& init = add("init", run_init, "Write a job file from a kernel's signature");
  add_text(init, "-o,--output", options.output, "FILE",
           "The job file, or - for stdout (default: FILE.json)");
  add_space_flags(init, options.job);
  init.remove_option(init.get_option("--source"));
  init.get_option("--kernel")->description("A .cu file")->type_name("FILE");
  add_compile_flags(init, options);
  add_architecture_flags(init, options);

  CLI::App& replay = add("replay", run_replay, "Run a search over recorded results, with no GPU");
  replay
      .add_option("results", options.results,
                  "A cutune report, a T4 file or a Kernel Tuner cache, plain or gzipped")
      ->type_name("FILE")
      ->required();
  add_search_flags(replay, options);
  add_warm_start_flag(replay, options);
  add_count(
      replay, "--seeds", 1, [&](std::int64_t n) { options.seeds = small(n); },
      "How many runs, with seeds from --seed up");
  add_count(
      replay, "--batch", 1, [&](std::int64_t n) { options.batch = small(n); },
      "Configurations proposed at a time");

  add_report_flags(add("report", run_report, "Write results in another format"), options);
  add_compare_flags(add("compare", run_compare, "Put GPUs or runs side by side"), options);

  add("list", run_list, "List the plugins");
  add("devices", run_devices, "List the GPUs and their limits");
  add("doctor", run_doctor, "Say what is missing for tuning, and what to do about it");
  add_without_json("completions", run_completions, "Print a shell's completion script")
      .add_option("shell", options.shell, "The shell")
      ->check(CLI::IsMember(manual::shell_names()))
      ->required();
  add_without_json("man", run_man, "Print the man page");
}

}  // namespace

void define_command_line(CLI::App& app, Invocation& invocation) {
  app.name("cutune");
  app.description(CUTUNE_DESCRIPTION);
  app.set_version_flag("--version", "cutune " CUTUNE_VERSION, "Print the version");
  app.set_help_flag("-h,--help", "Print this help");
  app.footer(
      "cutune --kernel saxpy\n"
      "cutune --kernel my.cu --set n=2**24 --json\n"
      "cutune tune --help");
  app.require_subcommand(1);
  add_commands(app, invocation);
}

}  // namespace cutune::cli
