"""Situations that have broken other samplers: of seeds, sizes and saved runs."""

import math
import struct
from collections import Counter

from harness import LDA, TOKENS, contents, rows
from stopping import StoppingTest, outcome, pairs, sealed

RESTAURANT = """
param alpha = 1e-8 ~ Gamma(0.05, 1)
param beta = 1e-8 ~ Gamma(0.05, 1)
plate Topic open
plate Doc, Word
data tokens(doc: Doc, word: Word)
pi ~ CRP(Topic, alpha)
for k in Topic { phi[k] ~ Dirichlet(Word, beta) }
for n in tokens {
  z[n] ~ Categorical(pi)
  observe n.word ~ Categorical(phi[z[n]])
}
"""

GRID = """
param N = 10
plate Row = N
plate Column = N
plate Kind = 2
pi ~ Dirichlet(Kind, 1)
for i in Row { for j in Column { z[i, j] ~ Categorical(pi) } }
"""


class RepeatTest(StoppingTest):
    def test_one_seed_on_1_2_and_8_threads(self):
        fit = (*LDA, *self.table("tokens", pairs("doc,word", 12_000, 100, 200)), "--chains", 2)
        fit += ("--schedule", "parallel", "--keep-draws", 2)
        first, *others = (outcome(self.fit(*fit, "--threads", n, warmup=5)) for n in (1, 2, 8))
        self.assertEqual(others, [first, first])

    def test_50_sweeps_and_50_more_are_100(self):
        tokens = self.table("tokens", pairs("doc,word", 12_000, 100, 200))
        for schedule in ("serial", "parallel"):
            with self.subTest(schedule):
                fit = (*LDA, *tokens, "--chains", 2, "--schedule", schedule, "--keep-draws", 5)
                run = self.fit(*fit, warmup=3, sweeps=50)
                self.gtm("resume", run, "--sweeps", 50, "--threads", 5)
                self.assertEqual(outcome(run), outcome(self.fit(*fit, warmup=3, sweeps=100)))


class OpenPlateTest(StoppingTest):
    def test_learned_priors_of_1e_8_stay_finite_for_100000_sweeps(self):
        fit = (self.model(RESTAURANT), *self.table("tokens", TOKENS))
        run = self.fit(*fit, sweeps=100_000)
        trace = rows(run / "trace.csv")
        self.assertEqual(len(trace), 10_000)
        for name in ("log_joint", "alpha", "beta"):
            self.assertTrue(all(math.isfinite(float(row[name])) for row in trace))
        self.assertAlmostEqual(sum(float(r["mean"]) for r in rows(run / "estimates/pi.csv")), 1)

    def test_far_more_members_than_at_the_start(self):
        fit = (self.model(RESTAURANT.replace("1e-8 ~ Gamma(0.05, 1)", "500")), "--start", "Topic=1")
        run = self.fit(*fit, *self.table("tokens", pairs("doc,word", 40, 5, 9)), sweeps=10)
        pi = {row["Topic"]: float(row["mean"]) for row in rows(run / "estimates/pi.csv")}
        self.assertGreater(len(pi), 32)
        self.assertAlmostEqual(pi["new"], 500 / 540)
        self.assertAlmostEqual(sum(pi.values()), 1)
        totals = Counter()
        for row in rows(run / "estimates/phi.csv"):
            totals[row["Topic"]] += float(row["mean"])
        self.assertEqual({round(total, 9) for total in totals.values()}, {1})
        self.assertEqual(set(totals), set(pi) - {"new"})


class MemoryTest(StoppingTest):
    def test_a_table_past_2_to_the_32_cells_is_refused_with_its_size(self):
        tokens = self.table("tokens", "doc,word\n" + "".join(f"d,w{i}\n" for i in range(70_000)))
        message = self.refused("unigrams", "--set", "K=70000", *tokens, "--max-memory", "2GB")
        self.assertRegex(message, r"\b(19\.\d|[2-9]\d(\.\d)?) GB")
        self.assertNotIn("Running", message)

    def test_latent_variables_are_counted_before_they_are_made(self):
        message = self.refused(self.model(GRID), "--set", "N=40000", "--max-memory", "1GB")
        self.assertRegex(message, r"at least 3\d\.\d GB of memory \(25.6 GB for latent variables")
        self.assertIn("and the limit is 1 GB, set by --max-memory", message)

    def test_chains_and_kept_draws_count(self):
        fit = (self.model(GRID), "--set", "N=1000")
        message = self.refused(*fit, "--keep-draws", 10**9, "--sweeps", 10**10)
        self.assertIn("251 TB for kept draws", message)
        self.assertIn("TB for latent variables", self.refused(*fit, "--chains", 10**8))

    def test_memory_follows_the_rows_of_a_model_over_pairs(self):
        votes = "".join(f"e{e},v{v},{(e + v) % 2}\n" for e in range(2) for v in range(5000))
        fit = ("gt", *self.table("votes", "event,entity,choice\n" + votes))
        fit += self.table("words", "event,word\ne0,a\ne1,b\n")
        # There are 25 million pairs.
        run = self.fit(*fit, "--max-memory", "150MB", sweeps=1)
        self.assertEqual(len(rows(run / "latents/group.csv")), 15_000)
        self.assertIn("limit is 100 kB", self.refused(*fit, "--max-memory", "100kB"))


class DamageTest(StoppingTest):
    def setUp(self):
        super().setUp()
        self.saved = self.fit(*LDA, *self.table("tokens", TOKENS), "--keep-draws", 2)

    def refusal(self, name, change):
        """The message of a resume with one file changed. It must leave the run alone."""
        path = self.saved / name
        whole = path.read_bytes()
        path.write_bytes(change(whole))
        before = contents(self.saved)
        message = self.gtm("resume", self.saved, "--sweeps", 5, status=1).stderr
        self.assertEqual(contents(self.saved), before)
        self.assertIn(f"{path}: error:", message)
        path.write_bytes(whole)
        return message

    def test_a_file_that_is_cut_short_or_changed(self):
        for name in ("checkpoint.cbor", "data.cbor"):
            for change in (
                lambda data: b"",
                lambda data: data[:20],
                lambda data: data[:-1],
                lambda data: data + b"\0",
                lambda data: data[:-90] + bytes([data[-90] ^ 1]) + data[-89:],
            ):
                self.assertIn("damaged or cut short", self.refusal(name, change))

    def test_a_checkpoint_from_a_later_version(self):
        def later(data):
            start = data.index(b"gtm checkpoint") + len(b"gtm checkpoint")
            return data[:start] + struct.pack(">BQ", 0x1B, 2) + b"of another form"

        self.assertIn("later version of gtm", self.refusal("checkpoint.cbor", later))

    def test_a_value_out_of_range_under_a_right_checksum(self):
        def third_topic(data):
            start = data.index(struct.pack(">BQ", 0x5B, 7 * 4)) + 9
            return sealed(data[:start] + struct.pack("<i", 2) + data[start + 4 :])

        self.assertIn("the values of `z`", self.refusal("checkpoint.cbor", third_topic))

    def test_the_data_of_another_run(self):
        other = self.fit(*LDA, *self.table("tokens", TOKENS + "d4,cat\n")) / "data.cbor"
        self.assertIn("another run", self.refusal("data.cbor", lambda _: other.read_bytes()))
