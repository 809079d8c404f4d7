"""Kept draws, and the marginals and co-membership that they give."""

import itertools
import math
import random
import struct
from collections import Counter

from coins import MIXTURE, OPEN_MIXTURE, CoinsTest, beta_cdf, posterior
from harness import column, manifest, results, rows


def log_beta(a, b):
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def enumerate_mixture(heads, tosses, alpha):
    """Each state of MIXTURE, and its posterior probability."""
    weights = {}
    for state in itertools.product((0, 1), repeat=len(heads)):
        log = log_beta(alpha[0] + state.count(0), alpha[1] + state.count(1))
        for kind in (0, 1):
            own = [h for h, k in zip(heads, state, strict=True) if k == kind]
            log += log_beta(1 + sum(own), 1 + tosses * len(own) - sum(own))
        weights[state] = math.exp(log)
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


class DrawsTest(CoinsTest):
    def test_each_chain_saves_as_many_as_were_asked_for(self):
        for sweeps, wanted, saved in ((200, 7, 7), (199, 100, 100), (333, 150, 150), (4, 9, 4)):
            run = self.clear_coins("--chains", 2, "--keep-draws", wanted, sweeps=sweeps)
            chains = Counter(column(run / "posterior/draws.csv", "chain"))
            self.assertEqual(chains, {"1": saved, "2": saved})
            self.assertEqual(len(rows(run / "posterior/draws/kind.csv")[0]), 2 + 2 * saved)

    def test_keeping_draws_changes_no_other_result(self):
        plain = results(self.clear_coins("--chains", 2, model=OPEN_MIXTURE))
        kept = results(self.clear_coins("--chains", 2, "--keep-draws", 9, model=OPEN_MIXTURE))
        self.assertEqual({name: kept[name] for name in plain}, plain)

    def test_marginals_and_intervals_match_enumeration(self):
        heads = [0, 1, 3, 4]
        exact = enumerate_mixture(heads, 4, (3, 1))
        options = ("--set", "alpha=[3,1]", "--chains", 2, "--keep-draws", 4000)
        run = self.fit(self.model(MIXTURE), *self.coins(heads, 4), *options, sweeps=40000)
        marginals = rows(run / "posterior/marginals/kind.csv")
        self.assertEqual(len(marginals), 8)
        for row in marginals:
            coin, kind = heads.index(int(row["heads"])), int(row["value"]) - 1
            expected = sum(p for state, p in exact.items() if state[coin] == kind)
            self.assertAlmostEqual(float(row["probability"]), expected, delta=0.025)
        first = rows(run / "posterior/intervals/p.csv")[0]
        for end, share in (("lower", 0.025), ("upper", 0.975)):
            below = 0
            for state, p in exact.items():
                own = [h for h, kind in zip(heads, state, strict=True) if kind == 0]
                below += p * beta_cdf(1 + sum(own), 1 + 4 * len(own) - sum(own), float(first[end]))
            self.assertAlmostEqual(below, share, delta=0.004)

    def test_co_membership_matches_enumeration_while_labels_switch(self):
        heads = [0, 1, 3, 4]
        exact = enumerate_mixture(heads, 4, (1, 1))
        options = ("--keep-draws", 8000)
        run = self.fit(self.model(MIXTURE), *self.coins(heads, 4), *options, sweeps=16000)
        pairs = rows(run / "posterior/co_membership/kind.csv")
        self.assertEqual(len(pairs), 6)
        for row in pairs:
            a, b = (heads.index(int(row[name])) for name in ("heads", "heads_2"))
            expected = sum(p for state, p in exact.items() if state[a] == state[b])
            self.assertAlmostEqual(float(row["probability"]), expected, delta=0.025)

    def test_an_open_plate_keeps_the_numbers_of_the_last_state(self):
        run = self.clear_coins("--chains", 4, "--keep-draws", 50, model=OPEN_MIXTURE)
        last = column(run / "latents/kind.csv", "value")
        best = manifest(run)["summary"]["best_chain"]
        self.assertEqual(column(run / "posterior/draws/kind.csv", f"chain{best}_sweep220"), last)
        marginals = rows(run / "posterior/marginals/kind.csv")
        self.assertEqual(marginals[0]["value"], last[0])
        self.assertGreater(float(marginals[0]["probability"]), 0.7)
        self.assertEqual({row["value"] for row in marginals} - set(last), {"new"})

    def test_large_tables_list_their_highest_cells_and_save_an_array(self):
        pick = random.Random(1).randrange
        tokens = "doc,word\n" + "".join(f"d{i // 50},w{pick(2000)}\n" for i in range(101_000))
        options = ("--set", "K=300", "--keep-draws", 100)
        run = self.fit("lda", *self.table("tokens", tokens), *options, sweeps=100)
        array = (run / "posterior/draws/z.npy").read_bytes()
        self.assertIn(b"'<u2', 'fortran_order': False, 'shape': (100, 101000)", array[:128])
        last = [int(value) for value in column(run / "latents/z.csv", "value")]
        self.assertEqual(list(struct.unpack("<101000H", array[128 + 99 * 202_000 :])), last)
        self.assertEqual(len(rows(run / "posterior/marginals/z.csv")), 101_000)
        self.assertEqual(posterior(run)["co_membership"][0]["items"], 500)
        for entry in posterior(run)["intervals"]:
            self.assertLessEqual(len(rows(run / entry["file"])), 50_000)
