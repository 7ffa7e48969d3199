#include "tuning/backends/capture_planner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "binary/elf/module_image.h"
#include "core/legality.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "tuning/backends/compiling.h"
#include "tuning/backends/distinct_launch.h"
#include "tuning/parameter_effects.h"

namespace cutune {
namespace {

constexpr std::size_t max_cubin_bytes = 1 << 30;

Compilation captured_code(const CapturedLaunch& captured, const DeviceLimits& limits) {
  const capture::Recording& recording = captured.recording;
  if (recording.architecture != limits.architecture()) {
    throw InputError(
        "{} was captured on {}, so its machine code is not for {}: capture it again here",
        captured.use.kernel, recording.architecture, limits.architecture());
  }
  CompiledKernel kernel{.cubin = os::read_file(captured.data / recording.code, max_cubin_bytes),
                        .symbol = captured.use.symbol,
                        .resources = recording.resources};
  kernel.code_hash = os::sha256(kernel.cubin + kernel.symbol);
  if (!recording.ptx.empty()) {
    const std::filesystem::path file = captured.data / recording.ptx;
    std::optional<std::string> ptx = binary::extract_ptx(os::read_file(file, max_cubin_bytes));
    if (!ptx) throw InputError("the capture is damaged: {} holds no PTX", file.string());
    kernel.ptx = std::move(*ptx);
  }
  // The driver reports one limit for the registers and __launch_bounds__ together.
  KernelResources& resources = kernel.resources;
  const LaunchShape one_more_warp{.block = {resources.max_threads + limits.warp_size, 1, 1}};
  if (compute_occupancy(one_more_warp, {.registers = resources.registers}, limits).blocks_per_sm ==
      0)
    resources.max_threads = 0;
  for (std::size_t i = 0; i < recording.memory.size(); ++i) {
    const capture::Region& region = recording.memory[i];
    if (region.variable.empty()) continue;
    kernel.symbols[captured.variable_names[i]] = region.variable;
    if (!region.is_constant) kernel.globals.push_back(region.variable);
  }
  return {std::make_shared<const CompiledKernel>(std::move(kernel))};
}

class CapturePlanner final : public Planner, public tuning::ProgramLaunches {
 public:
  CapturePlanner(const Instance& instance, const std::optional<Toolchain>& toolchain,
                 PointerInterpretation reading, Scope start)
      : Planner(instance),
        job_(instance.job()),
        captured_(*job_.captured),
        toolchain_(toolchain),
        reading_(reading),
        start_(std::move(start)) {
    std::promise<Compilation> code;
    code.set_value(captured_code(captured_, instance.limits()));
    code_ = code.get_future();
    if (toolchain) first_compiled_ = start_configuration(instance.configure(start_));
  }

  std::size_t parallel() const override {
    return toolchain_ ? toolchain_->compiler.processes() : 1;
  }
  bool compiles_each() const override { return toolchain_ && effects().do_most_need_compilation(); }

  BaselinePlan prepare_baseline() override {
    Candidate original = make_candidate(job_, instance().configure(start_));
    original.trial.parameters = original_parameters();
    original.trial.shape = captured_.recording.shape;
    original.compilation = code_;
    await(original, instance().limits());
    const std::shared_ptr<const CompiledKernel> kernel = code_.get().kernel;

    BaselinePlan baseline_plan{.baseline = {original.trial},
                               .result = {.source = job_.file, .source_hash = kernel->code_hash}};
    if (toolchain_) {
      baseline_plan.result = settle_source();
    } else {
      binding_.emplace(job_, reading_, captured_.parameters, std::vector<Member>());
    }
    if (original.trial.status == Status::legal)
      baseline_plan.baseline.runnable = {binding_->original(kernel->code_hash), kernel};
    baseline_plan.problem.buffers = binding_->buffers();
    baseline_plan.result.captured = captured_.use;
    if (const auto& names = binding_->compared_as_bits(); !names.empty()) {
      baseline_plan.result.assumptions.push_back(
          fmt::format("no type for {}, which must then match bit for bit (--type gives one)",
                      fmt::join(names, ", ")));
    }
    return baseline_plan;
  }

  PlannedLaunch finish(Candidate candidate) const override {
    return finish_compiling(std::move(candidate), instance().limits(), parameter_types_,
                            make_launch());
  }

  const ProgramLaunches* get_program_launches() const override { return this; }

  std::vector<tuning::ProgramLaunch> list_launches() const override {
    std::vector<tuning::ProgramLaunch> launches;
    launches.reserve(captured_.distinct_launches.size());
    for (std::size_t i = 0; i < captured_.distinct_launches.size(); ++i)
      launches.push_back(get_launch(i));
    return launches;
  }

  bool is_complete() const override {
    return captured_.lists_every_launch || captured_.use.launches <= 1;
  }

  std::vector<PlannedLaunch> plan_replacements(
      std::size_t index, const std::vector<Scope>& configurations) const override {
    const std::optional<Runnable> original = get_launch(index).runnable;
    std::vector<PlannedLaunch> replacements(configurations.size());
    if (!original) return replacements;
    const Instance resized(job_, instance().limits(),
                           tuning::get_launch_variables(job_, original->launch));
    for (std::size_t i = 0; i < configurations.size(); ++i) {
      try {
        replacements[i] = plan_replacement(resized.configure(configurations[i]), original->launch);
      } catch (const InputError& error) {
        reject(replacements[i].trial, Status::illegal, error.what());
      }
    }
    return replacements;
  }

  std::shared_ptr<const CompiledKernel> get_source_kernel() const override {
    return toolchain_ ? first_compiled_.compilation.get().kernel : nullptr;
  }

 private:
  tuning::ProgramLaunch get_launch(std::size_t index) const {
    const std::shared_ptr<const CompiledKernel> kernel = code_.get().kernel;
    return tuning::make_program_launch(captured_, {binding_->original(kernel->code_hash), kernel},
                                       captured_.distinct_launches[index]);
  }

  /// A grid or shared memory size that only repeats the recorded launch's takes the value of
  /// `original`.
  PlannedLaunch plan_replacement(Configuration configuration, const Launch& original) const {
    const LaunchShape& recorded = captured_.recording.shape;
    const auto is_constant = [](const Expression& it) { return it.names().empty(); };
    LaunchShape& shape = configuration.shape;
    if (!job_.launch.grid.empty() && std::ranges::all_of(job_.launch.grid, is_constant) &&
        shape.grid == recorded.grid)
      shape.grid = original.shape.grid;
    if (is_constant(*job_.launch.shared_bytes) && shape.shared_bytes == recorded.shared_bytes)
      shape.shared_bytes = original.shape.shared_bytes;
    Candidate candidate = toolchain_ ? start_configuration(std::move(configuration))
                                     : start_machine_code(std::move(configuration));
    return finish_compiling(
        std::move(candidate), instance().limits(), parameter_types_,
        [&](const Configuration& planned) { return binding_->launch(planned, original); });
  }

  Candidate start_machine_code(Configuration configuration) const {
    Candidate candidate = make_candidate(job_, std::move(configuration));
    if (const auto broken = find_device_limit_violation(candidate.trial.shape, instance().limits()))
      reject(candidate.trial, Status::illegal, *broken);
    candidate.compilation = code_;
    return candidate;
  }

  LaunchFactory make_launch() const {
    return [this](const Configuration& configuration) {
      return binding_->launch(configuration, binding_->original(""));
    };
  }

  ParameterEffects effects() const { return {instance(), *toolchain_, start_}; }

  Candidate start_configuration(Configuration configuration) const override {
    if (toolchain_)
      return start_compiling(instance(), std::move(configuration), *job_.entry, *toolchain_);
    Candidate candidate = start_machine_code(std::move(configuration));
    const Dim3 threads = get_thread_counts(captured_.recording.shape);
    if (candidate.trial.status == Status::legal &&
        get_thread_counts(candidate.trial.shape) != threads) {
      reject(candidate.trial, Status::illegal,
             fmt::format(
                 "it does not give exactly {} threads, and the kernel may have no bounds check",
                 to_text(threads)));
    }
    return candidate;
  }

  /// The macro values with which the program was built are unknown.
  Scope original_parameters() const {
    const LaunchShape& shape = captured_.recording.shape;
    Scope known{{"carveout", {std::int64_t{shape.carveout}}}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      known[block_names[axis]] = {shape.block[axis]};
      known[cluster_names[axis]] = {shape.cluster[axis]};
    }
    Scope parameters = start_;
    for (auto& [name, value] : parameters)
      value = known.contains(name) ? known[name] : Value{std::string("original")};
    return parameters;
  }

  /// Takes the types of the arguments and the variables from the source.
  Result settle_source() {
    await(first_compiled_, instance().limits());
    const Trial& trial = first_compiled_.trial;
    if (!trial.resources) {
      throw NothingValidError("{} with {} {}: {}", toolchain_->source.file().string(),
                              to_text(start_), failure_phrase(trial.status), trial.reason);
    }
    reject_unset_constants(job_, first_compiled_);
    Signature signature = toolchain_->compiler.signature(
        toolchain_->source,
        make_variant(job_, *job_.entry, first_compiled_.configuration, *toolchain_));
    const auto size_of_type = [](const Member& parameter) { return parameter.type.size; };
    if (!std::ranges::equal(signature.parameters, captured_.recording.arguments, {}, size_of_type,
                            [](const std::string& bytes) { return bytes.size(); })) {
      throw InputError("{} in {} takes other arguments than the captured {} did",
                       job_.entry->text(), toolchain_->source.file().string(), job_.name);
    }
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
      signature.parameters[i].name = captured_.parameters[i].name;
      parameter_types_.push_back(signature.parameters[i].type.name);
    }
    binding_.emplace(job_, reading_, signature.parameters, signature.symbols);
    Result result = make_result(job_, *toolchain_, first_compiled_);
    result.warnings = effects().unused(make_launch());
    result.assumptions = job_.assumptions;
    return result;
  }

  const Job& job_;
  const CapturedLaunch& captured_;
  std::optional<Toolchain> toolchain_;
  PointerInterpretation reading_;
  Scope start_;  ///< The program's block, and each other parameter's first value.
  std::shared_future<Compilation> code_;
  Candidate first_compiled_;
  std::vector<std::string> parameter_types_;
  std::optional<CapturedBinding> binding_;
};

}  // namespace

PlannerFactory capture_planners(const std::optional<Toolchain>& toolchain,
                                PointerInterpretation reading) {
  return [toolchain, reading](const Instance& instance, std::vector<Scope> baselines) {
    return std::make_unique<CapturePlanner>(instance, toolchain, reading,
                                            std::move(baselines.front()));
  };
}

}  // namespace cutune
