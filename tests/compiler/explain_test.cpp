// What `gtm explain` prints, against the reference evaluator and the page.
#include <cmath>
#include <sstream>

#include "compiler/model/reference.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/teach/handout.hpp"
#include "compiler/teach/totals.hpp"
#include "runtime/sample/start.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

/// As `gtm explain` reads a model.
Case declare_origins(Case written) {
  written.origin_source = OriginSource::Declared;
  return written;
}

/// Most random states are possible, and then no sampler need be compiled.
State possible_state(Fixture& fixture, Random& random) {
  constexpr int open_size = 3;
  std::map<int, int> sizes;
  for (int plate = 0; plate < std::ssize(fixture.model.plates); ++plate) sizes[plate] = open_size;
  for (int attempt = 0; attempt < 10; ++attempt) {
    State state = random_state(fixture.database, sizes, random);
    if (std::isfinite(reference_log_joint(fixture.database, state))) return state;
  }
  return renumbered(fixture.model, fixture.chain(random(), open_size).state());
}

/// With the variable out, a count written with a dot must still be the sum that the dot promises.
void check_totals(const Model& model, const teach::Working& working, Interpreter& interpreter) {
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const Parameter& parameter = model.parameters[id];
    for (int i = 0; i < std::ssize(parameter.statistics); ++i) {
      const int summed = teach::summed_statistic(model, id, i);
      if (summed < 0) continue;
      const auto read = [&](int field) {
        return in_tallies(model, working.joint, id, named(Op::Field, field, int_type, {}));
      };
      const Expr gap = read(i) - sum(parameter.values, read(summed));
      const Expr misses = sum(parameter.scope, !equal(gap, 0));
      INFO(parameter.name);
      REQUIRE(interpreter(with_other_variables(misses)) == 0);
    }
  }
}

void check_variable(const Database& database, const teach::Working& working, const State& state,
                    std::int64_t instance) {
  Interpreter interpreter(database, working.joint, state);
  interpreter.take_out(working.conditional, instance);
  check_totals(database.model(), working, interpreter);
  std::vector<double> log_joints;
  const std::vector<teach::Weight> weights = teach::weigh(
      database.model(), working, interpreter, interpreter.candidates(working.conditional),
      [&] { log_joints.push_back(reference_log_joint(database, interpreter.state())); });
  const double log_total = log_sum_exp(log_joints);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    INFO(name_of(working.conditional.unit) << ", instance " << instance << ", candidate " << i);
    REQUIRE(std::abs(weights[i].probability - std::exp(log_joints[i] - log_total)) < 1e-9);
  }
}

/// Gives the number of variables that were checked.
int check_formulas(const Case& written, int states) {
  INFO(written.name << "\n" << written.model);
  Fixture fixture(declare_origins(written));
  Random random(7);
  int checked = 0;
  for (const std::vector<int>& block : fixture.model.blocks) {
    const teach::Working working = teach::work_out(fixture.model, block);
    const std::int64_t instances = fixture.database.instances(fixture.model.latents[block[0]]);
    for (int i = 0; i < states && instances > 0; ++i) {
      check_variable(fixture.database, working, possible_state(fixture, random), i % instances);
      ++checked;
    }
  }
  return checked;
}

void check_handout(const Case& written) {
  INFO(written.name << "\n" << written.model);
  Fixture fixture(declare_origins(written));
  const Model& model = fixture.model;
  teach::Request request{written.name};
  Random random(1);
  if (!model.blocks.empty() && fixture.database.instances(model.latents[model.blocks[0][0]]) > 0) {
    request.example = {&fixture.database, possible_state(fixture, random), 0, "a random one"};
  }
  const typeset::Block handout = teach::handout(model, request);
  std::istringstream text(typeset::write_text(handout));
  for (std::string line; std::getline(text, line);) {
    INFO(line);
    REQUIRE(typeset::text_width(line) <= 80);
    REQUIRE(line.find("nan") == std::string::npos);
  }
  CHECK(typeset::write_markdown(handout).find("```mermaid") != std::string::npos);
  CHECK(typeset::write_latex(handout).find("tikzpicture") != std::string::npos);
  CHECK(typeset::write_html(handout).find("<svg") != std::string::npos);
}

TEST_CASE("printed conditionals of the tiny cases match the reference", "[slow]") {
  for (const Case& written : tiny_cases()) {
    const int checked = check_formulas(written, 40);
    CHECK((checked > 0 || Fixture(written).model.blocks.empty()));
  }
}

TEST_CASE("the catalogue is explained, and its printed conditionals match the reference",
          "[slow]") {
  for (const Case& written : catalogue_cases()) {
    INFO(written.name);
    CHECK(check_formulas(written, 20) > 0);
    check_handout(written);
  }
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    check_formulas(random_network(seed), 4);
    check_handout(random_network(seed));
  }
}

TEST_CASE("printed conditionals of random models match the reference", "[slow]") {
  int checked = 0;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) checked += check_formulas(random_case(seed), 6);
  CHECK(checked > 1000);
}

TEST_CASE("every model has a handout in each format, and its text fits a terminal", "[slow]") {
  for (const Case& written : tiny_cases()) check_handout(written);
  for (std::uint64_t seed = 1; seed <= 40; ++seed) check_handout(random_case(seed));
}

TEST_CASE("many more random models are explained rightly", "[.long]") {
  for (std::uint64_t seed = 1000; seed < 1500; ++seed) {
    check_formulas(random_case(seed), 4);
    check_handout(random_case(seed));
  }
}

}  // namespace
}  // namespace gtm::test
