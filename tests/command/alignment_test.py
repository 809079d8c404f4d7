"""Estimates, sampled lists and modes are means over draws whose labels are aligned."""

import itertools
import json
import math
import random
from collections import Counter

from harness import LDA, TOKENS, CommandTest, csv_text, manifest, rows

COINS = """
plate Kind = 2
plate Coin
data flips(coin: Coin, trials: int, heads: int) key(coin)
"""


def make_hub_edges():
    """Two communities of 30 nodes, and a hub that links to and from every node."""
    rng = random.Random(1)
    edges = [edge for i in range(60) for edge in (("hub", f"n{i}"), (f"n{i}", "hub"))]
    for i, j in itertools.permutations(range(60), 2):
        if rng.random() < (0.4 if i // 30 == j // 30 else 0.02):
            edges.append((f"n{i}", f"n{j}"))
    return csv_text("source,target", edges)


def compute_log_beta(a, b):
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


class EstimateAlignmentTest(CommandTest):
    def test_a_cluster_of_one_is_not_blended_with_the_empty_ones(self):
        edges = self.table("edges", make_hub_edges())
        run = self.fit("sbm", *edges, "--keep-draws", 50, warmup=1000, sweeps=200)
        blocks = {row["Node"]: row for row in rows(run / "latents/block.csv")}
        hub, community = blocks["hub"]["mode"], blocks["n0"]["mode"]
        self.assertEqual(float(blocks["hub"]["marginal"]), 1)
        means = {(row["Block"], row["Block_2"]): row for row in rows(run / "estimates/p.csv")}
        self.assertAlmostEqual(float(means[hub, community]["mean"]), 31 / 32, delta=0.005)
        for row in rows(run / "posterior/intervals/p.csv"):
            mean = float(means[row["Block"], row["Block_2"]]["mean"])
            self.assertTrue(float(row["lower"]) < mean < float(row["upper"]), row)

    def test_a_bool_that_is_only_a_label_is_aligned(self):
        model = self.model("""
plate Coin
data flips(coin: Coin, trials: int, heads: int) key(coin)
distribution Fair() gives y: bool { log_base = -log(2) }
first_bias ~ Beta(1, 1)
second_bias ~ Beta(1, 1)
for c in Coin {
  is_first[c] ~ Fair()
  if is_first[c] {
    observe flips[c].heads ~ Binomial(flips[c].trials, first_bias)
  } else {
    observe flips[c].heads ~ Binomial(flips[c].trials, second_bias)
  }
}
""")
        run = self.fit(model, *self.table("flips", "coin,trials,heads\na,8,8\n"), sweeps=400)
        names = ("first_bias", "second_bias")
        means = sorted(float(rows(run / f"estimates/{name}.csv")[0]["mean"]) for name in names)
        self.assertAlmostEqual(means[0], 0.5)
        self.assertAlmostEqual(means[1], 0.9)

    def test_a_sampled_table_follows_its_members(self):
        model = self.model(
            COINS
            + """
plate Side = 2
param weight_of[Kind, Side] = 1 ~ Gamma(1, 0.2)
for k in Kind { for c in Coin { bias[k, c] ~ Beta(weight_of[k, 1], weight_of[k, 2]) } }
kind ~ Uniform(Kind)
for c in Coin { observe flips[c].heads ~ Binomial(flips[c].trials, bias[kind, c]) }
"""
        )
        flips = self.table("flips", "coin,trials,heads\na,3,3\nb,2,2\n")
        run = self.fit(model, *flips, sweeps=20_000)
        own = int(rows(run / "latents/kind.csv")[0]["value"]) - 1
        means = manifest(run)["summary"]["sampled_params"]["weight_of"]
        # The kind that holds no coin keeps its prior mean of 5; a blend would have about 3.3.
        self.assertAlmostEqual(means[2 * (1 - own) + 1], 5, delta=0.4)
        self.assertLess(means[2 * own + 1], 2.5)


class ModeTest(CommandTest):
    def test_marginals_equal_the_enumerated_posterior(self):
        heads = {"a": 5, "b": 1, "c": 3}
        priors = ((4, 1), (1, 2))
        model = self.model(
            COINS
            + """
for k in Kind { bias[k] ~ Beta(1 + 3 * (k == 1), 1 + (k == 2)) }
for c in Coin {
  kind[c] ~ Uniform(Kind)
  observe flips[c].heads ~ Binomial(flips[c].trials, bias[kind[c]])
}
"""
        )
        flips = csv_text("coin,trials,heads", [(coin, 6, count) for coin, count in heads.items()])
        run = self.fit(model, *self.table("flips", flips), sweeps=20_000)
        weights = Counter()
        for kinds in itertools.product(range(2), repeat=3):
            log_joint = 0
            for kind, (a, b) in enumerate(priors):
                own = [count for count, k in zip(heads.values(), kinds, strict=True) if k == kind]
                log_joint += compute_log_beta(a + sum(own), b + 6 * len(own) - sum(own))
            weights.update({key: math.exp(log_joint) for key in zip(heads, kinds, strict=True)})
        found = rows(run / "latents/kind.csv")
        self.assertEqual(list(found[0]), ["Coin", "value", "probability", "mode", "marginal"])
        for row in found:
            masses = [weights[row["Coin"], kind] for kind in range(2)]
            self.assertEqual(int(row["mode"]), 1 + masses.index(max(masses)))
            self.assertAlmostEqual(float(row["marginal"]), max(masses) / sum(masses), delta=0.02)

    def test_a_latent_of_rows_has_no_mode(self):
        run = self.fit(*LDA, *self.table("tokens", TOKENS))
        self.assertEqual(list(rows(run / "latents/z.csv")[0])[-2:], ["value", "probability"])

    def test_dawid_skene_beats_majority_vote_and_every_command_uses_its_modes(self):
        rng = random.Random(1)
        accuracies = [0.45 + 0.4 * rng.random() for _ in range(12)]
        truth = {f"item{i}": rng.choice("abc") for i in range(900)}
        votes = {item: [] for item in truth}
        ratings = []
        for item, label in truth.items():
            for rater in rng.sample(range(12), 5):
                is_right = rng.random() < accuracies[rater]
                votes[item].append(label if is_right else rng.choice("abc".replace(label, "")))
                ratings.append((item, f"rater{rater}", votes[item][-1]))
        table = self.table("ratings", csv_text("item,rater,label", ratings))
        run = self.fit("dawid-skene", *table, warmup=200, sweeps=200)
        found = rows(run / "latents/truth.csv")
        error_counts = {
            column: sum(row[column] != truth[row["Item"]] for row in found)
            for column in ("value", "mode")
        }
        majority_errors = sum(
            Counter(votes[item]).most_common(1)[0][0] != label for item, label in truth.items()
        )
        self.assertLess(error_counts["mode"], min(majority_errors, error_counts["value"]))

        modes = self.write(
            "modes.csv", csv_text("Item,truth", [(r["Item"], r["mode"]) for r in found])
        )
        self.assertEqual(json.loads(self.gtm("compare", run, modes, "--json").stdout)["vi"], 0)
        self.assertEqual(json.loads(self.gtm("compare", run, run, "--json").stdout)["vi"], 0)
        sizes = Counter(row["mode"] for row in found)
        shown = self.gtm("show", run).stdout
        for label, size in sizes.items():
            self.assertIn(f"Label {label} ({size})", shown)
        self.gtm("report", run)
        reported = ",".join(f"{sizes[label]}.0" for label in dict.fromkeys(r[2] for r in ratings))
        self.assertIn(f'"sizes":[{reported}]', (run / "report.html").read_text())
