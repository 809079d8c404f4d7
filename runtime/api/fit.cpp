#include <algorithm>
#include <sstream>

#include "runtime/api/fitting.hpp"
#include "runtime/api/run_record.hpp"
#include "runtime/api/saved_run.hpp"
#include "runtime/results/check_saved.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

std::map<int, int> start_sizes(const Model& model, const FitOptions& options) {
  std::map<int, int> sizes;
  for (const auto& [name, size] : options.start_sizes) {
    const int plate = find_named(model.plates, name);
    if (plate < 0 || !model.plates[plate].is_open()) {
      fail_usage(fmt::format("--start {}={}: {} has no open plate `{}`", name, size,
                             model.source->name, name),
                 "a plate of fixed size takes its size from a param, with --set");
    }
    if (size < 1) {
      fail_usage(fmt::format("--start {}={}: a plate starts with 1 member or more", name, size));
    }
    sizes[plate] = size;
  }
  return sizes;
}

void require_countable(const Schedule& schedule) {
  if (!is_countable(schedule)) fail_usage("that is more sweeps than gtm can count");
}

int usable_bits(int vector_bits) { return std::min(vector_bits, 8 * host_vector_bytes()); }

/// Why the draws to come may not be those of an unbroken run, if there is a reason.
std::string describe_changes(const Json& setup, const Schedule& schedule) {
  const char* outcome = "The sampler is as exact, but may draw otherwise than an unbroken run.";
  if (usable_bits(schedule.vector_bits) != schedule.vector_bits) {
    return fmt::format("The run used {}-bit vectors, which this machine lacks. {}\n",
                       schedule.vector_bits, outcome);
  }
  Json versions = setup.value("versions", Json::object());
  // The data were read before the first sweep, so the version of ICU no longer matters.
  if (versions.is_object()) versions.erase("icu");
  if (versions != describe_versions()) {
    return fmt::format("The run began with another version of gtm or LLVM. {}\n", outcome);
  }
  return "";
}

}  // namespace

fs::path fit(const Inputs& inputs, const FitOptions& options, const Observer& observer) {
  require_countable(options.schedule);
  Fitting fitting(options.safeguards, observer);
  const fs::path usual = "runs" / fs::path(inputs.model).stem();
  RunFolder folder(options.out.empty() ? free_path(usual) : options.out, options.force, run_format);
  const Problem problem(inputs);
  Schedule schedule = options.schedule;
  schedule.start_sizes = start_sizes(problem.model, options);
  schedule.vector_bits = usable_bits(schedule.vector_bits);
  fitting.say(problem.summary());

  Programs programs(*problem.database, plan_options(schedule));
  const Json setup = describe_setup(problem, inputs, options);
  fitting.prepare(programs, setup, {{}, schedule});
  options.out.empty() ? folder.claim_free(usual) : folder.claim();
  fitting.say(fmt::format("Running {} of {} warm-up and {} sampling sweeps, from seed {}.\n",
                          counted(schedule.chains, "chain"), schedule.warmup, schedule.sweeps,
                          schedule.seed));
  fitting.run_new(folder, {setup_digest(setup), problem.stop_words});
  return folder.path();
}

bool resume(const fs::path& run, const ResumeOptions& options, const Observer& observer) {
  if (options.more_sweeps < 0) fail_usage("a run cannot be made shorter");
  if (!is_unfinished(run)) {
    std::ignore = read_manifest(run);
    if (options.more_sweeps == 0) return false;
  }
  Fitting fitting(options.safeguards, observer);
  RunFolder folder(run, /*force=*/true, run_format);
  folder.claim();
  const std::string file = folder.newest(checkpoint_name).string();
  if (!is_unfinished(run)) verify_result_file(run, read_manifest(run), checkpoint_name);
  Checkpoint checkpoint = read_checkpoint(file);
  Json setup = parse_manifest(std::istringstream(checkpoint.setup));
  if (setup["format"] != run_format || !setup["seconds"].is_object()) {
    fail_in_file(file, 0, "the file is damaged: it does not describe a run");
  }
  const SavedRun saved(run, std::move(setup), folder.newest(data_name));

  Schedule schedule = checkpoint.schedule;
  check_schedule(schedule, saved.model, file);
  fitting.say(describe_changes(saved.manifest, schedule));
  schedule.vector_bits = usable_bits(schedule.vector_bits);
  Programs programs(*saved.database, plan_options(schedule));
  check_chains(checkpoint.chains, schedule, *saved.database, file);
  schedule.sweeps += std::min(options.more_sweeps, INT64_MAX - schedule.sweeps);
  require_countable(schedule);
  schedule.threads = options.threads;
  checkpoint.schedule = schedule;

  const std::int64_t done = sweeps_done(checkpoint.chains);
  fitting.prepare(programs, saved.manifest, std::move(checkpoint));
  fitting.say(fmt::format("Resuming {} of {} warm-up and {} sampling sweeps, with {} done.\n",
                          counted(schedule.chains, "chain"), schedule.warmup, schedule.sweeps,
                          counted(done, "sweep")));
  fitting.go_on(folder, options.more_sweeps > 0);
  return true;
}

std::string unfinished_note(const fs::path& run) {
  std::error_code ignored;
  if (!is_unfinished(run) || !fs::exists(run / manifest_name, ignored)) return "";
  return fmt::format(
      "These are the earlier results in {}. A later fit there is unfinished; unless it is still "
      "running, go on with `{}`.\n",
      printable(run.string()), resume_command(run));
}

}  // namespace gtm
