// The catalogue, `has` and zeros: kernels against the reference, and chains against posteriors.
#include <fmt/core.h>

#include "compiler/model/relation.hpp"
#include "compiler/plan/census.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace gtm::test {
namespace {

void check_exact(const Case& written, const Programs::Planner& planner) {
  INFO(written.name);
  Fixture fixture(written, planner);
  check_exact(fixture, 200, 2);
}

TEST_CASE("the catalogue is sampled exactly", "[slow]") {
  for (const Case& written : catalogue_cases()) check_exact(written, planner_with(64));
}

TEST_CASE("pachinko allocation, whose concentrations are sampled, matches the reference") {
  check_kernels({"pachinko",
                 "pachinko",
                 {{"S", "2"}, {"K", "3"}, {"gamma", "[0.3,1.4,0.9,0.5,2,0.7]"}},
                 {{"tokens", "doc,word\na,tax\nb,law\na,law\na,tax\n"}}},
                planner_with(64), 200);
}

TEST_CASE("a census is exact", "[slow]") {
  for (const char* name :
       {"sbm", "sbm-undirected", "irm", "planted partition", "two kinds of node"}) {
    Fixture fixture(tiny_case(name), planner_with(32, {.summarise = true}));
    const Chain chain = fixture.chain(1);
    for (const Kernel& kernel : chain.plan().kernels) {
      CHECK(reads_census(kernel.conditional.groupings, chain.plan().joint.tallies));
    }
    check_exact(fixture, 200, 2);
  }
}

TEST_CASE("zeros are exact with a shortlist, and with each kernel that has none", "[slow]") {
  for (const char* name : {"labelled-lda", "author-topic"}) {
    Fixture listed(tiny_case(name), planner_with(64, {.shortlist = true}));
    CHECK(listed.chain(1).plan().kernels[0].shortlist);
    check_exact(listed, 200, 2);
    check_kernels(tiny_case(name), planner_with(64, {.shortlist = true}, Usage::ParallelSweeps),
                  50);
    check_exact(tiny_case(name), planner_with(16, {.overlap = true, .slack = 1}));
    check_exact(tiny_case(name), planner_with(64, {.overlap = false, .shortlist = false}));
    check_kernels(tiny_case(name), planner_with(64, {.shortlist = false}, Usage::ParallelSweeps),
                  50);
  }
}

TEST_CASE("a sparse kernel gives no weight to the members that `has` rules out") {
  for (const Usage usage : {Usage::Sweeps, Usage::ParallelSweeps}) {
    Fixture fixture(tiny_case("labelled-lda"),
                    planner_with(64, {.sparse = true, .shortlist = false}, usage));
    CHECK(fixture.chain(1).plan().kernels[0].sparse);
    check_exact(fixture, 200, usage == Usage::Sweeps ? 1 : 4);
  }
}

TEST_CASE("a table that counts data needs no cells, whether or not its rows repeat", "[slow]") {
  for (const Case& written :
       {tiny_case("author-topic"), tiny_case("authors"), tiny_case("author-recipient-topic")}) {
    for (const bool shortlist : {false, true}) {
      Fixture fixture(written, planner_with(64, {.shortlist = shortlist, .drop_counts = true}));
      const Joint joint = fixture.chain(1).plan().joint;
      CHECK(joint.tallies[joint.parameters.back().per_value].indices.empty());
      check_exact(fixture, 200, 2);
    }
    check_kernels(written, planner_with(64, {.drop_counts = true}, Usage::ParallelSweeps), 50);
  }
}

/// The most passes that any loop of a sweep or a count makes.
double longest_loop(const Plan& plan) {
  Steps steps = plan.counting;
  for (const Kernel& kernel : plan.kernels) {
    for (const Steps& each : {kernel.conditional.steps, kernel.conditional.groupings}) {
      for (const Step& step : each) {
        steps.push_back({kernel.conditional.unit.latents[0].operands(), {}, {step}});
      }
    }
  }
  double longest = 0;
  for (const Step& step : flatten(steps)) {
    longest = std::max(longest, plan.ranges.passes(step.scope));
  }
  return longest;
}

TEST_CASE("a block model of 30,000 nodes visits edges and classes, and no pairs") {
  constexpr int nodes = 30'000;
  for (const char* name : {"sbm", "sbm-undirected", "irm"}) {
    INFO(name);
    Case written = tiny_case(name);
    std::string& edges = written.tables["edges"] = "source,target\n";
    for (int i = 0; i < nodes; ++i) edges += fmt::format("{0},{1}\n{1},{0}\n", i, (i + 1) % nodes);
    Fixture fixture(written);
    Chain chain = fixture.chain(1);
    CHECK(longest_loop(chain.plan()) <= 16 * nodes);
    Random random(1);
    CHECK(recount_error(chain, random, 1) == 0);

    // So many nodes are searched for, not looked up in bits. In one block, every count is known.
    const Expr has = has_row(0, "edges",
                             {variable(Role::Loop, 0, {Kind::Member, 1}, "i"),
                              variable(Role::Loop, 1, {Kind::Member, 1}, "j")});
    CHECK_FALSE(fixture.database.relation(has).fits_in_bits(1));
    State state = chain.state();
    std::ranges::fill(state.latents[0], 0);
    chain.set_state(state);
    const double each_way = written.name == "sbm-undirected" ? 1 : 2;
    const Plan& plan = chain.plan();
    const auto& fields = plan.layout.tallies[plan.joint.parameters[1].per_cell].copies[0].fields;
    CHECK(chain.read(fields[0], 0) == each_way * nodes);
    CHECK(chain.read(fields[1], 0) == each_way * nodes * (nodes - 3) / 2);
  }
}

TEST_CASE("a block model matches the reference when one count of a cell is far above the other") {
  // A param that is sampled has no table, so it stands in for a large network.
  for (const char* prior : {"Beta(many, 0.7)", "Beta(2.5, many)"}) {
    Case written = tiny_case("sbm");
    written.settings = {};
    written.model = fmt::format(R"(param many = 900 ~ Gamma(900, 1)
plate Block = 3
plate Node
data edges(source: Node, target: Node)
for i in Node {{ block[i] ~ Uniform(Block) }}
for g in Block {{ for h in Block {{ p[g, h] ~ {} }} }}
for i in Node {{ for j in Node {{
  if i != j {{ observe has(edges, i, j) ~ Bernoulli(p[block[i], block[j]]) }}
}} }})",
                                prior);
    check_kernels(written, planner_with(32, {}), 20);
  }
}

TEST_CASE("a census that only the grouping of rows reads lacks the variable that is drawn") {
  Case written = tiny_case("sbm");
  written.settings = {};
  written.model = R"(plate Block = 2
plate Node
data edges(source: Node, target: Node)
for i in Node {
  side[i] ~ Uniform(Block)
  block[i] ~ Uniform(Block)
}
for g in Block { for h in Block {
  across[g, h] ~ Beta(1, 1.3)
  within[g, h] ~ Beta(1.5, 0.8)
} }
for i in Node { for j in Node { if i != j {
  if side[i] != side[j] {
    observe has(edges, i, j) ~ Bernoulli(across[block[i], block[j]])
  } else {
    observe has(edges, i, j) ~ Bernoulli(within[block[i], block[j]])
  }
} } })";
  check_kernels(written, planner_with(32, {.summarise = true}), 20);
}

TEST_CASE("pairs that could not occur add nothing to a census, not even an infinity") {
  for (const char* observation : {"has(edges, i, j) ~ Binomial(has(tried, i, j)",
                                  "1 - has(tried, i, j) ~ Binomial(2 - 2 * has(edges, i, j)",
                                  "2 * has(edges, i, j) ~ Binomial(1 + has(tried, i, j)"}) {
    const std::string model = fmt::format(R"(plate Block = 2
plate Node
data tried(source: Node, target: Node)
data edges(source: Node, target: Node)
for g in Block {{ for h in Block {{ p[g, h] ~ Beta(0.7, 1.2) }} }}
for i in Node {{ z[i] ~ Uniform(Block) }}
for i in Node {{ for j in Node {{
  if i != j {{ observe {}, p[z[i], z[j]]) }}
}} }}
)",
                                          observation);
    const std::string edges = "source,target\na,b\nc,a\n";
    check_kernels(
        {"trials", model, {}, {{"edges", edges + "d,d\n"}, {"tried", edges + "b,a\nd,b\n"}}},
        planner_with(64, {.summarise = true}), 20);
  }
}

TEST_CASE("an instance with no possible cell is estimated as 0, over an open plate too") {
  Fixture fixture({"unanswered",
                   R"(plate Class open
plate Question = 2
plate Person, Answer
data answers(person: Person, question: Question, answer: Answer)
pi ~ CRP(Class, 1)
for k in Class { for q in Question { phi[k, q] ~ Dirichlet(a in Answer, has(answers, _, q, a)) } }
for p in Person { z[p] ~ Categorical(pi) }
for r in answers { observe r.answer ~ Categorical(phi[z[r.person], r.question]) }
)",
                   {},
                   {{"answers", "person,question,answer\na,1,yes\nb,1,yes\nc,1,no\n"}}});
  check_kernels(fixture, 20);
  Chain chain = fixture.chain(1, 1);
  const int phi = static_cast<int>(chain.plan().estimates.size()) - 1;
  std::vector<double> means(chain.plan().estimates[phi].cells);
  chain.routine(Task::Estimate, phi)(0, 0, means.data());
  CHECK(std::abs(means[0] - 0.6) < 1e-12);
  CHECK((means[2] == 0 && means[3] == 0));
}

void check_random_networks(std::uint64_t first, std::uint64_t count) {
  std::set<std::string> applied;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const ForcedChoices forced{
        .overlap = seed % 5 == 0, .summarise = seed % 4 != 0, .shortlist = seed % 2 == 0};
    const Usage usage = seed % 7 < 2 ? Usage::ParallelSweeps : Usage::Sweeps;
    applied.merge(check_kernels(random_network(seed),
                                make_lenient_planner(16 << (seed % 3), forced, usage), 30));
  }
  for (const char* name : {"summarise", "shortlist"}) {
    CAPTURE(name);
    CHECK(applied.contains(name));
  }
}

TEST_CASE("random models over all pairs match the reference", "[slow]") {
  check_random_networks(0, 24);
}
TEST_CASE("many more random models over all pairs match the reference", "[.long]") {
  check_random_networks(24, 300);
}

}  // namespace
}  // namespace gtm::test
