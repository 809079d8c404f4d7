"""The parallel schedule shards only what mixes, and uses only the cores that it may."""

import os
import random
import subprocess

from harness import GTM, LDA, TOKENS, CommandTest, csv_text, manifest, rows

COINS = """
plate Kind = 2
plate Coin
data flips(coin: Coin, trials: int, heads: int) key(coin)
share ~ Dirichlet(Kind, 1)
for k in Kind { bias[k] ~ Beta(1, 1) }
for c in Coin {
  kind[c] ~ Categorical(share)
  observe flips[c].heads ~ Binomial(flips[c].trials, bias[kind[c]])
}
"""


class ScheduleTest(CommandTest):
    def make_coins(self, flip_count):
        rng = random.Random(1)
        flips = [
            (coin, flip_count, sum(rng.random() < bias for _ in range(flip_count)))
            for coin, bias in enumerate([0.58, 0.5, 0.5, 0.5] * 50)
        ]
        table = self.table("flips", csv_text("coin,trials,heads", flips))
        return self.model(COINS), *table, "--schedule", "parallel"

    def test_a_variable_that_moves_many_counts_is_not_sharded(self):
        for flip_count, expected in ((4, "in parallel by"), (5, "more than 4 counts of `bias`")):
            plan = self.gtm("compile", *self.make_coins(flip_count), "--emit", "plan").stdout
            self.assertIn(expected, plan)
        run = self.fit(*self.make_coins(400), "--seed", 2, warmup=1000, sweeps=200)
        low, high = sorted(float(row["mean"]) for row in rows(run / "estimates/bias.csv"))
        self.assertAlmostEqual(low, 0.498, delta=0.005)
        self.assertAlmostEqual(high, 0.586, delta=0.005)

    def test_the_default_thread_count_follows_the_affinity_mask(self):
        arguments = ("fit", *LDA, *self.table("tokens", TOKENS), "--chains", "4", "--out", "run")
        subprocess.run(
            [GTM, *arguments],
            cwd=self.folder,
            capture_output=True,
            check=True,
            preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}),
        )
        self.assertEqual(manifest(self.folder / "run")["options"]["threads"], 1)
