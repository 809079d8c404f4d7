"""Credible intervals of parameters, against closed forms."""

import math
import random

from coins import beta_cdf, posterior
from harness import COIN, CommandTest, column, rows

NORMAL_MEAN = """
family Level(centre: real, precision: real) {
  stat n: int, total: real, squares: real
  distribution Reading(p: parameter) gives y: real {
    n += 1
    total += y
    squares += y * y
  }
  log_marginal = 0 - squares / 2
  log_density(x) = 0 - precision * (x - centre) * (x - centre) / 2
  log_likelihood(x) = total * x - n * x * x / 2
  estimate mean = (precision * centre + total) / (precision + n)
}
data points(y: real)
level ~ Level(0, 2)
for n in points { observe n.y ~ Reading(level) }
"""


def interval(row):
    return [float(row[name]) for name in ("mean", "sd", "lower", "upper")]


class IntervalTest(CommandTest):
    def assert_all_close(self, found, expected, share=1e-5):
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=share * abs(other))

    def intervals(self, model, name, table, content):
        run = self.fit(self.model(model), *self.table(table, content), "--keep-draws", 2)
        return rows(run / f"posterior/intervals/{name}.csv")

    def test_beta(self):
        (row,) = self.intervals(COIN, "p", "tosses", "heads\n" + "true\n" * 7 + "false\n" * 2)
        mean, sd, lower, upper = interval(row)
        self.assert_all_close([mean, sd], [9 / 14, math.sqrt(45 / (14 * 14 * 15))])
        self.assert_all_close([beta_cdf(9, 5, lower), beta_cdf(9, 5, upper)], [0.025, 0.975])

    def test_a_flat_beta_prior_with_a_count_of_zero(self):
        flat = COIN.replace("a = 2", "a = 1").replace("b = 3", "b = 1")
        low, high = 0.025**0.25, 0.975**0.25
        for side, ends in (("true", [low, high]), ("false", [1 - high, 1 - low])):
            (row,) = self.intervals(flat, "p", "tosses", "heads\n" + f"{side}\n" * 3)
            self.assert_all_close(interval(row)[2:], ends)

    def test_pairs_with_no_row_count_towards_a_density(self):
        edges = self.table("edges", "source,target\na,b\nb,c\nc,d\n")
        for model, unlinked in (("sbm", 9), ("sbm-undirected", 3)):
            run = self.fit(model, "--set", "K=1", *edges, "--keep-draws", 1)
            (row,) = rows(run / "posterior/intervals/p.csv")
            below = [beta_cdf(4, 1 + unlinked, x) for x in interval(row)[2:]]
            self.assert_all_close(below, [0.025, 0.975])

    def test_dirichlet(self):
        model = "plate Face = 3\ndata rolls(face: Face)\nparam a = [1, 2, 3]\n"
        model += "p ~ Dirichlet(Face, a)\nfor r in rolls { observe r.face ~ Categorical(p) }"
        found = self.intervals(model, "p", "rolls", "face\n1\n1\n1\n3\n")
        for row, a in zip(found, (4, 2, 4), strict=True):
            below = [beta_cdf(a, 10 - a, x) for x in interval(row)[2:]]
            self.assert_all_close(below, [0.025, 0.975])

    def test_gamma(self):
        model = "data days(n: int)\nr ~ Gamma(1, 2)\nfor d in days { observe d.n ~ Poisson(r) }"
        (row,) = self.intervals(model, "r", "days", "n\n0\n0\n0\n")
        self.assert_all_close(interval(row), [0.2, 0.2, -math.log(0.975) / 5, -math.log(0.025) / 5])

    def test_mean_and_variance_at_any_scale(self):
        for centre, unit in ((0, 1), (1e9, 1), (0, 1e8), (3, 1e-6)):
            model = (
                f"data points(y: real)\np ~ NormalInverseGamma({centre}, 1, 0.5, {unit**2:.15f})\n"
            )
            model += "for n in points { observe n.y ~ Normal(p) }"
            mean, variance = self.intervals(model, "p", "points", f"y\n{centre + 2 * unit}\n")
            # Student's t with 2 degrees of freedom, and the inverse of an exponential.
            reach = 0.95 * math.sqrt(2 / (1 - 0.95**2))
            ends = [(float(mean[end]) - centre) / unit for end in ("lower", "upper")]
            self.assert_all_close(ends, [1 - reach, 1 + reach])
            ends = [float(variance[end]) / unit**2 for end in ("lower", "upper")]
            self.assert_all_close(ends, [-2 / math.log(0.025), -2 / math.log(0.975)])
            self.assertEqual((mean["part"], variance["part"], mean["sd"]), ("mean", "variance", ""))

    def test_a_family_of_the_users(self):
        (row,) = self.intervals(NORMAL_MEAN, "level", "points", "y\n5\n7\n")
        self.assert_all_close(interval(row), [3, 0.5, 3 - 0.979982, 3 + 0.979982])

    def test_a_posterior_of_no_known_form_gets_no_interval(self):
        model = NORMAL_MEAN.replace("total * x - n * x * x / 2", "total * x - n * exp(x)")
        run = self.fit(self.model(model), *self.table("points", "y\n5\n7\n"), "--keep-draws", 2)
        self.assertEqual(posterior(run)["intervals"], [])
        self.assertIn("no intervals for level", " ".join(self.gtm("show", run).stdout.split()))

    def test_counts_that_are_kept_as_lists(self):
        pick = random.Random(2).randrange
        tokens = "doc,word\n" + "".join(f"d{i // 40},w{pick(100)}\n" for i in range(800))
        data = ("lda", *self.table("tokens", tokens), "--set", "K=400")
        self.assertIn("sparse", self.gtm("compile", *data, "--emit", "plan").stdout)
        run = self.fit(*data, "--keep-draws", 1, sweeps=1)
        means = [
            column(run / f"{at}/phi.csv", "mean") for at in ("estimates", "posterior/intervals")
        ]
        self.assert_all_close(map(float, means[1]), map(float, means[0]))
