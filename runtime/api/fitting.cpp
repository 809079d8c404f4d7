#include "runtime/api/fitting.hpp"

#include <malloc.h>

#include <utility>

#include "compiler/plan/complexity.hpp"
#include "runtime/api/long_sweep_reporter.hpp"
#include "runtime/api/run_record.hpp"
#include "runtime/posterior/latent_summaries.hpp"
#include "runtime/posterior/posterior_means.hpp"
#include "runtime/posterior/write_posterior.hpp"
#include "runtime/results/write.hpp"
#include "runtime/sample/heartbeat.hpp"
#include "runtime/sample/memory.hpp"

namespace gtm {
namespace {

/// Says when the next checkpoint is due.
class Timer {
 public:
  explicit Timer(std::optional<double> period) : period_(period) {}

  bool is_due() {
    if (!due_at_ && seconds_since(saved_at_) >= period_.value_or(usual_)) due_at_ = Clock::now();
    return due_at_.has_value();
  }

  void restart() {
    // The cost includes the wait for every chain to end its sweep.
    if (due_at_) usual_ = std::max(least_period, seconds_since(*due_at_) / share_of_time);
    due_at_.reset();
    saved_at_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double least_period = 30;
  static constexpr double share_of_time = 0.01;

  static double seconds_since(Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  }

  std::optional<double> period_;
  double usual_ = least_period;
  Clock::time_point saved_at_ = Clock::now();
  std::optional<Clock::time_point> due_at_;
};

}  // namespace

Fitting::Fitting(const Safeguards& safeguards, const Observer& observer)
    : safeguards_(safeguards), observer_(observer), memory_limit_(safeguards.max_memory) {}

void Fitting::say(const std::string& text) const {
  if (observer_.message && !text.empty()) observer_.message(text);
}

void Fitting::lap(const char* stage) {
  const Clock::time_point now = Clock::now();
  Json& seconds = manifest_["seconds"][stage];
  seconds = (seconds.is_number() ? seconds.get<double>() : 0) +
            std::chrono::duration<double>(now - std::exchange(lap_began_, now)).count();
}

void Fitting::prepare(Programs& programs, Json setup, Checkpoint start) {
  programs_ = &programs;
  manifest_ = std::move(setup);
  checkpoint_ = std::move(start);
  const Schedule& schedule = checkpoint_.schedule;
  manifest_["versions"].update(describe_versions());
  manifest_["options"].update(describe_schedule(schedule));
  lap("load");

  say(describe_quadratic_costs(
      compile_within_memory(programs, schedule, checkpoint_.chains).plan()));
  lap("compile");
  if (observer_.before_sampling) observer_.before_sampling();
}

void Fitting::run_new(RunFolder& folder, const DataNotes& notes) {
  const auto begin = [&] {
    lap("sample");
    manifest_["data_sha256"] =
        write_data(folder.draft(data_name), notes, programs_->database().data());
    folder.discard_checkpoint();
    has_saved_progress_ = false;
    folder.commit(data_name);
    // The chains are moving, so this has none of them.
    Checkpoint first{{}, checkpoint_.schedule};
    save(folder, first);
  };
  has_saved_progress_ = is_unfinished(folder.path());
  keeping_progress(folder, [&] { sample_and_write(folder, begin); });
}

void Fitting::go_on(RunFolder& folder, bool is_extended) {
  has_saved_progress_ = is_unfinished(folder.path());
  keeping_progress(folder, [&] {
    if (is_extended) save(folder, checkpoint_);
    sample_and_write(folder, nullptr);
  });
}

void Fitting::keeping_progress(RunFolder& folder, const std::function<void()>& work) const {
  try {
    work();
  } catch (const UserError& error) {
    if (!has_saved_progress_) folder.discard_checkpoint();
    if (!is_unfinished(folder.path())) throw;
    throw UserError(fmt::format("{}\nThe last checkpoint is kept. Go on from it with `{}`.",
                                error.what(), resume_command(folder.path())));
  }
}

void Fitting::sample_and_write(RunFolder& folder, std::function<void()> begin) {
  const Schedule& schedule = checkpoint_.schedule;
  const std::int64_t total = schedule.chains * (schedule.warmup + schedule.sweeps);
  checkpoint_.chains.resize(schedule.chains);
  Timer timer(safeguards_.checkpoint_seconds);
  bool is_stopping = false;

  const auto ensure_begun = [&] {
    if (begin) std::exchange(begin, nullptr)();
  };
  LongSweepReporter reporter(sweeps_done(checkpoint_.chains), total);
  const auto poll_stop_request = [&] {
    return is_stopping = is_stopping || (observer_.should_stop && observer_.should_stop());
  };
  const auto during_long_sweep = [&](double share_drawn) {
    if (const auto line = reporter.describe_progress(share_drawn)) say(*line);
    return poll_stop_request();
  };
  const auto after_sweep = [&](std::int64_t done) {
    ensure_begun();
    reporter.finish_sweep(done);
    if (observer_.progress) observer_.progress(done, total);
    return poll_stop_request() || timer.is_due();
  };
  const auto at_rest = [&] {
    if (is_stopping && begin && has_saved_progress_) {
      throw Interrupted("Stopped before the first sweep. The unfinished run here is kept.", {});
    }
    ensure_begun();
    lap("sample");
    save(folder, checkpoint_);
    has_saved_progress_ = true;
    timer.restart();
    if (is_stopping) throw_interrupted(folder, sweeps_done(checkpoint_.chains));
  };
  try {
    Sampled sampled = run_chains(*programs_, schedule, checkpoint_.chains,
                                 {after_sweep, at_rest, during_long_sweep});
    // The last checkpoint has every sweep, so nothing is lost by stopping now.
    const Heartbeat heartbeat([&] {
      if (poll_stop_request()) programs_->interrupt();
    });
    write_results(folder, sampled);
  } catch (const RoutineInterrupted&) {
    throw_interrupted(folder, total);
  }
}

void Fitting::throw_interrupted(const RunFolder& folder, std::int64_t sweeps_saved) const {
  const Schedule& schedule = checkpoint_.schedule;
  const std::int64_t total = schedule.chains * (schedule.warmup + schedule.sweeps);
  throw Interrupted(fmt::format("Stopped and saved after {} of {}. Go on with `{}`.", sweeps_saved,
                                counted(total, "sweep"), resume_command(folder.path())),
                    folder.path());
}

void Fitting::save(RunFolder& folder, Checkpoint& checkpoint) {
  checkpoint.setup = to_string(manifest_);
  write_checkpoint(folder.draft(checkpoint_name), checkpoint);
  folder.commit(checkpoint_name);
  lap("write");
}

void Fitting::write_results(RunFolder& folder, Sampled& sampled) {
  const Schedule& schedule = checkpoint_.schedule;
  std::vector<std::optional<LatentModes>> modes;
  {
    const AlignedDraws draws = align_draws(sampled, schedule);
    average_estimates(sampled, schedule, draws);
    manifest_["summary"] = describe_outcome(sampled, average_params(sampled, schedule, draws));
    write_trace(folder, sampled, schedule);
    manifest_["estimates"] = write_estimates(folder, sampled);
    manifest_["posterior"] = write_posterior(folder, sampled, schedule, draws);
    modes = compute_modes(programs_->database(), draws);
  }
  // The means are many small blocks, whose memory the allocator would keep.
  sampled.estimates.clear();
  malloc_trim(0);
  manifest_["latents"] = write_latents(folder, *sampled.chain, modes);
  manifest_["state_sha256"] = write_state(folder.create(state_name), sampled.chain->state());
  lap("write");
  folder.publish(manifest_);
  say(folder.get_rename_log());
}

}  // namespace gtm
