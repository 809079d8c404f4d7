"""The verdict on several chains, and the alignment of their labels."""

import itertools
import statistics

from coins import MIXTURE, OPEN_MIXTURE, CoinsTest, posterior
from harness import column, rows


def verdict(run):
    return posterior(run)["convergence"]["verdict"]


class ConvergenceTest(CoinsTest):
    def assert_draws_are_the_last_state(self, run, latent):
        last = column(run / f"latents/{latent}.csv", "value")
        for value, row in zip(last, rows(run / f"posterior/draws/{latent}.csv"), strict=True):
            self.assertEqual({row[name] for name in row if name.startswith("chain")}, {value})

    def test_chains_that_find_two_clear_clusters_under_different_labels_agree(self):
        alone = [self.clear_coins("--seed", seed) for seed in range(1, 7)]
        self.assertEqual(
            {column(run / "latents/kind.csv", "value")[0] for run in alone}, {"1", "2"}
        )
        for seed in range(1, 4):
            run = self.clear_coins("--chains", 4, "--keep-draws", 10, "--seed", seed)
            self.assertEqual(verdict(run), "agree")
            self.assertIn("The 4 chains agree", self.gtm("show", run).stdout)
            self.assert_draws_are_the_last_state(run, "kind")

    def test_cluster_numbers_are_the_same_everywhere(self):
        run = self.clear_coins("--chains", 4, "--keep-draws", 10)
        low = column(run / "latents/kind.csv", "value")[0]
        self.assertEqual(column(run / "posterior/marginals/kind.csv", "value")[0], low)
        for name in ("estimates/p.csv", "posterior/intervals/p.csv"):
            means = {row["Kind"]: float(row["mean"]) for row in rows(run / name)}
            self.assertAlmostEqual(means[low], 21 / 202, places=5)
        self.assertIn(f"Kind {low}: mean 0.104", self.gtm("show", run).stdout)
        self.gtm("predict", run, *self.coins([1], 40), "--out", "predicted")
        self.assertEqual(column(self.folder / "predicted/latents/kind.csv", "value"), [low])

    def test_chains_that_mix_well_raise_no_alarm(self):
        coins = self.coins([0, 1, 1, 2, 3, 4, 5, 5], 5)
        for model, seed in itertools.product((MIXTURE, OPEN_MIXTURE), range(1, 4)):
            run = self.fit(self.model(model), *coins, "--chains", 4, "--seed", seed, sweeps=200)
            self.assertEqual(verdict(run), "agree")

    def test_three_clusters_in_room_for_two_are_different_modes(self):
        # The two ways to merge neighbours mirror each other, and have the same log joint.
        coins = self.coins([500, 100, 900] * 8, 1000)
        run = self.fit(self.model(MIXTURE), *coins, "--chains", 8, "--keep-draws", 5, sweeps=200)
        self.assertEqual(verdict(run), "different_modes")
        shown = " ".join(self.gtm("show", run).stdout.split())
        for phrase in ("found different modes", "33% of the values of kind", "--warmup"):
            self.assertIn(phrase, shown)
        self.assertLess(len(posterior(run)["draws"]["chains_pooled"]), 8)
        self.assertEqual(set(column(run / "posterior/marginals/kind.csv", "probability")), {"1"})

    def test_one_chain_and_few_points_prove_nothing(self):
        run = self.clear_coins()
        self.assertEqual(verdict(run), "one_chain")
        self.assertIn("may be stuck", posterior(run)["convergence"]["sentences"][0])
        for sweeps in (0, 1, 30):
            run = self.clear_coins("--chains", 4, "--keep-draws", 3, sweeps=sweeps)
            self.assertEqual(verdict(run), "too_few")

    def test_groups_are_aligned_within_aligned_topics(self):
        votes = ["event,entity,choice"]
        words = ["event,word"]
        for event in range(16):
            words += [f"e{event},{'ab'[event % 2]}{i}" for i in range(8)]
            votes += [f"e{event},s{s},{s // 6 if event % 2 else s % 2}" for s in range(12)]
        data = self.table("votes", "\n".join(votes)) + self.table("words", "\n".join(words))
        options = ("--set", "T=2", "--set", "G=2", "--chains", 6, "--keep-draws", 4)
        run = self.fit("gt", *data, *options, warmup=200, sweeps=100)
        self.assertEqual(verdict(run), "agree")
        self.assert_draws_are_the_last_state(run, "topic")
        self.assert_draws_are_the_last_state(run, "group")
        odd = column(run / "latents/topic.csv", "value")[1]
        pairs = rows(run / "posterior/co_membership/group.csv")
        together = {(row["Entity"], row["Entity_2"]) for row in pairs if row["Topic"] == odd}
        blocs = (itertools.combinations(bloc, 2) for bloc in (range(6), range(6, 12)))
        self.assertEqual(together, {(f"s{a}", f"s{b}") for bloc in blocs for a, b in bloc})

    def test_a_sampled_list_follows_its_clusters(self):
        model = MIXTURE.replace("alpha = 1", "alpha = [1, 1] ~ Gamma(2, 1)")
        coins = self.coins([2] * 2 + [38] * 40, 40)
        options = ("--chains", 6, "--keep-draws", 100)
        run = self.fit(self.model(model), *coins, *options, warmup=20, sweeps=200)
        rare = column(run / "latents/kind.csv", "value")[0]
        draws = rows(run / "posterior/draws.csv")
        for _, own in itertools.groupby(draws, lambda row: row["chain"]):
            self.assertLess(statistics.mean(float(row[f"alpha[{rare}]"]) for row in own), 1.5)
        self.assertEqual(verdict(run), "agree")

    def test_members_that_are_given_keep_their_numbers(self):
        model = MIXTURE.replace("Kind = 2", "Kind = 3").replace("coins(", "coins(id: Id, ")
        model = model.replace("heads: int)", "heads: int) key(id)").replace(
            "data", "plate Id\ndata"
        )
        model += (
            "data known(id: Id, kind: Kind)\nfor r in known { given kind[coins[r.id]] = r.kind }"
        )
        heads = [0] * 4 + [20] * 4 + [40] * 4
        coins = "id,tosses,heads\n" + "".join(f"c{i},40,{h}\n" for i, h in enumerate(heads))
        data = self.table("coins", coins) + self.table("known", "id,kind\nc4,2\n")
        options = ("--chains", 6, "--keep-draws", 3)
        run = self.fit(self.model(model), *data, *options, warmup=100, sweeps=100)
        last = column(run / "latents/kind.csv", "value")
        self.assertEqual(last[4:8], ["2"] * 4)
        held = rows(run / "posterior/draws/kind.csv")[4]
        self.assertEqual({held[name] for name in held if name.startswith("chain")}, {"2"})
        # The other two members are still aligned.
        self.assertGreater(len(posterior(run)["draws"]["chains_pooled"]), 2)
        self.assertEqual(column(run / "posterior/marginals/kind.csv", "value"), last)
