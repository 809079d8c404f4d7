// `score` against ratios of reference joints, at sizes where the planner chooses the kernels.
#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "compiler/model/reference.hpp"
#include "compiler/model/table_uses.hpp"
#include "runtime/api/saved_run.hpp"
#include "runtime/predict/forward.hpp"
#include "runtime/predict/merge.hpp"
#include "runtime/predict/predictive.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

struct ScoreCase {
  std::string model;
  std::vector<Setting> settings;
  std::string table;
  std::string fitted_csv;
  /// The rows of one case, with no header.
  std::string held_out_rows;
};

/// The log of the reference joint of all the data, summed over the latents that `fitted` lacks.
/// Each latent must have one index, so that its new instances come last.
double enumerate_log_joint(const Database& database, const State& fitted) {
  const Model& model = database.model();
  State state = fitted;
  std::vector<std::pair<std::size_t, std::size_t>> unknowns;
  for (std::size_t id = 0; id < model.latents.size(); ++id) {
    state.latents[id].resize(database.instances(model.latents[id]));
    for (std::size_t i = fitted.latents[id].size(); i < state.latents[id].size(); ++i) {
      unknowns.emplace_back(id, i);
    }
  }
  std::vector<double> log_joints;
  const std::function<void(std::size_t)> enumerate = [&](std::size_t depth) {
    if (depth == unknowns.size()) return log_joints.push_back(reference_log_joint(database, state));
    const auto [id, instance] = unknowns[depth];
    const Type type = model.latents[id].type;
    // An open plate offers one new member.
    const std::int64_t value_count =
        model.is_open(type) ? std::ranges::max(state.latents[id]) + 2 : database.extent(type);
    for (std::int32_t value = 0; value < value_count; ++value) {
      state.latents[id][instance] = value;
      enumerate(depth + 1);
    }
    state.latents[id][instance] = 0;
  };
  enumerate(0);
  return log_sum_exp(log_joints);
}

void check_score(const ScoreCase& tested) {
  INFO(tested.model << " with " << tested.held_out_rows);
  const auto directory =
      std::filesystem::temp_directory_path() / fmt::format("gtm-score-test-{}", getpid());
  std::filesystem::remove_all(directory);
  std::filesystem::create_directories(directory);
  const std::vector<TableFile> fitted_files = {{tested.table, (directory / "old.csv").string()}};
  const std::vector<TableFile> new_files = {{tested.table, (directory / "new.csv").string()}};
  std::ofstream(fitted_files[0].path) << tested.fitted_csv;
  std::ofstream(new_files[0].path)
      << tested.fitted_csv.substr(0, tested.fitted_csv.find('\n') + 1) << tested.held_out_rows;
  const auto run = fit({tested.model, tested.settings, fitted_files},
                       {.schedule = {.warmup = 0, .sweeps = 5}, .out = directory / "run"});

  const std::vector<Score> scores = score(run, new_files, {.states = 1, .particles = 20'000});
  const SavedRun saved(run);
  const Database all_data(
      saved.model, merge(saved.model, saved.database->data(), saved.load_more(new_files).data,
                         std::vector<bool>(saved.model.plates.size()))
                       .data);
  std::filesystem::remove_all(directory);
  const double expected = enumerate_log_joint(all_data, saved.state) -
                          reference_log_joint(*saved.database, saved.state);
  REQUIRE(scores.size() == 1);
  CHECK(scores[0].skipped == 0);
  CHECK(std::abs(scores[0].log_likelihood - expected) < (scores[0].particles > 0 ? 0.02 : 1e-4));
}

std::string generate_dyads(int node_count) {
  Random random(1);
  std::string text = "source,target,linked\n";
  for (int source = 0; source < node_count; ++source) {
    for (int target = 0; target < node_count; ++target) {
      if (source == target) continue;
      text += fmt::format("{},{},{:d}\n", source, target, random.below(2 + source % 5) == 0);
    }
  }
  return text;
}

/// Whether one new row of `table` has few enough latent values to enumerate. A row that `count`
/// reads changes the probability of fitted rows, so its score is no ratio of joints.
bool is_row_enumerable(const Database& database, int table) {
  const Model& model = database.model();
  const auto counts_rows = [&](const Draw& draw) {
    return draw.of == Draw::Of::Count && loops_over(draw.scope, {Kind::Row, table});
  };
  if (std::ranges::any_of(model.draws, counts_rows)) return false;
  double combination_count = 1;
  for (const Latent& latent : model.latents) {
    if (latent.indices.empty() || latent.indices[0].type() != Type{Kind::Row, table}) continue;
    if (model.is_open(latent.type)) return false;
    combination_count *= static_cast<double>(database.extent(latent.type));
  }
  return combination_count <= 60;
}

/// Scores a copy of a table's first row, and returns how many tables were scored.
int check_random_score(std::uint64_t seed) {
  const Case written = make_large_random_case(seed);
  INFO(written.name << "\n" << written.model);
  Fixture fixture(written);
  const Model model = for_scoring(fixture.model);
  const Database fitted(model, fixture.database.data());
  const State state = renumbered(model, fixture.chain(seed).state());
  int scored_count = 0;
  for (const char* name : {"tokens", "links"}) {
    const int table = find_named(model.tables, name);
    if (!observes_rows(model, table) || !is_row_enumerable(fitted, table)) continue;
    Dataset added = fitted.data();
    for (int other = 0; other < std::ssize(added.tables); ++other) {
      added.tables[other].count = other == table ? 1 : 0;
    }
    const Merged merged =
        merge(model, fitted.data(), added, std::vector<bool>(model.plates.size()));
    const double expected = enumerate_log_joint(Database(model, merged.data), state) -
                            reference_log_joint(fitted, state);
    PosteriorStates states(fixture.database, state, 1, Random(seed));
    const Predictive predictive = compute_predictive(states, merged, 0, Random(seed));
    CAPTURE(name);
    CHECK(predictive.scores.at({Kind::Row, table}).log_probabilities.at(0) ==
          Approx(expected).margin(1e-3));
    ++scored_count;
  }
  return scored_count;
}

void check_random_scores(std::uint64_t first_seed, int model_count) {
  int scored_count = 0;
  for (int i = 0; i < model_count; ++i) scored_count += check_random_score(first_seed + i);
  CHECK(scored_count >= model_count / 2);
}

TEST_CASE("scores of large random models equal ratios of reference joints", "[slow]") {
  check_random_scores(0, 20);
}

TEST_CASE("scores of many more random models equal ratios of reference joints", "[.long]") {
  check_random_scores(20, 100);
}

TEST_CASE("scores of documents equal ratios of reference joints", "[slow]") {
  const std::string tokens = random_rows("doc,word", 3000, 30, 40);
  const std::string many_documents = random_rows("doc,word", 3000, 500, 40);
  const std::string sentences = random_rows("sentence,word", 2000, 100, 20);
  for (const ScoreCase& tested : std::vector<ScoreCase>{
           {"lda", {{"K", "200"}}, "tokens", tokens, "7,3\n"},
           {"lda", {{"K", "200"}}, "tokens", tokens, "new,20\n"},
           {"lda", {{"K", "17"}}, "tokens", tokens, "new,20\nnew,20\n"},
           {"pachinko", {{"S", "3"}, {"K", "40"}}, "tokens", tokens, "7,3\n"},
           {"unigrams", {{"K", "150"}}, "tokens", many_documents, "new,1\nnew,1\nnew,9\n"},
           {"dp-words", {}, "tokens", many_documents, "new,1\nnew,1\nnew,9\n"},
           {"hmm", {{"K", "17"}}, "tokens", sentences, "new,1\nnew,9\n"}}) {
    check_score(tested);
  }
}

TEST_CASE("scores of links and nodes equal ratios of reference joints", "[slow]") {
  const std::string links = random_rows("source,target", 2000, 70, 70);
  const std::string new_node = "new,3\nnew,5\n8,new\n";
  for (const ScoreCase& tested :
       std::vector<ScoreCase>{{"sb", {{"K", "17"}}, "links", links, "3,3\n"},
                              {"mmsb", {{"K", "17"}}, "dyads", generate_dyads(45), "3,3,1\n"},
                              {"sbm", {{"K", "40"}}, "edges", links, new_node},
                              {"sbm-undirected", {{"K", "40"}}, "edges", links, new_node},
                              {"irm", {}, "edges", links, new_node}}) {
    check_score(tested);
  }
}

}  // namespace
}  // namespace gtm::test
