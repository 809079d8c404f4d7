#include <fmt/core.h>

#include "tests/support/cases.hpp"

namespace gtm::test {

Case random_network(std::uint64_t seed) {
  Random random(seed);
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random.below(std::ssize(choices))];
  };
  const bool is_open = random.below(4) == 0;
  std::string text = fmt::format(
      R"(param alpha = 0.7{}
plate A {}
plate B = {}
plate Node
data edges(source: Node, target: Node, layer: B)
data nodes(node: Node, big: bool, boss: Node) key(node)
pi ~ {}(A, alpha)
for g in A {{ for h in A {{
  p[g, h] ~ Beta(alpha, 1.3)
  rate[g, h] ~ Gamma(1.5, 0.8)
}} }}
for {{g, h}} in A {{ q[{{g, h}}] ~ Beta(0.5 + (g == h), 2) }}
for g in A {{ for h in B {{ r[g, h] ~ Beta(1.2, 0.4) }} }}
for i in Node {{
  theta[i] ~ Dirichlet(k in B, {})
  a[i] ~ Categorical(pi)
  b[i] ~ Categorical(theta[i])
}}
)",
      pick({"", "", " ~ Gamma(2, 1)"}), is_open ? "open" : pick({"= 2", "= 3", "= 9"}),
      pick({"2", "3", "35"}), is_open ? "CRP" : "Dirichlet",
      pick({"alpha", "alpha * (has(edges, i, _, k) or k == 2)", "has(edges, _, _, k) / 2",
            "alpha + has(edges, _, i, k)"}));

  for (std::int64_t left = 1 + random.below(2); left > 0; --left) {
    const bool is_unordered = random.below(2) == 0;
    const std::string both = "(has(edges, i, j, _) or has(edges, j, i, _))";
    const std::string linked =
        pick({both, "(has(edges, i, j, 1) and has(edges, j, i, 1))",
              is_unordered ? both : "has(edges, i, j, _)",
              is_unordered ? "has(edges, i, nodes[j].boss, _)" : "(not has(edges, j, i, 2))"});
    const auto observation = [&] {
      return "observe " + linked + " ~ " +
             pick({"Bernoulli(p[a[i], a[j]])", "Bernoulli(q[{a[i], a[j]}])",
                   "Bernoulli(r[a[i], b[j]])", "Poisson(rate[a[j], a[i]])",
                   "Bernoulli(p[a[i], a[nodes[j].boss]])"});
    };
    std::string body = observation();
    if (random.below(3) == 0) {
      const std::string test = pick({"a[i] == a[j]", "b[i] != b[j]", "nodes[j].big",
                                     is_unordered ? both : "has(edges, j, i, _)"});
      body = fmt::format("if {} {{ {} }} else {{ {} }}", test, body, observation());
    }
    const std::string guard = pick({"i != j", "i != j", "true", "i != j and j != nodes[i].boss",
                                    "nodes[i].big == nodes[j].big"});
    text += fmt::format(
        fmt::runtime(is_unordered ? "for {{i, j}} in Node {{\n  if {} {{ {} }}\n}}\n"
                                  : "for i in Node {{ for j in Node {{\n  if {} {{ {} }}\n}} }}\n"),
        guard, body);
  }

  std::string nodes = "node,big,boss\n";
  std::string edges = "source,target,layer\n0,1,1\n1,0,1\n";
  for (int node = 0; node < 6; ++node) {
    nodes += fmt::format("{},{},{}\n", node, random.below(2), random.below(6));
    edges += fmt::format("{},{},{}\n", random.below(6), random.below(6), 1 + random.below(2));
  }
  if (random.below(4) == 0) text += "weight " + pick({"p", "q", "rate"}) + " = 0.6\n";
  if (random.below(4) == 0 && !is_open) {
    text += "for n in nodes { if n.big { given a[n.node] = 2 } }\n";
  }
  const bool needs_edges = text.find("has(edges, _, _, k)") != std::string::npos;
  if (random.below(8) == 0 && !needs_edges) edges = "source,target,layer\n";
  return {fmt::format("network-{}", seed), text, {}, {{"edges", edges}, {"nodes", nodes}}};
}

}  // namespace gtm::test
