"""A fit with long sweeps says why, shows progress, and stops when it is asked to."""

import random
import signal
import time

from harness import csv_text
from stopping import WORK, StoppingTest, outcome
from synthetic_tables import generate_tables

# The distance between two real numbers falls in no few classes, so every pair is visited.
ALL_PAIRS = """plate Block = 4
plate Node
data edges(source: Node, target: Node)
data nodes(id: Node, height: real) key(id)
for i in Node { z[i] ~ Uniform(Block) }
for g in Block { for h in Block {
  near[g, h] ~ Beta(1, 1)
  far[g, h] ~ Beta(1, 1)
} }
for i in Node { for j in Node {
  if nodes[i].height * nodes[j].height < 0.3 {
    observe has(edges, i, j) ~ Bernoulli(near[z[i], z[j]])
  } else {
    observe has(edges, i, j) ~ Bernoulli(far[z[i], z[j]])
  }
} }
"""


class LongSweepTest(StoppingTest):
    def make_arguments(self, node_count):
        rng = random.Random(1)
        nodes = [(node, rng.random()) for node in range(node_count)]
        edges = [(node, rng.randrange(node_count)) for node in range(node_count)]
        return (
            self.model(ALL_PAIRS),
            *self.table("nodes", csv_text("id,height", nodes)),
            *self.table("edges", csv_text("source,target", edges)),
        )

    def test_a_quadratic_fit_names_its_line_before_it_starts(self):
        arguments = ("fit", *self.make_arguments(400), "--warmup", 0, "--sweeps", 1)
        before_start = self.gtm(*arguments).stderr.split("Running")[0]
        self.assert_message(before_start, "model.gtm:12:", "quadratic", "near[z[i], z[j]]")

    def test_linear_fits_say_nothing_of_it(self):
        for model in ("sbm", "gt", "author-topic", "naive-bayes"):
            arguments = ("fit", model, "--warmup", 0, "--sweeps", 1)
            for table, text in generate_tables(model).items():
                arguments += self.table(table, text)
            self.assertNotIn("quadratic", self.gtm(*arguments).stderr)

    def test_an_hour_long_sweep_shows_progress_and_stops_at_a_signal(self):
        process = self.start("fit", *self.make_arguments(400_000), "--out", "run")
        self.assertRegex(process.stderr.readline(), r"Sweep 1 of 1200 has run for \d+ s")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(timeout=60), -signal.SIGTERM)
        self.assertIn("Stopped and saved after 0 of 1,200 sweeps", process.stderr.read())
        self.assertTrue((self.folder / "run" / WORK / "checkpoint.cbor").exists())

    def test_a_fit_that_abandons_a_sweep_resumes_as_an_unbroken_one(self):
        arguments = (*self.make_arguments(2500), "--chains", 2, "--trace-every", 1)
        expected = outcome(self.fit(*arguments, warmup=4, sweeps=3))
        process = self.start("fit", *arguments, "--warmup", 4, "--sweeps", 3, "--out", "run")
        self.wait_for(self.folder / "run" / WORK / "checkpoint.cbor")
        # Suspending the process makes the sweep in progress a long one.
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGCONT)
        self.assertIn("Stopped and saved", process.stderr.read())
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.gtm("resume", "run")
        self.assertEqual(outcome(self.folder / "run"), expected)
