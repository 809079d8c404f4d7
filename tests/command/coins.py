"""A mixture of coins, whose posterior can be worked out, for the tests of posterior/."""

import math

from harness import CommandTest, manifest

MIXTURE = """
param alpha = 1
plate Kind = 2
data coins(tosses: int, heads: int)
share ~ Dirichlet(Kind, alpha)
for k in Kind { p[k] ~ Beta(1, 1) }
for c in coins {
  kind[c] ~ Categorical(share)
  observe c.heads ~ Binomial(c.tosses, p[kind[c]])
}
"""
OPEN_MIXTURE = MIXTURE.replace("Kind = 2", "Kind open").replace("Dirichlet", "CRP")
CLEAR_HEADS = [2, 3, 4, 5, 6, 34, 35, 36, 37, 38, 39]


def posterior(run):
    return manifest(run)["posterior"]


def beta_cdf(a, b, x):
    """For whole shapes, it is the tail of a binomial."""
    n = a + b - 1
    return sum(math.comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))


class CoinsTest(CommandTest):
    def coins(self, heads, tosses):
        return self.table("coins", "tosses,heads\n" + "".join(f"{tosses},{h}\n" for h in heads))

    def clear_coins(self, *options, model=MIXTURE, sweeps=200):
        coins = self.coins(CLEAR_HEADS, 40)
        return self.fit(self.model(model), *coins, *options, warmup=20, sweeps=sweeps)
