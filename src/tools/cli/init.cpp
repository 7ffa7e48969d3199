#include "job/baseline.h"
#include "job/input/job_template.h"
#include "job/input/source_job.h"
#include "report/listings.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "tools/cli/output.h"
#include "tuning/backends/variant.h"

namespace cutune::cli {

namespace fs = std::filesystem;

ExitCode run_init(const Options& options) {
  os::catch_interrupts();
  Compiler compiler(options.compiler);
  std::vector<Job> jobs = load_jobs(options.job);
  Job& job = jobs.front();
  if (!job.is_bare_source())
    throw InputError("`init` takes a .cu file; {} is a job already", options.job.kernel);
  const bool to_stdout = options.output == "-";
  const fs::path file = options.output.empty() ? fs::path(job.source).replace_extension(".json")
                                               : fs::path(options.output);
  if (!to_stdout && fs::exists(file))
    throw InputError("{} exists; remove it, or name another file with -o", file.string());

  const Source source = read_source(job);
  const KernelDeclaration* kernel = resolve_entry_point(job, source);

  const Instance instance(job, options.target_limits());
  const Configuration baseline = instance.configure(baseline_candidates(instance).front());
  const Variant variant =
      make_variant(job, *job.entry, baseline, {compiler, source, options.architecture});
  const Compilation compilation = compiler.submit(source, variant).get();
  if (!compilation.kernel) {
    throw InputError("{} does not compile: {}{}", variant.entry, compilation.error,
                     hint_for_template(job, baseline.scope, source));
  }
  const std::string text =
      generate_job_template(instance, kernel, compiler.signature(source, variant),
                            *compilation.kernel, fs::absolute(file).parent_path());

  if (to_stdout) {
    print(text);
    return ExitCode::success;
  }
  os::write_atomically(file, text);
  print(options.json ? written_file_json(file)
                     : fmt::format("Wrote {0}. Check its sizes, then run: cutune --kernel {0}\n",
                                   file.string()));
  return ExitCode::success;
}

}  // namespace cutune::cli
