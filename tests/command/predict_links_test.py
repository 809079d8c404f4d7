"""predict --links lists the true likeliest pairs, whether it factorises or evaluates them all."""

import random

from harness import CommandTest, csv_text

BLOCKS = """
plate Block = 3
plate Node
data links(source: Node, target: Node)
pi ~ Dirichlet(Block, 1)
for i in Node { block[i] ~ Categorical(pi) }
"""

# Each exercises one rule of the dependency analysis.
CUSTOM_MODELS = {
    "classes and node factors": BLOCKS
    + """
    p ~ Dirichlet(Node, 1)
    for g in Block { q[g] ~ Dirichlet(Node, 0.3) }
    for l in links {
      observe l.source ~ Categorical(p)
      observe l.target ~ Categorical(q[block[l.source]])
    }""",
    "a guard on both classes": BLOCKS
    + """
    for i in Node { inside[i] ~ Beta(1, 2) }
    outside ~ Beta(1, 1)
    for i in Node { for j in Node { if i != j {
      if block[i] == block[j] {
        observe has(links, i, j) ~ Bernoulli(inside[i])
      } else {
        observe has(links, i, j) ~ Bernoulli(outside)
      }
    } } }""",
    "unordered pairs with ordered keys": BLOCKS
    + """
    for g in Block { for h in Block { p[g, h] ~ Beta(1, 1) } }
    for {i, j} in Node { if i != j {
      observe has(links, i, j) or has(links, j, i) ~ Bernoulli(p[block[i], block[j]])
    } }""",
    "two plates": """
    plate Kind = 3
    plate User, Film
    data links(source: User, target: Film)
    for f in Film { for k in Kind { p[k, f] ~ Beta(1, 1) } }
    for u in User { kind[u] ~ Uniform(Kind) }
    for u in User { for f in Film { observe has(links, u, f) ~ Bernoulli(p[kind[u], f]) } }""",
    "nodes that are ruled out": """
    plate Role = 3
    plate Node
    data links(source: Node, target: Node)
    for k in Role {
      p[k] ~ Dirichlet(Node, 0.2)
      q[k] ~ Dirichlet(v in Node, has(links, _, v))
    }
    for l in links {
      role[l] ~ Uniform(Role)
      observe l.source ~ Categorical(p[role[l]])
      observe l.target ~ Categorical(q[role[l]])
    }""",
}

PAIR_COVARIATE = """
plate Node
data links(source: Node, target: Node)
data friends(first: Node, second: Node)
near ~ Beta(9, 1)
far ~ Beta(1, 1)
for i in Node { for j in Node { if i != j {
  if has(friends, i, j) {
    observe has(links, i, j) ~ Bernoulli(near)
  } else {
    observe has(links, i, j) ~ Bernoulli(far)
  }
} } }
"""


def generate_links(groups, seed=1):
    """For each (prefix, node_count, density), a random directed graph."""
    generator = random.Random(seed)
    return [
        (f"{prefix}{i}", f"{prefix}{j}")
        for prefix, node_count, density in groups
        for i in range(node_count)
        for j in range(node_count)
        if i != j and generator.random() < density
    ]


SMALL_GRAPH = [
    *generate_links([("a", 30, 0.1), ("b", 8, 0.7), ("c", 14, 0.3)]),
    *((f"leaf{i}", f"b{i}") for i in range(4)),
]


class LikeliestLinksTest(CommandTest):
    def write_links(self, links, name="links"):
        return self.table(name, csv_text("source,target", links))

    def list_links(self, run, *options, method):
        done = self.gtm("predict", run, *options)
        self.assertIn(method, done.stderr)
        lines = [line.split(",") for line in done.stdout.splitlines()[1:]]
        return {(source, target): float(probability) for source, target, probability in lines}

    def assert_search_is_exact(self, run):
        expected = self.list_links(run, "--states", 3, "--links", 5000, method="Weighed")
        for count in (10, 700):
            options = ("--states", 3, "--links", count, "--max-pairs", 0)
            found = self.list_links(run, *options, method="Searched")
            self.assertEqual(len(found), count)
            for (pair, probability), best in zip(found.items(), expected.values(), strict=False):
                self.assertAlmostEqual(probability / expected[pair], 1, places=4)
                self.assertAlmostEqual(probability / best, 1, places=4)

    def test_a_dense_group_of_nodes_with_low_degree_is_listed_first(self):
        links = generate_links([("a", 600, 0.05), ("b", 12, 0.9)])
        run = self.fit("sbm", "--set", "K=2", *self.write_links(links, "edges"), warmup=100)
        group = {(f"b{i}", f"b{j}") for i in range(12) for j in range(12) if i != j}
        expected = group - set(links)
        found = self.list_links(run, "--links", len(expected), method="Searched")
        self.assertEqual(set(found), expected)
        for probability in found.values():
            self.assertAlmostEqual(probability, (132 - len(expected) + 1) / 134, places=5)

    def test_the_search_equals_evaluating_all_pairs_in_shipped_models(self):
        nodes = sorted({node for link in SMALL_GRAPH for node in link})
        words = self.table("words", csv_text("node,word", ((node, node[0]) for node in nodes)))
        links, edges = self.write_links(SMALL_GRAPH), self.write_links(SMALL_GRAPH, "edges")
        dyad_rows = [(i, j, int((i, j) in SMALL_GRAPH)) for i in nodes for j in nodes if i != j]
        dyads = self.table("dyads", csv_text("source,target,linked", dyad_rows))
        for model, *arguments in (
            ("sbm", "--set", "K=5", *edges),
            ("sbm-undirected", "--set", "K=5", *edges),
            ("irm", *edges),
            ("sb", "--set", "K=5", *links),
            ("sbt", "--set", "K=3", *links, *words),
            ("revsbt", "--set", "K=3", *links, *words),
            ("infsbt", *links, *words),
            ("mmsb", "--set", "K=3", *dyads),
        ):
            with self.subTest(model):
                self.assert_search_is_exact(self.fit(model, *arguments, warmup=10))

    def test_the_search_equals_evaluating_all_pairs_in_custom_models(self):
        for name, text in CUSTOM_MODELS.items():
            with self.subTest(name):
                self.assert_search_is_exact(
                    self.fit(self.model(text), *self.write_links(SMALL_GRAPH), warmup=10)
                )

    def test_a_model_with_no_factors_evaluates_every_batch_or_refuses(self):
        # The two pairs of friends are in the first and the last batch.
        ring = [(f"n{i}", f"n{(i + 1) % 460}") for i in range(460)]
        friends = [("n0", "n5"), ("n459", "n7")]
        friends_table = self.table("friends", csv_text("first,second", friends))
        run = self.fit(self.model(PAIR_COVARIATE), *self.write_links(ring), *friends_table)
        found = self.list_links(run, "--links", 2, "--states", 1, method="Weighed 210,680")
        self.assertEqual(found, dict.fromkeys(friends, 0.75))
        done = self.gtm("predict", run, "--max-pairs", 210679, status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("reads both nodes together", done.stderr)
        self.assertIn("--max-pairs 210680", done.stderr)

    def test_links_that_depend_on_the_previous_row_are_not_ranked(self):
        model = self.model("""
            plate Node
            data links(source: Node, target: Node)
            start ~ Dirichlet(Node, 1)
            for i in Node { after[i] ~ Dirichlet(Node, 1) }
            for l in links by source {
              if first(l) {
                observe l.target ~ Categorical(start)
              } else {
                observe l.target ~ Categorical(after[prev(l).target])
              }
            }""")
        links = self.write_links(SMALL_GRAPH)
        run = self.fit(model, *links)
        self.assertIn("depends on the other new rows", self.gtm("predict", run, status=2).stderr)
        self.assertNotIn("mean rank", self.gtm("score", run, *links, "--states", 1).stdout)
