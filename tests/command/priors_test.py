"""Arguments of families, sums of reals and sampled params give the figures that they should."""

import math
import random
from fractions import Fraction

from harness import CommandTest, csv_text, last_log_joint, manifest, rows

FAMILY = """
family Weights(P: plate, w: real[P]) {{
  {line}
  stat n: int[P], total: int
  distribution Categorical(p: parameter) gives v: P {{
    n[v] += 1
    total += 1
  }}
  log_marginal = (sum(v in P, log_rising({weight}(w[v]), n[v]))
                  - log_rising(sum(u in P, {weight}(w[u])), total))
}}
plate Side = 2
data tosses(side: Side)
p ~ Weights(k in Side, {argument})
for n in tosses {{ observe n.side ~ Categorical(p) }}
"""

MIXTURE = """
plate Item, Feature
plate Cluster = 2
data values(item: Item, feature: Feature, value: real)
for k in Cluster { for f in Feature { theta[k, f] ~ NormalInverseGamma(0, 1e-20, 2, 1) } }
for i in Item { z[i] ~ Uniform(Cluster) }
for r in values { observe r.value ~ Normal(theta[z[r.item], r.feature]) }
"""


def compute_precision(values):
    """The posterior mean under MIXTURE's prior, in exact arithmetic."""
    exact = [Fraction(value) for value in values]
    spread = sum(y * y for y in exact) - sum(exact) ** 2 / (Fraction(1e-20) + len(exact))
    return float((2 + Fraction(len(exact), 2)) / (1 + spread / 2))


class CellArgumentTest(CommandTest):
    def make_arguments(self, line, weight, argument):
        model = self.model(FAMILY.format(line=line, weight=weight, argument=argument))
        return model, *self.table("tosses", "side\n1\n")

    def test_an_argument_of_0_or_less_keeps_its_value(self):
        for argument, probability in (
            ("-2 * (k == 1) - 2 * (k == 2)", 0.5),
            ("k == 2", 1 / (1 + math.e)),
            ("-(k == 2)", 1 / (1 + 1 / math.e)),
        ):
            run = self.fit(*self.make_arguments("", "exp", argument))
            self.assertAlmostEqual(last_log_joint(run), math.log(probability), places=12)

    def test_only_a_support_line_leaves_a_cell_out(self):
        run = self.fit(*self.make_arguments("support w > 0", "", "3 * (k == 1)"))
        self.assertAlmostEqual(last_log_joint(run), 0)
        message = self.refused(*self.make_arguments("require w > 0", "", "3 * (k == 1)"))
        self.assertIn("`Weights` needs w > 0, but", message)
        message = self.refused(*self.make_arguments("support w > 1", "", "3"))
        self.assertIn("expected `support ARGUMENT > 0`", message)


class NormalPrecisionTest(CommandTest):
    def make_values(self, centres):
        """`centres` has each feature's two means. Returns the arguments, and the values by mean."""
        rng = random.Random(1)
        cells = [
            (f"i{item}", feature, item % 2, means[item % 2] + rng.gauss(0, 1))
            for item in range(300)
            for feature, means in centres.items()
        ]
        groups = {}
        for _, feature, group, value in cells:
            groups.setdefault((feature, group), []).append(value)
        text = csv_text("item,feature,value", [(i, f, repr(y)) for i, f, _, y in cells])
        return (self.model(MIXTURE), *self.table("values", text)), groups

    def test_features_far_from_the_centre_and_from_each_other(self):
        arguments, groups = self.make_values(
            {"time": (1.7e9, 1.7e9 + 100), "size": (-5, 5), "debt": (-3e8, -3e8 + 20)}
        )
        run = self.fit(*arguments, "--keep-draws", 5, warmup=100, sweeps=20)
        first_cluster = rows(run / "latents/z.csv")[0]["mode"]
        intervals = {
            (row["Cluster"], row["Feature"]): row
            for row in rows(run / "posterior/intervals/theta.csv")
            if row["part"] == "mean"
        }
        for row in rows(run / "estimates/theta.csv"):
            values = groups[row["Feature"], int(row["Cluster"] != first_cluster)]
            precision = compute_precision(values)
            self.assertAlmostEqual(float(row["mean"]), math.fsum(values) / 150, delta=1e-5)
            self.assertAlmostEqual(float(row["precision"]), precision, delta=1e-6)
            deviation = float(intervals[row["Cluster"], row["Feature"]]["sd"])
            self.assertAlmostEqual(deviation, (150 * precision) ** -0.5, delta=2e-3)

    def test_groups_too_far_apart_for_any_origin_are_refused(self):
        arguments, _ = self.make_values({"time": (0, 1.7e9)})
        message = self.gtm("fit", *arguments, "--warmup", 100, status=1).stderr
        self.assert_message(message, "model.gtm:5:", "`theta` cannot be computed", "cancels")


class SampledParamTest(CommandTest):
    def test_every_element_changes_in_every_sweep(self):
        rng = random.Random(1)
        tokens = [(d, d % 10 * 20 + rng.randrange(20)) for d in range(200) for _ in range(25)]
        table = self.table("tokens", csv_text("doc,word", tokens))
        run = self.fit("pachinko", "--set", "K=100", *table, "--trace-every", 1, sweeps=4)
        trace = rows(run / "trace.csv")
        for element in range(1, 501):
            self.assertEqual(len({0.1} | {float(row[f"gamma[{element}]"]) for row in trace}), 5)
        self.assertNotIn(0.1, manifest(run)["summary"]["sampled_params"]["gamma"])
