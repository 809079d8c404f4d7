#include "runtime/api/run_record.hpp"

#include <algorithm>

#include "compiler/syntax/parse.hpp"
#include "runtime/api/input_record.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {

Json describe_versions() { return {{"gtm", version()}, {"llvm", llvm_version()}}; }

Json describe_schedule(const Schedule& schedule) {
  return {{"warmup", schedule.warmup},
          {"sweeps", schedule.sweeps},
          {"chains", schedule.chains},
          {"threads", thread_count(schedule)},
          {"schedule", schedule.is_parallel ? "parallel" : "serial"},
          {"vector_bits", schedule.vector_bits},
          {"trace_every", schedule.trace_every},
          {"keep_draws", schedule.keep_draws}};
}

Json describe_setup(const Problem& problem, const Inputs& inputs, const FitOptions& options) {
  const Model& model = problem.model;
  Json used = Json::object();
  for (const auto& source : model.used) used[source->name] = source->text;
  Json params = Json::object();
  for (const Param& param : model.params) {
    if (!param.name.starts_with('[')) {
      params[param.name] = param.is_list ? Json(param.values) : Json(param.values[0]);
    }
  }
  Json settings = Json::object();
  for (const auto& [name, value] : inputs.settings) settings[name] = value;
  Json versions = describe_versions();
  versions["icu"] = get_icu_version();
  return {{"format", run_format},
          {"versions", versions},
          {"model",
           {{"name", model.source->name},
            {"doc", model.doc},
            {"text", model.source->text},
            {"uses", used},
            {"language_version", language_version}}},
          {"params", params},
          {"seed", options.schedule.seed},
          {"options", {{"set", settings}, {"start", options.start_sizes}}},
          {"reading", describe_reading(inputs)},
          {"inputs", describe_files(problem)},
          {"label_types", problem.label_types}};
}

Json describe_outcome(const Sampled& sampled, const Json& param_means) {
  return {{"best_chain", sampled.best + 1},
          {"mean_log_joints", sampled.mean_log_joints},
          {"states_averaged", sampled.states_averaged},
          {"sampled_params", param_means}};
}

Model recorded_model(const Json& manifest) {
  const Json& written = manifest.at("model");
  std::vector<Setting> settings;
  for (const auto& [name, value] : manifest.at("options").at("set").items()) {
    settings.push_back({name, value});
  }
  return analyse(parse({written.at("name"), written.at("text")}), settings,
                 [&](const std::string& name) { return Source{name, written.at("uses").at(name)}; },
                 {OriginSource::Data, written.value("language_version", 1)});
}

}  // namespace gtm
